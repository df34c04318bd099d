"""Menus, shortcuts, and the dialogs that they open."""
