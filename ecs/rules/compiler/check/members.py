"""Attributes, subscripts and lengths, and taking a sequence apart."""

import ast
import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from types import FunctionType
from typing import NamedTuple

import numpy as np

from ecs.extension import lib
from ecs.matches.prefab import Prefab
from ecs.rules.compiler import ir
from ecs.rules.compiler.check import arrays
from ecs.rules.compiler.check.match_calls import match_attribute
from ecs.rules.compiler.check.scope import Scope, for_each_type
from ecs.rules.compiler.hints import method_of, python_class
from ecs.rules.compiler.library import primitives as p
from ecs.rules.compiler.library.arrays import assign_where, chosen
from ecs.rules.compiler.library.dicts import require_key
from ecs.rules.compiler.library.sequences import Range, Slice
from ecs.rules.compiler.library.table import BUILT_INS, METHODS
from ecs.rules.native import substitute_for
from ecs.rules.types.definitions import (
    INT,
    MATCH,
    MOST_COPIED,
    STR,
    Among,
    Array,
    Closure,
    Copy,
    Either,
    Row,
    Span,
    Static,
    Tuple,
    Vector,
)
from ecs.rules.types.traits import (
    choices_of,
    class_of,
    is_integer,
    is_text,
    items_of,
    names_of,
    own_method,
)
from ecs.rules.types.unification import Collection
from ecs.rules.values import contents
from ecs.schema.component import fields_of
from ecs.schema.event import Event
from ecs.schema.identity import Member


def bound(method: object, *receivers: ir.Expr) -> ir.Expr:
    return ir.Pack(Closure(tuple(each.type for each in receivers), method), receivers)


@for_each_type
def attribute(scope: Scope, owner: ir.Expr, name: str) -> ir.Expr:
    """A field comes as a view."""
    type_ = owner.type
    if type_ is MATCH:
        return match_attribute(scope, owner, name)
    cls = class_of(type_) or (python_class(type_) if isinstance(type_, Among) else None)
    if isinstance(type_, Span) and isinstance(type_.item, Copy):
        found = inspect.getattr_static(type_.item.kind, name, None)
        if substitute_for(found) is not found:
            return bound(found, owner)
    if isinstance(type_, Row | Copy) and (field := fields_of(type_.kind).get(name)):
        if name == "match" and issubclass(type_.kind, Event | Member):
            scope.refuse("a match's row differs from world to world; a rule has no use for it")
        return arrays.field_view(owner, field)
    if own_method(cls, "__getattribute__"):
        scope.refuse(f"{type_} has a __getattribute__ of its own, which a rule cannot follow")
    found = own_method(cls, name) or inspect.getattr_static(cls, name, None)
    fixed = isinstance(owner, ir.Constant) or bool(choices_of(type_))
    if isinstance(found, property) and not fixed:
        return scope.call(found.fget, owner)
    if isinstance(type_, Tuple) and name in names_of(cls) and not fixed:
        return scope.item(owner, names_of(cls).index(name))
    if isinstance(found, FunctionType) and name not in (*names_of(cls), "_replace"):
        return bound(found, owner)
    if found := _of_library(scope, owner, name):
        return found
    if fixed:
        return scope.project(owner, lambda each: getattr(each, name))
    shared = inspect.getattr_static(cls, name, None)  # A static method, say, or a ClassVar.
    if shared is not None and (own_method(cls, name) or not hasattr(shared, "__get__")):
        return scope.constant(getattr(cls, name))
    names = fields_of(type_.kind) if isinstance(type_, Row | Copy) else names_of(cls)
    methods = sorted(each for each in METHODS.get(python_class(type_), ()) if each[0] != "_")
    known = f"; it has: {', '.join(names or methods)}" if names or methods else ""
    scope.refuse(f"in a rule, {type_} has no attribute {name!r}{known}")


