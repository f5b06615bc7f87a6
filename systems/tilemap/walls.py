"""Finds the shapes of what is solid in a map, in pixels."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ecs import Array
from systems.tilemap.layers import Layer, MapObject, describe, is_solid, turned
from systems.tilemap.schema import Object
from systems.tilemap.tilesets import Tile


class Wall(NamedTuple):
    """A rectangle or an ellipse. `halves` lead from its centre to the middles of two sides."""

    centre: Array
    halves: Array
    round: bool = False


def find_walls(
    layers: Sequence[Layer], tiles: Mapping[int, Tile], cell: tuple[float, float]
) -> list[Wall]:
    walls: list[Wall] = []
    whole: dict[tuple[float, ...], list[Array]] = defaultdict(list)
    for layer in layers:
        if layer.cells is not None:
            gids = layer.placements["gid"]
            for gid in np.unique(gids).tolist():
                tile = tiles[gid]
                if tile.shapes and not _fills(tile, cell):
                    for placement in layer.placements[gids == gid]:
                        walls += _of_tile(tile, placement)
                elif tile.shapes or layer.solid or is_solid(tile.properties):
                    whole[layer.offset].append(layer.cells[gids == gid])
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


def _of_object(thing: MapObject, source: Object) -> Iterator[Wall]:
    """Yield an object's walls. A polygon has one of no thickness for each edge."""
    closing = thing.points[:1] if source.shape == "polygon" else ()
    for start, end in pairwise(np.array(thing.points + closing)):
        yield Wall((start + end) / 2, np.array([(end - start) / 2, (0, 0)]))
    if not thing.points and (thing.width or thing.height):
        halves = turned(np.diag([thing.width, thing.height]) / 2, thing.angle)
        yield Wall(np.array([thing.x, thing.y]), halves, source.shape in ("ellipse", "capsule"))


def _of_tile(tile: Tile, placement: Array) -> Iterator[Wall]:
    """Lay a tile's collision shapes where its picture lies."""
    half = np.divide(tile.size, 2)
    across, down = placement["halves"] / half[:, None]
    for source in tile.shapes:
        for wall in _of_object(describe(source, (-half).tolist()), source):
            own = np.vstack([wall.centre, wall.halves])
            laid = own[:, :1] * across + own[:, 1:] * down
            yield Wall(placement["centre"] + laid[0], laid[1:], wall.round)
