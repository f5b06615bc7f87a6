"""Children that move and turn with their parents."""

import numpy as np

from ecs import Array, Component, Vec3, Vec4, World, default, system
from systems.movement import Position, Rotation


class Local(Component):
    """A child's place and unit quaternion in its parent's frame."""

    xyz: Vec3
    xyzw: Vec4 = default((0, 0, 0, 1))


@system(writes=[Position, Rotation])
def propagate(world: World) -> None:
    """Set the `Position` and `Rotation` of each child that has `Local`, a whole depth at a time.

    A parent without `Position` stands at the origin, and one without `Rotation` is unrotated.
    """
    for children, parents in world.hierarchy.levels():
        follows = world.has(children, Local)
        children, parents = children[follows], parents[follows]
        local = world.get(children, Local)
        origin, turn = (
            _read(world, parents, Position, "xyz"),
            _read(world, parents, Rotation, "xyzw"),
        )
        _write(world, children, Position, "xyz", origin + _rotated(turn, local.xyz.T))
        _write(world, children, Rotation, "xyzw", _composed(turn, local.xyzw.T))


def _read(world: World, ids: Array, kind: type[Component], field: str) -> Array:
    """Return a vector field with one row for each axis, and its default where it is missing."""
    has = world.has(ids, kind)
    values: Array = getattr(world.get(ids[has], kind), field)
    if len(values) < len(ids):
        present, values = values, getattr(kind.blank(len(ids)), field)
        values[has] = present
    return np.ascontiguousarray(values.T)


def _write(world: World, ids: Array, kind: type[Component], field: str, axes: Array) -> None:
    (has,) = world.has(ids, kind).nonzero()
    if len(has):
        world.set(ids.take(has), kind(**{field: axes.take(has, axis=1).T}))


def _cross(a: Array, b: Array) -> Array:
    return np.array(
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    )


def _rotated(turn: Array, vector: Array) -> Array:
    # For a unit quaternion (u, w) and t = 2 u x v, the turned v is v + w t + u x t.
    twice = 2 * _cross(turn, vector)
    turned: Array = vector + turn[3] * twice + _cross(turn, twice)
    return turned


def _composed(outer: Array, inner: Array) -> Array:
    """Return the quaternions that turn by `inner` and then by `outer`."""
    axis = outer[3] * inner[:3] + inner[3] * outer[:3] + _cross(outer, inner)
    w = outer[3] * inner[3] - outer[0] * inner[0] - outer[1] * inner[1] - outer[2] * inner[2]
    return np.vstack([axis, w])