def _of_library(scope: Scope, owner: ir.Expr, name: str) -> ir.Expr | None:
    if isinstance(owner, ir.Local) and owner.name in scope.views and not hasattr(tuple, name):
        owner = scope.views[owner.name]
    if isinstance(owner, ir.Constant) and isinstance(table := owner.value, np.ndarray):
        owner = ir.Constant(Array(table.dtype, table.shape, False, constant=True), table)
    type_ = owner.type
    if isinstance(type_, Array | Vector) and name in ("shape", "ndim", "dtype"):
        if isinstance(type_, Vector):
            return scope.constant(getattr(np.zeros(type_.length, np.float32), name))
        shape = [arrays.length(scope, owner, axis) for axis in range(len(type_.shape))]
        facts = {"ndim": len(shape), "dtype": type_.dtype}
        return scope.constant(facts[name]) if name in facts else scope.pack(shape)
    if isinstance(type_, Array) and name == "T" and len(type_.shape) == 2:
        turned = replace(type_, shape=type_.shape[::-1])
        return scope.apply(p.AXIS_FIRST, owner, scope.constant(1), gives=turned)
    if isinstance(type_, Collection) and type_.factory and name == "default_factory":
        return scope.known(ir.Pack(type_.factory, ()))
    if is_integer(type_) and name == "value":  # Of an IntEnum's member.
        return scope.convert(owner, INT)
    if name == "get" and choices_of(type_) and python_class(type_) is dict:
        return bound(dict.get, owner)
    found = method_of(type_, name)
    if isinstance(found, property):
        return scope.call(found.fget, owner)
    return bound(found, owner) if found and not own_method(class_of(type_), name) else None


def index_of(scope: Scope, node: ast.expr) -> ir.Expr:
    """Check what stands between square brackets."""
    if isinstance(node, ast.Slice):
        bounds = node.lower, node.upper, node.step
        return scope.pack(
            [scope.expression(n) if n else scope.constant(None) for n in bounds], Slice
        )
    if isinstance(node, ast.Tuple) and any(isinstance(each, ast.Slice) for each in node.elts):
        return scope.pack([index_of(scope, each) for each in node.elts])
    return scope.expression(node)


def _indices(scope: Scope, index: ir.Expr) -> list[ir.Expr]:
    return scope.items(index) if items_of(index.type) and isinstance(index.type, Tuple) else [index]


def _is_mask(index: ir.Expr) -> bool:
    return isinstance(index.type, Array) and index.type.dtype == bool


@for_each_type
def subscript(scope: Scope, whole: ir.Expr, index: ir.Expr) -> ir.Expr:
    """An item of an array comes as a view."""
    type_, sliced = whole.type, class_of(index.type) is Slice
    if own := own_method(class_of(type_), "__getitem__"):
        return scope.call(own, whole, index)
    if picked := _picked(scope, whole, index):
        return picked
    if isinstance(type_, Array) and _is_mask(index):
        return scope.call(chosen, whole, index)
    if isinstance(type_, Array):
        return arrays.subscript(scope, whole, _indices(scope, scope.required(index)))
    if isinstance(type_, Collection) and type_.hashed:
        return scope.method("__getitem__", whole, index) or scope.cannot(whole, "index")
    if sliced:
        return _slice(scope, whole, index)
    first, *rest = _indices(scope, scope.required(index))
    if rest and isinstance(type_, Collection):
        scope.refuse(f"a {type_} takes one index at a time; write a[i][j]")
    if items_of(type_) and isinstance(first, ir.Constant) and is_integer(first.type):
        count = len(items_of(type_) or ())
        if -count <= first.value < count:
            return _go_on(scope, scope.item(whole, int(first.value) % count), rest)
    items = indexed(scope, whole) or scope.cannot(whole, "index")
    return _go_on(scope, items.at(scope.apply(p.INDEX, first, items.length())), rest)


def _go_on(scope: Scope, value: ir.Expr, indices: list[ir.Expr]) -> ir.Expr:
    """A small array is a tuple of tuples by now, and may still be indexed as `a[i, j]`."""
    return subscript(scope, scope.required(value), scope.pack(indices)) if indices else value


def _picked(scope: Scope, whole: ir.Expr, index: ir.Expr) -> ir.Expr | None:
    """Pick from constants by a constant. A missing item is left to fail as the rule runs."""
    if not isinstance(index, ir.Constant) or isinstance(index.value, bool):
        return None
    if choices_of(whole.type) and not is_text(whole.type):
        return _item_of_each(scope, whole, index)
    try:
        return scope.constant(whole.value[index.value]) if isinstance(whole, ir.Constant) else None
    except (LookupError, TypeError):
        return None


