"""A game's own font, whose glyphs Pillow paints. It is never confused with an installed one."""

import io
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from pyglet.font.base import GlyphTextureBin
from pyglet.image import ImageData, TextureRegion

from ecs import Array
from render.drawing.rows import glyph_rows
from systems.assets import FileName, beside_caller, reading

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

IN_NO_FONT = "\U0010ffff"


class Font:
    """A TrueType or OpenType file, for `Canvas.text`. It is found and loaded like an `Image`."""

    def __init__(self, file: FileName) -> None:
        self.path = beside_caller(file)

    def _at_size(self, pixels: int) -> "FreeTypeFont":
        from PIL.ImageFont import FreeTypeFont, Layout

        with reading(self.path, "a font"):
            file = io.BytesIO(self.path.read_bytes())
            return FreeTypeFont(file, pixels, layout_engine=Layout.BASIC)


class FontGlyphs:
    """One font at one size, with the glyphs that have been needed so far."""

    def __init__(self, font: Font, pixels: int, textures: GlyphTextureBin) -> None:
        self._face, self._pixels = font._at_size(pixels), pixels
        self._textures = textures
        self._glyphs: dict[str, tuple[TextureRegion, int, int] | None] = {}

    def lay_out(self, text: str) -> tuple[dict[int, Array], float] | None:
        """Return the fields of a `TextLine`, or None if the font lacks one of the characters."""
        rows: dict[int, list[tuple[float, ...]]] = {}
        length, pen = self._face.getlength, 0.0
        for letter, following in zip(text, [*text[1:], ""], strict=False):
            if letter not in self._glyphs:
                self._glyphs[letter] = self._upload(letter)
            if (glyph := self._glyphs[letter]) is None:
                return None
            region, left, top = glyph
            across, down, corners = region.width / 2, region.height / 2, region.tex_coords
            box = (round(pen) + left + across, top + down, across, down)
            rows.setdefault(region.id, []).append(
                (*(each / self._pixels for each in box), *corners[0:2], *corners[6:8])
            )
            pen += length(letter + following) - length(following)  # With the pair's kerning.
        return {texture: glyph_rows(each) for texture, each in rows.items()}, pen / self._pixels

    def _upload(self, letter: str) -> tuple[TextureRegion, int, int] | None:
        cover, left, top = self._paint(letter)
        if not letter.isspace() and np.array_equal(cover, self._missing):
            return None
        height, width = cover.shape
        rgba = np.stack([*[np.full_like(cover, 255)] * 3, cover], axis=-1)
        return (
            self._textures.add(ImageData(width, height, "RGBA", rgba.tobytes()), border=1),
            left,
            top,
        )

    @cached_property
    def _missing(self) -> Array:
        """What the font shows for a character that it does not have."""
        return self._paint(IN_NO_FONT)[0]

    def _paint(self, letter: str) -> tuple[Array, int, int]:
        """Return a glyph's coverage, with a clear border, and its top left from the pen."""
        from PIL import Image, ImageDraw

        left, top, right, bottom = map(int, self._face.getbbox(letter, anchor="ls"))
        cover = Image.new("L", (right - left + 2, bottom - top + 2))
        if not letter.isspace():
            ImageDraw.Draw(cover).text((1 - left, 1 - top), letter, 255, self._face, "ls")
        return np.asarray(cover), left - 1, top - 1
