"""The data table editor."""
