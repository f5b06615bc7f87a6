"""Maps as each version of Tiled saves them, and files that must be refused."""

import base64
import gzip
import json
import math
import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pytest

from systems import AssetError
from systems.assets import named_files
from systems.collision import BOX, CAPSULE, Shape
from systems.tilemap import TileMap
from systems.tilemap.cells import zstd
from tests.systems.tilemap.maps import FLIP_X, SOLID, layer, objects, save, tileset
from tests.systems.tilemap.test_tilemap import walls_of

PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


def save_json(folder, *things, **more):
    sizes = {"width": 4, "height": 3, "tilewidth": 8, "tileheight": 8, "orientation": "orthogonal"}
    layers = [{"type": "objectgroup", "name": "things", "objects": things}]
    (folder / "map.tmj").write_text(json.dumps(sizes | {"layers": layers} | more))
    return folder / "map.tmj"


def packed(data, compression, width, height):
    text = base64.b64encode(PACKERS[compression](data)).decode()
    return f"""<layer name="packed" width="{width}" height="{height}">
        <data encoding="base64" compression="{compression}"> {text} </data></layer>"""


def shown(path):
    """Return the picture, the frame and the sign of the x axis of each tile that is drawn."""
    _, layers, tiles = TileMap(path)._contents
    placed = [(tiles[each["gid"]], each) for one in layers for each in one.placements]
    return [(t.sheet.path.stem, t.frame, np.sign(each["halves"][0, 0])) for t, each in placed]


@pytest.mark.parametrize("compression", [*PACKERS, None])
def test_every_encoding_of_a_layer_is_read(tmp_path, compression):
    cells = f'<data><tile gid="2"/><tile/><tile gid="{3 | FLIP_X}"/></data>'
    part = f'<layer width="3" height="1">{cells}</layer>'
    if compression is not None:
        part = packed(np.array([2, 0, 3 | FLIP_X], "<u4").tobytes(), compression, 3, 1)
    assert shown(save(tmp_path, tileset(), part)) == [("tiles", 1, 1), ("tiles", 2, -1)]


@pytest.mark.parametrize(
    ("source", "own", "expected"),
    [
        ("b", "", ("b", 1, 1)),
        ("b", f'gid="{6 | FLIP_X}"', ("b", 1, -1)),
        ("b", 'gid="3"', ("a", 2, 1)),
        ("unlisted", "", ("unlisted", 1, 1)),
    ],
)
def test_a_templates_tile_is_found_by_file_and_may_be_replaced(tmp_path, source, own, expected):
    for name in ("a", "b", "unlisted"):
        text = tileset(name=name).replace(f'name="{name}"', 'name="alike"')
        (tmp_path / f"{name}.tsx").write_text(text)
    (tmp_path / "kit").mkdir()
    (tmp_path / "kit/crate.tx").write_text(
        f'<template><tileset firstgid="1" source="../{source}.tsx"/><object gid="2"/></template>'
    )
    sets = '<tileset firstgid="1" source="a.tsx"/><tileset firstgid="5" source="b.tsx"/>'
    crate = objects(f'<object template="kit/crate.tx" {own}/>')
    assert shown(save(tmp_path, sets, crate)) == [expected]
    assert {tmp_path / "a.tsx", tmp_path / "kit/crate.tx"} <= named_files


@pytest.mark.parametrize("template", ["wall.tx", "wall.tj"])
@pytest.mark.parametrize("as_json", [False, True])
def test_an_object_overrides_its_template_in_either_format(tmp_path, template, as_json):
    base = {"name": "wall", "type": "stone", "width": 16, "height": 16, "rotation": 90}
    own = {"type": "ice", "width": 200, "height": 8, "rotation": 0}
    art = {"name": "art", "type": "file", "value": "wall.png"}

    def tag(name, fields, inside=""):
        return f"<{name} {' '.join(f'{k}={str(v)!r}' for k, v in fields.items())}>{inside}</{name}>"

    (kit := tmp_path / "kit").mkdir()
    inside = tag("properties", {}, tag("property", art))
    (kit / "wall.tx").write_text(tag("template", {}, tag("object", base, inside)))
    (kit / "wall.tj").write_text(json.dumps({"object": base | {"properties": [art]}}))
    things = [each | {"template": f"kit/{template}"} for each in ({}, own)]
    as_xml = objects(*(tag("object", each) for each in things))
    path = save_json(tmp_path, *things) if as_json else save(tmp_path, as_xml)
    plain, changed = TileMap(path).objects("wall")
    assert plain[1:7] == pytest.approx(("stone", -8, 8, 16, 16, math.pi / 2))
    assert changed[1:7] == ("ice", 100, 4, 200, 8, 0)
    assert plain.properties == changed.properties == {"art": Path("kit/wall.png")}


