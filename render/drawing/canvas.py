"""Instanced 2D drawing. Every shape is one row of a table, and a frame is a few draw calls."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pyglet import gl
from pyglet.graphics.vertexarray import VertexArray
from pyglet.image import Texture
from pyglet.image.buffer import Framebuffer

from ecs import Array
from render.drawing.color import Color
from render.drawing.instances import VertexBuffer, load_program
from render.drawing.text import MIDDLE, GlyphCache, PictureLine

INPUTS = {"place": 4, "axes": 4, "edge": 4, "top": 4, "bottom": 4, "region": 4}
WIDTH = sum(INPUTS.values())
UPRIGHT = (1, 0, 0, 1)
GLYPH, PICTURE = 1, 2
ALIGNMENTS = {"left": 0.0, "centre": 0.5, "right": 1.0}
Numbers = float | Array


class Bounds(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Canvas:
    """Draws shapes and text in call order, with y downward, in the units that `show` sets.

    Each number given to a shape may be a column instead, and each colour one for each row:

        canvas.disc(position.xyz[:, 0], position.xyz[:, 1], 3, rgb("#7fd1ff"))
    """

    def __init__(self) -> None:
        self._program, self._vertex_array = load_program("canvas"), VertexArray()
        self._buffer = VertexBuffer(self._program, self._vertex_array, INPUTS)
        self._glyphs = GlyphCache()
        self._rows = np.zeros((1024, WIDTH), np.float32)
        self._depths = np.zeros(1024, np.float32)
        self._count = 0
        self._texture = 0
        self._backdrop: tuple[object, Framebuffer, Texture] | None = None
        self.begin(1, 1)

    def begin(self, width: int, height: int) -> None:
        """Start a frame of this many pixels. The window calls this."""
        self.pixels = (width, height)
        self.show(0, 0, width, height)

    def show(self, left: float, top: float, right: float, bottom: float) -> None:
        """Fit this rectangle into the middle of the window. `bounds` is then all that is seen."""
        self.flush()
        width, height = self.pixels
        self.scale = min(width / (right - left), height / (bottom - top))
        x, y = (left + right) / 2, (top + bottom) / 2
        across, down = width / self.scale / 2, height / self.scale / 2
        self.bounds = Bounds(x - across, y - down, x + across, y + down)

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
        numbers = (x, y, width / 2, height / 2, *axes, corner, stroke, blur, 0)
        self._add(numbers, color, color if shade is None else shade, depth)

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
        size = 2 * radius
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
        dx, dy = x2 - x1, y2 - y1
        x, y, span = x1 + dx / 2, y1 + dy / 2, np.hypot(dx, dy) + width
        self.box(x, y, span, width, color, corner=width, angle=np.arctan2(dy, dx), **style)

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
    ) -> float:
        """Draw a line of plain text, its middle at y and at most `fit` wide. Return its width."""
        line = self._glyphs.line(text, size * self.scale, bold)
        if line.width * size > fit:
            line = self._glyphs.line(text, fit / line.width * self.scale, bold)
            size = min(size, fit / line.width)
        width = line.width * size
        pixel, (left, top, _, _) = 1 / self.scale, self.bounds
        # Starting on a whole pixel keeps small text sharp.
        x = left + round((x - width * ALIGNMENTS[align] - left) / pixel) * pixel
        y = top + round((y + size * MIDDLE - top) / pixel) * pixel
        kind = PICTURE if isinstance(line, PictureLine) else GLYPH
        for texture, glyphs in line.glyphs.items():
            if texture != self._texture:
                self.flush()
                self._texture = texture
            rows = self._reserve(len(glyphs))
            rows[:, :4] = glyphs[:, :4] * size + (x, y, 0, 0)
            rows[:, 4:20] = (*UPRIGHT, 0, 0, 0, kind, *color, *color)
            rows[:, 20:] = glyphs[:, 4:]
        if kind == PICTURE:  # Its texture may be dropped from the cache before the next flush.
            self.flush()
            self._texture = 0
        return width

    def measure(self, text: str, size: float, *, bold: bool = True) -> float:
        return self._glyphs.line(text, size * self.scale, bold).width * size

    def fill(self, color: Color, shade: Color | None = None) -> None:
        """Cover the whole window."""
        left, top, right, bottom = self.bounds
        margin = 4 / self.scale
        size = right - left + margin, bottom - top + margin
        self.box((left + right) / 2, (top + bottom) / 2, *size, color, shade=shade)

    @contextmanager
    def by_depth(self) -> Iterator[None]:
        """Draw this block's shapes from the least `depth` to the greatest. It sorts no text."""
        self.flush()
        yield
        order = np.argsort(self._depths[: self._count], kind="stable")
        self._rows[: self._count] = self._rows[order]

    def backdrop(self, paint: Callable[["Canvas"], None]) -> None:
        """Cover the window with what `paint` draws, which is kept until the window changes."""
        self.flush()
        key = (paint, self.pixels, self.bounds)
        if self._backdrop is None or self._backdrop[0] != key:
            picture, texture = Framebuffer(), Texture.create(*self.pixels)
            picture.attach_texture(texture)
            self._backdrop = (key, picture, texture)
            picture.bind()
            paint(self)
            self.flush()
            picture.unbind()
        whole = (0, 0, *self.pixels)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._backdrop[1].id)
        gl.glBlitFramebuffer(*whole, *whole, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, 0)

    def flush(self) -> None:
        """Send the waiting shapes to the GPU, as is needed before other drawing."""
        if not self._count:
            return
        left, top, right, bottom = self.bounds
        across, down = 2 / (right - left), -2 / (bottom - top)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFuncSeparate(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA, gl.GL_ONE, gl.GL_ONE)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._texture)
        self._program["to_clip"] = (across, down, -1 - left * across, 1 - top * down)
        self._program["pixel"] = 1 / self.scale
        count = self._upload()
        with self._program, self._vertex_array:
            gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, count)

    def _upload(self) -> int:
        count, self._count = self._count, 0
        self._buffer.upload(self._rows[:count])
        return count

    def _reserve(self, count: int) -> Array:
        start, self._count = self._count, self._count + count
        if self._count > len(self._rows):
            self._rows = np.resize(self._rows, (2 * self._count, WIDTH))
            self._depths = np.resize(self._depths, 2 * self._count)
        return self._rows[start : self._count]

    def _add(self, numbers: tuple[Numbers, ...], top: Color, bottom: Color, depth: Numbers) -> None:
        """Fill rows with what all of them share, and then with each column that varies."""
        shared: list[ArrayLike] = [*numbers, *[0] * (WIDTH - len(numbers))]
        columns: list[tuple[int | slice, Array]] = []
        shapes = [np.shape(depth)] if isinstance(depth, np.ndarray) else []
        for place, value in enumerate(numbers):
            if isinstance(value, np.ndarray) and value.ndim:
                shared[place] = 0
                columns.append((place, value))
                shapes.append(value.shape)
        for span, color in ((slice(12, 16), top), (slice(16, 20), bottom)):
            if isinstance(color, np.ndarray) and color.ndim > 1:
                columns.append((span, color))
                shapes.append(color.shape[:-1])
            else:
                shared[span] = color
        shape = shapes[0] if len(set(shapes)) == 1 else np.broadcast_shapes(*shapes)
        start = self._count
        rows = self._reserve(math.prod(shape)).reshape(*shape, WIDTH)
        rows[...] = np.array(shared, np.float32)
        for where, column in columns:
            rows[..., where] = column
        self._depths[start : self._count].reshape(shape)[...] = depth
