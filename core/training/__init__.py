"""Running descent on a table, and recording it."""
