"""A sheet: one table's rows over a run of ticks, under the names of its components and fields.

Each byte is stored as its change since the tick before, and the same byte of every row together.
Most then are zeros in long runs, which is what makes them compress.
"""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from ecs import Array, Event, Member
from ecs.internal import (
    Kind,
    MemoryBudget,
    StoredField,
    Values,
    records_from_columns,
    stored_fields,
)
from net.native import ffi, lib

TICK_BYTES: int = lib.BN_TICK_BYTES
MOST_TICKS = 10_000
MOST_ROWS = 2**22
Fields = Annotated[list[StoredField], Meta(max_length=1024)]


class Sheet(Struct, array_like=True):
    components: Annotated[dict[str, Fields], Meta(max_length=256)]
    rows: Annotated[list[Annotated[int, Meta(ge=0)]], Meta(max_length=MOST_TICKS)]
    """The number of rows in each tick."""
    data: bytes

    def check(self) -> None:
        """Raise `ValueError` if a sheet that has been read is not whole."""
        if not 0 < (count := sum(self.rows)) <= MOST_ROWS or len(self.data) != count * self.width:
            raise ValueError("a table has the wrong size")

    @property
    def width(self) -> int:
        """The bytes of one row."""
        return sum(field.row_bytes for fields in self.components.values() for field in fields)


class _RowFormat(NamedTuple):
    components: dict[str, list[StoredField]]
    offsets: Any
    """Where each stored byte lies in a row, or -1 for one that is stored as 0."""


@cache
def _row_format(kinds: tuple[Kind, ...], exact: bool) -> _RowFormat:
    components: dict[str, list[StoredField]] = {}
    offsets: list[int] = []
    start = TICK_BYTES
    for kind in kinds:
        # The match's row depends on which other matches were open, so it is not stored.
        left_out = "match" if issubclass(kind, Member | Event) else None
        fields = components[kind.__name__] = [f for f in stored_fields(kind) if f.name != left_out]
        for field in fields:
            first = start + kind.dtype.fields[field.name][1]  # type: ignore[index]
            rounded = field.type == "<f4" and not exact
            offsets += [-1 if rounded and i % 4 == 0 else first + i for i in range(field.row_bytes)]
        start += kind.dtype.itemsize
    return _RowFormat(components, ffi.new("int32_t[]", offsets))


def write(kinds: tuple[Kind, ...], data: bytes, width: int, ticks: int, *, exact: bool) -> Sheet:
    """Each `width` bytes of `data` start with a tick below `ticks`, and a record of each class.

    Unless `exact`, a float32 keeps 16 bits of precision.
    """
    components, offsets = _row_format(kinds, exact)  # type: ignore[arg-type]
    count, by_tick = len(data) // width, ffi.new("uint32_t[]", ticks)
    planes = ffi.new("uint8_t[]", count * len(offsets))
    lib.bn_write_planes(ffi.from_buffer(data), count, width, offsets, len(offsets), by_tick, planes)
    return Sheet(components, ffi.unpack(by_tick, ticks), ffi.buffer(planes)[:])


def read(sheet: Sheet, classes: Mapping[str, Kind], budget: MemoryBudget) -> Values:
    """Return all rows as today's classes, leaving out what they no longer have.

    A field that is new, or has another shape, takes its default.
    """
    planes, count = _planes(sheet), sum(sheet.rows)
    values, start = {}, 0
    for name, fields in sheet.components.items():
        kind, columns = classes.get(name), {}
        for field in fields:
            end = start + field.row_bytes
            if kind and field.row_bytes:
                columns[field.name] = field.decode(planes[start:end].T.tobytes(), count)
            start = end
        if kind:
            budget.spend(kind, count)
            values[kind] = records_from_columns(kind, count, columns, lossless=False)
    return values


def _planes(sheet: Sheet) -> Array:
    """Add up the changes. Return the rows' bytes, in shape (width, rows)."""
    width, count, stride = sheet.width, sum(sheet.rows), max(sheet.rows)
    changes = np.zeros((width, -(-count // stride), stride), np.uint8)
    planes = changes.reshape(width, changes.shape[1] * stride)[:, :count]
    planes[:] = np.frombuffer(sheet.data, np.uint8).reshape(width, count)
    np.cumsum(changes, axis=1, dtype=np.uint8, out=changes)
    return planes
