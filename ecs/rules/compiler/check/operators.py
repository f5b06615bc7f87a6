"""Arithmetic, comparisons and truth, on values that have been checked."""

import ast
import operator
from functools import partial
from types import UnionType
from typing import Any, NoReturn

import numpy as np

from ecs.rules import maths
from ecs.rules.compiler import ir
from ecs.rules.compiler.check import arrays, elementwise, members
from ecs.rules.compiler.check.flow import holds, retyped
from ecs.rules.compiler.check.scope import Scope, for_each_type
from ecs.rules.compiler.hints import fits_hint, incomparable, method_of, python_class
from ecs.rules.compiler.library import numbers
from ecs.rules.compiler.library import primitives as p
from ecs.rules.compiler.library.arrays import update
from ecs.rules.compiler.library.table import BUILT_INS, METHODS, Intrinsic
from ecs.rules.types.definitions import (
    BOOL,
    FLOAT,
    INT,
    MIXED,
    MOST_COPIED,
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
    compared,
    is_integer,
    is_number,
    is_of_integers,
    is_text,
    items_of,
    own_method,
)
from ecs.rules.types.unification import Collection, family_of
from ecs.rules.values import reading

_METHODS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv",
    ast.Mod: "mod", ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift", ast.BitAnd: "and",
    ast.BitOr: "or", ast.BitXor: "xor", ast.MatMult: "matmul",
    ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert",
    ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne",
}  # fmt: skip
_MIRRORED: dict[type, type] = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_ON_VECTORS = {
    node: p.on_vectors(name, numbers.PYTHON_OPERATORS[node])
    for node, name in
    ((ast.Add, "add"), (ast.Sub, "subtract"), (ast.Mult, "multiply"), (ast.Div, "divide"))
}  # fmt: skip
_NEGATE_VECTOR, ABS_VECTOR = p.on_vectors("negate", operator.neg, 1), p.on_vectors("abs", abs, 1)
_EXACT_IN_A_DOUBLE = 2**53


def is_row_of_floats(type_: Array) -> bool:
    return type_.dtype == np.float32 and len(type_.shape) == 1 and type_.shape[0] is not None


def as_vector(scope: Scope, value: ir.Expr) -> ir.Expr:
    row = isinstance(value.type, Array) and is_row_of_floats(value.type)
    return arrays.by_value(scope, value) if row else value


def _function(op: type) -> Any:
    return getattr(operator, f"__{_METHODS[op]}__")


def _on_arrays(scope: Scope, op: type, *values: ir.Expr) -> ir.Expr:
    return elementwise.apply(scope, _function(op), _function(op), *values)


@for_each_type
def unary(scope: Scope, op: type, value: ir.Expr) -> ir.Expr:
    value = as_vector(scope, scope.required(value))
    if own := own_method(class_of(value.type), f"__{_METHODS[op]}__"):
        return scope.call(own, value)
    if isinstance(value.type, Vector) and op is ast.USub:
        return scope.apply(_NEGATE_VECTOR, value)
    if isinstance(value.type, Array) and op is ast.Invert and value.type.dtype == bool:
        return _on_arrays(scope, ast.Eq, value, scope.constant(False))
    if isinstance(value.type, Array):
        return _on_arrays(scope, op, value)
    if op is ast.Invert and value.type is BOOL:
        scope.refuse("~ of a bool is -1 or -2; write `not`")
    if isinstance(value, ir.Constant) and isinstance(reading(value.value), int | float):
        return scope.project(value, lambda n: getattr(operator, _METHODS[op])(reading(n)))
    result = scope.compute(BUILT_INS[op], value)
    if op is not ast.Invert or not isinstance(value.type, Flags):
        return result
    if value.type.cls is None:
        scope.refuse(
            "~ differs for an int and an IntFlag, and this may be either; call int() on it"
        )
    return as_flags(scope, result, value.type)


def as_flags(scope: Scope, bits: ir.Expr, type_: Flags) -> ir.Expr:
    masks = (getattr(type_.cls, name, None) for name in ("_all_bits_", "_flag_mask_"))
    return retyped(scope.call(numbers.as_flags, bits, *map(scope.constant, masks)), type_)


