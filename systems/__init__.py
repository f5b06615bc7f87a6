"""Batched systems: physics, transforms, and `systems.collision`. The basketball is private."""

from systems.arithmetic import clamp, dot
from systems.physics import Gravity, Position, Rotation, Velocity, move
from systems.transforms import Local, propagate

__all__ = [  # noqa: RUF022
    "Position", "Rotation", "Velocity", "Gravity", "Local", "move", "propagate", "clamp", "dot",
]  # fmt: skip
