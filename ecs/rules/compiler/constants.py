"""Gives constants their types: numbers, and tables of any depth as people keep them."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from enum import Enum, IntFlag
from typing import Any

import numpy as np

from ecs.rules.compiler.library.numbers import fits
from ecs.rules.compiler.library.table import Primitive
from ecs.rules.native import is_precomputed
from ecs.rules.types.definitions import (
    BIG,
    BOOL,
    FLOAT,
    INT,
    MOST_COPIED,
    NEVER,
    NONE,
    STR,
    Among,
    Array,
    Copy,
    Flags,
    Optional,
    Span,
    Static,
    Tuple,
    Type,
    Vector,
)
from ecs.rules.types.traits import names_of
from ecs.rules.types.unification import Collection, Inference, join_all
from ecs.rules.values import Floats, contents, reading
from ecs.schema.component import Component

_DEEPEST = 8
"""Below this many levels, as in a table that refers to itself, values are not taken apart."""


def _number_type(value: Any) -> Type | None:
    value = reading(value)
    if not isinstance(value, int):
        return FLOAT if isinstance(value, float) else None
    if not fits(int(value), INT):
        return BIG if fits(int(value), BIG) else None
    return (
        Flags(type(value)) if isinstance(value, IntFlag) else BOOL if type(value) is bool else INT
    )


def _family(value: object) -> type:
    """Return the class that values must share to have one type. `object` is for all the rest."""
    cls = type(value)
    if _number_type(value):
        return float
    if cls is Primitive:
        return object
    if isinstance(value, Enum | Component | Floats | Counter) or names_of(cls):
        return cls
    if isinstance(value, np.ndarray):
        return np.ndarray if value.dtype.kind in "biuf" and value.dtype.isnative else object
    if isinstance(value, Mapping):
        # A mapping with a precomputed `get` is read when compiling, so each key has its own type.
        return object if isinstance(value, defaultdict) or is_precomputed(type(value).get) else dict
    plain = set if cls is frozenset else tuple if cls in (range, bytes) else cls
    return plain if plain in (str, tuple, list, deque, set) else object


def _one_of(values: Sequence[object]) -> Type:
    among = Among(values)
    return among if len(among.values) > 1 else Static(values[0])


class Constants:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._known: dict[tuple[int, ...], tuple[Type | None, object]] = {}
        """Types by the ids of their values, which are kept so that no id is used again."""
        self.precomputed: dict[object, object] = {}
        """What precomputed methods have returned, so that every round of checking sees the same."""

    def type_of(self, value: object) -> Type:
        return NONE if value is None else _number_type(value) or self.common_type([value])

    def common_type(self, values: Sequence[object], depth: int = 0) -> Type:
        """Return a type that holds each of some values."""
        return self._common(values, depth) or _one_of(values)

    def _common(self, values: Sequence[object], depth: int) -> Type | None:
        """Return None for values of different families."""
        unique = {id(each): each for each in values}
        if id(None) in unique:
            del unique[id(None)]
            inner = self._common([*unique.values()], depth)
            return NONE if inner is NEVER else inner and Optional(inner)
        key, values = tuple(unique), [*unique.values()]
        if key not in self._known:
            families = set(map(_family, values))
            found = (
                self._of_family(families.pop(), values, depth + 1) if len(families) == 1 else None
            )
            self._known[key] = found if values else NEVER, values
        return self._known[key][0]

    def _of_family(self, family: type, values: list[Any], depth: int) -> Type | None:
        if family is float:
            types = {_number_type(each) or NEVER for each in values}
            return None if {BIG, FLOAT} <= types else join_all(types)
        if family is object or depth > _DEEPEST:
            return _one_of(values)
        if issubclass(family, Enum):
            return Among([*family.__members__.values(), *values])
        if family is str:
            return STR if len(set(values)) > 1 else Static(values[0])
        if issubclass(family, Component):
            return Copy(family)
        if family in (np.ndarray, Floats):
            return join_all(map(_array_type, values)) or _one_of(values)
        if family is tuple or names_of(family):
            return self._of_rows(family, list(map(contents, values)), depth) or _one_of(values)
        return self._of_collections(family, values, depth) or _one_of(values)

    def _of_rows(self, cls: type, rows: list[list[Any]], depth: int) -> Type | None:
        ragged = len(set(map(len, rows))) > 1
        if cls is tuple and (ragged or len(rows[0]) > MOST_COPIED):
            item = self._common([each for row in rows for each in row], depth)
            if item or ragged:
                return item and Span(item)
        items = (self.common_type(column, depth) for column in zip(*rows, strict=True))
        return Tuple(tuple(items), None if cls is tuple else cls)

    def _of_collections(self, cls: type, values: list[Any], depth: int) -> Type | None:
        made = Collection(cls, self._inference)
        members = [each for value in values for each in value]
        parts = {"key" if made.hashed else "item": members, "constant": [True]}
        if made.hashed:
            parts["item"] = [None] if cls is set else [v for each in values for v in each.values()]
        for part, held in parts.items():
            type_ = self._common(sorted(held, key=repr) if cls is set else held, depth)
            if not (type_ and made.widen(part, type_)):
                return None
        return made


def _array_type(value: Any) -> Type:
    if isinstance(value, Floats):
        return Vector(len(value))
    if value.ndim == 1 and value.dtype == np.float32 and 0 < len(value) <= MOST_COPIED:
        return Vector(len(value))
    return Array(value.dtype, value.shape, False, constant=True)
