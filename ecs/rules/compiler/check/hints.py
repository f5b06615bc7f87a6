"""What an annotation asks of a type."""

from collections.abc import Iterable, Sequence
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from ecs.rules.one_match import OneMatch
from ecs.rules.types import (
    BOOL,
    FLOAT,
    INT,
    MATCH,
    NONE,
    NUMBERS,
    Copy,
    List,
    Member,
    Optional,
    Row,
    Static,
    Tuple,
    Type,
    Vector,
    items_of,
    names_of,
)
from ecs.schema.component import Component

_PLAIN: dict[object, Type] = {
    bool: BOOL, int: INT, float: FLOAT, None: NONE, NoneType: NONE, OneMatch: MATCH,
}  # fmt: skip


def _choices(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def rules_out_none(hint: Any) -> bool:
    return conform(NONE, hint) is None


def conform(type_: Type, hint: Any) -> Type | None:
    """Return the type that a value takes under an annotation, or None if it does not fit.

    An annotation widens numbers. One that rules have no type for, such as `Array` or a type
    variable, leaves the value's own.
    """
    if get_origin(hint) is Annotated:
        return conform(type_, get_args(hint)[0])
    if isinstance(type_, Optional):
        value = conform(type_.value, hint)
        return value and Optional(value)
    if len(choices := _choices(hint)) > 1:
        return next(filter(None, (conform(type_, each) for each in choices)), None)
    if isinstance(hint, type | None) and (wanted := _PLAIN.get(hint)):
        if wanted in NUMBERS and type_ in NUMBERS:
            return wanted if NUMBERS.index(type_) <= NUMBERS.index(wanted) else None
        return wanted if type_ is wanted else None
    if get_origin(hint) in (tuple, Sequence, Iterable):
        return _conform_items(type_, get_origin(hint), get_args(hint))
    if not isinstance(hint, type) or get_origin(hint):
        return type_
    if isinstance(type_, Static):
        return type_ if hint is Any or isinstance(type_.value, hint) else None
    if issubclass(hint, Component):
        return type_ if isinstance(type_, Row | Copy) and issubclass(type_.kind, hint) else None
    if issubclass(hint, int | float):  # An enum of numbers.
        return conform(type_, int if issubclass(hint, int) else float)
    if issubclass(hint, Enum) or names_of(hint):
        cls = type_.cls if isinstance(type_, Tuple | Member) else None
        return type_ if cls and issubclass(cls, hint) else None
    return None if hint is str else type_


def _conform_items(type_: Type, origin: type, hints: tuple[Any, ...]) -> Type | None:
    if isinstance(type_, List):
        return type_ if origin is not tuple else None
    items = items_of(type_)
    if items is None:
        return type_ if isinstance(type_, Static) else None
    if origin is not tuple or hints[1:] == (...,):
        hints = hints[:1] * len(items)
    conformed = tuple(filter(None, map(conform, items, hints)))
    if not len(items) == len(conformed) == len(hints):
        return None
    assert isinstance(type_, Tuple | Vector)
    return type_ if isinstance(type_, Vector) else Tuple(conformed, type_.cls)


def describe(hint: Any) -> str:
    plain = isinstance(hint, type) and not get_origin(hint)
    return "None" if hint is NoneType else hint.__name__ if plain else str(hint)
