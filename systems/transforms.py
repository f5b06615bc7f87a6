"""Children that move and turn with their parents."""

from typing import NamedTuple

import numpy as np

from ecs import Array, Component, Vec3, Vec4, World, default, system
from systems.movement import Position, Rotation

_UNIT_ENOUGH = 1e-6
"""A quaternion whose squared length is this near to 1 is taken as it is."""


class Local(Component):
    """A child's place and quaternion in its parent's frame."""

    xyz: Vec3
    xyzw: Vec4 = default((0, 0, 0, 1))


class _Frames(NamedTuple):
    """Entities' transforms, with one row for each axis."""

    ids: Array
    origin: Array
    turn: Array


@system(writes=[Position, Rotation])
def propagate(world: World) -> None:
    """Set the `Position` and `Rotation` of each child that has `Local`, a whole depth at a time.

    A transform passes through a child that has nowhere to store it. A root without `Position`
    stands at the origin, and one without `Rotation` is unrotated.
    """
    unstored = None
    for children, parents in world.hierarchy.levels():
        local, placed = world.has(children, Local), world.has(children, Position)
        follows = local | ~placed
        children, parents, local = children[follows], parents[follows], local[follows]
        above = _frames(world, parents, unstored)
        stretch = _stretch(above.turn)
        offset = _read(world, children, Local, "xyz", local)
        inner = _read(world, children, Local, "xyzw", local)
        origin = above.origin + _rotated(above.turn, offset, stretch)
        turn = _composed(_unit(above.turn, stretch), _unit(inner, _stretch(inner)))

        placed, turned = placed[follows], world.has(children, Rotation)
        _write(world, children, Position, "xyz", origin, placed)
        _write(world, children, Rotation, "xyzw", turn, turned & local)
        if (keeps := turned & ~local).any():
            turn[:, keeps] = world.get(children[keeps], Rotation).xyzw.T
        unstored = None if (placed & turned).all() else _Frames(children, origin, turn)


def _frames(world: World, ids: Array, unstored: _Frames | None) -> _Frames:
    """Return entities' transforms: those worked out at the depth above, or else their own."""
    origin = _read(world, ids, Position, "xyz", world.has(ids, Position))
    turn = _read(world, ids, Rotation, "xyzw", world.has(ids, Rotation))
    if unstored:
        order = unstored.ids.argsort(kind="stable")
        places = order.take(unstored.ids.searchsorted(ids, sorter=order), mode="clip")
        known = unstored.ids[places] == ids
        origin = np.where(known, unstored.origin.take(places, axis=1), origin)
        turn = np.where(known, unstored.turn.take(places, axis=1), turn)
    return _Frames(ids, origin, turn)


def _read(world: World, ids: Array, kind: type[Component], field: str, has: Array) -> Array:
    """Return a vector field with one row for each axis, and its default where it is missing."""
    values: Array = getattr(world.get(ids[has], kind), field)
    if len(values) < len(ids):
        present, values = values, getattr(kind.blank(len(ids)), field)
        values[has] = present
    return np.ascontiguousarray(values.T)


def _write(
    world: World, ids: Array, kind: type[Component], field: str, axes: Array, where: Array
) -> None:
    (has,) = where.nonzero()
    if len(has):
        world.set(ids.take(has), kind(**{field: axes.take(has, axis=1).T}))


def _cross(a: Array, b: Array) -> Array:
    return np.array(
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    )


def _stretch(turn: Array) -> Array | None:
    """Return quaternions' squared lengths as doubles, or None if they are all unit quaternions."""
    x, y, z, w = np.square(turn, dtype=np.float64)
    squared = (x + y) + (z + w)
    stretched = (abs(squared - 1) > _UNIT_ENOUGH) & (squared > 0)
    return np.where(stretched, squared, 1) if stretched.any() else None


def _unit(turn: Array, stretch: Array | None) -> Array:
    return turn if stretch is None else (turn / np.sqrt(stretch)).astype(np.float32)


def _rotated(turn: Array, vector: Array, stretch: Array | None) -> Array:
    # For a quaternion (u, w) and t = 2 u x v over its squared length, v turns to v + w t + u x t.
    twice = 2 * _cross(turn, vector)
    if stretch is not None:
        twice = (twice / stretch).astype(np.float32)
    turned: Array = vector + turn[3] * twice + _cross(turn, twice)
    return turned


def _composed(outer: Array, inner: Array) -> Array:
    """Return the quaternions that turn by `inner` and then by `outer`."""
    axis = outer[3] * inner[:3] + inner[3] * outer[:3] + _cross(outer, inner)
    w = outer[3] * inner[3] - outer[0] * inner[0] - outer[1] * inner[1] - outer[2] * inner[2]
    return np.vstack([axis, w])
