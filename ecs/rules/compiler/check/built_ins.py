"""The built-ins whose meaning depends on types in a way that the library's Python cannot say."""

import ast
import collections
import dataclasses
import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from ecs.matches.results import Results
from ecs.rules.compiler import ir
from ecs.rules.compiler.check import arrays, elementwise, members, operators
from ecs.rules.compiler.check.flow import retyped
from ecs.rules.compiler.check.scope import Scope, for_each_type
from ecs.rules.compiler.hints import python_class
from ecs.rules.compiler.library import arrays as array_library
from ecs.rules.compiler.library import iteration, numbers
from ecs.rules.compiler.library import primitives as p
from ecs.rules.compiler.library.sequences import Range
from ecs.rules.compiler.library.table import BUILT_INS, METHODS, Intrinsic
from ecs.rules.compiler.library.ufuncs import UFUNCS
from ecs.rules.memo import memoised
from ecs.rules.native import substitute_for
from ecs.rules.types.definitions import (
    BOOL,
    FLOAT,
    INT,
    MIXED,
    MOST_COPIED,
    NEVER,
    STR,
    Array,
    Closure,
    Optional,
    Span,
    Static,
    Tuple,
    Type,
    Vector,
)
from ecs.rules.types.traits import (
    choices_of,
    class_of,
    is_integer,
    is_number,
    items_of,
    names_of,
    own_method,
)
from ecs.rules.types.unification import Collection

T = TypeVar("T", bound=Callable[..., ir.Expr])
Given = ir.Expr | None
"""None stands for an argument that was left out."""


def intrinsic(*originals: Any) -> Callable[[T], T]:
    def register(check: T) -> T:
        BUILT_INS.update({each: Intrinsic(check, each.__name__) for each in originals})
        return check

    return register


@intrinsic(len)
@for_each_type
def _len(scope: Scope, whole: ir.Expr, /) -> ir.Expr:
    whole = scope.required(whole)
    own = own_method(class_of(whole.type), "__len__")
    return scope.call(own, whole) if own else members.length(scope, whole)


@intrinsic(bool)
def _bool(scope: Scope, value: Given = None, /) -> ir.Expr:
    return operators.truth(scope, value or scope.constant(False))


def _of_a_number(original: Any, rows: Any) -> None:
    @intrinsic(original)
    @for_each_type
    def check(scope: Scope, value: Given = None, /) -> ir.Expr:
        value = operators.as_vector(scope, scope.required(value or scope.constant(0)))
        if own := own_method(class_of(value.type), f"__{original.__name__}__"):
            return scope.call(own, value)
        if original is abs and isinstance(value.type, Vector):
            return scope.apply(operators.ABS_VECTOR, value)
        if original is abs and isinstance(value.type, Array):
            return scope.call(np.abs, value)
        if original is int and value.type is STR:
            return scope.call(METHODS[str]["__int__"], value)
        text = isinstance(value, ir.Constant) and isinstance(value.value, str)  # float("inf")
        return scope.project(value, original) if text else scope.compute(rows, value)


for _each in (abs, int, float):
    _of_a_number(_each, BUILT_INS[_each])


def _extreme(greatest: bool, scope: Scope, /, *given: ir.Expr, **named: ir.Expr) -> ir.Expr:
    if not given:
        scope.refuse("min and max need something to choose from")
    whole = scope.required(given[0]) if len(given) == 1 else scope.pack(given)
    short = 0 < len(items_of(whole.type) or ()) <= MOST_COPIED
    items = members.spread(scope, whole) if short and not named else None
    if not items:
        return scope.call(iteration.extreme, whole, scope.constant(greatest), **named)

    def better(best: ir.Expr, other: ir.Expr) -> ir.Expr:
        if best.type is other.type and best.type in (INT, FLOAT):
            return scope.compute(numbers.GREATER if greatest else numbers.LESSER, best, other)
        best, other = (
            v if isinstance(v, ir.Constant | ir.Local) else scope.let(v) for v in (best, other)
        )
        wins = operators.compare(scope, ast.Gt if greatest else ast.Lt, other, best)
        return scope.branch(wins, lambda: other, lambda: best)

    return reduce(better, map(scope.required, items) if len(items) > 1 else items)


BUILT_INS[min] = Intrinsic(partial(_extreme, False), "min")
BUILT_INS[max] = Intrinsic(partial(_extreme, True), "max")


