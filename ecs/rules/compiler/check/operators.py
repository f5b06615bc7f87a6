"""Arithmetic, comparisons and logic."""

import ast
from itertools import pairwise

from ecs.rules.compiler import ir
from ecs.rules.compiler.check.scope import Scope, constant, converted
from ecs.rules.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NUMBERS,
    Member,
    Optional,
    Row,
    Static,
    Type,
    Vector,
    items_of,
    join,
)
from ecs.rules.values import reading

_NAMES: dict[type, str] = {
    ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide",
    ast.FloorDiv: "floor_divide", ast.Mod: "modulo",
    ast.LShift: "shift_left", ast.RShift: "shift_right",
}  # fmt: skip
_PLAIN: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}
_BITWISE: dict[type, str] = {ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"}
_ORDER: dict[type, str] = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_REFUSED: dict[type, str] = {
    ast.Pow: "the bits of ** vary from machine to machine; write x * x, or math.sqrt(x)",
    ast.MatMult: "the bits of @ vary from machine to machine; use systems.dot",
}
_EXACT_IN_A_DOUBLE = 2**53


def unary(scope: Scope, node: ast.UnaryOp) -> ir.Expr:
    if isinstance(node.op, ast.Not):
        return ir.Operation(BOOL, "!", [test(scope, node.operand)])
    value = scope.present(node.operand)
    if isinstance(node.op, ast.Invert):
        if value.type is BOOL:
            scope.refuse(node, "~ of a bool is -1 or -2; write `not`")
        return ir.Operation(INT, "~", [scope.number(node, value, INT)])
    if isinstance(value.type, Vector) and isinstance(node.op, ast.USub):
        return ir.Operation(value.type, f"vec{value.type.length}_negate", [value])
    value = scope.number(node, value)
    if isinstance(node.op, ast.UAdd):
        return value
    if value.type is FLOAT:
        return ir.Operation(FLOAT, "-", [value])
    scope.notes.converted[node] = INT
    return ir.Operation(INT, "negate", [value], fails=True)


def binary(
    scope: Scope, node: ast.expr, op: ast.operator, left: ir.Expr, right: ir.Expr
) -> ir.Expr:
    kind = type(op)
    if kind in _REFUSED:
        scope.refuse(node, _REFUSED[kind])
    left, right = scope.required(left), scope.required(right)
    for side in (left.type, right.type):
        if isinstance(side, Vector):
            return _on_vectors(scope, node, kind, side, left, right)
    if kind in _BITWISE and left.type is right.type is BOOL:
        return ir.Operation(BOOL, _BITWISE[kind], [left, right])
    whole = kind in _BITWISE or kind in (ast.LShift, ast.RShift)
    operands = [scope.number(node, side, INT if whole else FLOAT) for side in (left, right)]
    if kind in _BITWISE:
        return ir.Operation(INT, _BITWISE[kind], operands)
    if FLOAT not in (left.type, right.type):
        return ir.Operation(FLOAT if kind is ast.Div else INT, _NAMES[kind], operands, fails=True)
    operands = [converted(side, FLOAT) for side in operands]
    if kind in _PLAIN:
        return ir.Operation(FLOAT, _PLAIN[kind], operands)
    if kind is ast.Div and isinstance(right, ir.Constant) and right.value != 0:
        return ir.Operation(FLOAT, "/", operands)
    return ir.Operation(FLOAT, f"real_{_NAMES[kind]}", operands, fails=True)


def _on_vectors(
    scope: Scope, node: ast.expr, kind: type, vector: Vector, *sides: ir.Expr
) -> ir.Expr:
    if kind not in (*_PLAIN, ast.Div):
        scope.refuse(node, "vectors take + - * and /; for anything else, work on their items")
    sides = tuple(map(scope.items_required, sides))
    for side in sides:
        items = items_of(side.type) or (side.type,) * vector.length
        if len(items) != vector.length or not all(each in NUMBERS for each in items):
            scope.refuse(node, f"a {vector} cannot be combined with {side.type}")
    operands = [converted(side, vector) for side in sides]
    name = f"vec{vector.length}_{_NAMES[kind]}"
    return ir.Operation(vector, name, operands, fails=kind is ast.Div)


def test(scope: Scope, node: ast.expr) -> ir.Expr:
    """Check an expression of which only the truth matters, so its parts may differ in type."""
    if isinstance(node, ast.BoolOp):
        return ir.Logic(BOOL, isinstance(node.op, ast.And), [test(scope, v) for v in node.values])
    return scope.truth(node, scope.expression(node))


def logic(scope: Scope, node: ast.BoolOp) -> ir.Expr:
    """`a or b` is `a` if that is true, and else `b`."""
    values = [scope.expression(each) for each in node.values]
    type_ = scope.joined(node, [each.type for each in values], "the sides of `and` and `or`")
    conjunction = isinstance(node.op, ast.And)
    if type_ is BOOL:
        return ir.Logic(BOOL, conjunction, values)
    scope.notes.converted[node] = type_
    result = converted(values.pop(), type_)
    for value in reversed(values):
        first, again = scope.save(value)
        kept = converted(again, type_)
        branches = (result, kept) if conjunction else (kept, result)
        result = ir.Choice(type_, scope.truth(node, first), *branches)
    return result


def choice(scope: Scope, node: ast.IfExp) -> ir.Expr:
    holds = test(scope, node.test)
    yes, no = scope.expression(node.body), scope.expression(node.orelse)
    match node.test, node.body, node.orelse:  # `0 if x is None else x` is never None.
        case ast.Compare(ast.Name(a), [ast.Is()], [ast.Constant(None)]), _, ast.Name(b) if a == b:
            no = scope.required(no)
        case ast.Compare(ast.Name(a), [ast.IsNot()], [ast.Constant(None)]), ast.Name(b), _ if (
            a == b
        ):
            yes = scope.required(yes)
    type_ = scope.joined(node, [yes.type, no.type], "both sides of `if` and `else`")
    if yes.type != no.type:
        scope.notes.converted[node] = type_
    return ir.Choice(type_, holds, converted(yes, type_), converted(no, type_))


def compare(scope: Scope, node: ast.Compare) -> ir.Expr:
    """`a < b < c` is `a < b and b < c`, with `b` worked out once."""
    kinds = [type(op) for op in node.ops]
    sides = []
    for index, each in enumerate((node.left, *node.comparators)):
        ordered = any(kind in _ORDER for kind in kinds[max(index - 1, 0) : index + 1])
        value = scope.present(each) if ordered else scope.expression(each)
        sides.append(scope.save(value) if 0 < index < len(kinds) else (value, value))
    tests = [
        _compare_two(scope, node, kind, left, right)
        for kind, ((_, left), (right, _)) in zip(kinds, pairwise(sides), strict=True)
    ]
    return tests[0] if len(tests) == 1 else ir.Logic(BOOL, True, tests)


def _compare_two(
    scope: Scope, node: ast.expr, kind: type, left: ir.Expr, right: ir.Expr
) -> ir.Expr:
    if kind in _ORDER:
        return _compare_numbers(_ORDER[kind], scope.number(node, left), scope.number(node, right))
    if kind in (ast.In, ast.NotIn):
        same = _contains(scope, node, left, right)
    else:
        same = _same(scope, node, left, right, identity=kind in (ast.Is, ast.IsNot))
    return same if kind in (ast.Eq, ast.Is, ast.In) else ir.Operation(BOOL, "!", [same])


def _compare_numbers(symbol: str, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    if left.type is right.type:
        return ir.Operation(BOOL, symbol, [left, right])
    whole = left if left.type is INT else right
    if isinstance(whole, ir.Constant) and abs(reading(whole.value)) <= _EXACT_IN_A_DOUBLE:
        return ir.Operation(BOOL, symbol, [converted(left, FLOAT), converted(right, FLOAT)])
    name = "compare" if whole is left else "compare_real"
    return ir.Operation(BOOL, symbol, [ir.Operation(FLOAT, name, [left, right]), constant(0.0)])


def _same(scope: Scope, node: ast.expr, left: ir.Expr, right: ir.Expr, identity: bool) -> ir.Expr:
    one, other = left.type, right.type
    if NONE in (one, other):
        return ir.Operation(BOOL, "both_none", [left, right])
    if isinstance(one, Optional) or isinstance(other, Optional):
        (left, again), (right, once_more) = scope.save(left), scope.save(right)
        values = [_value_of(again), _value_of(once_more)]
        neither_none = [
            _some(again),
            _some(once_more),
            _same(scope, node, values[0], values[1], identity),
        ]
        both_none = ir.Operation(BOOL, "both_none", [left, right])
        return ir.Logic(BOOL, False, [both_none, ir.Logic(BOOL, True, neither_none)])
    if isinstance(one, Static) and isinstance(other, Static):
        return constant(one == other)
    if one in NUMBERS and other in NUMBERS:
        if identity and not one is other is BOOL:
            scope.refuse(node, "compare numbers with == and !=, not with `is`")
        if one is other:
            return ir.Operation(BOOL, "==", [left, right])
        return _compare_numbers("==", scope.number(node, left), scope.number(node, right))
    if isinstance(one, Row | Member) and join(one, other):
        return ir.Operation(BOOL, "==", [left, right])
    scope.refuse(node, f"a rule cannot compare {one} with {other}; compare their items or fields")


def _some(value: ir.Expr) -> ir.Expr:
    return ir.Operation(BOOL, "!", [ir.Operation(BOOL, "both_none", [value, constant(None)])])


def _value_of(value: ir.Expr) -> ir.Expr:
    return converted(value, value.type.value) if isinstance(value.type, Optional) else value


def _contains(scope: Scope, node: ast.expr, wanted: ir.Expr, among: ir.Expr) -> ir.Expr:
    types: tuple[Type, ...] = items_of(among.type) or scope.cannot(node, among, "look in")
    type_ = scope.joined(node, [wanted.type, *types], "the sides of `in`")
    if not (type_ in (BOOL, INT) or isinstance(type_, Member)):
        scope.refuse(node, f"`in` looks for an integer or an enum's member, not {type_}; use ==")
    return ir.Operation(BOOL, "in", [converted(wanted, type_), among])
