"""Where things are, and how they move."""

import numpy as np

from ecs import F32, Component, Vec3, Vec4, World, default, system

FEW_ROWS = 400
"""Below this, numpy's calls are the cost; above it, its slow loop over rows of three."""


class Position(Component):
    xyz: Vec3


class Rotation(Component):
    """A quaternion. An entity without one is unrotated."""

    xyzw: Vec4 = default((0, 0, 0, 1))


class Velocity(Component):
    xyz: Vec3


class Gravity(Component):
    """What each tick takes from the z of the velocity."""

    pull: F32


@system(writes=[Position, Velocity])
def move(world: World, step: tuple[float, float, float]) -> None:
    """Move every body by its velocity times `step` on each axis, and then apply gravity."""
    for at, velocity in world.query(Position, Velocity):
        if len(at.xyz) < FEW_ROWS:
            at.xyz += velocity.xyz * np.array(step, np.float32)
            continue
        for axis, share in enumerate(step):
            at.xyz[:, axis] += velocity.xyz[:, axis] * share
    for velocity, gravity in world.query(Velocity, Gravity):
        velocity.xyz[:, 2] -= gravity.pull
