"""What each gid of a map stands for: where its picture is, and what its tileset says about it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from systems.tilemap import schema


class Sheet(NamedTuple):
    """Where equal frames lie in a picture file, in pixels. With no `frame`, all of it is one."""

    path: Path
    transparent: tuple[int, int, int, int] | None = None
    """The colour that is drawn as transparent, if any."""
    frame: tuple[int, int] | None = None
    origin: tuple[int, int] = (0, 0)
    spacing: int = 0
    grid: tuple[int, int] | None = (1, 1)
    """The columns and rows of frames, or `None` for as many as fit in the picture."""


class Tile(NamedTuple):
    sheet: Sheet
    frame: int
    size: tuple[int, int]
    tileset: schema.Tileset
    kind: str
    properties: Mapping[str, Any]
    shapes: list[schema.Object]
    """The tile's collision shapes, from Tiled's collision editor."""
    animation: list[tuple[int, int]]
    """For each step of the tile's animation, its gid and how many milliseconds it lasts."""

    @property
    def offset(self) -> tuple[float, float]:
        return self.tileset.tileoffset.x, self.tileset.tileoffset.y


def find_tile(tilesets: Mapping[int, schema.Tileset], gid: int) -> Tile:
    unknown = ValueError(f"it uses tile {gid}, which is in none of its tilesets")
    if not (first := max((each for each in tilesets if each <= gid), default=0)):
        raise unknown
    tileset, number = tilesets[first], gid - first
    own = tileset.tiles.get(number) or schema.Tile(number)
    if own.image:
        size, frame = (own.width or own.imagewidth, own.height or own.imageheight), 0
        sheet = Sheet(Path(tileset.folder, own.image), None, size, (own.x, own.y))
    elif tileset.image and not 0 < tileset.tilecount <= number:
        size, frame = (tileset.tilewidth, tileset.tileheight), number
        columns, count = tileset.columns, tileset.tilecount
        grid = (columns, -(-count // columns)) if columns and count else None
        layout = size, (tileset.margin, tileset.margin), tileset.spacing, grid
        transparent = schema.parse_color(tileset.transparentcolor)
        sheet = Sheet(Path(tileset.folder, tileset.image), transparent, *layout)
    else:
        raise unknown
    if not all(size):
        raise ValueError(f"tile {number} of the tileset {tileset.name!r} has no size")
    properties = own.objectgroup.properties | own.properties
    steps = [(first + step.tileid, step.duration) for step in own.animation]
    kind = own.class_ or own.type
    return Tile(sheet, frame, size, tileset, kind, properties, own.objectgroup.objects, steps)