@intrinsic(range)
def _range(scope: Scope, first: ir.Expr, stop: Given = None, step: Given = None, /) -> ir.Expr:
    given = (
        (first, stop, step or scope.constant(1))
        if stop
        else (scope.constant(0), first, scope.constant(1))
    )
    made = scope.pack([scope.convert(each, INT) for each in given], Range)
    if step:
        members.length(scope, made)  # A step of zero fails here.
    return made


@intrinsic(isinstance)
@for_each_type
def is_instance(scope: Scope, value: ir.Expr, classes: ir.Expr, /) -> ir.Expr:
    if not isinstance(classes, ir.Constant):
        scope.refuse("isinstance takes classes that are known when compiling")
    type_, wanted = value.type, classes.value
    if isinstance(value, ir.Constant) or choices_of(type_):
        return scope.project(value, lambda each: isinstance(each, wanted))
    if isinstance(type_, Optional):
        some = partial(is_instance, scope, scope.some(value), classes)
        return scope.branch(
            scope.is_some(value), some, lambda: scope.constant(isinstance(None, wanted))
        )
    if type_ is MIXED and isinstance(0, wanted) != isinstance(0.0, wanted):
        whole = scope.apply(numbers.IS_WHOLE, value)
        return whole if isinstance(0, wanted) else scope.negated(whole)
    cls = python_class(type_)
    listed = wanted if isinstance(wanted, tuple) else getattr(wanted, "__args__", (wanted,))
    found = scope.project(classes, lambda _: issubclass(cls, wanted))
    cls = int if type_ is MIXED else cls
    if (
        cls in (int, tuple)
        and not issubclass(cls, wanted)
        and any(issubclass(c, cls) for c in listed)
    ):
        scope.refuse(f"a rule does not keep which subclass of {cls.__name__} a value has")
    return found


@intrinsic(type)
def _type(scope: Scope, value: ir.Expr, /) -> ir.Expr:
    if not (class_of(value.type) or (scope.source.in_library and value.type is not MIXED)):
        scope.refuse(f"a rule does not keep the very class of {value.type}; use isinstance")
    return scope.constant(python_class(value.type))


def _filled(scope: Scope, made: ir.Expr, method: str, source: Given) -> ir.Expr:
    if source:
        scope.method(method, made, source)
    return made


@intrinsic(list)
def _list(scope: Scope, iterable: Given = None, /) -> ir.Expr:
    return _filled(scope, scope.new(list), "extend", iterable)


@intrinsic(tuple)
def _tuple(scope: Scope, iterable: Given = None, /) -> ir.Expr:
    whole = scope.required(iterable) if iterable else scope.constant(())
    if isinstance(whole.type, Span):
        return whole
    items = members.spread(scope, whole)
    return scope.apply(p.FROZEN, scope.call(list, whole)) if items is None else scope.pack(items)


@intrinsic(collections.deque)
def _deque(scope: Scope, iterable: Given = None, maxlen: Given = None) -> ir.Expr:
    most = maxlen and scope.call(numbers.most_items, maxlen)
    return _filled(scope, scope.new(collections.deque, most), "extend", iterable)


def _hashed(cls: type, scope: Scope, source: Given = None, /, **named: ir.Expr) -> ir.Expr:
    made = _filled(scope, scope.new(cls), "update", source)
    if named and cls is not dict:
        scope.refuse(f"in a rule, {cls.__name__}() takes no keywords")
    for key, value in named.items():
        scope.method("__setitem__", made, scope.constant(key), value)
    return made


for _each, _cls in ((set, set), (dict, dict), (collections.Counter,) * 2):  # type: ignore[assignment]
    BUILT_INS[_each] = Intrinsic(partial(_hashed, _cls), _cls.__name__)


@intrinsic(collections.defaultdict)
def _defaultdict(scope: Scope, factory: ir.Expr, source: Given = None, /) -> ir.Expr:
    if not (
        isinstance(factory.type, Static)
        or (isinstance(factory.type, Closure) and not factory.type.items)
    ):
        scope.refuse("a defaultdict takes a class, or a function that uses no variable of the rule")
    return _filled(
        scope, scope.new(collections.defaultdict, factory=factory.type), "update", source
    )


