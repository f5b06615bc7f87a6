"""Turns what a caller passes into arrays that the C can trust, or refuses it by row and cause."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ecs.fields import Array

LARGEST = 1e15
"""The largest coordinate or size. Far beyond any use of float32, and its square is finite."""
LAST_ROW = 2**30
RowName = Callable[[int], str]


class CollisionError(ValueError):
    """Input was refused, or there are more results than the limit allows."""


def by_number(row: int) -> str:
    return f"row {row}"


def refuse(name: str, values: Array, bad: Array, cause: str, row_name: RowName = by_number) -> None:
    """Raise for the first row in which anything is `bad`."""
    if bad.any():
        row = int(np.argwhere(bad)[0, 0])
        raise CollisionError(f"{name} of {row_name(row)} {cause}: {values[row].tolist()}")


def numbers(name: str, values: ArrayLike, width: int = 0, count: int | None = None) -> Array:
    """Return rows of `width` numbers, or of one. A single row stands for all `count` rows."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise CollisionError(f"{name} has rows of different lengths") from None
    if array.dtype.kind not in "biuf":
        raise CollisionError(f"{name} must hold numbers, not {array.dtype}")
    row = (width,) if width else ()
    if array.shape == row:
        array = array[None].repeat(1 if count is None else count, axis=0)
    elif array.shape == (0,):
        array = array.reshape(0, *row)
    if array.shape[1:] != row:
        raise CollisionError(f"{name} must have shape {('n', *row)}, not {array.shape}")
    if count is not None and len(array) != count:
        raise CollisionError(f"{name} has {len(array)} rows, but the arrays before it have {count}")
    if len(array) > LAST_ROW:
        raise CollisionError(f"{name} has {len(array):,} rows; the limit is {LAST_ROW:,}")
    return array


def floats(name: str, array: Array, *, signed: bool = True, row_name: RowName = by_number) -> Array:
    """Return a float32 copy of finite numbers."""
    if array.size:
        lowest, highest = float(array.min()), float(array.max())
        if not (-LARGEST if signed else 0) <= lowest <= highest <= LARGEST:
            refuse(name, array, np.isnan(array), "is NaN", row_name)
            refuse(name, array, np.isinf(array), "is infinite", row_name)
            too_large = np.abs(array.astype(np.float64)) > LARGEST
            refuse(name, array, too_large, f"is beyond {LARGEST:g}", row_name)
            refuse(name, array, array < 0, "is negative", row_name)
    return np.array(array, np.float32, order="C")


def nonzero(name: str, array: Array, cause: str, row_name: RowName = by_number) -> Array:
    """Refuse a row of zeros, which is no direction and no rotation."""
    present = array != 0
    some = present[:, 0]
    for column in range(1, array.shape[1]):  # Ten times faster than any(axis=1) on short rows.
        some = some | present[:, column]
    refuse(name, array, ~some, cause, row_name)
    return array


def integers(
    name: str, array: Array, low: int, high: int, cause: str, row_name: RowName = by_number
) -> Array:
    """Return an int32 copy of whole numbers in a range; those above 2**31 keep their bits."""
    if array.dtype.kind == "f":
        refuse(name, array, np.floor(array) != array, cause, row_name)
    if array.size and not low <= array.min().item() <= array.max().item() <= high:
        refuse(name, array, (array < low) | (array > high), cause, row_name)
    return np.array(array.astype(np.int64) if high >= 2**31 else array, np.int32, order="C")
