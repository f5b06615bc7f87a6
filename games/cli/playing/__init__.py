"""The commands that open the graphical application: the menu, `play`, `join` and `replay`."""
