"""Batched systems. Physics and transforms are here, and collision in `systems.collision`."""

from systems.physics import Gravity, Position, Rotation, Velocity, move
from systems.transforms import Local, propagate

__all__ = ["Gravity", "Local", "Position", "Rotation", "Velocity", "move", "propagate"]
