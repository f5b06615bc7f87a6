"""The array layer's queries: contacts, rays, sweeps and overlaps. Each is one call into C."""

from collections.abc import Callable
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array
from ecs.internal import check_layout
from systems.collision.columns import CollisionError, ColumnSpec, numbers, read
from systems.collision.shapes import GROUP, Shapes
from systems.extension import ffi, lib

LIMIT = 4_000_000
"""The default for the most rows that one call returns: about 300 MB while they are sorted."""
CShapes = Any
"""A pointer to a `bc_shapes`."""

CONTACT = np.dtype(
    [("a", "i4"), ("b", "i4"), ("normal", "f4", 3), ("depth", "f4"), ("point", "f4", 3)]
)
HIT = np.dtype([("shape", "i4"), ("distance", "f4"), ("point", "f4", 3), ("normal", "f4", 3)])
RAY_HIT = np.dtype([("ray", "i4"), *HIT.descr])
check_layout(ffi, "bc_contact", CONTACT)
check_layout(ffi, "bc_hit", HIT)
check_layout(ffi, "bc_ray_hit", RAY_HIT)

ORIGIN = ColumnSpec("origin", 3)
DIRECTION = ColumnSpec("direction", 3, nonzero="is zero")
REACH = ColumnSpec("max_distance", 1, 0)
RADIUS = ColumnSpec("radius", 1, 0)


class Responses(TypedDict, total=False):
    """A query's channel and answers, as for `Shapes`. With none, it finds everything."""

    channel: ArrayLike
    overlap: ArrayLike
    block: ArrayLike


def contacts(shapes: Shapes, *, limit: int = LIMIT) -> Array:
    """Return every contact: a, b, normal, depth and point, with a < b, sorted by (a, b).

    Moving b by normal * depth is the shortest move that separates the two.
    """
    return _listed(CONTACT, limit, lib.bc_contacts, _checked(shapes))


def overlaps(
    shapes: Shapes,
    probes: Shapes,
    *,
    ignore: ArrayLike | None = None,
    limit: int = LIMIT,
) -> Array:
    """Return the contacts of probes (a) with shapes (b). A probe has its own group and channels."""
    return probe_contacts(_checked(shapes), probes, IgnoreList.shapes(ignore, shapes), limit)


def raycast(
    shapes: Shapes,
    origins: ArrayLike,
    directions: ArrayLike,
    max_distance: ArrayLike,
    *,
    group: ArrayLike = 0,
    ignore: ArrayLike | None = None,
    **responses: Unpack[Responses],
) -> Array:
    """Return each ray's nearest hit: shape (-1 for none), distance, point and normal.

    `ignore` is a list of shapes for all rays, or a row of them for each, padded with -1.
    """
    return sweep(
        shapes,
        origins,
        directions,
        max_distance,
        0,
        group=group,
        ignore=ignore,
        **responses,
    )


def raycast_all(
    shapes: Shapes,
    origins: ArrayLike,
    directions: ArrayLike,
    max_distance: ArrayLike,
    *,
    group: ArrayLike = 0,
    ignore: ArrayLike | None = None,
    limit: int = LIMIT,
    **responses: Unpack[Responses],
) -> Array:
    """Return where each ray enters each shape, sorted by ray, distance and shape."""
    rays = Rays(origins, directions, max_distance, 0, {GROUP: group}, responses)
    return rays.all_hits(_checked(shapes), IgnoreList.shapes(ignore, shapes), limit)


def sweep(
    shapes: Shapes,
    origins: ArrayLike,
    directions: ArrayLike,
    max_distance: ArrayLike,
    radius: ArrayLike,
    *,
    group: ArrayLike = 0,
    ignore: ArrayLike | None = None,
    **responses: Unpack[Responses],
) -> Array:
    """Like `raycast`, for moving spheres: how far the centre gets, and where the two touch."""
    rays = Rays(origins, directions, max_distance, radius, {GROUP: group}, responses)
    return rays.nearest_hits(_checked(shapes), IgnoreList.shapes(ignore, shapes))


