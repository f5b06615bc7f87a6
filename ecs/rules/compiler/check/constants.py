"""Works out, while compiling, the expressions that name only constants."""

import ast
import operator
from collections.abc import Callable
from enum import Enum
from types import MethodType, ModuleType
from typing import Any

import numpy as np

from ecs.errors import EcsError
from ecs.rules.compiler import ir
from ecs.rules.compiler.check.scope import Scope, constant
from ecs.rules.compiler.source import UNKNOWN
from ecs.rules.faults import Fault
from ecs.rules.types import Static, names_of
from ecs.rules.values import convert
from ecs.schema.component import Component

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow,
    ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor,
    ast.LShift: operator.lshift, ast.RShift: operator.rshift,
    ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert,
}  # fmt: skip
_UNCHANGING = (ModuleType, type, Enum, Component, np.ndarray)


def checked_constant(scope: Scope, node: ast.expr, value: Any) -> ir.Constant:
    made = scope.notes.constants[node] = constant(value)
    try:
        convert(value, made.type)
    except Fault:
        scope.refuse(node, "this constant holds an integer that does not fit 64 bits")
    except EcsError as error:
        scope.refuse(node, str(error))
    return made


def fold(scope: Scope, node: ast.expr) -> Any:
    """Return an expression's value, or UNKNOWN. One that would fail is left to fail as it runs."""
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name) if name in scope.locals:
            type_ = scope.function.variables.get(name)
            known = isinstance(type_, Static) and name in (scope.assigned or ())
            return type_.value if known and isinstance(type_, Static) else UNKNOWN
        case ast.Name(name):
            return scope.source.look_up(name)
        case ast.Attribute(base) if (owner := fold(scope, base)) is not UNKNOWN:
            return _attribute(scope, node, owner)
        case ast.Subscript(base, index):
            whole = fold(scope, base)
            if isinstance(whole, tuple | np.ndarray):
                return _apply(_item, whole, fold(scope, index))
        case ast.Slice(lower, upper, step):
            parts = (part and fold(scope, part) for part in (lower, upper, step))
            return _apply(slice, *parts)
        case ast.Tuple(items):
            return _apply(lambda *values: values, *(fold(scope, each) for each in items))
        case ast.UnaryOp(op, operand):
            return _arithmetic(op, fold(scope, operand))
        case ast.BinOp(left, op, right) if (first := fold(scope, left)) is not UNKNOWN:
            return _arithmetic(op, first, fold(scope, right))
        case ast.Call(function, arguments, []) if _is_pure(callee := fold(scope, function)):
            return _apply(callee, *(fold(scope, each) for each in arguments))
    return UNKNOWN


def _is_pure(callee: Any) -> bool:
    """These make `float("inf")`, `len(TABLE)` and `Shape.sphere(RADIUS)` constants."""
    if isinstance(callee, MethodType):
        return isinstance(callee.__self__, type) and issubclass(callee.__self__, Component)
    return callee is float or callee is len


def _attribute(scope: Scope, node: ast.Attribute, owner: Any) -> Any:
    if not (isinstance(owner, _UNCHANGING) or names_of(type(owner))):
        kind = type(owner).__name__
        scope.refuse(node, f"this {kind} could change; keep constants in a frozen dataclass")
    try:
        return getattr(owner, node.attr)
    except AttributeError as error:
        scope.refuse(node, str(error))


def _item(whole: Any, index: Any) -> Any:
    parts = index if isinstance(index, tuple) else (index,)
    plain = all(isinstance(part, int | np.integer | slice) for part in parts)
    return whole[index] if plain and bool not in map(type, parts) else UNKNOWN


def _arithmetic(op: ast.AST, *operands: Any) -> Any:
    numbers = [each.item() if isinstance(each, np.generic) else each for each in operands]
    if type(op) not in _OPERATORS or not all(isinstance(each, int | float) for each in numbers):
        return UNKNOWN
    exact = all(isinstance(each, int) for each in numbers) and 0 <= numbers[-1] <= 64
    if isinstance(op, ast.Pow | ast.LShift) and not exact:
        return UNKNOWN
    if isinstance(op, ast.Invert) and isinstance(numbers[0], bool):
        return UNKNOWN
    return _apply(_OPERATORS[type(op)], *numbers)


def _apply(function: Callable[..., Any], *operands: Any) -> Any:
    if any(each is UNKNOWN for each in operands):
        return UNKNOWN
    try:
        return function(*operands)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return UNKNOWN
