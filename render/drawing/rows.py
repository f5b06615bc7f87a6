"""A canvas's table, where a shape is one row. `canvas.vert` explains each input."""

import math
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike

from ecs import Array
from render.drawing.color import Color

INPUTS = {"place": 4, "axes": 4, "edge": 4, "top": 4, "bottom": 4, "region": 4}
DEPTH = sum(INPUTS.values())
"""The index of the depth column. It is the last, and the shader does not read it."""
WIDTH = DEPTH + 1
PLACE, AXES, _, TOP, BOTTOM, REGION = (slice(start, start + 4) for start in range(0, DEPTH, 4))
CENTRE = slice(0, 2)
KIND, OPACITY, PAGE = 11, 15, 19
"""The columns that say what a row is, how opaque its top is, and which texture a sprite is on."""
LINE, BOX, GLYPH, PICTURE, SPRITE = -1, 0, 1, 2, 3
UPRIGHT, ZEROS = (1, 0, 0, 1), (0, 0, 0, 0)
UNSHADED = (0, 0, 0, -1)
"""A bottom colour that tells the shader to use the top colour throughout."""
ROW = struct.Struct(f"{WIDTH}f")


def glyph_rows(glyphs: ArrayLike) -> Array:
    """Widen the `place` and `region` of glyphs to rows, to which a line's shared row is added."""
    halves = np.asarray(glyphs)
    rows = np.zeros((len(halves), WIDTH), np.float32)
    rows[:, PLACE], rows[:, REGION] = halves[:, :4], halves[:, 4:]
    return rows


class RowTable:
    """A growing table of shapes. The first `count` of its `rows` are waiting to be drawn."""

    def __init__(self) -> None:
        self.rows: Array = np.zeros((1024, WIDTH), np.float32)
        self.count = 0

    def reserve(self, count: int) -> Array:
        start, end = self.count, self.count + count
        if end > len(self.rows):
            self.rows = np.resize(self.rows, (2 * end, WIDTH))
        self.count = end
        return self.rows[start:end]

    def add(
        self,
        numbers: list[Any],
        top: Color,
        bottom: Color,
        depth: float | Array,
        region: Sequence[float] = ZEROS,
    ) -> None:
        """Fill rows with what all of them share, and then with each column that varies.

        `numbers` are the inputs `place`, `axes` and `edge`. A frame calls this hundreds of times,
        mostly for a few rows, so it makes as few numpy calls as it can.
        """
        columns: list[tuple[int | slice, Array]] = []
        shapes = set()
        for place, value in enumerate(numbers):
            if isinstance(value, ndarray):
                numbers[place] = 0
                columns.append((place, value))
                shapes.add(value.shape)
        for span, color in ((TOP, top), (BOTTOM, bottom)):
            if not isinstance(color, ndarray):
                numbers += color
            elif color.ndim == 1:
                numbers += color.tolist()
            else:
                numbers += ZEROS
                columns.append((span, color))
                shapes.add(color.shape[:-1])
        if isinstance(depth, ndarray):
            columns.append((DEPTH, depth))
            shapes.add(depth.shape)
            depth = 0
        try:
            shared = ROW.pack(*numbers, *region, depth)
        except struct.error:
            raise ValueError("a shape takes numbers or arrays, and colours of 4 numbers") from None
        if not columns:
            self.reserve(1).data.cast("B")[:] = shared
            return
        shape = shapes.pop() if len(shapes) == 1 else _broadcast(frozenset(shapes))
        rows = self.reserve(math.prod(shape))
        rows[...] = np.frombuffer(shared, np.float32)
        if len(shape) != 1:
            rows = rows.reshape(*shape, WIDTH)
        for where, column in columns:
            rows[..., where] = column

    def sort_from(self, start: int) -> None:
        rows = self.rows[start : self.count]
        rows[...] = rows.take(rows[:, DEPTH].argsort(kind="stable"), 0)

    def take(self) -> Array:
        """Empty the table, and return its rows, which are valid until the next row is added."""
        rows, self.count = self.rows[: self.count], 0
        return rows


@lru_cache(maxsize=256)
def _broadcast(shapes: frozenset[tuple[int, ...]]) -> tuple[int, ...]:
    return np.broadcast_shapes(*shapes)
