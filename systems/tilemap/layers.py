"""Turns Tiled's tree of layers into a flat list, with each tile's place worked out in pixels."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pytiled_parser as tiled
from pytiled_parser import tiled_object

from ecs import Array
from systems.maths import cos, sin
from systems.tilemap.tilesets import Sheet, Tile, find_tile

MOST_TILES = 1 << 22
FLAGS_SHIFT, GID_MASK = 29, (1 << 28) - 1
"""The top three bits of a gid flip it: left to right, top to bottom, and along its diagonal."""
FLIPS = np.array(
    [
        np.array([[0, 1], [1, 0]] if diagonal else [[1, 0], [0, 1]]) * (across, down)
        for across in (1, -1)
        for down in (1, -1)
        for diagonal in (False, True)
    ]
)
"""By a gid's three flip bits, the directions in which the tile's x and y axes point."""
PLACEMENT = np.dtype([("gid", "i4"), ("centre", "f4", 2), ("halves", "f4", (2, 2))])
"""`halves` lead from the centre to the middle of the picture's right edge, and of its bottom."""


class MapObject(NamedTuple):
    """A thing on an object layer. `x` and `y` are its centre, and `angle` is clockwise radians."""

    name: str
    kind: str
    """The object's class, which older versions of Tiled call its type."""
    x: float
    y: float
    width: float
    height: float
    angle: float
    points: tuple[tuple[float, float], ...]
    """The corners of a polygon or a polyline."""
    properties: Mapping[str, Any]


class Marker(NamedTuple):
    """A `MapObject`, with the parser's own object and, if it is a tile, its placement."""

    object: MapObject
    source: tiled_object.TiledObject
    placement: Array | None


@dataclass(frozen=True)
class Layer:
    """A layer of a map. Its settings, such as `tint`, include those of the groups it is in."""

    names: tuple[str, ...] = ()
    visible: bool = True
    solid: bool = False
    tint: tuple[float, ...] = (1, 1, 1, 1)
    offset: tuple[float, ...] = (0, 0)
    parallax: tuple[float, ...] = (1, 1)
    placements: Array = field(default_factory=lambda: np.zeros(0, PLACEMENT))
    """The tiles that are drawn, in order."""
    cells: Array | None = None
    """In a tile layer, the column and row of each placement."""
    markers: Sequence[Marker] = ()
    picture: Sheet | None = None
    repeats: tuple[bool, bool] = (False, False)


