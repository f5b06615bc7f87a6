"""Lays a line of text out as glyph rectangles from pyglet's font textures."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyglet.font
from pyglet import gl
from pyglet.font.base import Font

from ecs import Array

FAMILIES = ["Avenir Next", "Segoe UI", "DejaVu Sans"]
EXACT_UP_TO = 24
"""Text up to this many pixels has a font of its own size. Larger text is scaled down a little."""
LARGEST = 160
MIDDLE = 0.36
"""How far above the baseline the middle of a capital lies, as a share of the size."""


class TextLine(NamedTuple):
    """Glyph rows by texture: centre, half size and texture region, for a size of 1."""

    glyphs: dict[int, Array]
    width: float


class GlyphCache:
    """Keeps a font for each size in use, and the glyphs of the lines that were drawn last."""

    def __init__(self) -> None:
        self._fonts: dict[tuple[int, bool], Font] = {}
        self._lay_out = lru_cache(maxsize=1024)(self._uncached)

    def line(self, text: str, pixels: float, bold: bool) -> TextLine:
        if pixels > EXACT_UP_TO:
            pixels = EXACT_UP_TO * 1.25 ** math.ceil(math.log(pixels / EXACT_UP_TO, 1.25))
        return self._lay_out(text, min(max(round(pixels), 5), LARGEST), bold)

    def _uncached(self, text: str, pixels: int, bold: bool) -> TextLine:
        if (pixels, bold) not in self._fonts:
            font = pyglet.font.load(FAMILIES, pixels, weight="bold" if bold else "normal", dpi=72)
            font.texture_min_filter = font.texture_mag_filter = gl.GL_LINEAR
            self._fonts[pixels, bold] = font
        rows: dict[int, list[tuple[float, ...]]] = {}
        pen = 0
        for glyph in self._fonts[pixels, bold].get_glyphs(text)[0]:
            left, bottom, right, top = glyph.vertices
            box = (pen * 2 + left + right, -bottom - top, right - left, top - bottom)
            corners = glyph.tex_coords
            rows.setdefault(glyph.id, []).append(
                (*(each / 2 / pixels for each in box), *corners[9:11], *corners[3:5])
            )
            pen += glyph.advance
        return TextLine({texture: np.array(each) for texture, each in rows.items()}, pen / pixels)
