"""Instanced 2D drawing. Every shape is one row of a table, and a frame is a few draw calls."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pyglet.app
from pyglet import gl
from pyglet.graphics.vertexarray import VertexArray
from pyglet.image import Texture
from pyglet.image.buffer import Framebuffer

from ecs import Array
from render.drawing.atlas import Atlas
from render.drawing.color import Color, fade
from render.drawing.font import Font
from render.drawing.image import Image
from render.drawing.instances import VertexBuffer, load_program
from render.drawing.rows import (
    BOX,
    GLYPH,
    INPUTS,
    KIND,
    LINE,
    PAGE,
    PICTURE,
    ROW,
    SPRITE,
    UNSHADED,
    UPRIGHT,
    WIDTH,
    ZEROS,
    RowTable,
    number_or_array,
)
from render.drawing.text import MIDDLE, GlyphCache, PictureLine, TextLine

if TYPE_CHECKING:
    from render.drawing.tiles import MapRows
    from systems.tilemap import TileMap

ALIGNMENTS = {"left": 0.0, "centre": 0.5, "right": 1.0}
Numbers = float | Sequence[float] | Array
UNTINTED = (1.0, 1.0, 1.0, 1.0)


class Bounds(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def widened_to(self, pixels: tuple[int, int]) -> tuple["Bounds", float]:
        """Fit the bounds into a window's middle. Return all that is seen, and pixels per unit."""
        (left, top, right, bottom), (width, height) = self, pixels
        scale = min(width / (right - left), height / (bottom - top))
        x, y = (left + right) / 2, (top + bottom) / 2
        across, down = width / scale / 2, height / scale / 2
        return Bounds(x - across, y - down, x + across, y + down), scale


class _Backdrop(NamedTuple):
    key: object
    picture: Framebuffer
    texture: Texture
    bounds: Bounds
    scale: float

    def part(self, canvas: "Canvas") -> tuple[int, ...]:
        """Return the backdrop's pixels in view, from the bottom left; or () if it is too small."""
        x = round((canvas.bounds.left - self.bounds.left) * self.scale)
        y = round((self.bounds.bottom - canvas.bounds.bottom) * self.scale)
        width, height = (round(each * self.scale / canvas.scale) for each in canvas.pixels)
        right, top = x + width, y + height
        inside = min(x, y, self.texture.width - right, self.texture.height - top) >= 0
        return (x, y, right, top) if inside else ()


