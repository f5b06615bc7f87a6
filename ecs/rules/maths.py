"""What a rule runs in place of `math.sin` and its kin, and of `**` on floats.

Each function gives equal bits on every machine, less than one ulp from the true result, and the
true result itself if a float can hold it. It raises what Python's own does, in a rule or outside.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs.extension import ffi, lib
from ecs.rules.faults import builtin_error
from ecs.rules.native import FunctionT, address_of, native

__tracebackhide__ = True


def _native(function: FunctionT) -> FunctionT:
    return native(address_of(ffi, lib, f"rule_maths_{function.__name__}"))(function)


def _call(name: str, first: float, second: float = 0.0, third: float = 0.0) -> float:
    function = _pointer(name)
    result: float = lib.rule_maths_once(function, first, second, third)
    if not math.isfinite(result):  # A fault always gives NaN or an infinity.
        given = ffi.new("rule_word[]", [{"real": each} for each in (first, second, third)])
        run = ffi.new("rule_run *")
        if fault := function(run, ffi.NULL, given, ffi.new("rule_word *")):
            raise builtin_error(fault, ffi.string(run.message).decode())
    return result


@cache
def _pointer(name: str) -> Any:
    return ffi.addressof(lib, f"rule_maths_{name}")


def for_each(function: Callable[..., float], *columns: NDArray[Any]) -> NDArray[np.float64]:
    """Apply a function of this module to columns. A fault gives NaN or an infinity."""
    shape = np.broadcast_shapes(*(column.shape for column in columns))
    rows, results = np.empty((*shape, len(columns))), np.empty(shape)
    for place, column in enumerate(columns):
        rows[..., place] = column
    given, out = ffi.from_buffer("rule_word[]", rows), ffi.from_buffer("rule_word[]", results)
    lib.rule_maths_each(_pointer(function.__name__), given, len(columns), out, results.size)
    return results


@_native
def sin(angle: float) -> float:
    return _call("sin", angle)


@_native
def cos(angle: float) -> float:
    return _call("cos", angle)


@_native
def tan(angle: float) -> float:
    return _call("tan", angle)


@_native
def asin(y: float) -> float:
    return _call("asin", y)


@_native
def acos(x: float) -> float:
    return _call("acos", x)


@_native
def atan(x: float) -> float:
    return _call("atan", x)


@_native
def exp(x: float) -> float:
    return _call("exp", x)


@_native
def tanh(x: float) -> float:
    return _call("tanh", x)


@_native
def log(x: float) -> float:
    return _call("log", x)


@_native
def log2(x: float) -> float:
    return _call("log2", x)


@_native
def log10(x: float) -> float:
    return _call("log10", x)


@_native
def atan2(y: float, x: float) -> float:
    return _call("atan2", y, x)


@_native
def hypot(x: float, y: float) -> float:
    return _call("hypot", x, y)


@_native
def hypot3(x: float, y: float, z: float = 0.0) -> float:
    return _call("hypot3", x, y, z)


@_native
def pow(base: float, exponent: float) -> float:
    return _call("pow", base, exponent)


@_native
def power(base: float, exponent: float) -> float:
    """`base ** exponent`. What would be a complex number in Python raises `ValueError`."""
    return _call("power", base, exponent)
