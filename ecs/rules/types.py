"""The types that values have inside a rule, and the narrowest type that holds two of them."""

import dataclasses
import inspect
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, IntFlag
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from ecs.rules.memo import memoised
from ecs.rules.texts import file_of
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


@dataclass
class Inference:
    """What the collections of one program share. It is checked in rounds, until none `changed`."""

    round: int = 0
    changed: bool = False
    looks: int = 0
    """Counts what a later round may see otherwise."""


class Collection(Type):
    """A list, deque, dict or set. Its `key` and `item` types widen to hold all that is stored.

    Collections that can meet in one variable become one type, as in union-find. To widen a type
    that has been looked at calls for another round. A set is a dict whose items are None.
    """

    def __init__(self, cls: type, inference: Inference, factory: Type | None = None) -> None:
        self.cls, self.factory, self._inference = cls, factory, inference
        self._parent: Collection | None = None
        self._parts: dict[str, Type] = {"key": NEVER, "item": NEVER, "constant": NEVER}
        self._looked: dict[str, int] = {}

    @property
    def hashed(self) -> bool:
        return issubclass(self.cls, dict | set)

    @property
    def key(self) -> Type:
        return self._look("key")

    @property
    def item(self) -> Type:
        return self._look("item")

    @property
    def may_be_constant(self) -> bool:
        return self._look("constant") is not NEVER

    def widen(self, part: str, type_: Type) -> bool:
        """Make the "key" or the "item" hold a type too, if it can. Any type marks a "constant"."""
        self._inference.looks += 1
        wider = None if self._within(type_) else join(self._root._parts[part], type_)
        root = self._root
        if wider and root._parts["constant"] is not NEVER and is_newly_mixed(wider):
            return False  # A constant's items have no such form.
        if wider and wider != root._parts[part]:
            root._parts[part] = wider
            self._inference.changed |= root._looked.get(part) == self._inference.round
        return wider is not None

    def unite(self, other: "Collection") -> bool:
        one, two = self._root, other._root
        if (one.cls, one.factory) != (two.cls, two.factory):
            return False
        for part in one._parts:
            types = one._parts[part], two._parts[part]
            constant = any(each._parts["constant"] is not NEVER for each in (one, two))
            if is_newly_mixed(join(*types) or NEVER, *() if constant else types):
                return False
            if not (one.widen(part, two._parts[part]) and two.widen(part, one._parts[part])):
                return False
            one._looked[part] = max(one._looked.get(part, -1), two._looked.get(part, -1))
        two._parent = one
        return True

    @property
    def _root(self) -> "Collection":
        return self._parent._root if self._parent else self

    def _look(self, part: str) -> Type:
        root = self._root
        root._looked[part] = self._inference.round
        self._inference.looks += 1
        return root._parts[part]

    def _within(self, type_: Type) -> bool:
        inner = (each for each in parts_of(type_) if isinstance(each, Collection))
        return any(c == self or any(map(self._within, c._root._parts.values())) for c in inner)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Collection) and self._root is other._root

    def __hash__(self) -> int:
        return hash(self.cls)

    def __str__(self) -> str:
        key, item, _ = self._root._parts.values()
        shown = [key, item] if issubclass(self.cls, dict) else [key if self.hashed else item]
        known = f"[{', '.join(map(str, shown))}]" if NEVER not in shown else ""
        return self.cls.__name__ + known


class Limits(NamedTuple):
    """What a field or an array takes."""

    label: str
    low: float
    high: float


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


def join(one: Type, other: Type) -> Type | None:
    """Return the narrowest type that holds the values of both, if there is one."""
    if one == other or other is NEVER:
        return one
    if one is NEVER:
        return other
    if is_number(one) and is_number(other):
        return _join_numbers(one, other)
    if one is NONE or other is NONE:
        value = other if one is NONE else one
        return value if isinstance(value, Optional) else Optional(value)
    if isinstance(one, Optional) or isinstance(other, Optional):
        inner = join(*(each.value if isinstance(each, Optional) else each for each in (one, other)))
        return inner and Optional(inner)
    if is_text(one) and is_text(other):
        return STR
    if choices_of(one) and choices_of(other):
        return Among((*choices_of(one), *choices_of(other)))
    found = _join_containers(one, other) or _join_containers(other, one)
    return found or _join_families(one, other)


