"""Animations, pictures and reports, drawn on plots of their own so that the window's are left alone."""