@for_each_type
def binary(
    scope: Scope, op: type, left: ir.Expr, right: ir.Expr, *, in_place: bool = False
) -> ir.Expr:
    left, right, name = scope.required(left), scope.required(right), _METHODS[op]
    if folded := _folded(scope, op, left, right):
        return folded
    if (
        all(python_class(each.type) in (bool, int, float) for each in (left, right))
        and op is not ast.MatMult
    ):
        return _on_numbers(scope, op, scope.number(left), scope.number(right))
    for prefix, one, other in (("i", left, right), ("", left, right), ("r", right, left)):
        own = own_method(class_of(one.type), f"__{prefix}{name}__")
        if own and (in_place or prefix != "i"):
            return scope.call(own, one, other)
    if op is ast.MatMult:
        scope.refuse("the bits of @ vary from machine to machine; use systems.dot")
    changes = in_place and getattr(left.type, "writable", isinstance(left.type, Collection))
    if changes and isinstance(left.type, Array) and is_row_of_floats(left.type):
        arrays.store(scope, left, binary(scope, op, left, right))
        return left
    if in_place and isinstance(left.type, Array) and not is_row_of_floats(left.type):
        return scope.call(update, left, right, scope.constant(_function(op)))
    if changes and (result := scope.method(f"__i{name}__", left, right)):
        return result
    left, right = as_vector(scope, left), as_vector(scope, right)
    for side in (left.type, right.type):
        if isinstance(side, Vector):
            if op not in _ON_VECTORS:
                scope.refuse("vectors take + - * and /; for anything else, work on their items")
            return scope.apply(
                _ON_VECTORS[op], scope.convert(left, side), scope.convert(right, side)
            )
    if op in (ast.Add, ast.Mult) and _is_field(left.type, right.type):
        cure = "call np.array() on it to compute on each item, or tuple() to join or repeat it"
        scope.refuse(f"a field's + and * could be an array's or a tuple's; {cure}")
    if any(isinstance(each.type, Array) for each in (left, right)):
        return _on_arrays(scope, op, left, right)
    if any(is_text(each.type) for each in (left, right)):
        scope.refuse("a rule works on numbers, and cannot make text; emit an event for the view")
    return (
        _on_tuples(scope, op, left, right)
        or _of_library(scope, f"__{name}__", left, right)
        or _of_library(scope, f"__r{name}__", right, left)
        or _cannot_combine(scope, left.type, right.type)
    )


def _is_field(*types: Type) -> bool:
    """Tell whether an operand is a field's copy, and none is an array that would settle it."""
    copies = [not (each.writable or each.constant) for each in types if isinstance(each, Array)]
    return all(copies) if copies else any(getattr(each, "of_array", False) for each in types)


def _of_library(scope: Scope, name: str, one: ir.Expr, other: ir.Expr) -> ir.Expr | None:
    """Apply the library's operator, if it has one that takes the other operand."""
    found = method_of(one.type, name)
    takes = found and fits_hint(other.type, [*found.__annotations__.values()][1])
    return scope.call(found, one, other) if takes else None


def _cannot_combine(scope: Scope, left: Type, right: Type) -> NoReturn:
    cure = "; to compute on each item, call np.array() first" * bool(items_of(left))
    scope.refuse(f"a rule cannot combine {left} with {right} in this way{cure}")


def _folded(scope: Scope, op: type, left: ir.Expr, right: ir.Expr) -> ir.Expr | None:
    """Python's own operators keep the class of flags, and work on integers of any size."""
    fixed = [reading(each.value) for each in (left, right) if isinstance(each, ir.Constant)]
    if op is ast.BitOr and len(fixed) == 2 and all(isinstance(c, type | UnionType) for c in fixed):
        return scope.constant(fixed[0] | fixed[1])
    if len(fixed) < 2 or not all(isinstance(each, int | float) for each in fixed):
        return None
    whole = all(isinstance(each, int) for each in fixed)
    try:
        if op is ast.Pow and not (whole and fixed[1] >= 0):
            return scope.constant(maths.power(*map(float, fixed)))
        large = op in (ast.Pow, ast.LShift) and fixed[1] > 256
        return None if large else scope.constant(numbers.PYTHON_OPERATORS[op](*fixed))
    except (ArithmeticError, TypeError, ValueError):
        return None


