"""Keeps an integer exact that is masked or reduced at once, however large it is on the way.

The operands under `&` or `%` are worked out first, and the operators between them wait as a tree.
Under a mask of up to 64 bits the tree is then done in words that wrap round, and under a remainder
in residues. What needs a whole value, as the left of `>>` does, is done in 192 bits.
"""

import ast
from typing import NamedTuple

from ecs.rules.compiler import ir
from ecs.rules.compiler.check import operators
from ecs.rules.compiler.check.scope import Scope
from ecs.rules.compiler.library import numbers
from ecs.rules.types.definitions import BIG, BOOL, INT, Flags
from ecs.rules.types.traits import is_integer

_GROWING = ast.Add, ast.Sub, ast.Mult, ast.LShift, ast.Pow
_COUNTED = ast.LShift, ast.RShift, ast.Pow
"""Their right operands are counts, which are never reduced."""
REDUCING = ast.BitAnd, ast.Mod
_WORD = 2**64


class Tree(NamedTuple):
    op: type
    left: "Tree | ir.Expr"
    right: "Tree | ir.Expr"


Operand = Tree | ir.Expr


def operand(scope: Scope, node: ast.expr) -> Operand:
    match node:
        case ast.BinOp(left, op, right) if not isinstance(op, REDUCING):
            return grown(scope, type(op), operand(scope, left), operand(scope, right))
        case ast.UnaryOp(ast.USub() | ast.Invert() as op, inner):
            value = operand(scope, inner)
            if isinstance(value, ir.Expr) and (value.type not in (INT, BIG) or _is_fixed(value)):
                return operators.unary(scope, type(op), value)
            if isinstance(op, ast.USub):
                return Tree(ast.Sub, scope.constant(0), value)
            return grown(scope, ast.BitXor, value, scope.constant(-1))
    return scope.present(node)


def grown(scope: Scope, op: type, left: Operand, right: Operand) -> Operand:
    """Return an operation as a tree if it is on integers, and could outgrow them."""
    sides, leaves = (left, right), [each for each in (left, right) if isinstance(each, ir.Expr)]
    waits = op is not ast.Div and op is not ast.MatMult and (op in _GROWING or len(leaves) < 2)
    waits &= all(is_integer(each.type) for each in leaves)
    waits &= op in _GROWING or not any(isinstance(each.type, Flags) for each in leaves)
    count = right.value if isinstance(right, ir.Constant) and op in _COUNTED and waits else 0
    if waits and count >= 0 and (count > 64 or not all(map(_is_fixed, sides))):
        return Tree(op, left, right)
    return operators.binary(scope, op, plain(scope, left), plain(scope, right))


def reduced(scope: Scope, op: type, left: Operand, right: Operand) -> ir.Expr:
    """`left & right`, or `left % right`."""
    leaves = [each for each in (left, right) if isinstance(each, ir.Expr)]
    small = len(leaves) == 2 and all(each.type is not BIG for each in leaves)
    whole = all(each.type in (BOOL, INT, BIG) for each in leaves)
    if small or not whole or all(map(_is_fixed, (left, right))):
        return operators.binary(scope, op, plain(scope, left), plain(scope, right))
    if op is ast.BitAnd and (
        _is_fixed(left) or (isinstance(right, Tree) and not isinstance(left, Tree))
    ):
        left, right = right, left
    bound = _exact(scope, right) if _has_count(right) else plain(scope, right)
    modulus = int(bound.value) if op is ast.Mod and isinstance(bound, ir.Constant) else 0
    if 0 < modulus <= _WORD and modulus.bit_count() == 1:
        return _masked(scope, left, scope.constant(modulus - 1))
    if op is ast.BitAnd:
        return _masked(scope, left, bound)
    value = _exact(scope, left) if bound.type is BIG else _residue(scope, left, bound)
    return operators.binary(scope, op, value, bound)


def plain(scope: Scope, value: Operand) -> ir.Expr:
    if isinstance(value, ir.Expr):
        return value
    return operators.binary(scope, value.op, plain(scope, value.left), plain(scope, value.right))


def _is_fixed(value: Operand) -> bool:
    return isinstance(value, ir.Constant)


def _has_count(value: Operand) -> bool:
    """Tell whether a mask or a modulus is such as `(1 << bits) - 1`, which may need 64 bits."""
    return isinstance(value, Tree) and (value.op in _COUNTED or any(map(_has_count, value[1:])))


def _exact(scope: Scope, value: Operand) -> ir.Expr:
    if isinstance(value, ir.Expr):
        return scope.convert(value, BIG)
    left = _exact(scope, value.left)
    right = (plain if value.op in _COUNTED else _exact)(scope, value.right)
    if value.op is ast.Pow:
        return scope.compute(numbers.POWERS, left, right)
    return scope.convert(operators.binary(scope, value.op, left, right), BIG)


def _masked(scope: Scope, value: Operand, mask: ir.Expr) -> ir.Expr:
    def wrapping() -> ir.Expr:
        word = _low_word(scope, Tree(ast.BitAnd, value, mask))
        return scope.apply(numbers.UNSIGNED, word) if mask.type is BIG else word

    def unbounded() -> ir.Expr:
        whole = (_exact if mask.type is BIG else plain)(scope, value)
        return operators.binary(scope, ast.BitAnd, whole, mask)

    tests = [lambda: operators.compare(scope, ast.GtE, mask, scope.constant(0))]
    tests += [lambda: operators.compare(scope, ast.Lt, mask, scope.constant(_WORD))] * (
        mask.type is BIG
    )
    return scope.branch(scope.all_of(tests), wrapping, unbounded)


def _low_word(scope: Scope, value: Operand) -> ir.Expr:
    if isinstance(value, Tree) and value.op in numbers.WRAPPING:
        left = _low_word(scope, value.left)
        right = (plain if value.op in _COUNTED else _low_word)(scope, value.right)
        return scope.apply(numbers.WRAPPING[value.op], left, right)
    leaf = _exact(scope, value) if isinstance(value, Tree) else value
    return scope.apply(numbers.LOW_WORD, leaf) if leaf.type is BIG else leaf


def _residue(scope: Scope, value: Operand, modulus: ir.Expr) -> ir.Expr:
    if isinstance(value, Tree) and value.op is ast.LShift:
        value = Tree(ast.Mult, value.left, Tree(ast.Pow, scope.constant(2), value.right))
    if isinstance(value, Tree) and value.op in numbers.RESIDUES:
        left = _residue(scope, value.left, modulus)
        counted = value.op in _COUNTED
        right = plain(scope, value.right) if counted else _residue(scope, value.right, modulus)
        return scope.apply(numbers.RESIDUES[value.op], left, right, modulus)
    leaf = _exact(scope, value) if isinstance(value, Tree) else value
    return scope.apply(numbers.RESIDUE, leaf, modulus) if leaf.type is BIG else leaf
