"""Systems that any game can use: movement, transforms, and `systems.collision`.

A *system* is a function of the world that runs once a tick, over whole columns of all its matches.
A *transform* is an entity's `Position` and `Rotation`; a child's follows from its parent's and its
own `Local`. `systems.basketball` is the simulation behind Hoops, and is private.
"""

from systems.arithmetic import clamp, dot
from systems.assets import AssetError
from systems.maths import (
    acos,
    asin,
    atan,
    atan2,
    cos,
    dist,
    exp,
    hypot,
    log,
    log2,
    log10,
    pow,
    sin,
    tan,
    tanh,
)
from systems.movement import Gravity, Position, Rotation, Velocity, move
from systems.transforms import Local, propagate

__all__ = [  # noqa: RUF022
    "Position", "Rotation", "Velocity", "Gravity", "Local", "move", "propagate",
    "clamp", "dot", "AssetError",
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "hypot", "dist",
    "exp", "log", "log2", "log10", "tanh", "pow",
]  # fmt: skip
