"""How a type looks from Python: its class, its methods, and the annotations that it fits."""

from collections.abc import Hashable
from enum import Enum
from inspect import getattr_static
from types import FunctionType, GeneratorType, NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import numpy as np

from ecs.rules.compiler.library import arrays, dicts, sequences
from ecs.rules.compiler.library.table import METHODS
from ecs.rules.one_match import OneMatch
from ecs.rules.types.definitions import (
    BOOL,
    FLOAT,
    MATCH,
    MIXED,
    NEVER,
    NONE,
    STR,
    Among,
    Array,
    Closure,
    Copy,
    Either,
    Generator,
    Optional,
    Row,
    Span,
    Static,
    Tuple,
    Type,
    Vector,
)
from ecs.rules.types.traits import (
    choices_of,
    class_of,
    compared,
    is_integer,
    is_number,
    items_of,
    own_method,
)
from ecs.rules.types.unification import Collection

_LIBRARY = arrays, dicts, sequences
"""Importing these fills the table of methods."""
_CLASSES: dict[object, type] = {
    BOOL: bool, FLOAT: float, MIXED: float, STR: str, NONE: NoneType, MATCH: OneMatch,
    Span: tuple, Tuple: tuple, Vector: np.ndarray, Array: np.ndarray, Generator: GeneratorType,
    Closure: FunctionType,
}  # fmt: skip
_COMPARISONS = "__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__hash__"


def python_class(type_: Type) -> type:
    if isinstance(type_, Collection):
        return type_.cls
    if len(classes := set(map(type, choices_of(type_)))) == 1:
        return classes.pop()
    found = class_of(type_) or _CLASSES.get(type(type_)) or _CLASSES.get(type_)
    return range if found is sequences.Range else found or (int if is_integer(type_) else object)


def method_of(type_: Type, name: str) -> Any:
    """Return what a value's own class defines under a name, or else the library for its kind."""
    cls = class_of(type_) or python_class(type_)
    if (class_of(type_) or issubclass(cls, Enum)) and (found := own_method(cls, name)):
        return found
    if choices_of(type_) and not issubclass(cls, str):
        return None
    return next((METHODS[each].get(name) for each in cls.__mro__ if each in METHODS), None)


def fits_hint(type_: Type, hint: Any) -> bool:
    """An annotation that says nothing of a rule's types, such as `Array`, fits any value."""
    origin, inner = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return fits_hint(type_, inner[0])
    if isinstance(type_, Optional):
        return fits_hint(type_.value, hint)
    if isinstance(type_, Either):
        return any(fits_hint(each, hint) for each in type_.members)
    if origin in (Union, UnionType):
        return any(fits_hint(type_, each) for each in inner)
    cls = NoneType if hint is None else origin or hint
    if type_ is NEVER or not isinstance(cls, type) or cls in (Any, np.ndarray):
        return True
    if getattr(cls, "_is_protocol", False) or hasattr(cls, "__total__"):  # The last is a TypedDict.
        return type_ is not NONE
    if choices_of(type_):
        return all(isinstance(each, cls) for each in choices_of(type_))
    if issubclass(cls, int | float | np.number):
        return is_number(type_) and (type_ is not FLOAT or not issubclass(cls, int))
    if cls is tuple and inner and (items := items_of(type_)) is not None:
        hints = inner[:1] * len(items) if inner[1:] == (...,) else inner
        return len(hints) == len(items) and all(map(fits_hint, items, hints))
    own = python_class(type_)
    as_ = {np.ndarray: tuple, set: frozenset}.get(own, own)
    return (
        issubclass(own, cls)
        or issubclass(as_, cls)
        or (isinstance(type_, Span) and _is_event(type_, cls))
    )


def _is_event(type_: Span, cls: type) -> bool:
    """To a type checker, `match.events(Hit)` is a `Hit`."""
    return isinstance(type_.item, Copy) and issubclass(type_.item.kind, cls)


def incomparable(type_: Type, *, hashing: bool = False, ordering: bool = False) -> Type | None:
    """Return a part of a type that C cannot compare or hash as Python would, if there is one.

    In an order, a part that cannot be compared fails only on a tie, as in Python.
    """
    classes = {class_of(type_), *map(type, choices_of(type_))} - {None}
    if any(own_method(c, n) for c in classes for n in _COMPARISONS if not issubclass(c, Enum)):  # type: ignore[arg-type]
        return type_
    parts: list[Type]
    match type_:
        case Tuple(items, cls):
            options = getattr(cls, "__dataclass_params__", None)
            if (options and not options.eq) or (hashing and not issubclass(cls or tuple, Hashable)):
                return None if ordering else type_
            parts = [items[place] for place in compared(type_)[0]]
        case Either():
            parts = type_.members
        case Optional(inner) | Span(inner):
            parts = [inner]
        case Collection(hashed=False) if not hashing:
            parts = [type_.item]
        case Among(values):
            by_identity = all(
                getattr_static(type(v), "__eq__") is object.__eq__ or isinstance(v, Enum)
                for v in values
            )
            by_value = any(isinstance(each, str) for each in values)
            return None if by_identity and not (by_value and ordering) else type_
        case _:
            plain = (
                is_number(type_) or type_ in (STR, NONE, NEVER) or isinstance(type_, Row | Static)
            )
            return None if plain or (ordering and not isinstance(type_, Collection)) else type_
    found = (incomparable(each, hashing=hashing, ordering=ordering) for each in parts)
    return next(filter(None, found), None)


def describe(hint: Any) -> str:
    plain = isinstance(hint, type) and not get_origin(hint)
    return (
        "None" if hint is NoneType else hint.__name__ if plain else str(hint).replace("typing.", "")
    )
