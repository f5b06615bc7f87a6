"""Writes small Tiled maps, whose cells are 8 pixels a side."""

import numpy as np
from PIL import Image

FLIP_X, FLIP_Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
SOLID = '<properties><property name="solid" type="bool" value="true"/></properties>'


def tileset(inside="", *, first=1, name="tiles", size=(8, 8), gap=0, image="", more=""):
    """Four tiles in two rows."""
    width, height = (2 * side + 3 * gap for side in size)
    return f"""<tileset firstgid="{first}" name="{name}" tilewidth="{size[0]}"
        tileheight="{size[1]}" spacing="{gap}" margin="{gap}" tilecount="4" columns="2" {more}>
        <image source="{name}.png" width="{width}" height="{height}" {image}/>{inside}</tileset>"""


def paint(folder, name="tiles", size=(8, 8), gap=0):
    """Save a tileset's picture, of noise, and return its four tiles."""
    width, height = size
    chance = np.random.default_rng(list(name.encode()))
    pixels = chance.integers(1, 256, (2 * height + 3 * gap, 2 * width + 3 * gap, 3), np.uint8)
    Image.fromarray(pixels).save(folder / f"{name}.png")
    corners = [(gap + x * (width + gap), gap + y * (height + gap)) for y in (0, 1) for x in (0, 1)]
    return [pixels[y : y + height, x : x + width] for x, y in corners]


def layer(rows, name="ground", inside="", more=""):
    height, width = np.shape(rows)
    data = ",".join(map(str, np.ravel(rows)))
    return f"""<layer name="{name}" width="{width}" height="{height}" {more}>{inside}
        <data encoding="csv">{data}</data></layer>"""


def objects(*each, name="things", more=""):
    return f'<objectgroup name="{name}" {more}>{"".join(each)}</objectgroup>'


def save(folder, *parts, size=(4, 3), orientation="orthogonal", infinite=0, more=""):
    path = folder / "carte à jouer.TMX"
    path.write_text(
        f"""<?xml version="1.0" encoding="UTF-8"?>
        <map version="1.8" tiledversion="1.8.2" orientation="{orientation}" width="{size[0]}"
        height="{size[1]}" tilewidth="8" tileheight="8" renderorder="right-down" {more}
        infinite="{infinite}" nextlayerid="99" nextobjectid="99">{"".join(parts)}</map>""",
        "utf-8",
    )
    return path
