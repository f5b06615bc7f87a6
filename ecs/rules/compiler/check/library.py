"""The built-in functions, and those of `math`, that give the same bits on every machine."""

import ast
import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from ecs.rules import values
from ecs.rules.compiler import ir
from ecs.rules.compiler.check.constants import fold
from ecs.rules.compiler.check.scope import Scope, constant, converted
from ecs.rules.types import BOOL, FLOAT, INT, NUMBERS, List, Type, Vector, items_of

_Signature = tuple[str, tuple[Type, ...], Type, bool]
"""The C function, what it takes and gives, and whether it can fail."""
_DIRECT: dict[object, _Signature] = {
    math.sqrt: ("sqrt", (FLOAT,), FLOAT, True),
    math.fabs: ("real_abs", (FLOAT,), FLOAT, False),
    math.copysign: ("copysign", (FLOAT, FLOAT), FLOAT, False),
    math.fmod: ("fmod", (FLOAT, FLOAT), FLOAT, True),
    math.remainder: ("remainder", (FLOAT, FLOAT), FLOAT, True),
    math.isnan: ("isnan", (FLOAT,), BOOL, False),
    math.isinf: ("isinf", (FLOAT,), BOOL, False),
    math.isfinite: ("isfinite", (FLOAT,), BOOL, False),
    math.isqrt: ("isqrt", (INT,), INT, True),
    math.gcd: ("gcd", (INT, INT), INT, True),
}
_ROUNDING = {
    int: "trunc", round: "round", math.trunc: "trunc", math.floor: "floor", math.ceil: "ceil",
}  # fmt: skip
_SCALING = {math.radians: math.pi / 180, math.degrees: 180 / math.pi}
_FUNCTIONS = (*_DIRECT, *_ROUNDING, *_SCALING, abs, min, max, float, bool, len, np.array)

_LOOP = "write a for loop"
_ADVICE = {
    **dict.fromkeys(("sum", "any", "all", "sorted", "map", "filter", "next", "list"), _LOOP),
    **dict.fromkeys(
        ("range", "enumerate", "zip", "reversed"), "it belongs after a for loop's `in`"
    ),
    **dict.fromkeys(("print", "breakpoint", "set_trace"), "to debug, set BACKCOURT_RULES=python"),
    **dict.fromkeys(("random", "randint", "uniform", "choice"), "use match.roll"),
    **dict.fromkeys(("time", "monotonic", "perf_counter"), "use match.tick"),
    **{name: f"its bits vary; use systems.{name}" for name in ("sin", "cos", "atan2")},
    **dict.fromkeys(("hypot", "dist", "norm"), "its bits vary; write math.sqrt(x * x + y * y)"),
    "pow": "its bits vary; write x * x",
    "divmod": "use // and %",
    "roll": "use match.roll",
    "where": "write `a if test else b`",
    "clip": "use systems.clamp",
}


def is_library(callee: object) -> bool:
    return any(callee is each for each in _FUNCTIONS)


def refusal(callee: object) -> str | None:
    """Say what to write in place of a function of Python's or numpy's that rules do not have."""
    name, module = getattr(callee, "__name__", str(callee)), getattr(callee, "__module__", None)
    package = (module or "builtins").partition(".")[0]
    if package in ("builtins", "math", "numpy", "random", "time", "pdb") or name == "roll":
        advice = _ADVICE.get(name, "it has Python's operators, and the exact functions of math")
        return f"a rule cannot call {name}: {advice}"
    return None


def call_library(scope: Scope, node: ast.Call, callee: Callable[..., Any]) -> ir.Expr:
    scope.notes.callees[node] = ir.Callee(values.LIBRARY.get(callee, callee))
    if callee is np.array:
        return _vector(scope, node)
    if node.keywords:
        scope.refuse(node, f"in a rule, {callee.__name__} takes no keyword arguments; {_LOOP}")
    given = scope.arguments(node.args)
    if callee is min or callee is max:
        return _extreme(scope, node, callee.__name__, given)
    count = len(_DIRECT[callee][1]) if callee in _DIRECT else 1
    if len(given) != count:
        scope.refuse(node, f"in a rule, {callee.__name__} takes exactly {count} of its arguments")
    if callee is bool:
        return scope.truth(node, given[0])
    if callee in _DIRECT:
        name, types, result, fails = _DIRECT[callee]
        pairs = zip(given, types, strict=True)
        operands = [converted(scope.number(node, each, type_), type_) for each, type_ in pairs]
        return ir.Operation(result, name, operands, fails)
    return _of_one(scope, node, callee, scope.required(given[0]))


def _of_one(scope: Scope, node: ast.Call, callee: Any, value: ir.Expr) -> ir.Expr:
    if callee is len:
        if not isinstance(value.type, List) and items_of(value.type) is None:
            scope.cannot(node, value, "take the length of")
        return ir.Operation(INT, "length", [value])
    if callee is abs and isinstance(value.type, Vector):
        return ir.Operation(value.type, f"vec{value.type.length}_abs", [value])
    value = scope.number(node, value)
    if callee is float:
        return converted(value, FLOAT)
    if callee in _SCALING:
        return ir.Operation(FLOAT, "*", [converted(value, FLOAT), constant(_SCALING[callee])])
    if callee is abs:
        whole = value.type is INT
        scope.notes.converted[node] = value.type
        return ir.Operation(value.type, "abs" if whole else "real_abs", [value], fails=whole)
    return value if value.type is INT else ir.Operation(INT, _ROUNDING[callee], [value], fails=True)


def _extreme(scope: Scope, node: ast.Call, name: str, given: list[ir.Expr]) -> ir.Expr:
    if len(given) == 1:
        whole = scope.required(given[0])
        given = scope.unpack(whole) or scope.cannot(node, whole, f"take the {name} of")
    if not given:
        scope.refuse(node, f"{name} needs numbers")
    numbers = [scope.number(node, each) for each in given]
    type_ = scope.notes.converted[node] = scope.joined(node, [n.type for n in numbers], name)
    name = name if type_ is INT else f"real_{name}"
    operands = [converted(each, type_) for each in numbers]
    return reduce(lambda a, b: ir.Operation(type_, name, [a, b]), operands)


def _vector(scope: Scope, node: ast.Call) -> ir.Expr:
    rest = [*node.args[1:], *(each.value for each in node.keywords if each.arg == "dtype")]
    if len(node.args) + len(node.keywords) == 2 and rest and fold(scope, rest[0]) is np.float32:
        scope.expression(rest[0])
        value = scope.items_required(scope.present(node.args[0]))
        items = items_of(value.type)
        if items and all(each in NUMBERS for each in items):
            return converted(value, Vector(len(items)))
    scope.refuse(node, "in a rule, a vector is made with np.array((x, y, z), np.float32)")
