"""Calls of Python functions, of natives, and of the classes that a rule can make values of."""

import dataclasses
import operator
import sys
from collections.abc import Callable, Hashable, Sequence
from enum import Enum, IntFlag
from functools import partial
from inspect import Parameter, Signature, signature
from types import FunctionType, MethodType
from typing import Any, NamedTuple, Self, get_args, get_origin, get_type_hints

from ecs.rules.compiler import ir
from ecs.rules.compiler.check import arrays, members, operators
from ecs.rules.compiler.check.flow import FollowOnError, UnreachableError, holds, retyped
from ecs.rules.compiler.check.match_calls import apply_native
from ecs.rules.compiler.check.scope import Scope, for_each_type
from ecs.rules.compiler.library import primitives as p
from ecs.rules.compiler.library import sequences
from ecs.rules.compiler.library.table import BUILT_INS, Intrinsic, Primitive
from ecs.rules.compiler.source import Source
from ecs.rules.memo import memoised
from ecs.rules.native import Native, is_precomputed, substitute_for
from ecs.rules.types.definitions import (
    BOOL,
    FLOAT,
    INT,
    NEVER,
    NONE,
    Among,
    Array,
    Closure,
    Copy,
    Flags,
    Generator,
    Span,
    Static,
    Type,
    identity,
)
from ecs.rules.types.traits import choices_of, class_of, names_of, own_method
from ecs.rules.types.unification import Collection
from ecs.schema.component import Component, Kind, fields_of
from ecs.schema.event import Event

Named = dict[str, ir.Expr]
_PLAIN: dict[object, Type] = {bool: BOOL, int: INT, float: FLOAT, type(None): NONE}
_OWN_HELPER = "write a helper for it; the manual's page on rules lists what is built in"
_CURES = {
    "print breakpoint pdb": "to debug, set BACKCOURT_RULES=python",
    "random secrets numpy.random ecs.roll": "use match.roll, or a generator of your own",
    "time datetime": "use match.tick",
    "str repr format chr hex": "a rule makes no text",
    "bin": "a rule makes no text; an int has bit_count() and bit_length()",
    "hash": "it differs from run to run; write a hash with a mask",
    "bytearray bytes array": "use a list, or np.zeros(length, np.uint8)",
    "frozenset": "use a set, or as a key, tuple(sorted(items))",
    "copy": "use .copy(), or for a grid, [row[:] for row in grid]",
    "functools.partial": "write a lambda",
    "collections.OrderedDict": "a dict keeps its order too",
    "numpy.linalg.norm": "its bits vary; use math.hypot(*vector)",
    "numpy.float32 numpy.float64 numpy.int32 numpy.int64": "use int() or float()",
    "numpy.dot": "its bits vary; use systems.dot",
    "numpy.where": "write `a if test else b`, or use np.argwhere",
}
_ADVICE = {name: cure for names, cure in _CURES.items() for name in names.split()}
"""By the name of a function, or of its module."""


def call(scope: Scope, callee: Any, args: list[ir.Expr], named: Named) -> ir.Expr:
    if isinstance(callee, ir.Expr):
        return _call_value(scope, scope.required(callee), args, named)
    callee = substitute_for(callee)
    if isinstance(callee, Hashable) and not isinstance(callee, tuple):
        callee = substitute_for(BUILT_INS.get(callee, callee))
    match callee:
        case Intrinsic(check):
            _bound(scope, callee.name, _signature(check), [scope, *args], named)
            return check(scope, *args, **named)  # type: ignore[no-any-return]
        case Primitive() | tuple() if named or len(args) != len(_first(callee).takes):
            scope.refuse("this call has the wrong number of arguments, or names one")
        case Primitive():
            return scope.apply(callee, *args)
        case tuple():
            return scope.compute(callee, *args)
        case Native():
            return _call_native(scope, callee, args, named)
        case Source():
            return _call_source(scope, callee, args, named)
        case operator.itemgetter() | operator.attrgetter() if len(args) == 1:
            return _get(scope, callee, scope.required(args[0]))
    _refuse_foreign(scope, callee)
    if is_precomputed(callee):
        return _call_precomputed(scope, callee, args, named)
    if isinstance(callee, type):
        return _construct(scope, callee, args, named)
    if isinstance(callee, MethodType):
        return _call_bound(scope, callee, args, named)
    if not isinstance(callee, FunctionType):
        if wrapped := getattr(callee, "__wrapped__", None):
            scope.refuse(f"{wrapped.__name__} is no plain function; take its decorator off")
        scope.refuse(f"a rule calls plain functions, not a {type(callee).__name__}; write a def")
    source = scope.source_of(callee)
    if source.in_library:
        return _call_library(scope, source, named, *args)
    return _call_source(scope, source, args, named)


