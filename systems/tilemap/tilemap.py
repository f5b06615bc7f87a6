"""A Tiled map as a game uses it: walls to add to a world, and places to start things at."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ecs import Array, Component, World
from systems.assets import AssetError, FileName, beside_caller, reading
from systems.collision import BOX, CAPSULE, SPHERE, Collider, Shape
from systems.maths import atan2, cos, sin
from systems.movement import Position, Rotation
from systems.tilemap.cells import check_size
from systems.tilemap.files import MapFiles
from systems.tilemap.layers import Layer, LayerReader, MapObject
from systems.tilemap.schema import Map
from systems.tilemap.tilesets import Tile
from systems.tilemap.walls import Wall, find_walls


class Contents(NamedTuple):
    source: Map
    layers: list[Layer]
    tiles: dict[int, Tile]


class TileMap:
    """An orthogonal map in TMX or JSON, with y downward and `scale` units to a pixel.

    A relative `file` is found beside the module that names it. It is read when it is first needed.
    """

    def __init__(self, file: FileName, *, scale: float = 1) -> None:
        self.path, self.scale = beside_caller(file), scale
        if not 0 < scale < math.inf:
            raise AssetError(f"{self.path}: scale is the units to a pixel, and cannot be {scale}")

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

    def objects(self, label: str) -> list[MapObject]:
        """Return the objects whose name, class or layer is `label`, in the order they were made."""
        labelled = [
            ({*layer.names, marker.object.name, marker.object.kind}, marker)
            for layer in self._contents.layers
            for marker in layer.markers
        ]
        found = [marker for labels, marker in labelled if label in labels]
        if not found:
            raise self._lacks("object", label, [each for labels, _ in labelled for each in labels])
        found.sort(key=lambda marker: marker.source.id)
        return [_scaled(marker.object, self.scale) for marker in found]

    def points(self, label: str) -> Array:
        """Return the centres of `objects(label)`, as rows of x, y and 0."""
        return np.array([(each.x, each.y, 0) for each in self.objects(label)], np.float32)

    def add_walls(
        self, world: World, collider: Collider, *components: Component, layer: str | None = None
    ) -> Array:
        """Add what is marked as solid, or else all of one layer, as scenery. Return the ids."""
        source, layers, tiles = self._contents
        if layer is not None:
            layers = [replace(each, solid=True) for each in self._named([layer])]
        if not (walls := find_walls(layers, tiles, source.tile_size)):
            raise AssetError(
                f"{self.path} has no walls; give a layer, tile or object the bool property "
                f'"solid", or pass the name of a layer that is not empty'
            )
        parts = *_components(walls, self.scale), collider, *components
        return world.matches.add_scenery(len(walls), *parts)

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


def _components(walls: Sequence[Wall], scale: float) -> tuple[Position, Rotation, Shape]:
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