class IgnoreList:
    """The shapes that queries ignore: by index, or by entity id where `names` has the ids."""

    def __init__(self, ignore: ArrayLike | None, names: Any = ffi.NULL) -> None:
        self._c = ffi.new("bc_ignore *")
        self._rows = None
        if ignore is None:
            return
        rows = np.atleast_1d(numbers("ignore", ignore))
        if rows.ndim > 2 or (rows.size and rows.dtype.kind not in "iu"):
            raise CollisionError(
                "ignore must be a list of integers, or a row of them for each query, not "
                f"{rows.dtype} of shape {rows.shape}"
            )
        self._rows = rows = rows.astype(np.int64, order="C")
        each = rows.shape[-1]
        if each > 1:
            rows.sort()
        stride = each if rows.ndim == 2 else 0
        self._c[0] = [each, stride, ffi.from_buffer("int64_t[]", rows), names]

    @classmethod
    def shapes(cls, ignore: ArrayLike | None, shapes: Shapes) -> "IgnoreList":
        ignored, count = cls(ignore), _checked(shapes).count
        if ignored._rows is not None:
            rows = np.atleast_2d(ignored._rows)
            for row, place in np.argwhere((rows < -1) | (rows >= count))[:1]:
                raise CollisionError(f"ignore of row {row} names no shape: {rows[row, place]}")
        return ignored

    def for_queries(self, count: int) -> Any:
        if self._rows is not None and self._rows.ndim == 2 and len(self._rows) != count:
            raise CollisionError(f"ignore has {len(self._rows)} rows, for {count} queries")
        return self._c


class Rays:
    """Checked rays or moving spheres. `group` is the one column that says what each can meet."""

    def __init__(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike,
        radius: ArrayLike,
        group: dict[ColumnSpec, ArrayLike],
        responses: Responses,
    ) -> None:
        given = {
            ORIGIN: origins,
            DIRECTION: directions,
            REACH: max_distance,
            RADIUS: radius,
        }
        self._count, self._columns, self._filters = read(given | group, responses)
        self._c = ffi.new("bc_rays *", [self._count, *self._columns, self._filters])

    def nearest_hits(self, shapes: CShapes, ignore: IgnoreList) -> Array:
        hits = np.empty(self._count, HIT)
        out = ffi.from_buffer("bc_hit[]", hits)
        if lib.bc_cast(shapes, self._c, ignore.for_queries(self._count), out):
            raise MemoryError(f"no memory for a tree of {shapes.count:,} shapes")
        return hits

    def all_hits(self, shapes: CShapes, ignore: IgnoreList, limit: int) -> Array:
        skipped = ignore.for_queries(self._count)
        return _listed(RAY_HIT, limit, lib.bc_cast_all, shapes, self._c, skipped)


def probe_contacts(shapes: CShapes, probes: Shapes, ignore: IgnoreList, limit: int) -> Array:
    skipped = ignore.for_queries(_checked(probes).count)
    return _listed(CONTACT, limit, lib.bc_overlaps, shapes, probes._c, skipped)


def _checked(shapes: Shapes) -> CShapes:
    if not isinstance(shapes, Shapes):
        raise CollisionError(f"expected Shapes(kind=..., size=..., ...), but got {shapes!r:.60}")
    return shapes._c


def checked_limit(limit: int) -> int:
    if not isinstance(limit, int | float | np.number) or not 0 <= limit < 2**62:
        raise CollisionError(f"limit must be a number of rows from 0, not {limit!r}")
    return int(limit)


def too_many(limit: int) -> CollisionError:
    return CollisionError(
        f"there are more than {limit:,} results; spread the shapes out, filter them by "
        "channel, or raise limit="
    )


def _listed(dtype: np.dtype[Any], limit: int, call: Callable[..., int], *arguments: Any) -> Array:
    """Make a C call that fills a list, and return the list as an array."""
    found = ffi.new("bc_list *", {"limit": checked_limit(limit)})
    try:
        status = call(*arguments, found)
        if status == lib.BC_TOO_MANY:
            raise too_many(limit)
        if status == lib.BC_NO_MEMORY:
            raise MemoryError(f"no memory for more than {found.count:,} results; lower limit=")
        rows = np.empty(found.count, dtype)
        if found.count:
            ffi.memmove(rows, found.items, rows.nbytes)
        return rows
    finally:
        lib.bc_free(found.items)