def _item_of_each(scope: Scope, whole: ir.Expr, key: ir.Constant) -> ir.Expr:
    """Index one of several constants. A key that only some of them lack fails as the rule runs."""

    def has(each: object) -> bool:
        return not isinstance(each, Mapping) or key.value in each

    choices = choices_of(whole.type)
    stand_in = next(filter(has, choices), choices[0])
    if has(stand_in) and not all(map(has, choices)):
        scope.call(require_key, scope.project(whole, has), key)
    return scope.project(whole, lambda each: (each if has(each) else stand_in)[key.value])


def _slice(scope: Scope, whole: ir.Expr, part: ir.Expr) -> ir.Expr:
    types = items_of(whole.type)
    fixed = all(isinstance(each, ir.Constant) for each in scope.items(part))
    picked = arrays.places(scope, part, scope.constant(len(types))) if types and fixed else None
    if types == () and fixed:
        return whole
    if not isinstance(picked, ir.Constant):
        if isinstance(whole.type, Vector):
            scope.refuse("a slice of a vector needs bounds that are constant integers")
        return scope.method("__getitem__", whole, part) or scope.cannot(whole, "slice")
    items = scope.items(whole)
    made = scope.pack([items[place] for place in range(*contents(picked.value))])
    if isinstance(whole.type, Vector) and (count := len(items_of(made.type) or ())):
        return scope.borrowing(scope.convert(made, Vector(count)), scope.origins(whole))
    marked = isinstance(made, ir.Pack) and getattr(whole.type, "of_array", False)
    return replace(made, type=Tuple(items_of(made.type) or (), None, True)) if marked else made


class Indexed(NamedTuple):
    length: Callable[[], ir.Expr]
    at: Callable[[ir.Expr], ir.Expr]
    """Takes an index that is in range."""


def indexed(
    scope: Scope, whole: ir.Expr, keep: Callable[[ir.Expr], ir.Expr] = lambda value: value
) -> Indexed | None:
    """Return how to pick a sequence's items by a variable. A loop must `keep` the sequence."""
    type_, count = whole.type, length(scope, whole) if _has_places(whole) else None
    if count is None:
        return None
    if isinstance(type_, Collection):
        held = keep(whole)
        return Indexed(lambda: length(scope, held), lambda n: scope.apply(p.AT, held, n))
    total = keep(count)
    if class_of(type_) is Range:
        start, _, step = map(keep, scope.items(whole))
        plain = _counts_from_zero(start, step)
        return Indexed(
            lambda: total, lambda n: n if plain else scope.apply(p.RANGE_AT, start, step, n)
        )
    if is_text(type_):
        held, one = keep(scope.convert(whole, STR)), scope.constant(1)
        return Indexed(lambda: total, lambda n: scope.apply(p.TEXT_PART, held, n, one))
    if isinstance(type_, Array):
        held = keep(whole)
        return Indexed(lambda: total, lambda n: arrays.row(held, n))
    if isinstance(type_, Tuple) and (isinstance(whole, ir.Constant) or not type_.items):
        whole = scope.table(contents(getattr(whole, "value", ())) if type_.items else ())
    elif isinstance(type_, Tuple):
        item = scope.joined(
            scope.items(whole), "the items of a tuple that is looped over or indexed"
        )
        whole = scope.convert(whole, Tuple((item,) * len(type_.items)))
    primitive = {Tuple: p.TUPLE_AT, Vector: p.VECTOR_AT}.get(type(whole.type), p.SPAN_AT)
    held = keep(whole)
    return Indexed(lambda: total, lambda n: scope.apply(primitive, held, n))


def _counts_from_zero(*start_and_step: ir.Expr) -> bool:
    return [each.value for each in start_and_step if isinstance(each, ir.Constant)] == [0, 1]


def _has_places(whole: ir.Expr) -> bool:
    type_ = whole.type
    if isinstance(type_, Collection):
        return not type_.hashed
    listed = isinstance(type_, Span | Array) or items_of(type_) is not None
    return listed or is_text(type_) or class_of(type_) is Range


