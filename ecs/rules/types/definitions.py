"""The types that values have inside a rule. The types of collections are in `unification`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntFlag
from typing import Any, NamedTuple

import numpy as np

from ecs.schema.component import Kind
from ecs.schema.fields import Field

MOST_COPIED = 16
"""A tuple or an array with more numbers than this is passed by its address."""


class Type:
    """Base of the types. As text, each is what a message calls it."""


@dataclass(frozen=True, eq=False)
class Plain(Type):
    name: str

    def __str__(self) -> str:
        return self.name


BOOL, INT, FLOAT = Plain("bool"), Plain("int"), Plain("float")
BIG = Plain("large int")
"""An integer of 192 bits: what comes of a constant, a mask or a field that needs more than 63."""
MIXED = Plain("int or float")
"""An int on some paths and a float on others. Its value says which."""
STR, NONE, MATCH = Plain("str"), Plain("None"), Plain("OneMatch")
ENTRY = Plain("entry of a dict")
NEVER = Plain("nothing")
"""Has no values: the items of an empty list, or the result of a function that cannot return."""


@dataclass(frozen=True)
class Flags(Type):
    """A value of an `IntFlag`, whose `~` is not an int's. With no class, it may be either."""

    cls: type[IntFlag] | None

    def __str__(self) -> str:
        return self.cls.__name__ if self.cls else "int"


@dataclass(frozen=True)
class Vector(Type):
    """Numbers that compute together in float32."""

    length: int

    def __str__(self) -> str:
        return f"vector of {self.length}"


@dataclass(frozen=True)
class Struct(Type):
    items: tuple[Type, ...]


@dataclass(frozen=True)
class Tuple(Struct):
    """With a class it is a *record*, a named tuple or a dataclass, and its items have names."""

    cls: type | None = None
    of_array: bool = False
    """Whether it may be a field's copy, for which `+` and `*` could be meant in two ways."""

    def __str__(self) -> str:
        return self.cls.__name__ if self.cls else f"tuple[{', '.join(map(str, self.items))}]"


@dataclass(frozen=True)
class Closure(Struct):
    """A function and the values of the `names` that it has captured; or a method and its owner."""

    callee: object
    names: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "function"


@dataclass(frozen=True)
class Message(Struct):
    """The text of an error, and the numbers that go in it."""

    template: str

    def __str__(self) -> str:
        return "f-string"


@dataclass(frozen=True)
class Either(Struct):
    """A value of one of several families, such as an int or a list.

    It has an `Optional` item for each family, and just one of those is not None.
    """

    @property
    def members(self) -> list[Type]:
        return [each.value for each in self.items if isinstance(each, Optional)]

    def __str__(self) -> str:
        return " | ".join(map(str, self.members))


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
class Span(Type):
    """A tuple whose length is known only as the rule runs. Queries and events are spans."""

    item: Type

    def __str__(self) -> str:
        return f"tuple[{self.item}, ...]"


class Holder(NamedTuple):
    """A field of a component."""

    owner: Row | Copy
    field: Field


@dataclass(frozen=True)
class Array(Type):
    """A view of numbers that lie elsewhere. A length that is not known when compiling is None."""

    dtype: np.dtype[Any]
    shape: tuple[int | None, ...]
    writable: bool = True
    holders: frozenset[Holder] = frozenset()
    """The fields that it may be a view of."""
    constant: bool = False
    """Whether it is one of numpy's own. Unlike a field, that never reads as a tuple."""

    def __str__(self) -> str:
        return f"{len(self.shape)}-dimensional array of {self.dtype}"


@dataclass(frozen=True)
class Generator(Type):
    """A generator that has been started. `function` is the checked function that it runs."""

    function: Any

    def __str__(self) -> str:
        return "generator"


def identity(value: object) -> object:
    """Return what tells one constant from another, whether or not it can be hashed."""
    if type(value) is tuple and len(value) <= MOST_COPIED:
        return tuple(map(identity, value))
    return (type(value), repr(value)) if type(value) in (str, int, float, bool) else id(value)


@dataclass(frozen=True, init=False)
class Static(Type):
    """One value that is known when compiling, and takes no room at run time, such as a class."""

    value: Any = field(compare=False)
    key: object

    def __init__(self, value: object) -> None:
        vars(self).update(value=value, key=identity(value))

    def __str__(self) -> str:
        return str(getattr(self.value, "__name__", None) or type(self.value).__name__)


@dataclass(frozen=True, init=False)
class Among(Type):
    """One of several constants that have no other type in common: functions, say, or an enum's."""

    values: tuple[Any, ...] = field(compare=False)
    places: dict[object, int] = field(compare=False)
    keys: frozenset[object]

    def __init__(self, values: Iterable[object]) -> None:
        unique = {identity(each): each for each in values}
        places = {key: place for place, key in enumerate(unique)}
        vars(self).update(values=(*unique.values(),), places=places, keys=frozenset(unique))

    def __str__(self) -> str:
        return " or ".join(dict.fromkeys(type(each).__name__ for each in self.values))


class Limits(NamedTuple):
    """What a field or an array takes."""

    label: str
    low: float
    high: float
