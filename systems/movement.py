"""Where things are, and how they move."""

import numpy as np

from ecs import F32, Component, EcsError, Vec3, Vec4, default
from ecs.internal import Native, QueryLink, address_of, check_layout, native_system
from systems.extension import ffi, lib


class Position(Component):
    xyz: Vec3


class Rotation(Component):
    """A quaternion. An entity without one is unrotated."""

    xyzw: Vec4 = default((0, 0, 0, 1))


class Velocity(Component):
    xyz: Vec3


class Gravity(Component):
    """`move` takes `pull` from the z of the entity's `Velocity` in each tick."""

    pull: F32


@native_system(writes=[Position, Velocity])
def move(step: tuple[float, float, float]) -> Native:
    """Move each entity by its velocity times `step` on each axis, and then apply `Gravity`.

    Rigid bodies and characters are left where they are, since their own systems move them.
    """
    shares = np.empty(3, np.float32)
    try:
        shares[:] = step
    except (TypeError, ValueError):
        raise EcsError(f"move's step must be three numbers, not {step!r:.60}") from None
    queries = QueryLink((Position, Velocity)), QueryLink((Velocity, Gravity))
    x, y, z = shares.tolist()
    return Native(address_of(ffi, lib, "systems_move"), (*queries, x, y, z))


check_layout(ffi, "float[3]", Position)
check_layout(ffi, "float[4]", Rotation)
check_layout(ffi, "float[3]", Velocity)
check_layout(ffi, "float", Gravity)
