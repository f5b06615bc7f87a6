"""Applies an operator, or a function of numpy's, to each item of some arrays."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from ecs.rules.compiler import ir
from ecs.rules.compiler.check import arrays
from ecs.rules.compiler.check.scope import Scope
from ecs.rules.compiler.library.arrays import mapped
from ecs.rules.types.definitions import BOOL, FLOAT, MIXED, NONE, Array, Type, Vector
from ecs.rules.types.traits import is_number


def _samples(type_: Type) -> list[Any]:
    """Return values on which numpy can show what type it gives."""
    if isinstance(type_, Array | Vector):
        return [np.zeros(0, getattr(type_, "dtype", np.float32))]
    known: dict[Type, list[Any]] = {BOOL: [True], FLOAT: [1.0], MIXED: [1, 1.0], NONE: [None]}
    return known.get(type_, [1])


def apply(scope: Scope, original: Callable[..., Any], on_items: object, *given: ir.Expr) -> ir.Expr:
    """`original` is what Python would call. `on_items` is its like for numbers alone."""
    values = [each if each.type is NONE else scope.required(each) for each in given]
    if not any(arrays.dimensions(each.type) for each in values):
        return scope.call(on_items, *values)
    values = [
        v if is_number(v.type) or v.type is NONE else scope.call(np.asarray, v) for v in values
    ]
    cases = list(product(*(_samples(each.type) for each in values)))
    try:
        dtype, *others = {original(*case).dtype for case in cases}
    except TypeError:
        scope.refuse(f"numpy cannot do this to {' and '.join(str(each.type) for each in values)}")
    if others:
        scope.refuse("an array's type would depend on this number's; call int() or float() on it")
    if np.result_type(*(each for each in cases[0] if each is not None)) == np.float32:
        values = [
            scope.item(scope.convert(each, Vector(1)), 0) if is_number(each.type) else each
            for each in values
        ]
    shaped = max(values, key=lambda each: arrays.dimensions(each.type))
    return scope.call(mapped, scope.constant(dtype), scope.constant(on_items), shaped, *values)
