"""A canvas's table, where a shape is one row. `canvas.vert` explains each input."""

import math
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array
from render.drawing.color import Color, color_array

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
SCALARS = frozenset([float, int, bool, np.float32, np.float64, np.int32, np.int64, np.bool_])
"""The common types of a single number, which are packed with no call to numpy."""
NOT_NUMBERS = "a shape takes numbers or arrays, and colours of 4 numbers"


def number_or_array(value: Any) -> Any:
    """Return a number or an array as it is, and any other array-like as an array."""
    if type(value) in SCALARS:
        return value
    if (array := np.asarray(value)).dtype.kind not in "biuf":
        raise ValueError(f"{NOT_NUMBERS}, not {value!r:.60}")
    return array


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
        depth: ArrayLike,
        region: Sequence[float] = ZEROS,
    ) -> None:
        """Fill rows with what all of them share, and then with each column that varies.

        `numbers` are the inputs `place`, `axes` and `edge`. A frame calls this hundreds of times,
        mostly for a few rows, so it makes as few numpy calls as it can.
        """
        columns: list[tuple[int | slice, Array]] = []
        shapes = set()
        for place, value in enumerate(numbers):
            if type(value) not in SCALARS:
                numbers[place], column = 0, number_or_array(value)
                columns.append((place, column))
                shapes.add(column.shape)
        for span, color in ((TOP, top), (BOTTOM, bottom)):
            if type(color) is tuple and color and type(color[0]) in SCALARS:
                numbers += color
            elif (column := color_array(color)).ndim == 1:
                numbers += column.tolist()
            else:
                numbers += ZEROS
                columns.append((span, column))
                shapes.add(column.shape[:-1])
        if type(depth) not in SCALARS:
            depth, column = 0, number_or_array(depth)
            columns.append((DEPTH, column))
            shapes.add(column.shape)
        try:
            shared = ROW.pack(*numbers, *region, depth)
        except struct.error:
            raise ValueError(NOT_NUMBERS) from None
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
