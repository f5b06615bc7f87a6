"""Turns Tiled's tree of layers into a flat list, with each tile's place worked out in pixels."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ecs import Array
from systems.maths import cos, sin
from systems.tilemap import schema
from systems.tilemap.cells import CellReader
from systems.tilemap.files import MapFiles
from systems.tilemap.schema import FLAGS_SHIFT, GID_MASK, parse_color
from systems.tilemap.tilesets import Sheet, Tile, find_tile

FLIPS = np.array(
    [
        np.array([[0, 1], [1, 0]] if diagonal else [[1, 0], [0, 1]]) * (across, down)
        for across in (1, -1)
        for down in (1, -1)
        for diagonal in (False, True)
    ]
)
"""By a gid's three flip bits, the directions in which the tile's x and y axes point."""
PLACEMENT = np.dtype(
    [("gid", "i4"), ("centre", "f4", 2), ("halves", "f4", (2, 2)), ("opacity", "f4")]
)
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
    id: int = 0
    """Tiled's number for the object, which is what a property of type `object` holds."""


class Marker(NamedTuple):
    """A `MapObject`, with the object as its file has it and, if it is a tile, its placement."""

    object: MapObject
    source: schema.Object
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

    def __init__(self, files: MapFiles) -> None:
        self._files, self._source, self._cells = files, files.map, CellReader()
        self.tiles: dict[int, Tile] = {}
        self.layers = list(self._flatten(files.map.layers, Layer()))

    def _tile(self, gid: int) -> Tile:
        if gid not in self.tiles:
            self.tiles[gid] = find_tile(self._files.tilesets, gid)
            for step, _ in self.tiles[gid].animation:
                self._tile(step)
        return self.tiles[gid]

    def _flatten(self, layers: Sequence[schema.Layer], group: Layer) -> Iterator[Layer]:
        for each in layers:
            tint = np.divide(parse_color(each.tintcolor) or [255] * 4, 255)
            tint[3] *= each.opacity
            layer = Layer(
                (*group.names, each.name),
                group.visible and each.visible,
                group.solid or is_solid(each.properties),
                tuple(tint * group.tint),
                tuple(np.add((each.offsetx, each.offsety), group.offset).tolist()),
                tuple(np.multiply((each.parallaxx, each.parallaxy), group.parallax)),
            )
            if each.type == "group":
                yield from self._flatten(each.layers, layer)
            elif each.type == "tilelayer":
                yield self._with_cells(layer, each)
            elif each.type == "objectgroup":
                yield self._with_objects(layer, each)
            elif each.image:
                picture = Sheet(self._files.folder / each.image, parse_color(each.transparentcolor))
                yield replace(layer, picture=picture, repeats=(each.repeatx, each.repeaty))
            else:
                yield layer

    def _with_cells(self, layer: Layer, source: schema.Layer) -> Layer:
        cells, flagged = self._cells.filled(source)
        across, _, down = self._source.renderorder.partition("-")
        ways = (1 if across == "right" else -1, 1 if down == "down" else -1)
        order = np.lexsort((cells * ways).T)
        cells, flagged = cells[order], flagged[order]

        gids, which = np.unique(flagged & GID_MASK, return_inverse=True)
        fits = [self._fit_to_cell(self._tile(gid)) for gid in gids.tolist()]
        half, shift = np.reshape(fits, (-1, 2, 2))[which].swapaxes(0, 1)
        placements = np.zeros(len(cells), PLACEMENT)
        placements["gid"], placements["opacity"] = flagged & GID_MASK, 1
        placements["halves"] = halves = FLIPS[flagged >> FLAGS_SHIFT] * half[:, :, None]
        bottom_left = np.add(cells, (0, 1)) * self._source.tile_size + layer.offset + shift
        placements["centre"] = bottom_left + np.abs(halves).sum(axis=1) * (1, -1)
        return replace(layer, placements=placements, cells=cells)

    def _fit_to_cell(self, tile: Tile) -> tuple[Array, Array]:
        """Return half the size at which a tile is drawn, and how far it is moved."""
        size, shift = np.array(tile.size, float), np.array(tile.offset)
        if tile.tileset.tilerendersize != "grid":
            return size / 2, shift
        cell = np.array(self._source.tile_size)
        scale = _scale_to_fill(tile, cell)
        return size * scale / 2, shift * scale + (cell - size * scale) * (0.5, -0.5)

    def _with_objects(self, layer: Layer, source: schema.Layer) -> Layer:
        markers = [self._marker(each, layer.offset) for each in source.objects]
        drawn = [each for each in markers if each.placement is not None and each.source.visible]
        if source.draworder == "topdown":
            drawn.sort(key=lambda each: each.source.y)
        placements = np.array([each.placement for each in drawn], PLACEMENT)
        return replace(layer, placements=placements, markers=markers)

    def _marker(self, source: schema.Object, offset: Sequence[float]) -> Marker:
        if not (gid := source.gid & GID_MASK):
            return Marker(describe(source, offset), source, None)
        tile = self._tile(gid)
        size = np.array([source.width or tile.size[0], source.height or tile.size[1]], float)
        # A tile object's position is that of a point on its edge: unless stated, the bottom left.
        anchor = tile.tileset.objectalignment.replace("unspecified", "bottomleft")
        to_centre = np.array(
            [("left" in anchor) - ("right" in anchor), ("top" in anchor) - ("bottom" in anchor)]
        )
        scale = _scale_to_fill(tile, size)
        thing = describe(source, offset, to_centre * size / 2 + scale * tile.offset)._replace(
            kind=source.kind or tile.kind,
            width=float(size[0]),
            height=float(size[1]),
            properties=schema.Properties({**tile.properties, **source.properties}),
        )
        halves = turned(FLIPS[source.gid >> FLAGS_SHIFT] * scale * tile.size / 2, thing.angle)
        placement = np.array((gid, (thing.x, thing.y), halves, source.opacity), PLACEMENT)
        return Marker(thing, source, placement)


def _scale_to_fill(tile: Tile, room: Array) -> Array:
    scale: Array = room / tile.size
    return scale if tile.tileset.fillmode == "stretch" else np.full(2, scale.min())


def is_solid(properties: Mapping[str, Any]) -> bool:
    return properties.get("solid") in (True, "true")


def turned(points: Array, angle: float) -> Array:
    """Turn rows of x and y clockwise."""
    x, y = points[..., 0], points[..., 1]
    return np.stack([x * cos(angle) - y * sin(angle), x * sin(angle) + y * cos(angle)], axis=-1)


def describe(
    source: schema.Object, offset: Sequence[float], to_centre: Array | None = None
) -> MapObject:
    """Return an object by its centre. Tiled turns one about its position: a shape's top left."""
    angle, origin = source.rotation * math.pi / 180, np.add((source.x, source.y), offset)
    width, height = source.width, source.height
    to_centre = np.array([width, height]) / 2 if to_centre is None else to_centre
    x, y = (origin + turned(to_centre, angle)).tolist()
    corners = origin + turned(
        np.reshape([(each.x, each.y) for each in source.points], (-1, 2)), angle
    )
    points = tuple((x, y) for x, y in corners.tolist())
    place, properties = (x, y, width, height, angle), schema.Properties(source.properties)
    return MapObject(source.name, source.kind, *place, points, properties, source.id)
