"""The narrowest type that holds two others, and collections, whose types widen as they meet."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from ecs.rules.types.definitions import (
    BIG,
    BOOL,
    INT,
    MIXED,
    NEVER,
    NONE,
    STR,
    Among,
    Array,
    Either,
    Flags,
    Optional,
    Row,
    Span,
    Tuple,
    Type,
    Vector,
)
from ecs.rules.types.traits import (
    choices_of,
    class_of,
    is_integer,
    is_number,
    is_text,
    items_of,
    own_method,
    parts_of,
    value_type,
)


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


def join_all(types: Iterable[Type]) -> Type | None:
    joined: Type | None = NEVER
    for each in types:
        joined = joined and join(joined, each)
    return joined