def family_of(type_: Type) -> str | None:
    """No value equals one of another family. A type with no family joins no `Either`."""
    if is_number(type_) or is_text(type_):
        return "number" if is_number(type_) else "text"
    if isinstance(type_, Span) or (isinstance(type_, Tuple) and items_of(type_) is not None):
        return "tuple"
    if isinstance(type_, Collection):
        return "dict" if issubclass(type_.cls, dict) else type_.cls.__name__
    if choices_of(type_):
        plain = all(
            callable(v) or (isinstance(v, Enum) and not isinstance(v, str))
            for v in choices_of(type_)
        )
        return "object" if plain else None
    return f"{type(type_).__name__} {type_}" if class_of(type_) else None


def _join_families(*types: Type) -> Type | None:
    members = [m for each in types for m in (each.members if isinstance(each, Either) else [each])]
    families = sorted({family_of(each) or "" for each in members})
    if len(families) < 2 or not families[0]:
        return None
    joined = [join_all(each for each in members if family_of(each) == name) for name in families]
    return Either(tuple(map(Optional, filter(None, joined)))) if all(joined) else None


def is_newly_mixed(joined: Type, *types: Type) -> bool:
    """Tell whether it took an `Either` to join some types, none of which has one."""
    found = [any(isinstance(part, Either) for part in parts_of(each)) for each in (joined, *types)]
    return found[0] and not any(found[1:])


def is_text(type_: Type) -> bool:
    return type_ is STR or all(isinstance(each, str) for each in choices_of(type_) or [None])


def _join_numbers(*types: Type) -> Type:
    if not all(map(is_integer, types)):
        return MIXED
    return BIG if BIG in types else Flags(None) if {*types} - {BOOL, INT} else INT


def _join_containers(one: Type, other: Type) -> Type | None:
    match one, other:
        case Row(kind), Row() if kind is other.kind:
            return Row(kind, may_be_scenery=True)
        case Collection(), Collection():
            return one if one.unite(other) else None
        case Array(dtype, shape), Array() if (dtype, len(shape)) == (other.dtype, len(other.shape)):
            shape = tuple(a if a == b else None for a, b in zip(shape, other.shape, strict=True))
            writable, holders = one.writable and other.writable, one.holders | other.holders
            return Array(dtype, shape, writable, holders, one.constant or other.constant)
        case Array(dtype, shape, False), Tuple(_, None) | Vector() if None not in shape:
            return join(value_type(dtype, shape), other)
        case Tuple(items, cls), Tuple() if len(items) == len(other.items):
            if cls is not other.cls and not (cls is None and _is_plain_tuple(other)):
                return None
            joined = tuple(filter(None, map(join, items, other.items)))
            of_array = one.of_array or other.of_array
            return Tuple(joined, cls, of_array) if len(joined) == len(items) else None
        case Tuple(items), Tuple() | Span() if _is_plain_tuple(one) and _is_plain_tuple(other):
            item = join_all([*items, *(other.items if isinstance(other, Tuple) else [other.item])])
            return item and Span(item)
        case Span(item), Span():
            return (wider := join(item, other.item)) and Span(wider)
    return None


def _is_plain_tuple(type_: Type) -> bool:
    """Tell whether a value would act no differently as a tuple without names."""
    cls = class_of(type_) or tuple
    return issubclass(cls, tuple) and not any(own_method(cls, name) for name in vars(tuple))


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


def join_all(types: Iterable[Type]) -> Type | None:
    joined: Type | None = NEVER
    for each in types:
        joined = joined and join(joined, each)
    return joined