def test_properties_are_alike_from_xml_and_json(tmp_path):
    listed = """<properties>
        <property name="stats" type="class"><properties>
            <property name="hp" type="int" value="5"/>
            <property name="tint" type="color" value="#ff010203"/>
            <property name="bag" type="class"/></properties></property>
        <property name="target" type="object" value="2"/>
        <property name="glow" type="color" value="#04010203"/>
        <property name="unset" type="color" value=""/>
        <property name="speed" type="float" value="2"/>
        <property name="loot" type="list"><item type="bool" value="false"/></property>
        <property name="words">one\ntwo</property></properties>"""
    stats = {"hp": 5, "tint": "#ff010203", "bag": {}}
    rows = [
        ("stats", "class", stats, stats),
        ("target", "object", 2, 2),
        ("glow", "color", "#04010203", (1, 2, 3, 4)),
        ("unset", "color", "", None),
        ("speed", "float", 2, 2.0),
        ("loot", "list", [{"type": "bool", "value": False}], [False]),
        ("words", "string", "one\ntwo", "one\ntwo"),
    ]
    as_json = [{"name": name, "type": kind, "value": value} for name, kind, value, _ in rows]
    for path in (save(tmp_path, listed), save_json(tmp_path, properties=as_json)):
        assert TileMap(path).properties == {name: value for name, _, _, value in rows}


@pytest.mark.parametrize(
    ("thing", "kind", "size"),
    [
        ('width="40">', BOX, [20, 0]),
        ('height="40">', BOX, [0, 20]),
        ('width="40" height="10"><capsule/>', CAPSULE, [5, 15]),
    ],
)
def test_a_flat_line_and_a_capsule_are_walls(tmp_path, thing, kind, size):
    world, (wall,) = walls_of(TileMap(save(tmp_path, objects(SOLID, f"<object {thing}</object>"))))
    shape = world.get(wall, Shape)
    assert (shape.kind, shape.size[:2].tolist()) == (kind, size)


def test_layers_with_nothing_in_them_load(tmp_path):
    empty = '<layer width="2" height="1"><data encoding="csv"/></layer><imagelayer/><group/>'
    assert shown(save(tmp_path, tileset(), empty, layer([[1]]), infinite=1)) == [("tiles", 0, 1)]


def test_the_oldest_formats_load(tmp_path):
    (tmp_path / "old.tmx").write_text(
        f"""<!DOCTYPE map SYSTEM "map.dtd">
        <map version="1.0" orientation="orthogonal" width="1" height="1" tilewidth="8"
        tileheight="8"><tileset firstgid="1" tilewidth="8" tileheight="8"><image source="a.png"/>
        </tileset>{layer([[7]])}</map>""",
        "utf-16",
    )
    assert shown(tmp_path / "old.tmx") == [("a", 6, 1)]
    old = {"firstgid": 1, "tilewidth": 8, "tileheight": 8, "image": "a.png"}
    old |= {"tiles": {"1": {"type": "coin"}}, "tileproperties": {"1": {"worth": 5}}}
    (coin,) = TileMap(save_json(tmp_path, {"gid": 2}, tilesets=[old])).objects("coin")
    assert coin.properties == {"worth": 5}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ("PK", "neither XML nor JSON"),
        (tileset(), "holds a tileset, and not a map"),
        ('{"name": "settings"}', "missing required field `orientation`"),
        ('<!DOCTYPE map [<!ENTITY a "aa">]><map>&a;</map>', "declares an XML entity"),
    ],
)
def test_a_file_that_is_no_map_is_refused(tmp_path, text, cause):
    (tmp_path / "a.tmx").write_text(text)
    with pytest.raises(AssetError, match=cause):
        shown(tmp_path / "a.tmx")


@pytest.mark.parametrize("number", ["nan", "inf", "1e300", "twelve"])
@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (objects('<object id="7" x="@"/>'), r"object 7: .*\$\.x"),
        (objects('<object id="7" rotation="@"/>'), r"object 7: .*\$\.rotation"),
        (objects('<object id="7"><polygon points="0,0 1,@"/></object>'), r"points\[1\]\.y"),
        (objects(more='offsetx="@"'), r"layers\[0\]\.offsetx"),
        (layer([["@"]]), "the layer 'ground' is damaged"),
    ],
)
def test_a_bad_number_is_refused_with_its_place(tmp_path, part, cause, number):
    with pytest.raises(AssetError, match=cause):
        shown(save(tmp_path, part.replace("@", number)))


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
@pytest.mark.parametrize(
    ("side", "cause"),
    [(4000, "is 4000 by 4000, which is over 4,194,304 cells"), (2, "does not have 2 by 2 tiles")],
)
def test_a_decompression_bomb_is_refused_unopened(tmp_path, compression, side, cause):
    path = save(tmp_path, tileset(), packed(bytes(4 << 20), compression, side, side))
    tracemalloc.start()
    try:
        with pytest.raises(AssetError, match=cause):
            shown(path)
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("limit", "cause"), [("MOST_TILES", "tiles"), ("MOST_CELLS", "cells")])
def test_the_limits_count_all_layers_together(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(f"systems.tilemap.cells.{limit}", 5)
    with pytest.raises(AssetError, match=f"its layers have over 5 {cause}"):
        shown(save(tmp_path, tileset(), *[layer([[1, 1]])] * 3, size=(2, 1)))
