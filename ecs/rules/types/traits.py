"""Questions about a type: what its values hold, what they weigh, and what their class defines."""

import dataclasses
import inspect
import math
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numpy as np

from ecs.rules.memo import memoised
from ecs.rules.texts import file_of
from ecs.rules.types.definitions import (
    BIG,
    BOOL,
    FLOAT,
    INT,
    MIXED,
    MOST_COPIED,
    STR,
    Array,
    Copy,
    Flags,
    Optional,
    Row,
    Span,
    Static,
    Struct,
    Tuple,
    Type,
    Vector,
)


def is_integer(type_: Type) -> bool:
    return type_ is INT or type_ is BOOL or type_ is BIG or isinstance(type_, Flags)


def is_number(type_: Type) -> bool:
    return type_ is FLOAT or type_ is MIXED or is_integer(type_)


def is_of_integers(type_: Type) -> bool:
    """Tell whether a type is a 64-bit integer, or a tuple that holds only such, at any depth."""
    items = items_of(type_)
    return all(map(is_of_integers, items)) if items else is_integer(type_) and type_ is not BIG


def parts_of(type_: Type) -> Iterator[Type]:
    """Yield a type, and those that its values hold, short of the items of collections."""
    yield type_
    if isinstance(type_, Struct):
        for each in type_.items:
            yield from parts_of(each)
    elif isinstance(type_, Optional | Span):
        yield from parts_of(type_.value if isinstance(type_, Optional) else type_.item)


def choices_of(type_: Type) -> tuple[Any, ...]:
    """Return all the values of a type that stands for a few constants; of any other, none."""
    return (type_.value,) if isinstance(type_, Static) else getattr(type_, "values", ())


@memoised
def names_of(cls: type | None) -> tuple[str, ...]:
    """Return the fields of a named tuple or a dataclass; of any other class, none."""
    if cls and dataclasses.is_dataclass(cls):
        return tuple(field.name for field in dataclasses.fields(cls))
    return getattr(cls, "_fields", ()) if cls and issubclass(cls, tuple) else ()


def compared(type_: Struct) -> tuple[list[int], bool]:
    """Return the places of the items that a comparison looks at, and whether it has an order."""
    if (cls := class_of(type_)) and dataclasses.is_dataclass(cls):
        places = [n for n, each in enumerate(dataclasses.fields(cls)) if each.compare]
        return places, getattr(cls, "__dataclass_params__").order  # noqa: B009
    return list(range(len(type_.items))), True


def class_of(type_: Type) -> type | None:
    """Return the class of the user's whose methods and properties a value has."""
    if isinstance(type_, Row | Copy):
        return type_.kind
    return type_.cls if isinstance(type_, Tuple) else None


def items_of(type_: Type) -> tuple[Type, ...] | None:
    """Return the types of the items of a tuple or a vector."""
    if isinstance(type_, Vector):
        return (FLOAT,) * type_.length
    if isinstance(type_, Tuple) and (type_.cls is None or issubclass(type_.cls, tuple)):
        return type_.items
    return None


def value_type(dtype: np.dtype[Any], shape: tuple[int | None, ...]) -> Type:
    """Return the type of a copy of an array. A last axis of float32 is a vector."""
    if not shape:
        return {"b": BOOL, "f": FLOAT}.get(dtype.kind, BIG if dtype == np.uint64 else INT)
    assert shape[0] is not None
    if len(shape) == 1 and dtype == np.float32 and shape[0]:
        return Vector(shape[0])
    return Tuple((value_type(dtype, shape[1:]),) * shape[0], of_array=True)


def is_small(shape: tuple[int | None, ...]) -> bool:
    return math.prod(MOST_COPIED + 1 if n is None else n for n in shape) <= MOST_COPIED


def weight_of(type_: Type) -> int:
    """Return the bytes that the arena is charged for a value, which no platform changes."""
    match type_:
        case Struct(items):
            return max(8, sum(map(weight_of, items)))
        case Optional(value):
            return 8 + weight_of(value)
        case Vector(length):
            return 8 * -(-length // 2)
        case Copy(kind):
            return max(8, kind.dtype.itemsize)
        case Array(_, shape):
            return 8 + 16 * len(shape)
    return 24 if type_ in (BIG, MIXED) else 16 if type_ is STR or isinstance(type_, Span) else 8


def is_text(type_: Type) -> bool:
    return type_ is STR or all(isinstance(each, str) for each in choices_of(type_) or [None])


@memoised
def own_method(cls: type | None, name: str) -> Any:
    """Return a method that the author of a class wrote, and that Python or the engine did not."""
    found = inspect.getattr_static(cls, name, None)
    function = getattr(found, "__func__", found)
    if not isinstance(function, FunctionType) or file_of(function).startswith("<"):
        return None
    given = ("ecs.schema.", "collections", "dataclasses", "enum", "typing", "functools")
    return (
        None
        if name == "__repr__" or function.__globals__.get("__name__", "").startswith(given)
        else found
    )
