"""Checks, at import, that a C type which mirrors a component has the component's layout."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ecs.schema.component import Kind


class _Field(NamedTuple):
    name: str
    offset: int
    number: str
    length: int

    def __str__(self) -> str:
        return f"{self.name} ({self.length} of {self.number} at byte {self.offset})"


def _in_c(ctype: Any, name: str, offset: int) -> Iterator[_Field]:
    """Yield a C type's fields, with those of a nested struct in its place, and without padding."""
    if ctype.kind == "struct":
        for inner, field in ctype.fields:
            if not inner.endswith("padding"):
                yield from _in_c(field.type, inner, offset + field.offset)
    else:
        item, count = ctype, 1
        while item.kind == "array":
            item, count = item.item, count * item.length
        number = {"float": "float32", "double": "float64"}.get(item.cname, item.cname)
        yield _Field(name, offset, number.removesuffix("_t"), count)


def _in_python(dtype: np.dtype[Any]) -> Iterator[_Field]:
    for name, (whole, offset, *_) in (dtype.fields or {}).items():
        number = "uint8" if whole.base.kind == "b" else whole.base.name
        yield _Field(name, offset, number, whole.itemsize // whole.base.itemsize)


def check_layout(ffi: Any, c_type: str, record: Kind | np.dtype[Any]) -> None:
    """Raise `ImportError` unless a C type has a record's size and fields: names, types, offsets.

    A number or an array, such as "float[3]", mirrors a record with one field.
    """
    dtype = record if isinstance(record, np.dtype) else record.dtype
    ours = list(_in_python(dtype))
    theirs = list(_in_c(ffi.typeof(c_type), ours[0].name, 0))
    differences = [f"only Python has {each}" for each in ours if each not in theirs]
    differences += [f"only C has {each}" for each in theirs if each not in ours]
    if ffi.sizeof(c_type) != dtype.itemsize:
        differences.append(f"Python has {dtype.itemsize} bytes, and C {ffi.sizeof(c_type)}")
    if differences:
        raise ImportError(
            f"{getattr(record, '__name__', record)} differs from {c_type} in C: {differences[0]}. "
            "Change both alike, and build the extensions again"
        )