class Canvas:
    """Draws shapes, sprites and text in call order, with y downward, in the units that `show` sets.

    Each number given to a shape may be any array-like instead, and each colour one for each row:

        canvas.disc(position.xyz[:, 0], position.xyz[:, 1], 3, rgb("#7fd1ff"))
    """

    def __init__(self) -> None:
        self._program, self._vertex_array = load_program("canvas"), VertexArray()
        self._buffer = VertexBuffer(self._program, self._vertex_array, INPUTS, width=WIDTH)
        self._glyphs, self._atlas = GlyphCache(), Atlas()
        self._pages: dict[int, Texture] = {}
        """By texture id, the atlas pages that the sprites in the table are on."""
        self._maps: WeakKeyDictionary[TileMap, dict[bool, MapRows]] = WeakKeyDictionary()
        self._program["page"] = 1
        self._table = RowTable()
        self.bounds, self.scale = Bounds(0, 0, 1, 1), 1.0
        self._unsorted = 0
        """The first row that `by_depth` will sort."""
        self._held_text: list[Callable[[], None]] | None = None
        """Text can force a flush, so inside `by_depth` it waits until the shapes are sorted."""
        self._texture = 0
        self._backdrop: _Backdrop | None = None
        self.begin(1, 1)

    def begin(self, width: int, height: int) -> None:
        """Start a frame of this many pixels. The window calls this."""
        self.pixels = (width, height)
        self._shown: list[Bounds] = []
        """The rectangles given to `show` in this frame."""
        self.show(0, 0, width, height)

    def show(self, left: float, top: float, right: float, bottom: float) -> None:
        """Fit this rectangle into the middle of the window. `bounds` is then all that is seen."""
        self._shown.append(Bounds(left, top, right, bottom))
        units = self._shown[-1].widened_to(self.pixels)
        if self._table.count and units != (self.bounds, self.scale):
            self.flush()
        self.bounds, self.scale = units

    def locate(self, x: float, y: float) -> tuple[float, float]:
        """Turn pixels, such as a pad's pointer, into the present units."""
        return self.bounds.left + x / self.scale, self.bounds.top + y / self.scale

    def box(
        self,
        x: Numbers,
        y: Numbers,
        width: Numbers,
        height: Numbers,
        color: Color,
        *,
        corner: Numbers = 0,
        stroke: Numbers = 0,
        blur: Numbers = 0,
        angle: Numbers | None = None,
        axes: tuple[Numbers, Numbers, Numbers, Numbers] = UPRIGHT,
        shade: Color | None = None,
        depth: Numbers = 0,
    ) -> None:
        """Draw a box about its centre, fading to `shade` at the bottom. A `stroke` is an outline.

        `angle` turns it clockwise; or `axes` gives where its x and y point, to shear or squash it.
        """
        if angle is not None:
            cos, sin = np.cos(angle), np.sin(angle)
            axes = (cos, sin, -sin, cos)
        numbers = [x, y, width, height, *axes, corner, stroke, blur, BOX]
        self._table.add(numbers, color, UNSHADED if shade is None else shade, depth)

    def disc(
        self,
        x: Numbers,
        y: Numbers,
        radius: Numbers,
        color: Color,
        *,
        squash: Numbers = 1,
        **style: Any,
    ) -> None:
        """Draw a circle, or an ellipse `squash` times as high as wide, styled like a box."""
        size = 2.0 * number_or_array(radius)
        self.box(x, y, size, size, color, corner=radius, axes=(1, 0, 0, squash), **style)

    def line(
        self,
        x1: Numbers,
        y1: Numbers,
        x2: Numbers,
        y2: Numbers,
        width: Numbers,
        color: Color,
        **style: Any,
    ) -> None:
        """Draw a line with round ends, styled like a box."""
        self._line([x1, y1, x2, y2, *UPRIGHT, width], color, **style)

    def _line(
        self,
        numbers: list[Numbers],
        color: Color,
        stroke: Numbers = 0,
        blur: Numbers = 0,
        shade: Color | None = None,
        depth: Numbers = 0,
        axes: object = None,
    ) -> None:
        """Add a line's row. It takes a box's style, but ignores `axes`, which its ends decide."""
        numbers += stroke, blur, LINE
        self._table.add(numbers, color, UNSHADED if shade is None else shade, depth)

    def sprite(
        self,
        image: Image,
        x: Numbers,
        y: Numbers,
        width: Numbers | None = None,
        height: Numbers | None = None,
        *,
        frame: Numbers = 0,
        angle: Numbers | None = None,
        axes: tuple[Numbers, Numbers, Numbers, Numbers] = UPRIGHT,
        flip_x: Numbers = False,
        flip_y: Numbers = False,
        tint: Color = UNTINTED,
        opacity: Numbers = 1,
        depth: Numbers = 0,
    ) -> None:
        """Draw a frame of an image about its centre, flipped and then turned like a box.

        Frames count along the sheet's rows, round down and wrap around, so a time will serve.
        With one size left out, the frame keeps its proportions. With both, a pixel is one unit.
        """
        if not isinstance(image, Image):
            raise TypeError(f'a sprite needs an Image, such as Image("hero.png"), not {image!r}')
        placed = self._atlas.place(image)
        across, down = placed.frame
        if width is None:
            width = across if height is None else number_or_array(height) * (across / down)
        if height is None:
            height = number_or_array(width) * (down / across)
        if angle is not None:
            cos, sin = np.cos(angle), np.sin(angle)
            axes = (cos, sin, -sin, cos)
        width = number_or_array(width) * (1 - 2.0 * number_or_array(flip_x))
        height = number_or_array(height) * (1 - 2.0 * number_or_array(flip_y))
        numbers = [x, y, width, height, *axes, frame, placed.frames, placed.levels, SPRITE]
        before = self._table.count
        self._table.add(numbers, fade(tint, opacity), placed.sheet, depth, placed.region)
        if self._table.count > before:
            self._pages[placed.page.id] = placed.page

    def tilemap(
        self, level: "TileMap", *layers: str, time: float = 0, smooth: bool = False
    ) -> None:
        """Draw a map's visible layers, or the layers and groups that are named.

        `time`, in seconds, moves its animated tiles. A tile's `depth` is the y of its bottom edge.
        """
        from render.drawing.tiles import MapRows  # A game with no map never loads the parser.

        made = self._maps.setdefault(level, {})
        if smooth not in made:
            made[smooth] = MapRows(self._atlas, smooth)
        if not layers and (color := level._contents.source.background):
            self.fill(np.divide(color, 255))
        for rows, pages in made[smooth].within(level, layers, self.bounds, time):
            if len(rows):
                self._table.reserve(len(rows))[...] = rows
                self._pages.update(pages)

    def text(
        self,
        text: str,
        x: float,
        y: float,
        size: float,
        color: Color,
        *,
        align: Literal["left", "centre", "right"] = "centre",
        bold: bool = True,
        fit: float = np.inf,
        font: Font | None = None,
    ) -> float:
        """Draw a line of plain text, its middle at y and at most `fit` wide. Return its width."""
        line = self._glyphs.line(text, size * self.scale, bold, font)
        if line.width * size > fit:
            line = self._glyphs.line(text, fit / line.width * self.scale, bold, font)
            size = min(size, fit / line.width)
        width = line.width * size
        pixel, (left, top, _, _) = 1 / self.scale, self.bounds
        # Starting on a whole pixel keeps small text sharp.
        x = left + round((x - width * ALIGNMENTS[align] - left) / pixel) * pixel
        y = top + round((y + size * MIDDLE - top) / pixel) * pixel
        if self._held_text is None:
            self._add_text(line, x, y, size, color)
        else:
            self._held_text.append(partial(self._add_text, line, x, y, size, np.array(color)))
        return width

    def _add_text(
        self, line: TextLine | PictureLine, x: float, y: float, size: float, color: Color
    ) -> None:
        kind = PICTURE if isinstance(line, PictureLine) else GLYPH
        row = ROW.pack(*ZEROS, x, y, size, 0, 0, 0, 0, kind, *color, *UNSHADED, *ZEROS, 0)
        shared = np.frombuffer(row, np.float32)
        for texture, glyphs in line.glyphs.items():
            if texture != self._texture:
                self.flush()
                self._texture = texture
            np.add(glyphs, shared, self._table.reserve(len(glyphs)))
        if kind == PICTURE:  # The line's texture may leave the cache before the next flush.
            self.flush()
            self._texture = 0

    def measure(
        self, text: str, size: float, *, bold: bool = True, font: Font | None = None
    ) -> float:
        return self._glyphs.line(text, size * self.scale, bold, font).width * size

    def fill(self, color: Color, shade: Color | None = None) -> None:
        """Cover the whole window."""
        left, top, right, bottom = self.bounds
        margin = 4 / self.scale
        size = right - left + margin, bottom - top + margin
        self.box((left + right) / 2, (top + bottom) / 2, *size, color, shade=shade)

    @contextmanager
    def by_depth(self) -> Iterator[None]:
        """Draw this block's shapes from the least `depth` to the greatest, and then its text."""
        held: list[Callable[[], None]] = []
        self._unsorted, self._held_text = self._table.count, held
        try:
            yield
        finally:
            self._held_text = None
        self._table.sort_from(self._unsorted)
        for add_text in held:
            add_text()

    def backdrop(
        self, paint: Callable[["Canvas"], None], area: Bounds | None = None, scale: float = 0
    ) -> None:
        """Cover the window with what `paint` draws, which is kept until the window changes.

        For a camera that pans, `area` is all that it may show. `paint` finds the area in `bounds`.
        For one that zooms, `scale` is the pixels to a unit of one picture that serves every zoom.
        """
        self.flush()
        scale = scale or self.scale
        key = (paint, self.pixels, round(math.log(scale), 9))
        if not (self._backdrop and self._backdrop.key == key and self._backdrop.part(self)):
            self._backdrop = self._painted(key, paint, area or self.bounds, scale)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._backdrop.picture.id)
        left, bottom, right, top = self._backdrop.part(self)
        blend = gl.GL_NEAREST if (right - left, top - bottom) == self.pixels else gl.GL_LINEAR
        whole = (0, 0, *self.pixels)
        gl.glBlitFramebuffer(left, bottom, right, top, *whole, gl.GL_COLOR_BUFFER_BIT, blend)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, 0)

    def _painted(
        self, key: object, paint: Callable[["Canvas"], None], area: Bounds, scale: float
    ) -> _Backdrop:
        window, seen, shown_scale = self.pixels, self.bounds, self.scale
        outward = np.array([-1, -1, 1, 1])
        margins = np.ceil(np.maximum(np.subtract(area, seen) * outward * scale, 0)).astype(int)
        size = np.round(np.multiply(window, scale / shown_scale)).astype(int)
        size += margins[:2] + margins[2:]
        left, bottom = seen.left - margins[0] / scale, seen.bottom + margins[3] / scale
        bounds = Bounds(left, bottom - size[1] / scale, left + size[0] / scale, bottom)
        self.pixels, self.bounds, self.scale = tuple(size.tolist()), bounds, scale
        target = gl.GLint()
        gl.glGetIntegerv(gl.GL_DRAW_FRAMEBUFFER_BINDING, target)
        picture, texture = Framebuffer(), Texture.create(*self.pixels)
        picture.attach_texture(texture)
        picture.bind()
        gl.glViewport(0, 0, *self.pixels)
        try:
            paint(self)
            self.flush()
        finally:
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, target.value)
            gl.glViewport(0, 0, *window)
            self.pixels, self.bounds, self.scale = window, seen, shown_scale
        return _Backdrop(key, picture, texture, bounds, scale)

    @contextmanager
    def direct(self) -> Iterator[Callable[[float, float], tuple[float, float]]]:
        """Let the block draw with pyglet or OpenGL, over what came before and under what follows.

        It yields a function from the present units to pyglet's, which start at the bottom left.
        """
        self.flush()
        left, top, right, bottom = self.bounds
        context = gl.current_context
        width, height = next(w for w in pyglet.app.windows if w.context is context).get_size()
        across, up = width / (right - left), height / (bottom - top)
        try:
            yield lambda x, y: ((x - left) * across, (bottom - y) * up)
        finally:
            for test in (gl.GL_DEPTH_TEST, gl.GL_SCISSOR_TEST, gl.GL_STENCIL_TEST, gl.GL_CULL_FACE):
                gl.glDisable(test)
            gl.glBlendEquation(gl.GL_FUNC_ADD)
            gl.glViewport(0, 0, *self.pixels)

    def flush(self) -> None:
        """Send the waiting shapes to the GPU, as is needed before other drawing."""
        if not self._table.count:
            return
        left, top, right, bottom = self.bounds
        across, down = 2 / (right - left), -2 / (bottom - top)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFuncSeparate(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA, gl.GL_ONE, gl.GL_ONE)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._texture)
        self._program["to_clip"] = (across, down, -1 - left * across, 1 - top * down)
        self._program["pixel"] = 1 / self.scale
        with self._program, self._vertex_array:
            for page, rows in self._batches():
                if page:
                    page.bind(1)
                    gl.glActiveTexture(gl.GL_TEXTURE0)
                self._buffer.upload(rows)
                gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, len(rows))

    def _batches(self) -> list[tuple[Texture | None, Array]]:
        """Take the waiting rows, cut wherever a sprite is on another page than the one before."""
        rows, pages = self._table.take(), self._pages
        self._unsorted, self._pages = 0, {}
        if len(pages) < 2:
            return [(next(iter(pages.values()), None), rows)]
        sprites = np.flatnonzero(rows[:, KIND] == SPRITE)
        firsts = sprites[np.diff(rows[sprites, PAGE], prepend=0) != 0]
        used = [pages[int(page)] for page in rows[firsts, PAGE]]
        return list(zip(used, np.split(rows, firsts[1:]), strict=True))


class ShapeCache:
    """Keeps the rows of boxes, discs and lines that seldom change. It holds no text or sprites."""

    def __init__(self, paint: Callable[[Canvas], None]) -> None:
        self._paint = paint
        self._kept: tuple[object, Array] | None = None

    def draw(self, canvas: Canvas, key: object) -> None:
        """Paint the shapes if the key has changed, and otherwise copy them."""
        table = canvas._table
        if self._kept and self._kept[0] == key:
            table.reserve(len(self._kept[1]))[...] = self._kept[1]
        else:
            start = table.count
            self._paint(canvas)
            self._kept = key, table.rows[start : table.count].copy()
