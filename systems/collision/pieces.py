"""Splits any simple outline into convex polygons that collision takes.

Ears are clipped until only triangles are left. Neighbours are then joined again wherever the result
is convex and has few enough points, which is Hertel and Mehlhorn's method.
"""

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array
from systems.collision.columns import LARGEST, CollisionError
from systems.collision.polygons import MOST_POINTS, checked_points

STRAIGHT = 2e-6
"""The sine of a turn that counts as none. It is twice the least that a `Polygon` may have."""
CROSSES = "the outline crosses itself"


def convex_pieces(outline: ArrayLike) -> list[Array]:
    """Cover the inside of an outline of (x, y) points with polygons, for `Polygon.of`.

    It may be concave, go either way round, and have any number of points. Points that repeat or lie
    in a line are dropped. The pieces have no points but the outline's own.
    """
    given = checked_points(outline, "the outline")
    if not (np.abs(given) <= LARGEST).all():
        raise CollisionError(f"the outline has a point that is NaN or beyond {LARGEST:g}")
    points = _corners(given.astype(np.float32).astype(np.float64))
    if len(points) < 3:
        raise CollisionError("the outline has no inside")
    if _crosses_itself(points):
        raise CollisionError(CROSSES)
    arms = points - points[0]
    if _cross(arms[:-1], arms[1:]).sum() < 0:
        points = points[::-1]
    pieces = (points[piece] for piece in _joined(points, _triangles(points)))
    return [piece for piece in pieces if _is_convex(piece)]


def _cross(one: Array, other: Array) -> Array:
    return np.asarray(one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0])


def _turn(before: Array, at: Array, after: Array) -> Array:
    """Return 1 where a path turns anticlockwise, -1 where clockwise, and 0 where it is straight."""
    into, out = at - before, after - at
    cross = _cross(into, out)
    least = STRAIGHT * np.sqrt((into * into).sum(axis=-1) * (out * out).sum(axis=-1))
    return np.asarray(np.sign(cross) * (np.abs(cross) > least))


def _is_convex(points: Array) -> bool:
    places = np.arange(len(points))
    return bool((_turn(points[places - 2], points[places - 1], points) > 0).all())


def _corners(points: Array) -> Array:
    """Drop the points at which an outline does not turn."""
    kept: list[Array] = []
    for point in points:
        while len(kept) > 1 and not _turn(kept[-2], kept[-1], point):
            kept.pop()
        kept.append(point)
    while len(kept) > 2:
        if not _turn(kept[-2], kept[-1], kept[0]):
            kept.pop()
        elif not _turn(kept[-1], kept[0], kept[1]):
            kept.pop(0)
        else:
            break
    return np.array(kept)


def _crosses_itself(points: Array) -> bool:
    ends = np.roll(points, -1, axis=0)
    edges = ends - points
    for start, end, edge in zip(points, ends, edges, strict=True):
        parted = _cross(edge, points - start) * _cross(edge, ends - start) < 0
        if (parted & (_cross(edges, start - points) * _cross(edges, end - points) < 0)).any():
            return True
    return False


def _triangles(points: Array) -> list[list[int]]:
    """Clip ears from an anticlockwise outline. Taking every other one keeps triangles small."""
    left, place, tried = np.arange(len(points)), 0, 0
    triangles = []
    while len(left) > 2:
        place %= len(left)
        ear = left.take([place - 1, place, place + 1], mode="wrap")
        if _is_ear(points[ear], points[left]):
            triangles.append(ear.tolist())
            left, tried = np.delete(left, place), 0
        elif (tried := tried + 1) > len(left):
            raise CollisionError(CROSSES)
        place += 1
    return triangles


def _is_ear(corners: Array, points: Array) -> bool:
    """Tell whether three corners in a row can be cut off. Three in a line always can."""
    a, b, c = corners
    if (area := _cross(b - a, c - b)) <= 0:
        return bool(area == 0)
    for start, end in ((c, a), (a, b), (b, c)):
        points = points[_cross(end - start, points - start) >= 0]
    return bool((points[:, None] == corners).all(axis=2).any(axis=1).all())


def _joined(points: Array, triangles: list[list[int]]) -> list[list[int]]:
    """Join each triangle to the later piece that lies across its cut, if the whole is convex."""
    pieces: list[list[int]] = []
    piece_with: dict[tuple[int, int], list[int]] = {}
    for before, tip, after in reversed(triangles):
        piece = piece_with.get((before, after), [])
        place = piece.index(after) if piece else 0
        grown = [*piece[:place], tip, *piece[place:]]
        if 3 < len(grown) <= MOST_POINTS and _is_convex(points[grown]):
            piece[:] = grown
        else:
            pieces.append(piece := [before, tip, after])
            piece_with[after, before] = piece
        piece_with[before, tip] = piece_with[tip, after] = piece
    return pieces
