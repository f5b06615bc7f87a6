"""Finds the shapes of what is solid in a map, in pixels."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ecs import Array, Component
from systems.collision import BOX, CAPSULE, SPHERE, CollisionError, Polygon, Shape, convex_pieces
from systems.maths import atan2, cos, sin
from systems.movement import Position, Rotation
from systems.tilemap.layers import Layer, MapObject, describe, is_solid, turned
from systems.tilemap.schema import Object
from systems.tilemap.tilesets import Tile


class Wall(NamedTuple):
    """A rectangle or an ellipse. `halves` lead from its centre to the middles of two sides."""

    centre: Array
    halves: Array
    round: bool = False


class Outline(NamedTuple):
    """A polygon of any shape. Its `corners` are measured from its `origin`."""

    origin: Array
    corners: Array


def find_walls(
    layers: Sequence[Layer], tiles: Mapping[int, Tile], cell: tuple[float, float]
) -> list[Wall | Outline]:
    walls: list[Wall | Outline] = []
    whole: dict[tuple[float, ...], list[Array]] = defaultdict(list)
    for layer in layers:
        if layer.cells is not None:
            gids, filling = layer.placements["gid"], []
            for gid in np.unique(gids).tolist():
                tile = tiles[gid]
                if tile.shapes and not _fills(tile, cell):
                    for placement in layer.placements[gids == gid]:
                        walls += _of_tile(tile, placement)
                elif tile.shapes or layer.solid or is_solid(tile.properties):
                    filling.append(gid)
            if filling:
                whole[layer.offset].append(layer.cells[np.isin(gids, filling)])
        for thing, source, placement in layer.markers:
            if placement is not None and (tile := tiles[int(placement["gid"])]).shapes:
                walls += _of_tile(tile, placement)
            elif layer.solid or is_solid(thing.properties):
                walls += _of_object(thing, source)
    for offset, cells in whole.items():
        for left, top, right, bottom in merged(np.concatenate(cells)):
            centre = np.multiply((left + right, top + bottom), cell) / 2 + offset
            walls.append(Wall(centre, np.diag(np.multiply((right - left, bottom - top), cell) / 2)))
    return walls


def as_scenery(
    found: Sequence[Wall | Outline], scale: float
) -> Iterator[tuple[int, *tuple[Component, ...]]]:
    """Yield the number and the components of the walls with a `Shape`, and of the polygons."""
    split = cache(lambda corners: convex_pieces(np.frombuffer(corners).reshape(-1, 2)))
    walls, origins, pieces = [], [], []
    for each in found:
        if isinstance(each, Wall):
            walls.append(each)
            continue
        try:
            own = split((each.corners * scale).tobytes())
        except CollisionError:  # It crosses itself or has no inside, so only its edges are solid.
            walls += _along(each.origin + np.vstack([each.corners, each.corners[:1]]))
        else:
            pieces += own
            origins += [(*each.origin * scale, 0)] * len(own)
    if walls:
        yield len(walls), *_shapes(walls, scale)
    if pieces:
        yield len(pieces), Position(xyz=origins), Rotation(), Polygon.of(pieces)


def _shapes(walls: Sequence[Wall], scale: float) -> tuple[Position, Rotation, Shape]:
    """Return walls as components. Boxes are made deep, so that no shortest way out is along z."""
    centres, halves, rounds = (np.array(column) for column in zip(*walls, strict=True))
    lengths = np.sqrt((halves * halves).sum(axis=2)) * scale
    short, long, zero = lengths.min(axis=1), lengths.max(axis=1), np.zeros(len(walls))
    across = lengths[:, 0] >= lengths[:, 1]
    x, y = np.where(across[:, None], halves[:, 0], halves[:, 1]).T
    # A shape's long side is its y if it is round, or stands upright; and otherwise its x.
    along_y = rounds | (x == 0)
    x, y = np.where(along_y, [y, -x], [x, y])
    turn = atan2(np.where(x < 0, -y, y), abs(x))
    sides = np.where(along_y, [short, long], [long, short])
    size = np.where(rounds, [short, long - short, zero], [*sides, 2 * long]).T
    return (
        Position(xyz=np.column_stack([centres * scale, zero])),
        Rotation(xyzw=np.column_stack([zero, zero, sin(turn / 2), cos(turn / 2)])),
        Shape(kind=np.where(rounds, np.where(long > short, CAPSULE, SPHERE), BOX), size=size),
    )


def merged(cells: Array) -> list[list[int]]:
    """Cover cells with few rectangles: each row's runs, joined to equal runs of the next row."""
    y, x = np.unique(cells[:, ::-1], axis=0).T
    breaks = np.flatnonzero((np.diff(y) != 0) | (np.diff(x) != 1))
    firsts, lasts = np.append(0, breaks + 1), np.append(breaks, len(x) - 1)
    rectangles: list[list[int]] = []
    latest: dict[tuple[int, int], list[int]] = {}
    for left, right, row in np.column_stack([x[firsts], x[lasts] + 1, y[firsts]]).tolist():
        if (above := latest.get((left, right))) and above[3] == row:
            above[3] += 1
        else:
            latest[left, right] = [left, row, right, row + 1]
            rectangles.append(latest[left, right])
    return rectangles


def _fills(tile: Tile, cell: tuple[float, float]) -> bool:
    """Tell whether a tile's collision shape is just its cell, and so can join its neighbours."""
    first, *others = tile.shapes
    moved = any((first.x, first.y, first.rotation, *tile.offset))
    plain = first.shape == "rectangle" and not (others or moved)
    return plain and (first.width, first.height) == tile.size == cell


def _along(points: Array) -> Iterator[Wall]:
    """Yield a wall of no thickness from each point to the next."""
    for start, end in pairwise(points):
        yield Wall((start + end) / 2, np.array([(end - start) / 2, (0, 0)]))


def _of_object(thing: MapObject, source: Object) -> Iterator[Wall | Outline]:
    points = np.array(thing.points)
    if thing.points and source.shape == "polygon":
        yield Outline(points[0], points - points[0])
    elif thing.points:
        yield from _along(points)
    elif thing.width or thing.height:
        halves = turned(np.diag([thing.width, thing.height]) / 2, thing.angle)
        yield Wall(np.array([thing.x, thing.y]), halves, source.shape in ("ellipse", "capsule"))


def _of_tile(tile: Tile, placement: Array) -> Iterator[Wall | Outline]:
    """Lay a tile's collision shapes where its picture lies."""
    half = np.divide(tile.size, 2)
    across, down = placement["halves"] / half[:, None]
    for source in tile.shapes:
        for wall in _of_object(describe(source, (-half).tolist()), source):
            own = np.vstack(wall[:2])
            laid = own[:, :1] * across + own[:, 1:] * down
            place, arms = placement["centre"] + laid[0], laid[1:]
            yield Wall(place, arms, wall.round) if isinstance(wall, Wall) else Outline(place, arms)
