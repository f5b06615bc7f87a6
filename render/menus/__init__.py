"""Screens that a person chooses or types in, by keyboard, gamepad, mouse or touch.

A *menu* is a column of *items*. An item is *chosen*, or *turned* left and right through its values.
"""