class LayerReader:
    """Reads `layers`, and on the way the `tiles` that they use."""

    def __init__(self, source: tiled.TiledMap) -> None:
        self._source, self._count = source, 0
        self.tiles: dict[int, Tile] = {}
        self.layers = list(self._flatten(source.layers, Layer()))

    def _tile(self, gid: int) -> Tile:
        if gid not in self.tiles:
            self.tiles[gid] = find_tile(self._source, gid)
            for step, _ in self.tiles[gid].animation:
                self._tile(step)
        return self.tiles[gid]

    def _flatten(self, layers: Sequence[tiled.Layer], group: Layer) -> Iterator[Layer]:
        for each in layers:
            tint = np.divide(each.tint_color or [255] * 4, 255) * (1, 1, 1, each.opacity)
            layer = Layer(
                (*group.names, each.name),
                group.visible and each.visible,
                group.solid or is_solid(each.properties),
                tuple(tint * group.tint),
                tuple(np.add(each.offset, group.offset).tolist()),
                tuple(np.multiply(each.parallax_factor, group.parallax)),
            )
            if isinstance(each, tiled.LayerGroup):
                yield from self._flatten(each.layers or (), layer)
            elif isinstance(each, tiled.TileLayer):
                yield self._with_cells(layer, each)
            elif isinstance(each, tiled.ObjectLayer):
                yield self._with_objects(layer, each)
            elif isinstance(each, tiled.ImageLayer):
                picture = Sheet(self._source.map_file.parent / each.image, each.transparent_color)
                yield replace(layer, picture=picture, repeats=(each.repeat_x, each.repeat_y))

    def _with_cells(self, layer: Layer, source: tiled.TileLayer) -> Layer:
        cells, flagged = _filled_cells(source)
        self._count += len(cells)
        if self._count > MOST_TILES:
            raise ValueError(f"its layers have over {MOST_TILES:,} tiles")
        across, _, down = self._source.render_order.partition("-")
        ways = (1 if across == "right" else -1, 1 if down == "down" else -1)
        order = np.lexsort((cells * ways).T)
        cells, flagged = cells[order], flagged[order]

        gids, which = np.unique(flagged & GID_MASK, return_inverse=True)
        fits = [self._fit_to_cell(self._tile(gid)) for gid in gids.tolist()]
        half, shift = np.reshape(fits, (-1, 2, 2))[which].swapaxes(0, 1)
        placements = np.zeros(len(cells), PLACEMENT)
        placements["gid"] = flagged & GID_MASK
        placements["halves"] = halves = FLIPS[flagged >> FLAGS_SHIFT] * half[:, :, None]
        bottom_left = np.add(cells, (0, 1)) * self._source.tile_size + layer.offset + shift
        placements["centre"] = bottom_left + np.abs(halves).sum(axis=1) * (1, -1)
        return replace(layer, placements=placements, cells=cells)

    def _fit_to_cell(self, tile: Tile) -> tuple[Array, Array]:
        """Return half the size at which a tile is drawn, and how far it is moved."""
        size, shift = np.array(tile.size, float), np.array(tile.tileset.tile_offset or (0, 0))
        if tile.tileset.tile_render_size != "grid":
            return size / 2, shift
        cell = np.array(self._source.tile_size)
        scale = cell / size if tile.tileset.fill_mode == "stretch" else min(cell / size)
        return size * scale / 2, shift * scale + (cell - size * scale) * (0.5, -0.5)

    def _with_objects(self, layer: Layer, source: tiled.ObjectLayer) -> Layer:
        markers = [self._marker(each, layer.offset) for each in source.tiled_objects]
        drawn = [each for each in markers if each.placement is not None and each.source.visible]
        if source.draw_order == "topdown":
            drawn.sort(key=lambda each: each.source.coordinates.y)
        placements = np.array([each.placement for each in drawn], PLACEMENT)
        return replace(layer, placements=placements, markers=markers)

    def _marker(self, source: tiled_object.TiledObject, offset: Sequence[float]) -> Marker:
        if not isinstance(source, tiled_object.Tile):
            return Marker(describe(source, offset), source, None)
        flagged = source.gid + self._template_shift(source)
        tile = self._tile(flagged & GID_MASK)
        size = np.array(source.size if all(source.size) else tile.size, float)
        # A tile object's position is that of a point on its edge: unless stated, the bottom left.
        anchor = (tile.tileset.alignment or "unspecified").replace("unspecified", "bottomleft")
        to_centre = np.array(
            [("left" in anchor) - ("right" in anchor), ("top" in anchor) - ("bottom" in anchor)]
        )
        shift = np.multiply(tile.tileset.tile_offset or (0, 0), size / tile.size)
        thing = describe(source, offset, to_centre * size / 2 + shift)._replace(
            kind=source.class_ or tile.kind,
            width=float(size[0]),
            height=float(size[1]),
            properties={**tile.properties, **source.properties},
        )
        halves = turned(FLIPS[flagged >> FLAGS_SHIFT] * size / 2, thing.angle)
        placement = np.array((flagged & GID_MASK, (thing.x, thing.y), halves), PLACEMENT)
        return Marker(thing, source, placement)

    def _template_shift(self, source: tiled_object.Tile) -> int:
        """Return what to add to a template's gid, which the parser leaves undone in a group."""
        if (own := source.new_tileset) is None:
            return 0
        firsts = {tileset.name: first for first, tileset in self._source.tilesets.items()}
        return firsts[str(own.get("name"))] - 1


def is_solid(properties: Mapping[str, Any] | None) -> bool:
    return (properties or {}).get("solid") in (True, "true")


def turned(points: Array, angle: float) -> Array:
    """Turn rows of x and y clockwise."""
    x, y = points[..., 0], points[..., 1]
    return np.stack([x * cos(angle) - y * sin(angle), x * sin(angle) + y * cos(angle)], axis=-1)


def describe(
    source: tiled_object.TiledObject, offset: Sequence[float], to_centre: Array | None = None
) -> MapObject:
    """Return an object by its centre. Tiled turns one about its position: a shape's top left."""
    angle, origin = source.rotation * math.pi / 180, np.add(source.coordinates, offset)
    width, height = map(float, source.size)
    to_centre = np.array([width, height]) / 2 if to_centre is None else to_centre
    x, y = (origin + turned(to_centre, angle)).tolist()
    corners = origin + turned(np.reshape(getattr(source, "points", ()), (-1, 2)), angle)
    points = tuple((x, y) for x, y in corners.tolist())
    place = x, y, width, height, angle
    return MapObject(source.name, source.class_, *place, points, dict(source.properties))


def _filled_cells(source: tiled.TileLayer) -> tuple[Array, Array]:
    """Return the column and row of each cell that is not empty, and its gid with the flags."""
    chunks = [(each.coordinates, each.size, each.data) for each in source.chunks or ()]
    if source.data and source.size:
        chunks.append((tiled.OrderedPair(0, 0), source.size, source.data))
    cells, gids = [np.zeros((0, 2), np.int64)], [np.zeros(0, np.int64)]
    for corner, (width, height), rows in chunks:
        if sum(map(len, rows)) != width * height:
            raise ValueError(f"the layer {source.name!r} does not have {width} by {height} tiles")
        grid = np.array(rows, np.uint32)
        cells.append(np.argwhere(grid)[:, ::-1] + np.array(corner, np.int64))
        gids.append(grid[grid != 0])
    return np.concatenate(cells), np.concatenate(gids)
