"""The schema that saved worlds, network states and replays share.

A format decides where names, types and bytes go. Turning records into columns and back, and every
check on the way, is done here. What is wrong with stored data raises `SaveError`.
"""

from collections.abc import Mapping
from math import prod
from typing import Annotated, Literal, NamedTuple

import numpy as np
from msgspec import Meta

from ecs.errors import SaveError
from ecs.schema.component import Kind, fields_of
from ecs.schema.fields import Array, Field

NumberType = Literal[
    "|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f2", "<f4", "<f8"
]
Size = Annotated[int, Meta(ge=0, lt=2**40)]
Shape = Annotated[tuple[Size, ...], Meta(max_length=16)]


class StoredField(NamedTuple):
    """How one column is stored. The shape is that of one row."""

    name: str
    type: NumberType
    shape: Shape

    @property
    def row_bytes(self) -> int:
        return np.dtype(self.type).itemsize * prod(self.shape)

    def encode(self, column: Array) -> bytes:
        return column.astype(self.type, copy=False).tobytes()

    def decode(self, data: bytes | memoryview, rows: int) -> Array:
        """Return a read-only column. The data must hold exactly `rows` rows."""
        if not self.row_bytes or len(data) != rows * self.row_bytes:
            raise SaveError(f"damaged: the column {self.name!r:.60} has the wrong size")
        if self.type == "|b1":  # A bool that held 2 would be true, yet have another checksum.
            column: Array = np.frombuffer(data, np.uint8) != 0
        else:
            column = np.frombuffer(data, self.type)
        return column.reshape(rows, *self.shape)


def stored_fields(kind: Kind) -> list[StoredField]:
    """Return how a class's fields are stored today."""
    return [
        StoredField(name, field.dtype.newbyteorder("<").str, field.shape)  # type: ignore[arg-type]
        for name, field in fields_of(kind).items()
    ]


def records_from_columns(
    kind: Kind, rows: int, columns: Mapping[str, Array], *, lossless: bool = True
) -> Array:
    """Return stored columns as records of today's class. A field that has none takes its default.

    A column whose shape has changed, or whose values do not fit its field's type, is an error.
    Without `lossless`, a reshaped column is left out, and values that do not fit are cast.
    """
    records = np.zeros(rows, kind.dtype)
    for name, field in fields_of(kind).items():
        column = columns.get(name)
        if column is None:
            records[name] = field.formerly
        elif (column.dtype, column.shape[1:]) == (field.dtype, field.shape):
            records[name] = column
        else:
            records[name] = _converted(column, field, lossless)
    return records


def _converted(column: Array, field: Field, lossless: bool) -> Array:
    shape = column.shape[1:]
    if shape == field.shape_without_tuples:  # Each stored value fills its row's array.
        column = np.expand_dims(column, tuple(range(1, 1 + len(field.shape) - len(shape))))
    elif shape != field.shape:
        if lossless:
            raise SaveError(f"{field.label} was saved with shape {shape}, not {field.shape}")
        return field.default
    with np.errstate(all="ignore"):
        cast = column.astype(field.dtype)
        same = np.array_equal(cast.astype(column.dtype), column, equal_nan=True)
    if lossless and not (same and np.array_equal(cast < 0, column < 0)):
        raise SaveError(
            f"{field.label} was saved as {column.dtype}, and does not fit {field.dtype}"
        )
    return cast


class MemoryBudget:
    """Bounds the records that a reader makes.

    The input's size is no bound, because a field that takes its default needs no stored bytes.
    """

    def __init__(self, limit: int) -> None:
        self._limit, self._spent = limit, 0

    def spend(self, kind: Kind, rows: int) -> None:
        """Count rows that are about to be made, and raise `SaveError` if they are too many."""
        self._spent += rows * kind.dtype.itemsize
        if self._spent > self._limit:
            raise SaveError(f"too large: its rows would take over {self._limit:,} bytes of memory")
