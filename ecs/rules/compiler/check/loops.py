"""What a for loop can go over. Each has a length, and an item for each index below that."""

import ast
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

from ecs.extension import lib
from ecs.rules import values
from ecs.rules.compiler import ir
from ecs.rules.compiler.check.constants import fold
from ecs.rules.compiler.check.scope import Scope, constant, converted
from ecs.rules.types import BOOL, INT, List, Tuple, Vector, items_of

Keep = Callable[[ir.Expr], ir.Expr]
"""Works a value out before the loop, and returns what reads it inside."""


class Items(NamedTuple):
    length: ir.Expr
    at: Callable[[ir.Expr], ir.Expr]


def items(scope: Scope, node: ast.expr, keep: Keep) -> Items:
    callee: Any = fold(scope, node.func) if isinstance(node, ast.Call) else None
    if isinstance(node, ast.Call) and any(callee is each for each in _CALLS):
        scope.notes.callees[node] = ir.Callee(values.LIBRARY.get(callee, callee))
        return _CALLS[callee](scope, node, keep)
    value = scope.present(node)
    if isinstance(value.type, List):
        type_, count = value.type.item, None
    else:
        types = items_of(value.type) or scope.cannot(node, value, "loop over")
        type_, count = scope.joined(node, types, "the items of a loop"), constant(len(types))
        if not isinstance(value.type, Vector):
            value = converted(value, Tuple((type_,) * len(types)))
    kept = keep(value)
    length = count or ir.Operation(INT, "length", [kept])
    return Items(length, lambda index: ir.Item(type_, kept, index, safe=True))


def _range(scope: Scope, node: ast.Call, keep: Keep) -> Items:
    given = [keep(scope.number(node, each, INT)) for each in scope.arguments(node.args)]
    if node.keywords or not 1 <= len(given) <= 3:
        scope.refuse(node, "range takes one, two or three integers")
    if len(given) == 1:
        return Items(given[0], lambda index: index)
    start, stop, step = (*given, constant(1))[:3]
    length = keep(ir.Operation(INT, "range_length", [start, stop, step], fails=True))
    return Items(length, lambda index: ir.Operation(INT, "range_item", [start, step, index]))


def _enumerate(scope: Scope, node: ast.Call, keep: Keep) -> Items:
    given = [*node.args, *(each.value for each in node.keywords if each.arg == "start")]
    if not node.args or len(given) != len(node.args) + len(node.keywords) or len(given) > 2:
        scope.refuse(node, "enumerate takes a sequence, and perhaps a start")
    inner = items(scope, given[0], keep)
    if len(given) == 1:
        return Items(inner.length, lambda index: _pack(index, inner.at(index)))
    start = keep(scope.integer(given[1]))

    def at(index: ir.Expr) -> ir.Expr:
        item, number = inner.at(index), ir.Operation(INT, "add", [start, index], fails=True)
        return ir.Pack(Tuple((INT, item.type)), [item, number], [1, 0])

    return Items(inner.length, at)


def _zip(scope: Scope, node: ast.Call, keep: Keep) -> Items:
    options = {each.arg: fold(scope, each.value) for each in node.keywords}
    strict = options.pop("strict", False)
    if not node.args or options or not isinstance(strict, bool):
        scope.refuse(node, "zip takes sequences, and perhaps strict=True or strict=False")
    for each in node.keywords:
        scope.expression(each.value)
    parts = [items(scope, each, keep) for each in node.args]
    shortest, longest = (_extreme(name, [part.length for part in parts]) for name in ("min", "max"))

    def at(index: ir.Expr) -> ir.Expr:
        if strict:  # As in Python, the mismatch shows when the shortest has run out.
            within = ir.Operation(BOOL, "<", [index, shortest])
            operands = [within, constant(lib.RULE_LENGTHS), index]
            first, index = scope.save(ir.Operation(INT, "provided", operands, fails=True))
            return _pack(parts[0].at(first), *(part.at(index) for part in parts[1:]))
        return _pack(*(part.at(index) for part in parts))

    return Items(longest if strict else shortest, at)


def _reversed(scope: Scope, node: ast.Call, keep: Keep) -> Items:
    if len(node.args) != 1 or node.keywords:
        scope.refuse(node, "reversed takes one sequence")
    inner = items(scope, node.args[0], keep)
    if isinstance(node.args[0], ast.Call) and fold(scope, node.args[0].func) in (
        enumerate,
        zip,
        reversed,
    ):
        scope.refuse(node, "reversed takes a range or a sequence; reverse each sequence by itself")
    last = ir.Operation(INT, "-", [inner.length, constant(1)])
    return Items(inner.length, lambda index: inner.at(ir.Operation(INT, "-", [last, index])))


def _extreme(name: str, lengths: list[ir.Expr]) -> ir.Expr:
    return reduce(lambda one, other: ir.Operation(INT, name, [one, other]), lengths)


def _pack(*parts: ir.Expr) -> ir.Expr:
    return ir.Pack(Tuple(tuple(part.type for part in parts)), parts, range(len(parts)))


_CALLS: dict[object, Callable[[Scope, ast.Call, Keep], Items]] = {
    range: _range, enumerate: _enumerate, zip: _zip, reversed: _reversed,
}  # fmt: skip