@for_each_type
def _call_library(scope: Scope, source: Source, named: Named, *args: ir.Expr) -> ir.Expr:
    return _call_source(scope, source, list(args), named)


def _first(rows: Any) -> Primitive:
    return rows if isinstance(rows, Primitive) else rows[0]


_signature = memoised(signature)
_hints = memoised(get_type_hints)


def _refuse_foreign(scope: Scope, callee: object) -> None:
    name, owner = getattr(callee, "__name__", ""), getattr(callee, "__self__", None)
    module = (getattr(callee, "__module__", None) or type(owner).__module__).lstrip("_")
    package = module.partition(".")[0]
    foreign = package == "numpy" or package in sys.stdlib_module_names
    if name and (foreign or (name, package) == ("roll", "ecs")):
        module = ".".join(module.split(".")[: 1 + (package == "numpy")])
        full = name if module == "builtins" else f"{module}.{name}"
        advice = _ADVICE.get(full) or _ADVICE.get(module)
        scope.refuse(f"a rule cannot call {full}: {advice or _OWN_HELPER}")


def _call_value(scope: Scope, callee: ir.Expr, args: list[ir.Expr], named: Named) -> ir.Expr:
    match callee.type:
        case Static(value):
            return call(scope, value, args, named)
        case Closure(_, function, ()):
            return call(scope, function, [*scope.items(callee), *args], named)
        case Closure(_, Source() as source, names):
            given = {*list(source.signature.parameters)[: len(args)], *named} - {*source.captured}
            held = zip(names, scope.items(callee), strict=True)
            return call(scope, source, args, named | {n: v for n, v in held if n not in given})
        case Among(values):
            return _call_one_of(scope, callee, values, args, named)
    if own := own_method(class_of(callee.type), "__call__"):
        return call(scope, own, [callee, *args], named)
    scope.cannot(callee, "call")


def _call_one_of(
    scope: Scope, callee: ir.Expr, values: Sequence[Any], args: list[ir.Expr], named: Named
) -> ir.Expr:
    first = partial(call, scope, values[0], args, named)
    if len(values) == 1:
        return first()
    test = scope.apply(p.SAME, callee, ir.Constant(callee.type, values[0]))
    return scope.branch(test, first, partial(_call_one_of, scope, callee, values[1:], args, named))


def _call_bound(scope: Scope, callee: MethodType, args: list[ir.Expr], named: Named) -> ir.Expr:
    """A component's class methods may work on columns, so with constants they are run in Python."""
    owner = callee.__self__
    fixed = [each.value for each in (*args, *named.values()) if isinstance(each, ir.Constant)]
    of_component = isinstance(owner, type) and issubclass(owner, Component)
    if not of_component or len(fixed) < len(args) + len(named):
        return call(scope, callee.__func__, [scope.constant(owner), *args], named)
    by_name = dict(zip(named, fixed[len(args) :], strict=True))
    return scope.project(scope.note(callee), lambda method: method(*fixed[: len(args)], **by_name))


def _call_precomputed(
    scope: Scope, method: FunctionType, args: list[ir.Expr], named: Named
) -> ir.Expr:
    def value_of(given: ir.Expr) -> object:
        if isinstance(given, ir.Constant):
            return given.value
        if len(choices := [None] if given.type is NONE else choices_of(given.type)) != 1:
            scope.refuse(f"{method.__name__}() is run before the first tick, so it takes constants")
        return choices[0]

    rest, by_name = [*map(value_of, args[1:])], {name: value_of(v) for name, v in named.items()}
    known = scope.constants.precomputed

    def result(owner: object) -> object:
        key = method, identity((owner, *rest, *by_name.items()))
        if key not in known:
            known[key] = method(owner, *rest, **by_name)
        return known[key]

    return scope.project(scope.required(args[0]), result)


