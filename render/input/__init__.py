"""What people press, whatever they press it on.

A *device* is the keyboard with the mouse, half of a shared keyboard, or a gamepad. An *action* is
something that a game lets a player press, and *bindings* are the keys that a player has chosen
for actions. A *pad* is what one device reads as in one frame: two sticks, a pointer and actions.
"""
