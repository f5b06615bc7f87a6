"""A map's layers as arrays of cells, indexed [row, column], for rules to read."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ecs import Array
from systems.arithmetic import clamp
from systems.tilemap.layers import Layer, Marker, is_solid, turned
from systems.tilemap.schema import GID_MASK, Properties
from systems.tilemap.tilesets import Tile


class MapTile(NamedTuple):
    """What a cell holds."""

    gid: int
    kind: str
    """The tile's class."""
    properties: Mapping[str, Any]


class Grid(NamedTuple):
    """Where a map's cells lie: Tiled's column and row of the first, and sizes as (x, y)."""

    corner: tuple[int, int]
    size: tuple[int, int]
    cell: tuple[int, int]

    def solid(self, layers: Sequence[Layer], tiles: Mapping[int, Tile]) -> Array:
        """Mark the cells that hold a solid tile, or whose centres a solid object covers."""
        solid = np.zeros(self.size[::-1], bool)
        walls = [gid for gid, tile in tiles.items() if tile.shapes or is_solid(tile.properties)]
        for layer, rows, columns, gids in self._filled(layers):
            solid[rows, columns] |= layer.solid | np.isin(gids, walls)
        for layer in layers:
            for marker in layer.markers:
                shaped = marker.source.gid and tiles[marker.source.gid & GID_MASK].shapes
                if shaped or layer.solid or is_solid(marker.object.properties):
                    self._cover(solid, marker)
        return solid

    def topmost(
        self, layers: Sequence[Layer], tiles: Mapping[int, Tile]
    ) -> tuple[Array, list[MapTile | None]]:
        """Return, for each cell, the place of its topmost tile in a list that starts with None."""
        top = np.zeros(self.size[::-1], np.int32)
        for _, rows, columns, gids in self._filled(layers):
            top[rows, columns] = gids
        used = np.union1d(top, [0])
        if len(used) > 2**16:
            raise ValueError(f"it uses {len(used) - 1:,} different tiles, and a rule reads 65,535")
        found = [
            MapTile(gid, tiles[gid].kind, Properties(tiles[gid].properties))
            for gid in used[1:].tolist()
        ]
        return np.searchsorted(used, top).astype(np.uint16), [None, *found]

    def _filled(self, layers: Sequence[Layer]) -> Iterator[tuple[Layer, Array, Array, Array]]:
        """Yield each tile layer's rows, columns and gids. An offset moves it by whole cells."""
        for layer in layers:
            if layer.cells is not None:
                shift = np.round(np.divide(layer.offset, self.cell)).astype(np.int64)
                cells = layer.cells + shift - self.corner
                inside = ((cells >= 0) & (cells < self.size)).all(axis=1)
                yield layer, cells[inside, 1], cells[inside, 0], layer.placements["gid"][inside]

    def _cover(self, solid: Array, marker: Marker) -> None:
        thing, shape = marker.object, marker.source.shape
        half, centre = np.array([thing.width, thing.height]) / 2, np.array([thing.x, thing.y])
        extent = np.array(thing.points or (centre - half.sum(), centre + half.sum())) / self.cell
        ends = np.floor([extent.min(axis=0), extent.max(axis=0) + 1]) - self.corner
        (left, top), (right, bottom) = clamp(ends, 0, np.array(self.size)).astype(np.int64)
        cells = np.stack(np.meshgrid(np.arange(left, right), np.arange(top, bottom)), axis=-1)
        centres = (cells + self.corner + 0.5) * self.cell
        away = turned(centres - centre, -thing.angle)
        if shape == "polygon":
            covered = _in_polygon(centres, thing.points)
        elif shape in ("ellipse", "capsule"):  # Both are capsules as walls.
            beyond = np.maximum(abs(away) - (half - half.min()), 0)
            covered = (beyond * beyond).sum(axis=-1) < half.min() * half.min()
        else:  # A centre on the seam between two rectangles belongs to one of them.
            covered = ((-half <= away) & (away < half)).all(axis=-1) & (not thing.points)
        solid[top:bottom, left:right] |= covered


def _in_polygon(points: Array, corners: tuple[tuple[float, float], ...]) -> Array:
    """A point is inside if the ray to its right crosses an odd number of edges."""
    x, y = points[..., 0], points[..., 1]
    inside = np.zeros(x.shape, bool)
    for (x0, y0), (x1, y1) in pairwise(corners + corners[:1]):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside
