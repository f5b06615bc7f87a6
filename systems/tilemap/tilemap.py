"""A Tiled map as a game uses it: walls to add to a world, and places to start things at."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ecs import Array, Component, World
from ecs.internal import precomputed
from systems.assets import AssetError, FileName, beside_caller, reading
from systems.collision import Collider
from systems.collision.in_rules import Point
from systems.pathfinding import Cell
from systems.tilemap.cells import check_size
from systems.tilemap.files import MapFiles
from systems.tilemap.grid import Grid, MapTile
from systems.tilemap.layers import Layer, LayerReader, MapObject
from systems.tilemap.schema import Map
from systems.tilemap.tilesets import Tile
from systems.tilemap.walls import as_scenery, find_walls

__tracebackhide__ = True


class Contents(NamedTuple):
    source: Map
    layers: list[Layer]
    tiles: dict[int, Tile]


class TileMap:
    """An orthogonal map in TMX or JSON, with y downward and `scale` units to a pixel.

    A relative `file` is found beside the module that names it. It is read when it is first needed.
    A rule can read a map that is a constant, or is picked from a list of them.
    """

    def __init__(self, file: FileName, *, scale: float = 1) -> None:
        self.path, self.scale = beside_caller(file), scale
        if not 0 < scale < math.inf:
            raise AssetError(f"{self.path}: scale is the units to a pixel, and cannot be {scale}")
        self._solid: dict[str | None, Array] = {}
        self._topmost: dict[str | None, tuple[Array, list[MapTile | None]]] = {}

    @cached_property
    def _contents(self) -> Contents:
        with reading(self.path, "a Tiled map"):
            files = MapFiles(self.path)
            if not files.map.infinite:
                check_size("it", files.map.width, files.map.height)
            reader = LayerReader(files)
        return Contents(files.map, reader.layers, reader.tiles)

    @property
    def tile_size(self) -> tuple[float, float]:
        width, height = self._contents.source.tile_size
        return width * self.scale, height * self.scale

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """The map's left, top, right and bottom. An infinite map ends where its filled cells do."""
        source, layers, _ = self._contents
        corners = np.array([(0, 0), (source.width, source.height)])
        filled = [each.cells for each in layers if each.cells is not None and len(each.cells)]
        if source.infinite and filled:
            cells = np.concatenate(filled)
            corners = np.array([cells.min(axis=0), cells.max(axis=0) + 1])
        left, top, right, bottom = (corners * self.tile_size).ravel().tolist()
        return left, top, right, bottom

    @property
    def properties(self) -> Mapping[str, Any]:
        return self._contents.source.properties

    @precomputed
    def objects(self, label: str, *, missing_ok: bool = False) -> list[MapObject]:
        """Return the objects whose name, class or layer is `label`, in the order they were made."""
        labelled = [
            ({*layer.names, marker.object.name, marker.object.kind}, marker)
            for layer in self._contents.layers
            for marker in layer.markers
        ]
        found = [marker for labels, marker in labelled if label in labels]
        if not (found or missing_ok):
            raise self._lacks("object", label, [each for labels, _ in labelled for each in labels])
        found.sort(key=lambda marker: marker.source.id)
        return [_scaled(marker.object, self.scale) for marker in found]

    @precomputed
    def points(self, label: str, *, missing_ok: bool = False) -> Array:
        """Return the centres of `objects(label)`, as rows of x, y and 0."""
        found = self.objects(label, missing_ok=missing_ok)
        return np.array([(each.x, each.y, 0) for each in found], np.float32).reshape(-1, 3)

    def cell_at(self, point: Sequence[float] | Array) -> Cell:
        """Return the column and row under a point, counted from the top left of `bounds`."""
        (left, top, _, _), (width, height) = self.bounds, self.tile_size
        across, down = float(point[0]) - left, float(point[1]) - top
        return math.floor(across / width), math.floor(down / height)

    def centre_of(self, cell: Cell) -> Point:
        """Return the middle of a cell, as x, y and 0."""
        (left, top, _, _), (width, height) = self.bounds, self.tile_size
        return left + (cell[0] + 0.5) * width, top + (cell[1] + 0.5) * height, 0.0

    @precomputed
    def solid_cells(self, layer: str | None = None) -> Array:
        """Return, by row and column, where `add_walls` puts walls. To change it, take a copy."""
        if layer not in self._solid:
            self._solid[layer] = self._grid.solid(self._wall_layers(layer), self._contents.tiles)
            self._solid[layer].flags.writeable = False
        return self._solid[layer]

    def is_solid(self, cell: Cell, layer: str | None = None) -> bool:
        """Tell whether a cell is among `solid_cells`. None outside the map is."""
        solid, (x, y) = self.solid_cells(layer), cell
        return bool(0 <= y < solid.shape[0] and 0 <= x < solid.shape[1] and solid[y, x])

    def tile_at(self, cell: Cell, layer: str | None = None) -> MapTile | None:
        """Return a cell's topmost tile, of all layers or of a named layer or group."""
        (places, tiles), (x, y) = self._tile_table(layer), cell
        inside = 0 <= y < places.shape[0] and 0 <= x < places.shape[1]
        return tiles[places[y, x]] if inside else None

    @precomputed
    def cell_values(self, name: str, default: float, layer: str | None = None) -> Array:
        """Return, by row and column, a numeric property of `tile_at`, such as a path's cost."""
        places, tiles = self._tile_table(layer)
        values = [tile.properties.get(name, default) if tile else default for tile in tiles]
        if not all(isinstance(each, int | float) for each in values):
            raise AssetError(f"{self.path} has a tile whose property {name!r} is no number")
        found: Array = np.array(values, np.float64)[places]
        return found

    @precomputed
    def _tile_table(self, layer: str | None) -> tuple[Array, list[MapTile | None]]:
        if layer not in self._topmost:
            layers = self._contents.layers if layer is None else self._named([layer])
            with reading(self.path, "a grid"):
                self._topmost[layer] = self._grid.topmost(layers, self._contents.tiles)
        return self._topmost[layer]

    @cached_property
    def _grid(self) -> Grid:
        edges = np.divide(self.bounds, self.tile_size * 2)
        left, top, right, bottom = map(round, edges.tolist())
        with reading(self.path, "a grid"):  # An infinite map's chunks may lie far apart.
            check_size("it", right - left, bottom - top)
        return Grid((left, top), (right - left, bottom - top), self._contents.source.tile_size)

    def _wall_layers(self, name: str | None) -> list[Layer]:
        if name is None:
            return self._contents.layers
        return [replace(each, solid=True) for each in self._named([name])]

    def add_walls(
        self, world: World, collider: Collider, *components: Component, layer: str | None = None
    ) -> Array:
        """Add what is marked as solid, or else all of one layer, as scenery. Return the ids."""
        source, _, tiles = self._contents
        if not (walls := find_walls(self._wall_layers(layer), tiles, source.tile_size)):
            raise AssetError(
                f"{self.path} has no walls; give a layer, tile or object the bool property "
                f'"solid", or pass the name of a layer that is not empty'
            )
        add = world.matches.add_scenery
        batches = as_scenery(walls, self.scale)
        return np.concatenate([add(*batch, collider, *components) for batch in batches])

    def _named(self, names: Sequence[str]) -> list[Layer]:
        """Return the layers with these names or in these groups, from the bottom up."""
        layers = self._contents.layers
        known = [name for layer in layers for name in layer.names]
        for name in names:
            if name not in known:
                raise self._lacks("layer", name, known)
        return [layer for layer in layers if {*layer.names} & {*names}]

    def _lacks(self, kind: str, name: str, known: Sequence[str]) -> AssetError:
        listed = ", ".join(map(repr, sorted({*known} - {""}))) or "none"
        return AssetError(f"{self.path} has no {kind} {name!r}; it has {listed:.300}")


def _scaled(thing: MapObject, scale: float) -> MapObject:
    x, y, width, height = (scale * each for each in (thing.x, thing.y, thing.width, thing.height))
    points = tuple((x * scale, y * scale) for x, y in thing.points)
    return thing._replace(x=x, y=y, width=width, height=height, points=points)
