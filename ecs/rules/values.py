"""The values that an interpreted rule works with: vectors, and views of components."""

import math
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import add, mul, sub, truediv
from struct import Struct
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ecs.extension import lib
from ecs.rules.faults import Fault
from ecs.rules.memo import memoised
from ecs.rules.types import (
    BOOL,
    FLOAT,
    INT,
    Copy,
    Optional,
    Tuple,
    Type,
    Vector,
    array_type,
    limits_of,
    names_of,
)
from ecs.schema.component import Component, Kind, fields_of, offset_of, to_records
from ecs.schema.fields import Field

_INTEGERS = range(-(2**63), 2**63)


def _elementwise(operation: Callable[[float, float], float], *, swap: bool = False) -> Any:
    # In doubles, and then rounded, these four operations give the very bits of float32's.
    def method(vector: "Floats", other: Any) -> "Floats":
        others = convert(other, Vector(len(vector)))
        return Floats(map(operation, *((others, vector) if swap else (vector, others))))

    return method


class Floats(tuple[float, ...]):
    """A vector: numbers that are rounded to float32, and compute item by item. It never changes."""

    def __new__(cls, items: Iterable[float]) -> "Floats":
        return super().__new__(cls, array("f", map(float, items)))

    __add__, __radd__ = _elementwise(add), _elementwise(add, swap=True)
    __sub__, __rsub__ = _elementwise(sub), _elementwise(sub, swap=True)
    __mul__, __rmul__ = _elementwise(mul), _elementwise(mul, swap=True)
    __truediv__, __rtruediv__ = _elementwise(truediv), _elementwise(truediv, swap=True)

    def __neg__(self) -> "Floats":
        return Floats(-each for each in self)

    def __abs__(self) -> "Floats":
        return Floats(map(abs, self))


def reading(value: Any) -> Any:
    """Return a numpy number as Python's own."""
    return value.item() if isinstance(value, np.generic | np.ndarray) and not value.ndim else value


def required(value: Any) -> Any:
    if value is None:
        raise Fault(lib.RULE_NONE)
    return value


def convert(value: Any, type_: Type) -> Any:
    """Return a value as a type holds it. One number stands for every item of a vector or tuple."""
    if type_ is INT:
        if (whole := int(required(value))) not in _INTEGERS:
            raise Fault(lib.RULE_OVERFLOW)
        return whole
    if type_ is FLOAT or type_ is BOOL:
        return float(required(value)) if type_ is FLOAT else bool(required(value))
    if isinstance(type_, Vector):
        return value if type(value) is Floats else Floats(_spread(value, type_.length))
    if isinstance(type_, Tuple):
        return _convert_items(value, type_)
    if isinstance(type_, Optional):
        return None if value is None else convert(value, type_.value)
    if isinstance(type_, Copy) and isinstance(value, Component):
        return view_class(type_.kind)(bytearray(to_records(value, 1).tobytes()))
    return value


def _spread(value: Any, length: int) -> Iterable[Any]:
    number = isinstance(reading(value), int | float)
    return [value] * length if number else required(value)


def _convert_items(value: Any, type_: Tuple) -> Any:
    if type_.cls is None or issubclass(type_.cls, tuple):
        items = map(convert, _spread(value, len(type_.items)), type_.items)
        return tuple.__new__(type_.cls or tuple, items)
    made: object = object.__new__(type_.cls)
    for name, item in zip(names_of(type_.cls), type_.items, strict=True):
        object.__setattr__(made, name, convert(getattr(value, name), item))
    return made


def checked_index(index: int, length: int) -> int:
    if not -length <= index < length:
        raise Fault(lib.RULE_INDEX, int(index), length)
    return index % length


def item(items: Sequence[Any], index: int) -> Any:
    return items[checked_index(index, len(items))]


class Whereabouts(NamedTuple):
    """An entity's match row, if it is in a match, and its serial; or else its id."""

    match: int | None
    entity: int
    scenery: bool = False


class View:
    """One record of a component. Its class has a property for each field."""

    __slots__ = ("_buffer", "_offset", "_whereabouts")
    _kind: ClassVar[Kind]

    def __init__(
        self, buffer: Any, offset: int = 0, whereabouts: Whereabouts | None = None
    ) -> None:
        self._buffer, self._offset, self._whereabouts = buffer, offset, whereabouts

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={getattr(self, name)}" for name in fields_of(self._kind))
        return f"{self._kind.__name__}({values})"


def kind_of(view: View) -> Kind:
    return view._kind


def bytes_of(view: View) -> bytes:
    return bytes(view._buffer[view._offset : view._offset + view._kind.dtype.itemsize])


def whereabouts_of(view: View) -> Whereabouts | None:
    return view._whereabouts


