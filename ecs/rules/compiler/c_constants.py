"""Writes a program's constants as C: small ones where they are used, and others as static data."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ecs.rules.compiler import ir
from ecs.rules.compiler.c_orders import dict_prefix
from ecs.rules.compiler.c_types import (
    NOTHING,
    Declarations,
    holds_vectors,
    identifier,
    storage_type,
)
from ecs.rules.types.definitions import (
    BIG,
    MIXED,
    STR,
    Among,
    Array,
    Copy,
    Optional,
    Span,
    Struct,
    Type,
    Vector,
    identity,
)
from ecs.rules.types.traits import is_number, weight_of
from ecs.rules.types.unification import Collection
from ecs.rules.values import array_of, contents, convert
from ecs.schema.component import fields_of

_MOST_INLINE = 32
"""A constant with more bytes than this has a name."""
_MOST_LISTED = 256
"""An array of more unsigned bytes or shorts than this is written as a string."""


def number(value: float, *, single: bool = False) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        text = "INT64_MIN" if value == -(2**63) else f"{value}{'u' * (value >= 2**63)}"
    elif math.isfinite(value):
        text = f"{float(f'{value:.9g}')!r}f" if single else repr(value)
    else:
        name = "NAN" if math.isnan(value) else "-INFINITY" if value < 0 else "INFINITY"
        return f"({name})" if single else f"((double){name})"
    return f"({text})" if math.copysign(1, value) < 0 else text


def _braces(items: Iterable[object]) -> str:
    return f"{{{', '.join(map(str, items)) or 0}}}"


def strides(shape: Sequence[Any]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def array_initializer(data: str, shape: Iterable[object], steps: Iterable[object]) -> str:
    return _braces([data, _braces(shape), _braces(steps)])


class Constants:
    def __init__(self, types: Declarations) -> None:
        self._types = types
        self._written: dict[tuple[int, Type], tuple[str, object]] = {}
        self._numbers: dict[object, int] = {}
        """What stands in C for each value of an `Among`."""
        self.preparations: dict[str, None] = {}
        """The statements that index the constant dicts, when the library has been loaded."""

    def code(self, value: Any, type_: Type) -> str:
        if (id(value), type_) not in self._written:
            self._written[id(value), type_] = self._code(value, type_), value
        return self._written[id(value), type_][0]

    def _code(self, value: Any, type_: Type) -> str:
        name, text = self._types.name(type_), self._initializer(convert(value, type_), type_)
        if name in (NOTHING, "bool", "int64_t", "double") or isinstance(type_, Collection):
            return text
        if weight_of(type_) <= _MOST_INLINE and not isinstance(type_, Copy):
            return f"(({name}){text})"
        return self._types.declare("CONSTANT", "C", f"static const {name} ", f" = {text};")

    def places(self, among: Among) -> str:
        """Return a table that has the place of each value among the type's, by its number."""
        items = (f"[{self._number(each)}] = {place}" for place, each in enumerate(among.values))
        return self._types.declare(
            "PLACES", "C", "static const int32_t ", f"[] = {_braces(items)};"
        )

    def _number(self, value: object) -> int:
        return self._numbers.setdefault(identity(value), len(self._numbers))

    def _data(self, name: str, items: Iterable[str]) -> str:
        table = self._types.declare(
            "TABLE", "C", f"static {name} const ", f"[] = {_braces(items)};"
        )
        return f"(void *){table}"

    def _array_data(self, array: Any) -> str:
        """A C compiler reads a large array of small numbers many times faster as a string."""
        name, single = storage_type(array.dtype), array.dtype == np.float32
        if array.size <= _MOST_LISTED or name not in ("uint8_t", "uint16_t"):
            return self._data(
                name, (number(each, single=single) for each in array.ravel().tolist())
            )
        digits = array.astype(f">u{array.itemsize}").tobytes().hex(" ", array.itemsize)
        text = "u" * (array.itemsize == 2) + '"\\x' + digits.replace(" ", "\\x") + '"'
        declared = f"__extension__ static {name} const ", f"[] = {text};"
        return f"(void *){self._types.declare('TABLE', 'C', *declared)}"

    def _items(self, values: Iterable[Any], type_: Type) -> str:
        return self._data(self._types.name(type_), (self._initializer(v, type_) for v in values))

    def _initializer(self, value: Any, type_: Type) -> str:
        """Write a value that `convert` has given its type."""
        if self._types.name(type_) == NOTHING:
            return "0"
        match type_:
            case Vector():
                return self._types.braces(type_, [number(each, single=True) for each in value])
            case Struct(types):
                return self._types.braces(
                    type_, list(map(self._initializer, contents(value), types))
                )
            case Optional(inner):
                return "{0}" if value is None else f"{{true, {self._initializer(value, inner)}}}"
            case Copy(kind):
                arrays = {field: array_of(value, field) for field in fields_of(kind).values()}
                return _braces(
                    f".{identifier(field.name)} = {_nested(each, holds_vectors(field))}"
                    for field, each in arrays.items()
                    if any(each.tobytes())
                )
            case Among():
                return str(self._number(value))
            case Span(item):
                return _braces([self._items(value, item), len(value)])
            case Array():
                return array_initializer(self._array_data(value), value.shape, strides(value.shape))
            case Collection(hashed=False):
                members = _braces(
                    [self._items(value, type_.item), len(value), -1, 0, "INT32_MAX", 0]
                )
                name = self._types.declare("LIST", "C", "static rule_sequence ", f" = {members};")
                return f"(&{name})"
            case Collection():
                return self._dict(value, type_)
        if type_ is STR:
            return _braces([self._data("uint32_t", (str(ord(each)) for each in value)), len(value)])
        if type_ is BIG:
            return _braces(
                [_braces(f"{value >> shift & (2**64 - 1):#x}u" for shift in (0, 64, 128))]
            )
        if type_ is MIXED:
            whole = isinstance(value, int)
            return _braces(map(number, (float(value), value if whole else 0, whole)))
        if is_number(type_):
            return number(value)
        raise ir.unknown(type_)

    def _dict(self, value: dict[Any, Any], type_: Collection) -> str:
        prefix, count, bits = (
            dict_prefix(self._types, type_),
            len(value),
            len(value).bit_length() + 2,
        )
        pairs = (map(self._initializer, each, (type_.key, type_.item)) for each in value.items())
        entries = self._data(f"{prefix}_entry", map(_braces, pairs))
        rest = f"{count}, -1, {count}, {64 - bits}, 0"
        members = f"{{{entries}, (int32_t[{1 << bits}]){{0}}, (bool[{count + 1}]){{0}}, {rest}}}"
        name = self._types.declare("DICT", "C", "static rule_dict ", f" = {members};")
        self.preparations[f"{prefix}_index(&{name});"] = None
        return f"(&{name})"


def _nested(values: Any, vectors: bool = False) -> str:
    """Write a numpy number or array. With `vectors`, its last axis is a struct."""
    if not values.ndim:
        return number(values.item(), single=values.dtype == np.float32)
    inner = _braces(_nested(each, vectors) for each in values)
    return f"{{{inner}}}" if vectors and values.ndim == 1 else inner
