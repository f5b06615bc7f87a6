"""Batched systems. Physics is here, and collision in `systems.collision`; the rest is Hoops'."""

from systems.physics import Gravity, Position, Rotation, Velocity, move

__all__ = ["Gravity", "Position", "Rotation", "Velocity", "move"]
