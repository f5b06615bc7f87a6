"""Lays a line of text out as textured rectangles.

Simple text, which is nearly all, has a rectangle for each glyph in pyglet's font textures. Any
other line is one picture, set by Pango.
"""

import math
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyglet.font
from pyglet import gl
from pyglet.font.base import Font as SystemFont
from pyglet.font.base import GlyphTextureBin
from pyglet.image import ImageData

from ecs import Array
from render.drawing.font import Font, FontGlyphs
from render.drawing.pango import Typesetter, typesetter
from render.drawing.rows import glyph_rows

FAMILIES = ["Avenir Next", "Segoe UI", "DejaVu Sans"]
EXACT_UP_TO = 24
"""Text up to this many pixels has a font of its own size. Larger text is scaled down a little."""
LARGEST = 160
TEXTURE_SIDE = 1024
MIDDLE = 0.36
"""How far above the baseline the middle of a capital lies, as a share of the size."""
SIMPLE = re.compile(r"[ -\u017f\u2010-\u2027]*")
"""Latin letters and punctuation, which every one of the families has."""


class TextLine(NamedTuple):
    """A line of text at a size of 1: its `glyph_rows` by texture id, and its width."""

    glyphs: dict[int, Array]
    width: float


@dataclass
class PictureLine:
    """A line that Pango sets, with a `TextLine`'s fields. It is painted only if it is drawn."""

    typesetter: Typesetter
    text: str
    pixels: int
    bold: bool

    @cached_property
    def width(self) -> float:
        return self.typesetter.width(self.text, self.pixels, self.bold) / self.pixels

    @cached_property
    def glyphs(self) -> dict[int, Array]:
        rgba, left, top, right, bottom = self.typesetter.picture(self.text, self.pixels, self.bold)
        height, width, _ = rgba.shape
        self._texture = ImageData(width, height, "RGBA", rgba.tobytes()).get_texture()
        box = np.array([left + right, top + bottom, right - left, bottom - top]) / 2 / self.pixels
        return {self._texture.id: glyph_rows([[*box, 0, 0, 1, 1]])}


class GlyphCache:
    """Keeps a font for each size in use, and the glyphs of the lines that were drawn last."""

    def __init__(self) -> None:
        self._textures = GlyphTextureBin(TEXTURE_SIDE, TEXTURE_SIDE)
        """All fonts share these textures, so that a change of size costs no draw call."""
        self._fonts: dict[tuple[int, bool], SystemFont] = {}
        self._own_fonts: dict[tuple[Path, int], FontGlyphs] = {}
        self._lay_out_own = lru_cache(maxsize=1024)(self._uncached_own)
        self._lay_out = lru_cache(maxsize=1024)(self._uncached)
        self._typeset = lru_cache(maxsize=256)(PictureLine)

    def line(
        self, text: str, pixels: float, bold: bool, font: Font | None = None
    ) -> TextLine | PictureLine:
        if pixels > EXACT_UP_TO:
            pixels = EXACT_UP_TO * 1.25 ** math.ceil(math.log(pixels / EXACT_UP_TO, 1.25))
        size = min(max(round(pixels), 5), LARGEST)
        if font and (line := self._lay_out_own(text, size, font)):
            return line
        if not SIMPLE.fullmatch(text) and (pango := typesetter(*FAMILIES)):
            return self._typeset(pango, text, size, bold)
        return self._lay_out(text, size, bold)

    def _uncached_own(self, text: str, pixels: int, font: Font) -> TextLine | None:
        if (font.path, pixels) not in self._own_fonts:
            self._own_fonts[font.path, pixels] = FontGlyphs(font, pixels, self._textures)
        fields = self._own_fonts[font.path, pixels].lay_out(text)
        return TextLine(*fields) if fields else None

    def _uncached(self, text: str, pixels: int, bold: bool) -> TextLine:
        if (pixels, bold) not in self._fonts:
            font = pyglet.font.load(FAMILIES, pixels, weight="bold" if bold else "normal", dpi=72)
            font.texture_min_filter = font.texture_mag_filter = gl.GL_LINEAR
            if font.texture_bin is None:  # pyglet caches fonts too.
                font.texture_bin = self._textures  # type: ignore[assignment]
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
        return TextLine({texture: glyph_rows(each) for texture, each in rows.items()}, pen / pixels)