@for_each_type
def length(scope: Scope, whole: ir.Expr) -> ir.Expr:
    """A named tuple has its own length here, whatever its `__len__` says."""
    type_ = whole.type
    if class_of(type_) is Range:
        start, stop, step = scope.items(whole)
        if _counts_from_zero(start, step):
            return scope.call(max, stop, start)
        return scope.apply(p.RANGE_LENGTH, start, stop, step)
    if (items := items_of(type_)) is not None:
        return scope.constant(len(items))
    if isinstance(type_, Array):
        return arrays.length(scope, whole)
    if choices_of(type_) or (
        isinstance(whole, ir.Constant) and isinstance(type_, Span | Collection)
    ):
        return scope.project(whole, len)
    if isinstance(type_, Collection):
        return scope.apply(p.COUNT, whole)
    if type_ is not STR and not isinstance(type_, Span):
        scope.cannot(whole, "take the length of")
    return scope.apply(p.SPAN_LENGTH, whole)


def iterable(scope: Scope, value: ir.Expr) -> ir.Expr:
    """Return a value that fails if it is None, or of a type that has no items."""
    value = scope.required(value)
    if not isinstance(value.type, Either):
        return value

    def check(each: ir.Expr) -> ir.Expr:
        has_items = _has_places(each) or method_of(each.type, "__iter__")
        return each if has_items else scope.cannot(each, "loop over")

    return scope.each_way(value, check)


def spread(scope: Scope, whole: ir.Expr) -> list[ir.Expr] | None:
    """Return the items of a sequence, if their number is known when compiling."""
    type_ = whole.type
    if method_of(type_, "__iter__"):
        return None
    if isinstance(type_, Static) and isinstance(type_.value, Prefab | list | tuple | type):
        return scope.items(scope.project(whole, tuple))
    if isinstance(type_, Among) and all(isinstance(each, list | tuple) for each in type_.values):
        if len(counts := set(map(len, type_.values))) == 1:
            return [subscript(scope, whole, scope.constant(n)) for n in range(*counts)]
        return None
    if isinstance(type_, Array) and (count := type_.shape[0]) in range(MOST_COPIED + 1):
        return [arrays.read(scope, arrays.row(whole, scope.constant(n))) for n in range(count or 0)]
    listed = isinstance(whole, ir.Constant) and isinstance(type_, Span)
    return scope.items(whole) if listed or items_of(type_) is not None else None


def unpack(scope: Scope, whole: ir.Expr, count: int, star: int | None = None) -> list[ir.Expr]:
    """Return so many items. The one at `star` is a list of all that the others leave."""
    whole = iterable(scope, whole)
    parts, others = spread(scope, whole), count - (star is not None)
    if parts is not None and (len(parts) < others or (star is None and len(parts) > count)):
        scope.refuse(f"there are {count} names for the {len(parts)} items of {whole.type}")
    if parts is not None and star is None:
        return parts
    if parts is not None and star is not None:
        end = len(parts) - (others - star)
        return [*parts[:star], scope.call(list, scope.pack(parts[star:end])), *parts[end:]]
    plain = _has_places(whole) and not method_of(whole.type, "__iter__") and star is None
    whole = whole if plain else scope.call(list, whole)
    test = BUILT_INS[ast.Eq if star is None else ast.GtE]
    scope.require(
        scope.compute(test, length(scope, whole), scope.constant(others)), lib.RULE_LENGTHS
    )
    items = indexed(scope, whole)
    assert items
    if star is None:
        return [arrays.read(scope, items.at(scope.constant(n))) for n in range(count)]
    last = [scope.call(METHODS[list]["pop"], whole) for _ in range(others - star)]
    first = [scope.call(METHODS[list]["pop"], whole, scope.constant(0)) for _ in range(star)]
    return [*first, whole, *last[::-1]]


@for_each_type
def set_item(scope: Scope, whole: ir.Expr, index: ir.Expr, value: ir.Expr) -> None:
    type_ = whole.type
    if isinstance(type_, Array) and _is_mask(index):
        scope.call(assign_where, whole, index, value)
    elif isinstance(type_, Array):
        arrays.store(scope, subscript(scope, whole, index), value)
    elif isinstance(type_, Collection) and not type_.hashed and class_of(index.type) is not Slice:
        scope.apply(p.SET_AT, whole, scope.apply(p.INDEX, index, length(scope, whole)), value)
    elif isinstance(whole, ir.Constant):
        scope.refuse(f"this {type_} is a constant; change a copy of it")
    elif not scope.method("__setitem__", whole, index, value):
        if items_of(type_) is not None or isinstance(type_, Span):
            scope.refuse(arrays.NOT_ASSIGNABLE)
        scope.cannot(whole, "assign to the items of")
