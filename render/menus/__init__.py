"""Screens that a person chooses or types in, by keyboard, gamepad, mouse or touch.

A *menu* is a column of *items*. An item is *chosen*, or *turned* left and right through its values.
A *panel* is a game's description of a menu, which the engine shows before a match or beside one.
"""
