"""The values that an interpreted rule works with: vectors, collections and views of components."""

from array import array
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import starmap
from numbers import Real
from operator import add, mul, sub, truediv
from struct import Struct
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ecs.rules.memo import memoised
from ecs.rules.types.definitions import (
    BOOL,
    FLOAT,
    MIXED,
    STR,
    Array,
    Copy,
    Optional,
    Span,
    Tuple,
    Type,
    Vector,
)
from ecs.rules.types.traits import is_integer, names_of
from ecs.rules.types.unification import Collection
from ecs.schema.component import Component, Kind, fields_of, offset_of, to_records
from ecs.schema.fields import Field

_ARRAY_MEMBERS = {
    "shape", "ndim", "dtype", "size", "T", "flat", "flatten", "copy", "astype", "tolist",
    "min", "max", "argmin", "argmax", "any", "all", "sum", "mean",
}  # fmt: skip


def _comparison(name: str) -> Any:
    def method(copy: "FieldCopy", other: Any) -> Any:
        if isinstance(other, Real):
            return getattr(copy._array, name)(other)
        return getattr(tuple, name)(copy, other)

    return method


class FieldCopy(tuple[Any, ...]):
    """The items of a field with a shape, for a rule's helper that is called as plain Python.

    As in a rule, it is a tuple that also has an array's indices, members and masks.
    """

    _array: np.ndarray[Any, Any]

    __eq__, __ne__ = _comparison("__eq__"), _comparison("__ne__")
    __lt__, __le__ = _comparison("__lt__"), _comparison("__le__")
    __gt__, __ge__ = _comparison("__gt__"), _comparison("__ge__")
    __hash__ = tuple.__hash__

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple | slice):
            return _field_copy(self._array[index])
        return self._array[index] if getattr(index, "ndim", 0) else tuple.__getitem__(self, index)

    def __getattr__(self, name: str) -> Any:
        if name not in _ARRAY_MEMBERS:
            raise AttributeError(f"a field's copy has no attribute {name!r}")
        found = getattr(self._array, name)
        return (lambda *args, **named: reading(found(*args, **named))) if callable(found) else found


def _field_copy(items: Any) -> Any:
    """Return an array that nothing will write to, or one of its items, as a rule reads it."""
    if not items.ndim:
        return items.item()
    if items.ndim == 1 and items.dtype == np.float32 and len(items):
        return Floats(items.tolist())
    made = FieldCopy(items.tolist() if items.ndim == 1 else map(_field_copy, items))
    made._array = items
    return made


def _elementwise(operation: Callable[[float, float], float], *, swap: bool = False) -> Any:
    # In doubles, and then rounded, these four operations give the very bits of float32's.
    def method(vector: "Floats", other: Any) -> "Floats":
        others = Floats(other if np.ndim(other) else [other] * len(vector))
        pairs = zip(*((others, vector) if swap else (vector, others)), strict=True)
        return Floats(starmap(operation, pairs))

    return method


class Floats(FieldCopy):
    """A vector: numbers that are rounded to float32, and compute item by item. It never changes."""

    def __new__(cls, items: Iterable[float]) -> "Floats":
        return super().__new__(cls, array("f", map(float, items)))

    @cached_property
    def _array(self) -> np.ndarray[Any, Any]:  # type: ignore[override]
        return np.array([*self], np.float32)

    __add__, __radd__ = _elementwise(add), _elementwise(add, swap=True)
    __sub__, __rsub__ = _elementwise(sub), _elementwise(sub, swap=True)
    __mul__, __rmul__ = _elementwise(mul), _elementwise(mul, swap=True)
    __truediv__, __rtruediv__ = _elementwise(truediv), _elementwise(truediv, swap=True)

    def __neg__(self) -> "Floats":
        return Floats(-each for each in self)

    def __abs__(self) -> "Floats":
        return Floats(map(abs, self))


class Items(list[Any]):
    """A list or a deque, with the members of `rule_sequence` that a rule can notice."""

    capacity, most, version = -1, 2**31 - 1, 0


class Table(dict[Any, Any]):
    """A dict or a set, with the members of `rule_dict` that a rule can notice."""

    capacity, version = -1, 0


def reading(value: Any) -> Any:
    """Return a numpy number as Python's own."""
    return value.item() if isinstance(value, np.generic | np.ndarray) and not value.ndim else value


def record(cls: type | None, items: Iterable[Any]) -> Any:
    """Make a tuple, a named tuple or a dataclass, without running any code of its class."""
    if cls is None or issubclass(cls, tuple):
        return tuple.__new__(cls or tuple, items)
    made: object = object.__new__(cls)
    for name, item in zip(names_of(cls), items, strict=True):
        object.__setattr__(made, name, item)
    return made


def contents(value: Any) -> list[Any]:
    """Return the items of a tuple or a record."""
    if isinstance(value, tuple):
        return list(tuple.__iter__(value))
    names = names_of(type(value))
    return [getattr(value, name) for name in names] if names else list(value)


def convert(value: Any, type_: Type) -> Any:
    """Return a constant as a type holds it. Whatever could change is copied."""
    match type_:
        case Vector():
            return Floats(value)
        case Tuple(types, cls):
            return record(cls, map(convert, contents(value), types))
        case Span(item):
            return tuple(convert(each, item) for each in contents(value))
        case Optional(inner):
            return None if value is None else convert(value, inner)
        case Copy(kind) if isinstance(value, Component):
            return view_class(kind)(bytearray(to_records(value, 1).tobytes()))
        case Array(dtype):
            return np.array(value, dtype, order="C")
        case Collection(hashed=True):
            # The order of a set differs from run to run, and the C must not.
            pairs = value if isinstance(value, dict) else dict.fromkeys(sorted(value, key=repr))
            return Table((convert(k, type_.key), convert(v, type_.item)) for k, v in pairs.items())
        case Collection():
            return Items(convert(each, type_.item) for each in value)
    if type_ is FLOAT or type_ is BOOL:
        return float(value) if type_ is FLOAT else bool(value)
    if type_ is MIXED:
        return float(value) if isinstance(reading(value), float) else int(value)
    return int(value) if is_integer(type_) else str.__str__(value) if type_ is STR else value


class Whereabouts(NamedTuple):
    """An entity's match row, if it is in a match, and its serial; or else its id."""

    match: int | None
    entity: int
    scenery: bool = False


class View:
    """One record of a component. Its class has a property that reads each field."""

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


def record_address(view: View) -> int:
    return np.frombuffer(view._buffer, np.uint8).ctypes.data + view._offset


def whereabouts_of(view: View) -> Whereabouts | None:
    return view._whereabouts


def array_of(view: View, field: Field) -> np.ndarray[Any, Any]:
    """Return a field where it lies. Scenery's cannot be written to."""
    offset = view._offset + offset_of(view._kind, field.name)
    found: np.ndarray[Any, Any] = np.ndarray(field.shape, field.dtype, view._buffer, offset)
    if view._whereabouts and view._whereabouts.scenery:
        found.flags.writeable = False
    return found


@memoised
def view_class(kind: Kind) -> type[View]:
    def reader(field: Field, offset: int) -> property:
        if field.shape:
            return property(lambda view: _field_copy(array_of(view, field).copy()))
        unpack = Struct(field.dtype.char).unpack_from
        return property(lambda view: unpack(view._buffer, view._offset + offset)[0])

    fields = {name: reader(each, offset_of(kind, name)) for name, each in fields_of(kind).items()}
    return type(kind.__name__, (View,), {"__slots__": (), "_kind": kind, **fields})
