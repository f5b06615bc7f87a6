"""The types that values have inside a rule. A variable has one type in its whole function."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from ecs.rules.memo import memoised
from ecs.schema.component import Component, Kind
from ecs.schema.fields import Field


class Type:
    """Base of the types. As text, each is what a message calls it."""


@dataclass(frozen=True, eq=False)
class Plain(Type):
    name: str

    def __str__(self) -> str:
        return self.name


BOOL, INT, FLOAT = Plain("bool"), Plain("int"), Plain("float")
NONE, MATCH = Plain("None"), Plain("OneMatch")
NUMBERS = (BOOL, INT, FLOAT)
"""From the narrowest to the widest."""


@dataclass(frozen=True)
class Vector(Type):
    """Numbers that compute together in float32."""

    length: int

    def __str__(self) -> str:
        return f"vector of {self.length}"


@dataclass(frozen=True)
class Tuple(Type):
    """With a class, it is a named tuple or a frozen dataclass, and its items have names."""

    items: tuple[Type, ...]
    cls: type | None = None

    def __str__(self) -> str:
        return self.cls.__name__ if self.cls else f"tuple[{', '.join(map(str, self.items)):.60}]"


@dataclass(frozen=True)
class Optional(Type):
    value: Type

    def __str__(self) -> str:
        return f"{self.value} | None"


@dataclass(frozen=True)
class Row(Type):
    """An entity's component, where it lies in its table. One found by serial may be scenery's."""

    kind: Kind
    may_be_scenery: bool = False

    def __str__(self) -> str:
        return self.kind.__name__


@dataclass(frozen=True)
class Copy(Type):
    """A component or event that belongs to no entity, and is read-only."""

    kind: Kind

    def __str__(self) -> str:
        return f"{self.kind.__name__} value"


@dataclass(frozen=True)
class List(Type):
    """Items whose number is known only as the rule runs: a query's entities, or events."""

    item: Type

    def __str__(self) -> str:
        return f"sequence of {self.item}"


@dataclass(frozen=True)
class Member(Type):
    """A member of an enum whose members are no numbers."""

    cls: type[Enum]

    def __str__(self) -> str:
        return self.cls.__name__


class Static(Type):
    """One value that is known when compiling, and takes no room at run time, such as a string."""

    def __init__(self, value: object) -> None:
        self.value = value
        self._key = value if isinstance(value, str) else id(value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Static) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __str__(self) -> str:
        return getattr(self.value, "__name__", None) or type(self.value).__name__


class Limits(NamedTuple):
    """What a field takes."""

    label: str
    low: float
    high: float


def limits_of(field: Field, *, constructing: bool) -> Limits | None:
    """As for columns, only a constructor holds a value to the range that a field declares."""
    limits = (field.within if constructing else None) or field.limits
    return limits and Limits(field.label, *limits)


@memoised
def names_of(cls: type | None) -> tuple[str, ...]:
    """Return the fields of a named tuple or a frozen dataclass; of any other class, none."""
    if cls and dataclasses.is_dataclass(cls) and getattr(cls, "__dataclass_params__").frozen:  # noqa: B009
        return tuple(field.name for field in dataclasses.fields(cls))
    return getattr(cls, "_fields", ()) if cls and issubclass(cls, tuple) else ()


def class_of(type_: Type) -> type | None:
    """Return the class whose methods and properties a value has. A list has those of its events."""
    if isinstance(type_, List):
        return class_of(type_.item) if isinstance(type_.item, Copy) else None
    if isinstance(type_, Row | Copy):
        return type_.kind
    return type_.cls if isinstance(type_, Tuple) else None


def items_of(type_: Type) -> tuple[Type, ...] | None:
    """Return the types that unpacking gives, if their number is fixed."""
    if isinstance(type_, Vector):
        return (FLOAT,) * type_.length
    if isinstance(type_, Tuple) and (type_.cls is None or issubclass(type_.cls, tuple)):
        return type_.items
    return None


def array_type(dtype: np.dtype[Any], shape: tuple[int, ...]) -> Type:
    """Return what a field or a constant array reads as. A last axis of float32 is a vector."""
    if not shape:
        return BOOL if dtype.kind == "b" else FLOAT if dtype.kind == "f" else INT
    if len(shape) == 1 and dtype == np.float32 and shape[0]:
        return Vector(shape[0])
    return Tuple((array_type(dtype, shape[1:]),) * shape[0])


def type_of(value: object) -> Type:
    """Return the type of a constant."""
    if value is None:
        return NONE
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        return array_type(value.dtype, value.shape)
    if isinstance(value, int | float):
        return BOOL if isinstance(value, bool) else INT if isinstance(value, int) else FLOAT
    if isinstance(value, Enum):
        return Member(type(value))
    if isinstance(value, Component):
        return Copy(type(value))
    if names := names_of(type(value)):
        return Tuple(tuple(type_of(getattr(value, name)) for name in names), type(value))
    return Tuple(tuple(map(type_of, value))) if type(value) is tuple else Static(value)


def join(one: Type, other: Type) -> Type | None:
    """Return the narrowest type that holds the values of both, if there is one."""
    if one == other:
        return one
    if one in NUMBERS and other in NUMBERS:
        return max(one, other, key=NUMBERS.index)
    if NONE in (one, other):
        value = other if one is NONE else one
        return value if isinstance(value, Optional) else Optional(value)
    if isinstance(one, Optional) or isinstance(other, Optional):
        inner = join(*(each.value if isinstance(each, Optional) else each for each in (one, other)))
        return inner and Optional(inner)
    if isinstance(one, Row) and isinstance(other, Row) and one.kind is other.kind:
        return Row(one.kind, may_be_scenery=True)
    if isinstance(one, Tuple) and isinstance(other, Tuple) and one.cls is other.cls:
        items = tuple(filter(None, map(join, one.items, other.items)))
        return Tuple(items, one.cls) if len(one.items) == len(items) == len(other.items) else None
    return None


def join_all(types: Iterable[Type]) -> Type | None:
    joined: Type | None = None
    for each in types:
        joined = each if joined is None else join(joined, each)
        if joined is None:
            break
    return joined
