"""What each gid of a map stands for: where its picture is, and what its tileset says about it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pytiled_parser as tiled
from pytiled_parser.tiled_object import TiledObject


class Sheet(NamedTuple):
    """Where equal frames lie in a picture file, in pixels. With no `frame`, all of it is one."""

    path: Path
    transparent: tuple[int, int, int, int] | None = None
    """The colour that is drawn as transparent, if any."""
    frame: tuple[int, int] | None = None
    origin: tuple[int, int] = (0, 0)
    spacing: int = 0
    grid: tuple[int, int] = (1, 1)


class Tile(NamedTuple):
    sheet: Sheet
    frame: int
    size: tuple[int, int]
    tileset: tiled.Tileset
    kind: str
    properties: Mapping[str, Any]
    shapes: list[TiledObject]
    """The tile's collision shapes, from Tiled's collision editor."""
    animation: list[tuple[int, int]]
    """For each step of the tile's animation, its gid and how many milliseconds it lasts."""


def find_tile(source: tiled.TiledMap, gid: int) -> Tile:
    first = max((each for each in source.tilesets if each <= gid), default=0)
    tileset, number, folder = source.tilesets.get(first), gid - first, source.map_file.parent
    own = ((tileset and tileset.tiles) or {}).get(number) or tiled.Tile(id=number)
    if tileset and own.image:
        size, frame = (own.width, own.height), 0
        sheet = Sheet(folder / own.image, None, size, (own.x, own.y))
    elif tileset and tileset.image and number < tileset.tile_count:
        size, frame = (tileset.tile_width, tileset.tile_height), number
        grid = tileset.columns, -(-tileset.tile_count // tileset.columns)
        layout = size, (tileset.margin, tileset.margin), tileset.spacing, grid
        sheet = Sheet(folder / tileset.image, tileset.transparent_color, *layout)
    else:
        raise ValueError(f"it uses tile {gid}, which is in none of its tilesets")
    shapes = own.objects.tiled_objects if isinstance(own.objects, tiled.ObjectLayer) else []
    steps = [(first + step.tile_id, step.duration) for step in own.animation or ()]
    return Tile(sheet, frame, size, tileset, own.class_ or "", own.properties or {}, shapes, steps)
