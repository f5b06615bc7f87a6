"""Where things are, and how they move."""

import numpy as np

from ecs import F32, Component, EcsError, Vec3, Vec4, World, default, system

FEW_ROWS = 400
"""A table with fewer rows moves in one numpy call. A larger one moves an axis at a time, because
numpy loops slowly over rows of three. Both ways multiply and add in float32, to the same bits."""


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
    shares = np.empty(3, np.float32)
    try:
        shares[:] = step
    except (TypeError, ValueError):
        raise EcsError(f"move's step must be three numbers, not {step!r:.60}") from None
    for at, velocity in world.query(Position, Velocity):
        if len(at.xyz) < FEW_ROWS:
            at.xyz += velocity.xyz * shares
        else:
            for axis, share in enumerate(shares):
                at.xyz[:, axis] += velocity.xyz[:, axis] * share
    for velocity, gravity in world.query(Velocity, Gravity):
        velocity.xyz[:, 2] -= gravity.pull