def _get(scope: Scope, getter: Any, value: ir.Expr) -> ir.Expr:
    def one(key: Any) -> ir.Expr:
        if isinstance(getter, operator.itemgetter):
            return arrays.read(scope, members.subscript(scope, value, scope.constant(key)))
        return arrays.read(scope, members.attribute(scope, value, key))

    found = [one(key) for key in getter.__reduce__()[1]]
    return scope.pack(found) if len(found) > 1 else found[0]


def _bound(
    scope: Scope, name: str, wanted: Signature, args: list[Any], named: Named
) -> dict[str, Any]:
    try:
        return dict(wanted.bind(*args, **named).arguments)
    except TypeError as error:
        scope.refuse(f"{name}(): {error}")


class _Callable(NamedTuple):
    title: str
    signature: Signature
    hints: dict[str, Any]


def _arguments(
    scope: Scope, callee: _Callable | Source, args: list[ir.Expr], named: Named
) -> Named:
    """Return a value for each parameter, in their order."""
    given, values = _bound(scope, callee.title, callee.signature, args, named), {}
    for name, parameter in callee.signature.parameters.items():
        if parameter.kind is Parameter.VAR_KEYWORD:
            scope.refuse(f"{callee.title} takes **{name}, so a rule cannot call it")
        if parameter.kind is Parameter.VAR_POSITIONAL:
            values[name] = scope.pack(given.get(name, ()))
        elif name in given:
            hint = callee.hints.get(name, Any)
            values[name] = scope.conformed(given[name], hint, f"{name} of {callee.title}")
        else:
            values[name] = scope.constant(parameter.default)
    return values


def passed(value: ir.Expr, *, eagerly: bool = False) -> Type:
    """A callee is specialised for a constant record; and `eagerly`, for any small constant."""
    if isinstance(value, ir.Constant) and not isinstance(value.type, Span | Collection | Array):
        small = eagerly and value.type is not NONE and not isinstance(value.type, Among)
        return Static(value.value) if small or class_of(value.type) else value.type
    return value.type


def _call_source(scope: Scope, source: Source, args: list[ir.Expr], named: Named) -> ir.Expr:
    given, references = _arguments(scope, source, args, named), None
    while references != source.references & set(given):  # Checking it shows which it changes.
        references = source.references & set(given)
        values = [arrays.changeable(scope, v) if n in references else v for n, v in given.items()]
        lazy = source.yields and not scope.source.in_library
        values = [arrays.kept(scope, each) if lazy else each for each in values]
        types = [passed(each, eagerly=source.in_library) for each in values]
        function, recursion = scope.specialise(source, dict(zip(given, types, strict=True)))
    _take_effects(scope, function)
    if any(holds(each, Collection) for each in (*types, function.result)):
        for each in values:
            scope.give_away(each)
    if source.yields:
        if recursion:
            scope.refuse(f"{source.name} is a generator that ends up calling itself; write a loop")
        scope.function.traits.add("memory")
        made = scope.let(start := ir.Start(Generator(function), function, values))
        scope.starts[made.name] = start
        return made
    for each in values if not holds(function.result, Generator) else ():
        scope.use_up(each)
    if recursion:
        scope.apply(p.DESCEND)
    result = scope.let(ir.Call(function.result, function, values))
    if function.result is NEVER:
        raise FollowOnError if function.refusals else UnreachableError
    if recursion:
        scope.apply(p.ASCEND)
    return scope.known(result)


def _take_effects(scope: Scope, function: ir.Function) -> None:
    for mine, its in zip(scope.function.effects(), function.effects(), strict=True):
        mine |= its
    scope.free_loops += function.has_free_loop
    if not function.source.hidden:
        scope.function.refusals += [function] * bool(function.refusals)
        return
    own = [each for each in function.refusals if not isinstance(each, ir.Function)]
    scope.function.refusals += [each for each in function.refusals if each not in own]
    if own:  # The mistake is its caller's.
        scope.refuse(own[0].cause)


