"""A sheet: one table's rows over a run of ticks, under the names of its components and fields.

Each byte is stored as its change since the tick before, and the same byte of every row together.
Most then are zeros in long runs, which is what makes them compress.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from math import prod
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from ecs import Array, Event, Member
from ecs.internal import Kind, to_records

Size = Annotated[int, Meta(ge=0, le=2**24)]
Type = Literal["|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f4", "<f8"]
Column = tuple[str, Type, Annotated[tuple[Size, ...], Meta(max_length=8)]]
MOST_ROWS = 2**22


class Sheet(Struct, array_like=True):
    components: dict[str, list[Column]]
    rows: list[Size]
    """In each tick."""
    data: bytes


def as_bytes(*columns: Array) -> Array:
    """Copy structured arrays of one length side by side, as a row of bytes for each record."""
    return np.hstack([np.ascontiguousarray(each)[:, None].view(np.uint8) for each in columns])


@cache
def _layout(kinds: tuple[Kind, ...]) -> tuple[dict[str, list[Column]], Array, Array]:
    """Return the columns, where their bytes lie in a row, and which are floats' last digits."""
    components: dict[str, list[Column]] = {}
    places: list[int] = []
    fine: list[bool] = []
    start = 0
    for kind in kinds:
        columns = components[kind.__name__] = []
        for name, field in kind._fields.items():
            # A match's row says only what else its world held.
            if name == "match" and issubclass(kind, Member | Event):
                continue
            columns.append((name, field.dtype.str, field.shape))  # type: ignore[arg-type]
            offset, size = start + kind.dtype.fields[name][1], kind.dtype[name].itemsize  # type: ignore[index]
            places += range(offset, offset + size)
            fine += [field.dtype.str == "<f4" and byte % 4 == 0 for byte in range(size)]
        start += kind.dtype.itemsize
    return components, np.array(places, np.intp), np.array(fine, np.bool_)


def write(kinds: tuple[Kind, ...], ticks: Mapping[int, Array], count: int, *, exact: bool) -> Sheet:
    """`ticks` holds rows from `as_bytes`. Unless `exact`, a float32 keeps 16 bits of precision."""
    components, places, fine = _layout(kinds)  # type: ignore[arg-type]
    rows = [len(ticks[tick]) if tick in ticks else 0 for tick in range(count)]
    planes = np.concatenate(list(ticks.values())).T[places]
    if not exact:
        planes[fine] = 0
    stride = max(rows)
    planes[:, stride:] -= planes[:, :-stride].copy()
    return Sheet(components, rows, planes.tobytes())


def read(sheet: Sheet, kinds: Mapping[str, Kind]) -> dict[Kind, Array]:
    """Return all rows as today's classes, leaving out what they no longer have.

    A field that is new, or has another shape, takes its default. Raises `ValueError`.
    """
    count, stride = sum(sheet.rows), max(sheet.rows, default=0)
    columns: Sequence[Column] = [each for group in sheet.components.values() for each in group]
    width = sum(np.dtype(type_).itemsize * prod(shape) for _, type_, shape in columns)
    if not 0 < count <= MOST_ROWS or len(sheet.data) != count * width:
        raise ValueError("a table has the wrong size")
    changes = np.zeros((width, -(-count // stride), stride), np.uint8)
    flat = changes.reshape(width, changes.shape[1] * stride)
    flat[:, :count] = np.frombuffer(sheet.data, np.uint8).reshape(width, count)
    np.cumsum(changes, axis=1, dtype=np.uint8, out=changes)
    values, start = {}, 0
    for name, group in sheet.components.items():
        kind = kinds.get(name)
        if kind:
            values[kind] = records = defaults(kind, count)
        for field, type_, shape in group:
            end = start + np.dtype(type_).itemsize * prod(shape)
            if kind and field in kind._fields and kind._fields[field].shape == shape:
                column = flat[start:end, :count].T.copy().view(type_)
                records[field] = column.reshape(count, *shape)
            start = end
    return values


def defaults(kind: Kind, count: int) -> Array:
    return to_records(kind()).repeat(count)
