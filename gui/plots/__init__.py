"""The plots. Each draws the frame that it is given."""