class _Part:
    """A field, or what is left of it after some indices."""

    def __init__(self, field: Field, depth: int) -> None:
        self.field, self.shape = field, field.shape[depth:]
        self.type = array_type(field.dtype, self.shape)
        self.format = Struct(f"{math.prod(self.shape)}{field.dtype.char}")

    def read(self, view: View, offset: int) -> Any:
        flat = self.format.unpack_from(view._buffer, view._offset + offset)
        if self.shape:
            return convert(np.array(flat, object).reshape(self.shape), self.type)
        return convert(flat[0], INT) if self.type is INT else flat[0]

    def write(self, view: View, offset: int, value: Any, *, constructing: bool = False) -> None:
        real = self.field.dtype.kind == "f"
        value = convert(value, self.type if real else array_type(np.dtype(int), self.shape))
        if view._whereabouts and view._whereabouts.scenery:
            raise Fault(lib.RULE_SCENERY)
        flat = [value]
        for _ in self.shape:
            flat = [each for row in flat for each in row]
        limits = limits_of(self.field, constructing=constructing)
        for each in flat if limits else ():
            if limits and not limits.low <= each <= limits.high:
                raise Fault(lib.RULE_FIELD, each, *limits)
        self.format.pack_into(view._buffer, view._offset + offset, *flat)


_part = memoised(_Part)


@memoised
def view_class(kind: Kind) -> type[View]:
    def accessors(part: _Part, offset: int) -> property:
        return property(
            lambda view: part.read(view, offset), lambda view, new: part.write(view, offset, new)
        )

    fields = {n: accessors(_part(f, 0), offset_of(kind, n)) for n, f in fields_of(kind).items()}
    return type(kind.__name__, (View,), {"__slots__": (), "_kind": kind, **fields})


def construct(kind: Kind, /, **values: Any) -> View:
    made = view_class(kind)(bytearray(_defaults(kind)))
    for name, value in values.items():
        _part(fields_of(kind)[name], 0).write(made, offset_of(kind, name), value, constructing=True)
    return made


@memoised
def _defaults(kind: Kind) -> bytes:
    return to_records(kind(), 1).tobytes()


class Elements:
    """`view.field[i][j]` is run as `Elements(view, "field")[i, j]`, which can be assigned to."""

    def __init__(self, view: View, name: str) -> None:
        self._view, self._field = view, fields_of(view._kind)[name]

    def _locate(self, indices: tuple[int, ...]) -> tuple[_Part, int]:
        offset = offset_of(self._view._kind, self._field.name)
        for depth, (index, length) in enumerate(zip(indices, self._field.shape, strict=False), 1):
            offset += checked_index(index, length) * _part(self._field, depth).format.size
        return _part(self._field, len(indices)), offset

    def __getitem__(self, indices: tuple[int, ...]) -> Any:
        part, offset = self._locate(indices)
        return part.read(self._view, offset)

    def __setitem__(self, indices: tuple[int, ...], value: Any) -> None:
        part, offset = self._locate(indices)
        part.write(self._view, offset, value)


def shift_count(count: int) -> int:
    """Any count past 64 acts as 64 does, without making an integer that fills the memory."""
    if count < 0:
        raise Fault(lib.RULE_NEGATIVE_SHIFT)
    return min(count, 64)


def _naming(fault: int, function: Callable[..., Any], result: Type) -> Callable[..., Any]:
    """Return a function whose ValueError is that fault."""

    def guarded(*arguments: Any) -> Any:
        try:
            return convert(function(*arguments), result)
        except ValueError:
            raise Fault(fault) from None

    return guarded


def _range(*arguments: int) -> range:
    if arguments[2:] == (0,):
        raise Fault(lib.RULE_ZERO_STEP)
    len(numbers := range(*arguments))  # This overflows where the C's count would.
    return numbers


def _enumerate(items: Iterable[Any], start: int = 0) -> Iterator[tuple[int, Any]]:
    return ((convert(number, INT), each) for number, each in enumerate(items, start))


def _zip(*sequences: Iterable[Any], strict: bool = False) -> Iterator[tuple[Any, ...]]:
    try:
        yield from zip(*sequences, strict=strict)
    except ValueError:
        raise Fault(lib.RULE_LENGTHS) from None


_ROUNDING = (int, round, math.trunc, math.floor, math.ceil)
LIBRARY: dict[object, Callable[..., Any]] = {
    **{each: _naming(lib.RULE_NOT_A_NUMBER, each, INT) for each in _ROUNDING},
    math.sqrt: _naming(lib.RULE_NEGATIVE_ROOT, math.sqrt, FLOAT),
    math.isqrt: _naming(lib.RULE_NEGATIVE_ROOT, math.isqrt, INT),
    math.gcd: _naming(lib.RULE_OVERFLOW, math.gcd, INT),
    math.fmod: _naming(lib.RULE_DOMAIN, math.fmod, FLOAT),
    math.remainder: _naming(lib.RULE_DOMAIN, math.remainder, FLOAT),
    math.copysign: lambda size, sign: math.copysign(size, sign if sign == sign else 1),
    np.array: lambda items, dtype: Floats(items),
    range: _range,
    enumerate: _enumerate,
    zip: _zip,
}
"""What the interpreter calls in place of Python's own functions, to fail as the C does."""