def _on_numbers(scope: Scope, op: type, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    if op is ast.Pow:
        return _power(scope, left, right)
    if op in numbers.BOOL_OPERATORS and left.type is right.type is BOOL:
        return scope.apply(numbers.BOOL_OPERATORS[op], left, right)
    if (
        op is ast.Div
        and isinstance(right, ir.Constant)
        and right.value
        and FLOAT in (left.type, right.type)
    ):
        return scope.apply(numbers.DIVIDE_BY_CONSTANT, left, right)
    result = scope.compute(BUILT_INS[op], left, right)
    flags = {each.type for each in (left, right) if isinstance(each.type, Flags)}
    if op not in numbers.BOOL_OPERATORS or not flags or result.type is not INT:
        return result
    type_ = flags.pop() if len(flags) == 1 else Flags(None)
    signs = [_may_be_negative(each) for each in (left, right)]
    negative = all(signs) if op is ast.BitAnd else any(signs)
    return as_flags(scope, result, type_) if negative else retyped(result, type_)


def _may_be_negative(value: ir.Expr) -> bool:
    if isinstance(value, ir.Constant):
        return bool(value.value < 0)
    return value.type in (INT, MIXED, Flags(None))


def _power(scope: Scope, base: ir.Expr, exponent: ir.Expr) -> ir.Expr:
    """An integer's negative power is a float."""

    def real() -> ir.Expr:
        if not (isinstance(exponent, ir.Constant) and exponent.value == 2):
            return scope.call(maths.power, base, exponent)
        return scope.apply(numbers.SQUARE, base)

    def whole(a: ir.Expr, b: ir.Expr) -> ir.Expr:
        natural = scope.compute(BUILT_INS[ast.GtE], b, scope.constant(0))
        return scope.branch(natural, lambda: scope.compute(numbers.POWERS, a, b), real)

    types = base.type, exponent.type
    if FLOAT in types:
        return real()
    return (
        scope.if_whole([base, exponent], whole, real) if MIXED in types else whole(base, exponent)
    )


def _on_tuples(scope: Scope, op: type, left: ir.Expr, right: ir.Expr) -> ir.Expr | None:
    fixed = [items_of(each.type) is not None for each in (left, right)]
    if op is ast.Add and all(fixed):
        return scope.pack([*scope.items(left), *scope.items(right)])
    whole, times = (left, right) if fixed[0] else (right, left)
    if op is ast.Mult and any(fixed) and isinstance(times, ir.Constant) and is_integer(times.type):
        items = scope.items(whole)
        # In a span, a vector counts as shared, which a repeated one is.
        short = len(items) * times.value <= MOST_COPIED and not holds(whole.type, Vector)
        return scope.pack(items * times.value) if short else None
    return None


@for_each_type
def truth(scope: Scope, value: ir.Expr) -> ir.Expr:
    type_ = value.type
    if type_ is BOOL:
        return value
    if type_ is NONE or isinstance(type_, Optional):
        return scope.all_of([lambda: scope.is_some(value), lambda: truth(scope, scope.some(value))])
    if is_number(type_):
        return scope.compute(
            numbers.IS_TRUE, scope.convert(value, FLOAT) if type_ is MIXED else value
        )
    if isinstance(type_, Vector | Array):
        scope.refuse(f"a {type_} is neither true nor false; use .any() or .all()")
    if own := own_method(class_of(type_), "__bool__") or own_method(class_of(type_), "__len__"):
        return truth(scope, scope.call(own, value))
    if choices_of(type_):
        return scope.project(value, bool)
    sized = type_ is STR or isinstance(type_, Span | Collection) or items_of(type_) is not None
    return truth(scope, members.length(scope, value)) if sized else scope.constant(True)


def comparison(scope: Scope, op: type, *sides: ir.Expr) -> ir.Expr:
    """Compare two values where an array of bools may come of it. To a number, a field is one."""
    if any(is_number(each.type) for each in sides):
        sides = tuple(scope.views.get(v.name, v) if isinstance(v, ir.Local) else v for v in sides)
    if any(isinstance(each.type, Array) for each in sides):
        return _on_arrays(scope, op, *sides)
    return compare(scope, op, *sides)


@for_each_type
def compare(scope: Scope, op: type, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    if op in (ast.Is, ast.IsNot):
        same = _identical(scope, left, right)
        return same if op is ast.Is else scope.negated(same)
    if op in (ast.In, ast.NotIn):
        found = _contains(scope, scope.required(right), left)
        return found if op is ast.In else scope.negated(found)
    if op in _MIRRORED:
        left, right = scope.required(left), scope.required(right)
    elif any(each.type is NONE or isinstance(each.type, Optional) for each in (left, right)):
        same = _or_both_none(scope, left, right, partial(compare, scope, ast.Eq))
        return same if op is ast.Eq else scope.negated(same)
    apart = family_of(left.type) != family_of(right.type) and op not in _MIRRORED
    for name, one, other in ((op, left, right), (_MIRRORED.get(op, op), right, left)):
        found = method_of(one.type, f"__{_METHODS[name]}__")
        if found and not (apart and isinstance(one.type, Collection) and family_of(other.type)):
            if one is right and one is not left and items_of(left.type) and class_of(left.type):
                break  # The left has a tuple's own method, which Python tries first.
            return truth(scope, scope.call(found, one, other))
    if op is ast.NotEq:
        if any(items_of(v.type) and own_method(class_of(v.type), "__eq__") for v in (left, right)):
            scope.refuse("a named tuple's != ignores its __eq__; write `not a == b`")
        return scope.negated(compare(scope, ast.Eq, left, right))
    if is_number(left.type) and is_number(right.type):
        return _compare_numbers(scope, op, scope.number(left), scope.number(right))
    return _compare_others(scope, op, left, right)


def _is_small(value: ir.Expr) -> bool:
    return isinstance(value, ir.Constant) and abs(reading(value.value)) < _EXACT_IN_A_DOUBLE


def _compare_numbers(scope: Scope, op: type, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    """Rounding keeps the order of numbers, so integers need a closer look only if floats tie."""
    rows, sides = BUILT_INS[op], (left, right)
    if all(is_integer(each.type) for each in sides):
        return scope.compute(rows, *sides)
    reals = [scope.convert(each, FLOAT) for each in sides]
    if any(map(_is_small, sides)) or all(each.type in (BOOL, FLOAT) for each in sides):
        return scope.compute(rows, *reals)

    def exactly() -> ir.Expr:
        return scope.compute(rows, scope.apply(numbers.MIXED_ORDER, *sides), scope.constant(0))

    tie = scope.compute(BUILT_INS[ast.Eq], *reals)
    return scope.branch(tie, exactly, lambda: scope.compute(rows, *reals))


def _compare_others(scope: Scope, op: type, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    ordering, run = op is not ast.Eq, getattr(operator, _METHODS[op])
    for one, other, flip in ((left, right, 1), (right, left, -1)):
        if choices_of(one.type) and isinstance(other, ir.Constant):
            return scope.project(one, lambda each: bool(run(*(each, other.value)[::flip])))  # noqa: B023
    families = {family_of(each.type) for each in (left, right)}
    plain = not any(class_of(each.type) for each in (left, right))
    if not ordering and plain and len(families) == 2 and None not in families:
        return scope.constant(False)
    counts = [len(items) for each in (left, right) if (items := items_of(each.type)) is not None]
    type_ = scope.join([left, right])
    part = type_ and incomparable(type_, ordering=ordering)
    if not type_ or part or (ordering and not _has_order(type_)):
        cure = "; compare their items or fields" if type_ else ""
        if any(isinstance(each.type, Array | Vector) for each in (left, right)):
            cure = "; compare their items, as np.array_equal(a, b) and (a == 0).any() do"
        scope.refuse(f"a rule cannot compare {part or left.type} with {part or right.type}{cure}")
    if not ordering and len(set(counts)) == 2:
        return scope.constant(False)
    sides = [scope.convert(each, type_) for each in (left, right)]
    if is_of_integers(type_):
        primitive, step = p.LESS if ordering else p.EQUAL, -1 if op in (ast.Gt, ast.LtE) else 1
        found = scope.apply(primitive, *sides[::step])
        return scope.negated(found) if op in (ast.LtE, ast.GtE) else found
    order = scope.apply(p.ORDER, *sides, scope.constant(p.DIFFERENT if ordering else p.UNKNOWN))
    return scope.compute(BUILT_INS[op], order, scope.constant(0))


def _has_order(type_: Type) -> bool:
    return (
        compared(type_)[1]
        if isinstance(type_, Tuple)
        else type_ is STR or isinstance(type_, Span | Collection)
    )


def _or_both_none(scope: Scope, left: ir.Expr, right: ir.Expr, same: Any) -> ir.Expr:
    def with_some() -> ir.Expr:
        tests = [lambda: scope.is_some(right), lambda: same(scope.some(left), scope.some(right))]
        return scope.all_of(tests)

    if NONE in (left.type, right.type):
        return scope.negated(scope.is_some(right if left.type is NONE else left))
    return scope.branch(scope.is_some(left), with_some, lambda: scope.negated(scope.is_some(right)))


def _identical(scope: Scope, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    types = left.type, right.type
    if any(each is NONE or isinstance(each, Optional) for each in types):
        return _or_both_none(scope, left, right, partial(_identical, scope))
    marks = [bool(choices_of(each)) and not is_text(each) for each in types]
    if (
        isinstance(left, ir.Constant)
        and isinstance(right, ir.Constant)
        and (any(marks) or not is_number(left.type))
    ):
        return scope.constant(left.value is right.value)
    type_ = scope.join([left, right])
    own = isinstance(type_, Collection) and not type_.may_be_constant
    if type_ and (own or type_ is BOOL or isinstance(type_, Row | Among)):
        return scope.apply(p.SAME, scope.convert(left, type_), scope.convert(right, type_))
    if (any(marks) and not all(marks)) or isinstance(type_, Either):
        return scope.constant(False)
    scope.refuse(f"compare {left.type} and {right.type} with == and !=, not with `is`")


def _contains(scope: Scope, whole: ir.Expr, wanted: ir.Expr) -> ir.Expr:
    type_ = whole.type
    if own := own_method(class_of(type_), "__contains__"):
        return truth(scope, scope.call(own, whole, wanted))
    if isinstance(type_, Flags):
        return compare(scope, ast.Eq, binary(scope, ast.BitAnd, whole, wanted), wanted)
    if choices_of(type_) and isinstance(wanted, ir.Constant):
        return scope.project(whole, lambda each: wanted.value in each)
    if (
        isinstance(type_, Tuple)
        and items_of(type_) is not None
        and wanted.type not in (FLOAT, MIXED)
    ):
        tests = [partial(compare, scope, ast.Eq, wanted, each) for each in scope.items(whole)]
        return scope.all_of(tests, conjunction=False)
    found = method_of(type_, "__contains__") or METHODS[tuple]["__contains__"]
    return scope.call(found, whole, wanted)


def _of_two(check: Any, op: type, scope: Scope, a: ir.Expr, b: ir.Expr, /) -> Any:
    return check(scope, op, a, b)


def _of_one(op: type, scope: Scope, a: ir.Expr, /) -> ir.Expr:
    return unary(scope, op, a)


for _op, _name in _METHODS.items():  # The functions of `operator`.
    _two = partial(_of_two, binary if issubclass(_op, ast.operator) else comparison, _op)
    _check = partial(_of_one, _op) if issubclass(_op, ast.unaryop) else _two
    BUILT_INS[_function(_op)] = Intrinsic(_check, _name)
