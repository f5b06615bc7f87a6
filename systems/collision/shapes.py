"""A checked, immutable set of shapes: what every function of the array layer takes."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from systems.collision.columns import ColumnSpec, read
from systems.collision.polygons import Points, Polygon, prepared
from systems.extension import ffi, lib

SPHERE: int = lib.BC_SPHERE
BOX: int = lib.BC_BOX
CAPSULE: int = lib.BC_CAPSULE
POLYGON: int = lib.BC_POLYGON
SHARED: int = lib.BC_SHARED
UNROTATED = np.array([0, 0, 0, 1], np.float32)

KIND = ColumnSpec(
    "kind", 1, SPHERE, POLYGON, whole="is unknown; use SPHERE, BOX, CAPSULE or POLYGON"
)
SHAPE_KIND = ColumnSpec("kind", 1, SPHERE, CAPSULE, whole="is unknown; use SPHERE, BOX or CAPSULE")
"""The kinds of the `Shape` component, which has no room for a polygon."""
SIZE = ColumnSpec("size", 3, 0)
POSITION = ColumnSpec("position", 3)
ROTATION = ColumnSpec("rotation", 4, nonzero="is a zero quaternion; (0, 0, 0, 1) is unrotated")
GROUP = ColumnSpec("group", 1, SHARED, 2**31 - 1, whole="is neither SHARED nor a number from 0")


class Shapes:
    """Spheres, boxes, capsules and polygons, copied as float32. One value stands for all rows.

    `size` is a sphere's (radius, 0, 0), a box's half extents, or a capsule's (radius, half the
    segment's length, 0) along its Y axis. `rotation` is a quaternion, x y z w, of any length.
    A polygon's size is not used: `points` has a list of (x, y) for each POLYGON in turn.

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
        points: Points | None = None,
        group: ArrayLike = 0,
        channel: ArrayLike | None = None,
        overlap: ArrayLike | None = None,
        block: ArrayLike | None = None,
    ) -> None:
        turn = UNROTATED if rotation is None else rotation
        given = {
            KIND: kind,
            SIZE: size,
            POSITION: position,
            ROTATION: turn,
            GROUP: group,
        }
        responses = {"channel": channel, "overlap": overlap, "block": block}
        self._bind(*read(given, responses), None if points is None else Polygon.of(points))

    @classmethod
    def _over(cls, count: int, columns: list[Any], filters: Any, polygon: Polygon | None) -> Self:
        """Wrap C columns of kinds, sizes, positions, rotations and groups, with no check."""
        shapes = cls.__new__(cls)
        shapes._bind(count, columns, filters, polygon)
        return shapes

    def _bind(self, count: int, columns: list[Any], filters: Any, polygon: Polygon | None) -> None:
        kinds = np.frombuffer(ffi.buffer(columns[0]), np.int32, count)
        polygons = prepared(polygon, (kinds == POLYGON).nonzero()[0], count)
        groups = np.frombuffer(ffi.buffer(columns[-1]), np.int32, count)
        by_group = ffi.from_buffer("int32_t[]", groups.argsort(kind="stable").astype(np.int32))
        self._columns = *columns, by_group, filters, ffi.NULL, *polygons
        """What the struct points to, and does not keep alive."""
        self._c = ffi.new("bc_shapes *", [count, *self._columns])

    def __len__(self) -> int:
        return int(self._c.count)
