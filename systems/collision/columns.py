"""Turns what a caller passes into columns that the C can trust, or refuses it by row and cause."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array, EcsError
from systems.extension import ffi, lib

LARGEST = 1e15
"""The largest coordinate or size. It is far beyond any use of float32, and its square is finite."""
MOST_ROWS = 2**28
SINGLE = np.dtype(np.float32)
NUMBER = int | float
NULL, SINGLES, DOUBLES = ffi.NULL, ffi.typeof("float[]"), ffi.typeof("double[]")
Given = tuple[Array | float, int | None]
"""An argument's values, and how many rows they are; None if one stands for all."""


class CollisionError(EcsError, ValueError):
    """Input was refused, or there are more results than the limit allows."""


def numbers(name: str, values: ArrayLike) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:
        raise CollisionError(f"{name} has rows of different lengths") from None
    if array.dtype.kind not in "biuf":
        raise CollisionError(f"{name} must hold numbers, not {array.dtype}")
    return array


class ColumnSpec:
    """What one argument may hold: its rows are `width` numbers from `low` to `high`.

    With `whole`, the numbers must be integers, and with `nonzero` a row must not be all zeros; each
    of the two holds the text of its error. Integers are stored with `shift` added. A channel mask
    is stored at the index `mask` of a `bc_filter`.
    """

    def __init__(
        self,
        name: str,
        width: int = 1,
        low: float = -LARGEST,
        high: float = LARGEST,
        *,
        whole: str = "",
        nonzero: str = "",
        shift: int = 0,
        mask: int | None = None,
    ) -> None:
        self.name, self._row = name, (width,) if width > 1 else ()
        self._whole, self._nonzero = whole, nonzero
        self._type = ffi.typeof("int32_t[]" if whole else "float[]")
        self._width = width
        offset, stride = (0, width) if mask is None else (mask, 3)
        self._c = ffi.new(
            "bc_column_spec *",
            [low, high, width, offset, stride, shift, bool(whole), bool(nonzero)],
        )

    def shaped(self, values: ArrayLike) -> Given:
        """Return the values as a plain number, as a single row, or as an array of rows."""
        if isinstance(values, NUMBER) and not self._row and abs(values) <= LARGEST:
            return values, None
        array = numbers(self.name, values)
        shape = array.shape
        if shape == self._row:
            return array, None
        if shape[1:] == self._row or shape == (0,):
            return array, shape[0]
        wanted = f"(n, {self._width})" if self._row else "(n,)"
        raise CollisionError(f"{self.name} must have shape {wanted}, not {shape}")

    def take(self, given: Given, count: int, into: Any = None) -> Any:
        """Return a checked C copy of shaped values, with a single row repeated `count` times."""
        values, rows = given
        singles = doubles = NULL
        if not isinstance(values, np.ndarray):
            doubles = (values,)
        elif values.dtype is SINGLE and values.flags.aligned and not self._whole:
            singles = ffi.from_buffer(SINGLES, values.ravel())
        else:
            doubles = ffi.from_buffer(DOUBLES, values.astype(np.float64, order="C"))
        out = ffi.new(self._type, (count or 1) * self._width) if into is None else into
        if lib.bc_copy_column(self._c, singles, doubles, 1 if rows is None else rows, count, out):
            return out
        error = self.refusal(np.reshape(values, (-1, *self._row)), "row {}".format)
        raise error or CollisionError(f"{self.name} has a value that is out of range")

    def refusal(self, array: Array, row_name: Callable[[int], str]) -> CollisionError | None:
        """Return an error that names the first bad row, if any. The C does not say which."""
        value, low, high = array.astype(np.float64), self._c.low, self._c.high
        if self._whole:
            faults = {self._whole: (value < low) | (value > high) | (np.floor(value) != value)}
        else:
            faults = {
                "is NaN": np.isnan(value),
                "is infinite": np.isinf(value),
                f"is beyond {LARGEST:g}": np.abs(value) > LARGEST,
                "is negative": value < low,
            }
        if self._nonzero:
            rounds_to_zero = float(np.finfo(SINGLE).smallest_subnormal) / 2
            faults[self._nonzero] = (np.abs(value) <= rounds_to_zero).all(axis=1)
        for cause, bad in faults.items():
            if bad.any():
                row = int(np.argwhere(bad)[0, 0])
                return CollisionError(
                    f"{self.name} of {row_name(row)} {cause}: {array[row].tolist()}"
                )
        return None


MASKS = {
    name: ColumnSpec(name, 1, 0, 2**32 - 1, whole="is not a set of 32 bits", mask=place)
    for place, name in enumerate(("channel", "overlap", "block"))
}


def read(given: dict[ColumnSpec, ArrayLike], responses: Any) -> tuple[int, list[Any], Any]:
    """Return the number of rows, a C copy of each column, and the responses as C filters."""
    arrays = {column: column.shaped(values) for column, values in given.items()}
    for name, values in responses.items():
        if name not in MASKS:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if values is not None:
            arrays[MASKS[name]] = MASKS[name].shaped(values)
    count, leader = 1, ""
    for column, (_, rows) in arrays.items():
        if rows is None:
            continue
        if not leader:
            count, leader = rows, column.name
        elif rows != count:
            raise CollisionError(f"{column.name} has {rows} rows, but {leader} has {count}")
    if count > MOST_ROWS:
        raise CollisionError(f"{leader} has {count:,} rows; the limit is {MOST_ROWS:,}")
    copies = [column.take(arrays.pop(column), count) for column in given]
    filters = ffi.new("bc_filter[]", count or 1) if arrays else NULL
    for column, array in arrays.items():
        column.take(array, count, filters)
    return count, copies, filters