@intrinsic(dict.get)
def _get_of_constant(
    scope: Scope, table: ir.Expr, key: ir.Expr, default: Given = None, /
) -> ir.Expr:
    if isinstance(table.type, Collection):
        return scope.call(METHODS[dict]["get"], table, key, *filter(None, [default]))
    fallback = default or scope.constant(None)
    if not (isinstance(key, ir.Constant) and isinstance(fallback, ir.Constant)):
        scope.cannot(table, "index")
    return scope.project(table, lambda each: each.get(key.value, fallback.value))


def _getter(cls: Any, scope: Scope, /, *keys: ir.Expr) -> ir.Expr:
    made = scope.pack(keys)
    if not isinstance(made, ir.Constant):
        scope.refuse(f"{cls.__name__} takes constants; write a lambda")
    return scope.constant(_GETTERS.setdefault((cls, made.value), cls(*made.value)))


_GETTERS: dict[object, object] = {}
"""Each is made once, so that it is the same constant in every round."""
for _each in (operator.itemgetter, operator.attrgetter):  # type: ignore[assignment]
    BUILT_INS[_each] = Intrinsic(partial(_getter, _each), _each.__name__)


@intrinsic(dataclasses.replace)
def _replace(scope: Scope, record: ir.Expr, /, **changes: ir.Expr) -> ir.Expr:
    record = scope.required(record)
    if not (isinstance(record.type, Tuple) and record.type.cls):
        scope.cannot(record, "replace the fields of")
    fields = dict(zip(names_of(record.type.cls), scope.items(record), strict=True))
    return scope.call(record.type.cls, **fields | changes)


METHODS[tuple]["_replace"] = BUILT_INS[dataclasses.replace]


def _dtype(scope: Scope, value: ir.Expr) -> np.dtype[Any]:
    if not isinstance(value, ir.Constant):
        scope.refuse("an array's dtype must be known when compiling")
    made = scope.project(value, lambda each: np.dtype(np.dtype(each).str))
    assert isinstance(made, ir.Constant)
    if made.value.char not in "?bBhHiIlLqQfd":
        scope.refuse(f"a rule's arrays hold bools, integers, float32 or float64, not {made.value}")
    return made.value  # type: ignore[no-any-return]


@intrinsic(np.zeros, np.empty)
def _zeros(scope: Scope, shape: ir.Expr, dtype: Given = None) -> ir.Expr:
    numbers_of = _dtype(scope, dtype or scope.constant(float))
    shape = scope.required(shape)
    lengths = [shape] if is_number(shape.type) else members.spread(scope, shape)
    if not lengths:
        scope.refuse(f"an array's shape is an integer or a tuple of them, not {shape.type}")
    first = (
        lengths[0].value if isinstance(lengths[0], ir.Constant) and lengths[0].type is INT else 0
    )
    if numbers_of == np.float32 and len(lengths) == 1 and 0 < first <= MOST_COPIED:
        return scope.convert(scope.constant(0.0), Vector(first))
    return arrays.new(scope, lengths, numbers_of)


def _dtype_of(scope: Scope, type_: Type) -> np.dtype[Any]:
    """Return what numpy would choose for the numbers in a value."""
    if isinstance(type_, Array | Vector):
        return np.dtype(getattr(type_, "dtype", np.float32))
    if isinstance(type_, Span | Collection):
        return _dtype_of(scope, type_.item)
    if items := items_of(type_):
        plain = [FLOAT if each is MIXED and FLOAT in items else each for each in items]
        return np.result_type(*(_dtype_of(scope, each) for each in plain))
    if not (is_integer(type_) or type_ in (FLOAT, NEVER) or items == ()):
        scope.refuse(f"give a dtype to an array of {type_}, as in np.array(items, float)")
    return np.dtype(bool if type_ is BOOL else int if is_integer(type_) else float)


@intrinsic(np.asarray)
def _asarray(scope: Scope, a: ir.Expr, dtype: Given = None) -> ir.Expr:
    a = scope.required(a)
    if getattr(a.type, "of_array", False):  # In Python this is the field, so it is not written to.
        made = _array(scope, a, dtype)
        if isinstance(made.type, Array):
            return retyped(made, dataclasses.replace(made.type, writable=False, constant=True))
    own = _dtype_of(scope, a.type) if isinstance(a.type, Array | Vector) else None
    return (
        a
        if own is not None and (not dtype or _dtype(scope, dtype) == own)
        else _array(scope, a, dtype)
    )


def _as_method(name: str, scope: Scope, a: ir.Expr) -> ir.Expr:
    return scope.call(METHODS[np.ndarray][name], _asarray(scope, a))


