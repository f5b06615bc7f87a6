"""Convex polygons: the component, and its checked form for the C."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ecs import F32, U8, Array, Component
from ecs.internal import check_layout, in_rules
from systems.collision.columns import LARGEST, CollisionError, numbers
from systems.extension import ffi, lib

__tracebackhide__ = True
MOST_POINTS = 8
Points = ArrayLike | Sequence[ArrayLike]
"""The (x, y) points of one polygon, or a list of them for each of several."""


def _of_in_a_rule(cls: Any, points: Any) -> Any:
    if len(points) > MOST_POINTS:
        raise ValueError(f"a polygon has {len(points)} points, and the limit is {MOST_POINTS}")
    padded = np.zeros((MOST_POINTS, 2))
    for place, (x, y) in enumerate(points):
        padded[place] = x, y
    return cls(points=padded, count=len(points))


class Polygon(Component):
    """A convex polygon in its entity's xy plane. It collides in place of a `Shape`.

    It has the first `count` of `points`, from 3 to 8. They are measured from the entity's position,
    and go round either way.
    """

    _yields_its_name = True

    points: Annotated[F32, (MOST_POINTS, 2)]
    count: U8

    @classmethod
    @in_rules(_of_in_a_rule)
    def of(cls, points: Points) -> Self:
        """Make one polygon from its points, or a row for each of several lists of points."""
        lists: Any = points
        try:
            several = not len(lists) or np.ndim(lists[0]) > 1
        except (TypeError, ValueError):
            raise CollisionError(f"a polygon takes (x, y) points, not {points!r:.60}") from None
        if not several:
            return cls(points=_padded(lists, "the polygon"), count=len(lists))
        rows = [_padded(each, f"polygon {row}") for row, each in enumerate(lists)]
        return cls(points=np.reshape(rows, (-1, MOST_POINTS, 2)), count=[*map(len, lists)])


def checked_points(points: ArrayLike, name: str) -> Array:
    given = numbers(name, points)
    if given.shape[1:] != (2,):
        raise CollisionError(f"{name} must have shape (n, 2), not {given.shape}")
    return given


def _padded(points: ArrayLike, name: str) -> Array:
    given, padded = checked_points(points, name), np.zeros((MOST_POINTS, 2))
    if len(given) > MOST_POINTS:
        raise CollisionError(
            f"{name} has {len(given)} points, and the limit is {MOST_POINTS}; "
            "convex_pieces() splits it"
        )
    padded[: len(given)] = given
    return padded


def prepared(polygon: Polygon | None, rows: Array, count: int) -> tuple[Any, Any]:
    """Return `polygons` and `polygon_of` for `count` shapes, whose `rows` are polygons."""
    if polygon is None:
        if len(rows):
            raise CollisionError(f"kind of row {rows[0]} is POLYGON, but there are no points")
        return ffi.NULL, ffi.NULL
    given = np.broadcast_shapes(polygon.points.shape[:-2], polygon.count.shape)
    if given not in ((), rows.shape):
        raise CollisionError(f"there are points for {given[0]} polygons, and {len(rows)} polygons")
    records = np.zeros(len(rows) if given else min(len(rows), 1), Polygon.dtype)
    records["points"], records["count"] = polygon.points, polygon.count
    polygons = ffi.new("bc_polygon[]", len(records))
    pointers = ffi.from_buffer("bc_polygon_record[]", records)
    for place in range(len(records)):
        if cause := lib.bc_prepare_polygon(pointers + place, LARGEST, polygons + place):
            points = records["points"][place, : records["count"][place]].tolist()
            raise CollisionError(
                f"polygon of row {rows[place]} {ffi.string(cause).decode()}: {points}"
            )
    places = np.zeros(count, np.int32)
    places[rows] = np.arange(len(records))
    return polygons, ffi.from_buffer("int32_t[]", places)


check_layout(ffi, "bc_polygon_record", Polygon)
