"""A checked, immutable set of shapes: what every function of the array layer takes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ecs.fields import Array
from systems.collision._native import ffi, lib
from systems.collision.checks import RowName, by_number, floats, integers, nonzero, numbers

SPHERE: int = lib.BC_SPHERE
BOX: int = lib.BC_BOX
CAPSULE: int = lib.BC_CAPSULE
SHARED: int = lib.BC_SHARED
UNROTATED = (0, 0, 0, 1)


class Shapes:
    """Spheres, oriented boxes and capsules, copied as float32. One value stands for all rows.

    `size` is a sphere's (radius, 0, 0), a box's half extents, or a capsule's (radius, half the
    segment's length, 0) along its Y axis. `rotation` is a quaternion, x y z w, of any length.

    Shapes meet only within their `group`, but those in SHARED meet all other groups. `channel` is
    a shape's own bit; `overlap` and `block` are the bits of the channels that it answers. With
    none of the three, every pair is tested.
    """

    def __init__(
        self,
        kind: ArrayLike,
        size: ArrayLike,
        position: ArrayLike,
        rotation: ArrayLike | None = None,
        *,
        group: ArrayLike = 0,
        channel: ArrayLike | None = None,
        overlap: ArrayLike | None = None,
        block: ArrayLike | None = None,
    ) -> None:
        places = numbers("position", position, 3)
        count = len(places)
        geometry = checked_geometry(
            numbers("kind", kind, 0, count),
            numbers("size", size, 3, count),
            places,
            numbers("rotation", UNROTATED if rotation is None else rotation, 4, count),
        )
        self._bind(*geometry, groups(group, count), filters(channel, overlap, block, count))

    def _bind(
        self,
        kind: Array,
        size: Array,
        position: Array,
        rotation: Array,
        group: Array,
        filter_: Array | None,
    ) -> None:
        by_group = np.argsort(group, kind="stable").astype(np.int32)
        self._arrays = (kind, size, position, rotation, group, by_group, filter_)
        self._c = ffi.new("bc_shapes *", [len(kind), *map(pointer, self._arrays)])

    def __len__(self) -> int:
        return len(self._arrays[0])


def pointer(array: Array | None) -> Any:
    """Point C at a contiguous array, which the caller keeps alive."""
    return ffi.NULL if array is None else ffi.cast("void *", ffi.from_buffer(array))


def checked_geometry(
    kind: Array, size: Array, position: Array, rotation: Array, row_name: RowName = by_number
) -> tuple[Array, Array, Array, Array]:
    turns = floats("rotation", rotation, row_name=row_name)
    return (
        integers("kind", kind, SPHERE, CAPSULE, "is unknown; use SPHERE, BOX or CAPSULE", row_name),
        floats("size", size, signed=False, row_name=row_name),
        floats("position", position, row_name=row_name),
        nonzero("rotation", turns, "is a zero quaternion; (0, 0, 0, 1) is unrotated", row_name),
    )


def groups(group: ArrayLike, count: int) -> Array:
    given = numbers("group", group, 0, count)
    return integers("group", given, SHARED, 2**31 - 1, "is neither SHARED nor a number from 0")


def filters(
    channel: ArrayLike | None, overlap: ArrayLike | None, block: ArrayLike | None, count: int
) -> Array | None:
    masks = {"channel": channel, "overlap": overlap, "block": block}
    if all(mask is None for mask in masks.values()):
        return None
    table = np.zeros((count, 3), np.int32)
    for column, (name, mask) in enumerate(masks.items()):
        if mask is not None:
            given = numbers(name, mask, 0, count)
            table[:, column] = integers(name, given, 0, 2**32 - 1, "is not a set of 32 bits")
    return table
