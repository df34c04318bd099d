"""What the window shows, and what can be done to it. Nothing here is a widget."""
