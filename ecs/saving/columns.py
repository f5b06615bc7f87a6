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
        """Return a read-only column. No row is believed in until its bytes are there."""
        if not self.row_bytes or len(data) != rows * self.row_bytes:
            raise SaveError(f"damaged: the column {self.name!r:.60} has the wrong size")
        if self.type == "|b1":  # numpy would keep a byte of 2, which no checksum equates with 1.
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
    Without `lossless`, the first is left out and the second is cast.
    """
    records = np.zeros(rows, kind.dtype)
    for name, field in fields_of(kind).items():
        column = columns.get(name)
        if column is not None and lossless:
            _check_fit(column, field)
        fits = column is not None and column.shape[1:] == field.shape
        with np.errstate(all="ignore"):
            records[name] = column if fits else field.default
    return records


def _check_fit(column: Array, field: Field) -> None:
    if column.shape[1:] != field.shape:
        raise SaveError(f"{field.label} was saved with shape {column.shape[1:]}, not {field.shape}")
    if column.dtype == field.dtype:
        return
    with np.errstate(all="ignore"):
        cast = column.astype(field.dtype)
        same = np.array_equal(cast.astype(column.dtype), column, equal_nan=True)
    if not (same and np.array_equal(cast < 0, column < 0)):
        raise SaveError(
            f"{field.label} was saved as {column.dtype}, and does not fit {field.dtype}"
        )


class MemoryBudget:
    """Bounds the records that a reader makes. A field that takes its default needs no stored
    bytes, so the size of the input is no bound."""

    def __init__(self, limit: int) -> None:
        self._limit, self._spent = limit, 0

    def spend(self, kind: Kind, rows: int) -> None:
        """Call this before making the rows."""
        self._spent += rows * kind.dtype.itemsize
        if self._spent > self._limit:
            raise SaveError(f"too large: its rows would take over {self._limit:,} bytes of memory")