def _ufunc(original: Any, scope: Scope, /, *given: ir.Expr) -> ir.Expr:
    name = original.__name__
    if len(given) != (count := getattr(original, "nin", 3 if name == "clip" else 1)):
        scope.refuse(f"in a rule, numpy.{name} takes exactly {count} of its arguments")
    return elementwise.apply(scope, original, UFUNCS[original], *given)


for _name in ("sum", "mean", "any", "all", "argmin", "argmax", "min", "max", "copy"):
    BUILT_INS[getattr(np, _name)] = Intrinsic(partial(_as_method, _name), _name)
BUILT_INS.update({each: Intrinsic(partial(_ufunc, each), each.__name__) for each in UFUNCS})


@intrinsic(np.array)
def _array(scope: Scope, items: ir.Expr, dtype: Given = None) -> ir.Expr:
    items = operators.as_vector(scope, scope.required(items))
    dtype = dtype or scope.constant(_dtype_of(scope, items.type))
    count = len(items_of(items.type) or ())
    if _dtype(scope, dtype) == np.float32 and count and arrays.dimensions(items.type) == 1:
        return scope.convert(scope.pack(scope.items(items)), Vector(count))
    return scope.call(array_library.of_items, items, dtype)


@intrinsic(np.ndim)
def _ndim(scope: Scope, value: ir.Expr, /) -> ir.Expr:
    return scope.constant(arrays.dimensions(value.type))


def results_argument(scope: Scope, node: ast.expr) -> ir.Expr:
    """A list or a dict that is written out in `Results(...)` has a shape that is known at once."""
    if isinstance(node, ast.List):
        return scope.expression(ast.copy_location(ast.Tuple(node.elts, ast.Load()), node))
    if not isinstance(node, ast.Dict):
        return scope.expression(node)
    stats: dict[str, ir.Expr] = {}
    for key, value in zip(node.keys, node.values, strict=True):
        name = scope.expression(key) if key else None
        if not (isinstance(name, ir.Constant) and isinstance(name.value, str)):
            scope.refuse('in Results, each of the stats has a constant name, such as "shots"')
        stats[name.value] = _score(scope, scope.expression(value))
    return scope.pack([*stats.values()], _stats_class(*stats))


def _score(scope: Scope, value: ir.Expr) -> ir.Expr:
    number = scope.number(value)
    return scope.convert(number, INT) if is_integer(number.type) else number


@memoised
def _stats_class(*names: str) -> type:
    """Return a record that a rule can index by a constant name, as Python would the dict."""

    def stat(scope: Scope, stats: ir.Expr, name: ir.Expr) -> ir.Expr:
        if not (isinstance(name, ir.Constant) and name.value in names):
            scope.refuse(f"name one of the stats by a constant; there are: {', '.join(names)}")
        return scope.item(stats, names.index(name.value))

    def __getitem__(stats: Any, name: str) -> Any: ...  # noqa: N807

    vars(__getitem__)["in_rules"] = Intrinsic(stat, "stats")
    fields = [f"stat{place}" for place in range(len(names))]
    return dataclasses.make_dataclass(
        "Stats", fields, namespace={"names": names, "__getitem__": __getitem__}
    )


def stat_names(type_: object) -> Sequence[str] | None:
    """Return the names of the stats that a value of some type holds, if it holds stats."""
    cls = class_of(type_) if isinstance(type_, Tuple) else None
    found = substitute_for(getattr(cls, "__getitem__", None))
    return getattr(cls, "names", None) if isinstance(found, Intrinsic) else None


@intrinsic(Results)
def _results(
    scope: Scope, /, score: ir.Expr, over: ir.Expr, winner: ir.Expr, stats: ir.Expr | None = None
) -> ir.Expr:
    sides = members.spread(scope, scope.required(score))
    if not sides:
        scope.refuse("in Results, score is a tuple with a number for each side, such as (points,)")
    if over.type is not BOOL:
        scope.refuse(f"in Results, over must be a bool, not {over.type}; compare it")
    stats = stats or scope.pack([], _stats_class())
    if stat_names(stats.type) is None:
        scope.refuse('write the stats out inside Results(...), as in stats={"shots": shots}')
    score = scope.pack([_score(scope, each) for each in sides])
    return scope.pack([score, over, scope.convert(winner, INT), stats], Results)