def _call_native(scope: Scope, native: Native, args: list[ir.Expr], named: Named) -> ir.Expr:
    assert native.declaration
    declared = native.declaration
    hints = _hints(declared)
    given = _arguments(
        scope, _Callable(declared.__name__, _signature(declared), hints), args, named
    )
    values = [_as_declared(scope, value, hints.get(name)) for name, value in given.items()]
    scope.function.reads |= native.reads
    scope.function.native_reads |= native.reads
    scope.function.writes |= native.writes
    scope.function.fields.update(f for kind in native.writes for f in fields_of(kind).values())
    result = hints["return"]
    if get_origin(result) is Sequence:
        return apply_native(scope, native, values, Span(Copy(get_args(result)[0])))
    return apply_native(scope, native, values, values[0].type if result is Self else _PLAIN[result])


def _as_declared(scope: Scope, value: ir.Expr, hint: Any) -> ir.Expr:
    if get_origin(hint) is tuple:
        items = members.unpack(scope, value, len(get_args(hint)))
        convert: Callable[..., ir.Expr] = partial(_as_declared, scope)
        return scope.pack(list(map(convert, items, get_args(hint))))
    if hint is bool:
        return operators.truth(scope, value)
    return scope.convert(value, _PLAIN[hint]) if hint in (int, float) else value


def _construct(scope: Scope, cls: type, args: list[ir.Expr], named: Named) -> ir.Expr:
    if issubclass(cls, Enum) and len(args) == 1 and not named:
        return _member(scope, cls, args[0])
    custom = any(own_method(cls, name) for name in ("__new__", "__init__", "__post_init__"))
    if issubclass(cls, Component) and not custom:
        return _component(scope, cls, args, named)
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    if custom or not names_of(cls) or {*_signature(cls).parameters} != {*names_of(cls)}:
        scope.refuse(
            f"a rule cannot make a {cls.__name__}; it makes components, and named tuples and "
            "dataclasses that just store their arguments"
        )
    given = _bound(scope, cls.__name__, _signature(cls), args, named)
    for each in fields:
        if each.name not in given and each.default_factory is not dataclasses.MISSING:
            named = named | {each.name: scope.call(each.default_factory)}
    values = _arguments(scope, _Callable(cls.__name__, _signature(cls), _hints(cls)), args, named)
    return scope.pack([scope.detached(values[name]) for name in names_of(cls)], cls)


def _member(scope: Scope, cls: type[Enum], value: ir.Expr) -> ir.Expr:
    if isinstance(value, ir.Constant):
        return scope.project(value, cls)
    if issubclass(cls, IntFlag):
        return operators.as_flags(scope, scope.convert(value, INT), Flags(cls))
    if own_method(cls, "_missing_") or not all(type(m.value) in (int, str, tuple) for m in cls):
        scope.refuse(f"a rule finds a member of {cls.__name__} only by an int, a str or a tuple")
    values = scope.constant(tuple(each.value for each in cls))
    return members.subscript(
        scope, scope.constant(tuple(cls)), scope.call(sequences.place_of_member, values, value)
    )


@memoised
def _defaults(kind: Kind) -> Component:
    return kind()


def _component(scope: Scope, kind: Kind, args: list[ir.Expr], named: Named) -> ir.Expr:
    fields = fields_of(kind)
    if args:
        scope.refuse(f"name the fields of {kind.__name__}; it has: {', '.join(fields) or 'none'}")
    made = scope.apply(p.DUPLICATE, scope.constant(_defaults(kind)))
    for name, value in named.items():
        if name == "match" and issubclass(kind, Event):
            scope.refuse("an event happens in the match that emits it; leave match= out")
        if name not in fields:
            known = ", ".join(fields) or "none"
            scope.refuse(f"{kind.__name__} has no field {name!r}; it has: {known}")
        view = arrays.field_view(made, fields[name])
        writable = dataclasses.replace(arrays.type_of(view), writable=True)
        arrays.store(scope, retyped(view, writable), value)
    return made
