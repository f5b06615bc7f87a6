"""The screens of the window: menus, and matches."""
