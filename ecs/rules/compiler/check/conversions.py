"""Turns a value of one type into the same value of another."""

from ecs.rules.compiler import ir
from ecs.rules.compiler.check import arrays
from ecs.rules.compiler.check.flow import holds, retyped
from ecs.rules.compiler.check.scope import Scope
from ecs.rules.compiler.library import numbers, sequences
from ecs.rules.compiler.library import primitives as p
from ecs.rules.types.definitions import (
    BOOL,
    FLOAT,
    INT,
    STR,
    Among,
    Array,
    Either,
    Flags,
    Optional,
    Row,
    Span,
    Static,
    Tuple,
    Type,
    Vector,
)
from ecs.rules.types.traits import is_number, is_text, items_of
from ecs.rules.types.unification import Collection, family_of
from ecs.rules.values import record


def convert(scope: Scope, value: ir.Expr, type_: Type) -> ir.Expr:
    if value.type == type_:
        return value
    if isinstance(type_, Optional):
        return _optional(scope, value, type_)
    value = scope.required(value)
    if isinstance(value.type, Either) and value.type != type_:
        return scope.each_way(value, lambda each: scope.convert(each, type_))
    if isinstance(type_, Either) and value.type != type_:
        own = [family_of(each) == family_of(value.type) for each in type_.members]
        given = (value if is_own else scope.constant(None) for is_own in own)
        return ir.Pack(type_, list(map(scope.convert, given, type_.items)))
    if is_number(type_):
        return _number(scope, value, type_)
    if type_ is STR and not is_text(value.type):
        scope.refuse(f"a string is needed here, not {value.type}")
    if isinstance(value.type, Array) and not isinstance(type_, Array):
        value = arrays.by_value(scope, value)
    fixed = isinstance(value, ir.Constant)
    match value.type, type_:
        case source, _ if source == type_:
            return value
        case _, Vector():
            return _vector(scope, value, type_)
        case Tuple(), Tuple(types):
            return _struct(type_, list(map(scope.convert, scope.items(value), types)))
        case Tuple(), Span(item):
            return _span(scope, [scope.convert(each, item) for each in scope.items(value)], type_)
        case Span(), Span(item) if not fixed or holds(item, Either):
            made = scope.new(list, factory=item)
            assert isinstance(made.type, Collection)
            made.type.widen("item", item)
            return scope.call(sequences.refilled, made, value)
        case Among(), _ if type_ is STR and not fixed:
            return scope.convert(scope.project(value, str.__str__), STR)
        case (Row(), Row()) | (Array(), Array()) | (Among(), Among()):
            return retyped(value, type_)
        case _, Among() | Static() | Span() | Collection() | Array() if fixed:
            return retyped(value, type_)
        case _ if fixed and type_ is STR:
            return retyped(value, type_)
    scope.refuse(f"{type_} is needed here, not {value.type}")


def _optional(scope: Scope, value: ir.Expr, type_: Optional) -> ir.Expr:
    def some() -> ir.Expr:
        inner = scope.convert(scope.some(value), type_.value)
        if isinstance(inner, ir.Constant):
            return retyped(inner, type_)
        return scope.apply(p.SOME, inner, gives=type_)

    return scope.branch(scope.is_some(value), some, lambda: ir.Constant(type_, None))


def _number(scope: Scope, value: ir.Expr, type_: Type) -> ir.Expr:
    if (value.type is FLOAT or not is_number(value.type)) and type_ is INT:
        cure = "; use int(), round() or //" if value.type is FLOAT else ""
        scope.refuse(f"an integer is needed here, not {value.type}{cure}")
    value = scope.number(value)
    value = retyped(value, INT) if isinstance(value.type, Flags) else value
    if value.type == type_:
        return value
    if isinstance(type_, Flags):
        return retyped(scope.convert(value, INT), type_)
    if type_ is BOOL:
        scope.refuse(f"{type_} is needed here, not {value.type}")
    direct = numbers.CONVERSIONS.get((value.type, type_))
    return scope.apply(direct, value) if direct else scope.convert(scope.convert(value, INT), type_)


def _struct(type_: Tuple, items: list[ir.Expr]) -> ir.Expr:
    fixed = [each.value for each in items if isinstance(each, ir.Constant)]
    if len(fixed) == len(items):
        return ir.Constant(type_, record(type_.cls, fixed))
    return ir.Pack(type_, items)


def _span(scope: Scope, items: list[ir.Expr], type_: Span) -> ir.Expr:
    whole = _struct(Tuple((type_.item,) * len(items)), items)
    if isinstance(whole, ir.Constant):
        return retyped(whole, type_)
    return scope.apply(p.SPAN_OF, scope.let(whole))


def _vector(scope: Scope, value: ir.Expr, type_: Vector) -> ir.Expr:
    if is_number(value.type):
        return scope.apply(p.VECTOR_OF, value, scope.constant(type_.length), gives=type_)
    long = isinstance(value.type, Span) and isinstance(value, ir.Constant)
    items = scope.items(value) if long or items_of(value.type) is not None else []
    if len(items) != type_.length:
        scope.refuse(f"a {type_} cannot be combined with {value.type}")
    return ir.Pack(type_, [scope.convert(each, FLOAT) for each in items])
