"""Reads a map and the tilesets and templates that it names, each of which may be XML or JSON."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec

from systems.assets import AssetError, reading
from systems.tilemap.schema import (
    GID_MASK,
    Map,
    Object,
    Objects,
    Properties,
    ShapeName,
    Side,
    Tileset,
    parse_color,
)
from systems.tilemap.tmx import Raw, parse_xml

T = TypeVar("T")
PROPERTY_TYPES: dict[str, type] = {"int": int, "object": int, "float": float, "bool": bool}
UNCOUNTED_TILES = 1 << 20
"""How many gids are left to a tileset that does not say how many tiles it has."""


class MapFiles:
    """A `map`, and its `tilesets` by their first gids. Each file is read once."""

    def __init__(self, path: Path) -> None:
        self.folder = path.parent
        self.tilesets: dict[int, Tileset] = {}
        self._first_gids: dict[Path, int] = {}
        self._templates: dict[Path, Raw] = {}
        raw = _parse(path, "map")
        if (orientation := raw.get("orientation", "orthogonal")) != "orthogonal":
            raise AssetError(f"{path} is {orientation!s:.20}, and not orthogonal")
        for each in raw.get("tilesets", ()):
            first = self._convert(each.get("firstgid"), Side, self.folder, "a tileset's firstgid")
            if "source" in each:
                self._read_tileset(first, self.folder / each["source"])
            else:
                self._add_tileset(first, each, self.folder)
        self.map = self._convert(raw, Map, self.folder, "the map")

    def _convert(self, raw: object, kind: type[T], folder: Path, what: str) -> T:
        try:
            return msgspec.convert(raw, kind, strict=False, dec_hook=partial(self._custom, folder))
        except msgspec.ValidationError as error:
            raise ValueError(f"{what}: {error}") from None

    def _custom(self, folder: Path, kind: type, raw: Any) -> Objects | Properties:
        if kind is Objects:
            return Objects(self._object(each, folder) for each in raw)
        return self._properties(raw, folder)

    def _read_tileset(self, first: int, path: Path) -> None:
        if (same := self._first_gids.setdefault(path.resolve(), first)) != first:
            self.tilesets[first] = self.tilesets[same]
            return
        with _named_file(path, "tileset") as raw:
            self._add_tileset(first, raw, path.parent)

    def _add_tileset(self, first: int, raw: Raw, folder: Path) -> None:
        listed = raw.get("tiles", {})
        if isinstance(listed, list):
            tiles = {each.get("id"): each for each in listed}
        else:  # Before Tiled 1.2, JSON held tiles and their properties in two tables by id.
            properties = raw.get("tileproperties", {})
            tiles = {
                id: listed.get(id, {}) | {"id": id, "properties": properties.get(id, {})}
                for id in listed | properties
            }
        raw = raw | {"folder": str(folder), "tiles": tiles}
        self.tilesets[first] = self._convert(raw, Tileset, folder, f"tileset {raw.get('name')!r}")

    def _object(self, raw: Raw, folder: Path) -> Object:
        """Return an object. What it does not set itself is its template's, by Tiled's rules."""
        base = self._template(folder / raw["template"]) if raw.get("template") else {}
        own = raw | {"kind": raw.get("class") or raw.get("type", "")}
        for shape in get_args(ShapeName):
            if raw.get(shape, False) is not False:
                own |= {"shape": shape, "points": raw[shape] if shape.startswith("poly") else []}
        thing = self._convert(base | own, Object, folder, f"object {raw.get('id', '')}")
        if base:
            thing.name, thing.kind = thing.name or base["name"], thing.kind or base["kind"]
            thing.gid = thing.gid or base["gid"]
            thing.properties = Properties(base["properties"] | thing.properties)
            if not ({"width", "height"} <= raw.keys() and thing.width and thing.height):
                thing.width, thing.height = base["width"], base["height"]
        return thing

    def _template(self, path: Path) -> Raw:
        """Return the fields of a template's object, with its gid as the map numbers that tile."""
        if path not in self._templates:
            with _named_file(path, "template") as raw:
                thing = self._object(raw["object"] | {"template": ""}, path.parent)
                if thing.gid and (tileset := raw.get("tileset")):
                    first = self._first_gid(path.parent / tileset["source"])
                    thing.gid += first - int(tileset["firstgid"])
            self._templates[path] = msgspec.structs.asdict(thing)
        return self._templates[path]

    def _first_gid(self, path: Path) -> int:
        """Return where a tileset's gids start. One that the map lacks is added after the last."""
        if path.resolve() not in self._first_gids:
            first = max(self.tilesets, default=1)
            if last := self.tilesets.get(first):
                first += max(last.tilecount or UNCOUNTED_TILES, max(last.tiles, default=0) + 1)
            if first > GID_MASK:
                raise ValueError("the map has no gids left for the template's tileset")
            self._read_tileset(first, path)
        return self._first_gids[path.resolve()]

    def _properties(self, raw: Any, folder: Path | None) -> Properties:
        if isinstance(raw, dict):  # JSON has no types for a class's members, nor had before 1.2.
            return Properties(raw)
        return Properties({each["name"]: self._value(each, folder) for each in raw})

    def _value(self, raw: Raw, folder: Path | None) -> Any:
        """Return a property's value. In a class, with no `folder`, colours and files stay text."""
        kind, value = raw.get("type", "string"), raw.get("value", "")
        if kind == "class":
            return dict(self._properties(value or {}, None))
        if kind == "list":
            return [self._value(item, folder) for item in value]
        if kind == "color" and folder:
            return parse_color(value)
        if kind == "file" and folder:
            return Path(os.path.relpath(folder, self.folder), value) if value else None
        if kind in PROPERTY_TYPES:
            what = f"property {raw.get('name')!r}"
            return self._convert(value or 0, PROPERTY_TYPES[kind], self.folder, what)
        return value


def _parse(path: Path, kind: str) -> Raw:
    encoded = path.read_bytes()
    first = encoded.lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")[:1]  # Past a byte order mark.
    if first not in (b"<", b"{"):
        raise ValueError("it is neither XML nor JSON" if first else "the file is empty")
    raw: Raw = parse_xml(encoded) if first == b"<" else json.loads(encoded)
    if raw.get("type", kind) != kind:
        raise ValueError(f"it holds a {raw['type']!s:.20}, and not a {kind}")
    return raw


@contextmanager
def _named_file(path: Path, kind: str) -> Iterator[Raw]:
    """Yield the contents of a file that a map names. A fault in it is a fault of the map."""
    try:
        with reading(path, f"a {kind}"):
            yield _parse(path, kind)
    except AssetError as error:
        raise ValueError(error) from None
