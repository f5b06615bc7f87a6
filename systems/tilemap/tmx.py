"""Rewrites Tiled's XML in the shape of its JSON, so that one reader serves both formats.

Numbers stay text, for the schema to convert and check.
"""

from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

Raw = dict[str, Any]
LAYER_TYPES = {"layer": "tilelayer"} | {tag: tag for tag in ("objectgroup", "imagelayer", "group")}


def parse_xml(encoded: bytes) -> Raw:
    """Return a map, a tileset or a template. A DTD, which old maps name, is never fetched."""
    parser, tree = expat.ParserCreate(), TreeBuilder()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = tree.start, tree.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = tree.data, _refuse_entity
    parser.Parse(encoded, True)
    root = tree.close()
    return _rewrite(root) | {"type": root.tag}


def _refuse_entity(*_: object) -> None:
    raise ValueError("it declares an XML entity, which Tiled never does")


def _rewrite(element: Element) -> Raw:
    raw: Raw = dict(element.attrib)
    if element.tag == "map":
        raw["layers"] = []
    elif element.tag in LAYER_TYPES:
        raw["type"] = LAYER_TYPES[element.tag]
    if element.tag == "imagelayer" and "offsetx" not in raw:  # Before Tiled 0.15.
        raw |= {"offsetx": raw.get("x", 0), "offsety": raw.get("y", 0)}
    for child in element:
        match element.tag, child.tag:
            case _, "properties":
                raw.setdefault("properties", []).extend(map(_property, child))
            case ("map" | "group", tag) if tag in LAYER_TYPES:
                raw.setdefault("layers", []).append(_rewrite(child))
            case ("map", "tileset") | ("tileset", "tile") | ("objectgroup", "object"):
                raw.setdefault(child.tag + "s", []).append(_rewrite(child))
            case ("template", _) | (_, "objectgroup" | "tileoffset" | "text"):
                raw[child.tag] = _rewrite(child)
            case _, "animation":
                raw["animation"] = [frame.attrib for frame in child]
            case _, "image":
                raw |= _image(child)
            case _, "data":
                chunks = [each.attrib | {"data": _gids(each)} for each in child.findall("chunk")]
                raw |= child.attrib | {"data": _gids(child), "chunks": chunks}
            case _, "ellipse" | "capsule" | "point":
                raw[child.tag] = True
            case _, "polygon" | "polyline":
                pairs = (each.partition(",") for each in child.get("points", "").split())
                raw[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
    return raw


def _image(element: Element) -> Raw:
    if element.find("data") is not None:
        raise ValueError("it has a picture embedded in it; keep the picture in a file")
    names = {"source": "image", "trans": "transparentcolor"}
    return {names.get(name, "image" + name): value for name, value in element.items()}


def _gids(element: Element) -> str | list[str]:
    return [tile.get("gid", "0") for tile in element.findall("tile")] or element.text or ""


def _property(element: Element) -> Raw:
    """Return a property, or an item of a list. Text of several lines is the element's content."""
    value: object = element.get("value", element.text or "")
    if element.get("type") == "class":
        value = [_property(member) for member in element.iterfind("properties/property")]
    elif element.get("type") == "list":
        value = [_property(item) for item in element.iterfind("item")]
    return element.attrib | {"value": value}
