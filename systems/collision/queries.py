"""The array layer's questions: contacts, rays, sweeps and overlaps. Each is one call into C."""

from collections.abc import Callable
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ecs.fields import Array
from systems.collision._native import ffi, lib
from systems.collision.checks import CollisionError, floats, integers, nonzero, numbers
from systems.collision.shapes import Shapes, filters, groups, pointer

LIMIT = 4_000_000
"""The default for the most rows that one call returns: about 300 MB while they are sorted."""

CONTACT = np.dtype(
    [("a", "i4"), ("b", "i4"), ("normal", "f4", 3), ("depth", "f4"), ("point", "f4", 3)]
)
HIT = np.dtype([("shape", "i4"), ("distance", "f4"), ("point", "f4", 3), ("normal", "f4", 3)])
RAY_HIT = np.dtype([("ray", "i4"), *HIT.descr])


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
    shapes: Shapes, probes: Shapes, *, ignore: ArrayLike | None = None, limit: int = LIMIT
) -> Array:
    """Return the contacts of probes (a) with shapes (b). A probe has its own group and channels."""
    skipped = _Ignore(ignore, len(probes), shapes)
    return _listed(CONTACT, limit, lib.bc_overlaps, _checked(shapes), _checked(probes), skipped.c)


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
        shapes, origins, directions, max_distance, 0, group=group, ignore=ignore, **responses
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
    rays = _Rays(origins, directions, max_distance, 0, group, **responses)
    skipped = _Ignore(ignore, rays.count, shapes)
    return _listed(RAY_HIT, limit, lib.bc_cast_all, _checked(shapes), rays.c, skipped.c)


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
    rays = _Rays(origins, directions, max_distance, radius, group, **responses)
    skipped = _Ignore(ignore, rays.count, shapes)
    hits = np.empty(rays.count, HIT)
    if lib.bc_cast(_checked(shapes), rays.c, skipped.c, pointer(hits)):
        raise MemoryError(f"no memory for a tree of {len(shapes):,} shapes")
    return hits


class _Rays:
    def __init__(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike,
        radius: ArrayLike,
        group: ArrayLike,
        channel: ArrayLike | None = None,
        overlap: ArrayLike | None = None,
        block: ArrayLike | None = None,
    ) -> None:
        starts, ways = numbers("origins", origins, 3), numbers("directions", directions, 3)
        self.count = count = len(ways) if np.ndim(origins) == 1 and len(starts) else len(starts)
        reach = numbers("max_distance", max_distance, 0, count)
        headings = floats("direction", numbers("directions", directions, 3, count))
        self._arrays = (
            floats("origin", numbers("origins", origins, 3, count)),
            nonzero("direction", headings, "is zero"),
            floats("max_distance", reach, signed=False),
            floats("radius", numbers("radius", radius, 0, count), signed=False),
            groups(group, count),
            filters(channel, overlap, block, count),
        )
        self.c = ffi.new("bc_rays *", [count, *map(pointer, self._arrays)])


class _Ignore:
    def __init__(self, ignore: ArrayLike | None, count: int, shapes: Shapes) -> None:
        self.c = ffi.new("bc_ignore *")
        if ignore is not None and np.size(ignore):
            lists = np.atleast_1d(ignore)
            rows = numbers("ignore", lists, lists.shape[-1], count)
            self._rows = integers("ignore", rows, -1, len(shapes) - 1, "names no shape")
            self.c.each, self.c.shapes = rows.shape[1], pointer(self._rows)


def _checked(shapes: Shapes) -> Any:
    if not isinstance(shapes, Shapes):
        raise CollisionError(f"expected Shapes(kind=..., size=..., ...), but got {shapes!r:.60}")
    return shapes._c


def _listed(dtype: np.dtype[Any], limit: int, call: Callable[..., int], *arguments: Any) -> Array:
    """Make a C call that fills a list, and return the list as an array."""
    if not 0 <= limit < 2**62:
        raise CollisionError(f"limit must be a number of rows from 0, not {limit!r}")
    found = ffi.new("bc_list *", {"limit": int(limit)})
    try:
        status = call(*arguments, found)
        if status == lib.BC_TOO_MANY:
            raise CollisionError(
                f"there are more than {limit:,} results; spread the shapes out, filter them by "
                "channel, or raise limit="
            )
        if status == lib.BC_NO_MEMORY:
            raise MemoryError(f"no memory for more than {found.count:,} results; lower limit=")
        rows = np.empty(found.count, dtype)
        if found.count:
            ffi.memmove(rows, found.items, rows.nbytes)
        return rows
    finally:
        lib.bc_free(found.items)
