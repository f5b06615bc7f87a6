"""`math`'s functions with the same bits on every machine, for numbers, columns and rules.

All work in doubles, and round the result to float32 where numpy's own function would give float32.
A bad number raises what Python raises. A bad row of a column gives NaN or an infinity.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast, overload

import numpy as np

from ecs import Array
from ecs.internal import in_rules, maths

__tracebackhide__ = True
Real = TypeVar("Real", float, Array)


def _result_type(*columns: Any) -> type:
    dtype = np.result_type(*columns)
    if dtype.kind not in "biuf":
        raise TypeError(f"the arguments must be real numbers, not {dtype}")
    return np.float32 if dtype == np.float32 else np.float64


def _rounded(results: Array, dtype: type) -> Any:
    with np.errstate(over="ignore"):
        return results.astype(dtype, copy=False)[()]


def _apply(function: Callable[..., float], *given: Any) -> Any:
    if all(isinstance(value, int | float) for value in given):
        return function(*given)
    columns = [value if isinstance(value, int | float) else np.asarray(value) for value in given]
    dtype = _result_type(*columns)
    return _rounded(maths.for_each(function, *map(np.asarray, columns)), dtype)


@in_rules(maths.sin)
def sin(angle: Real) -> Real:
    """Return the sine of an angle in radians."""
    return cast("Real", _apply(maths.sin, angle))


@in_rules(maths.cos)
def cos(angle: Real) -> Real:
    """Return the cosine of an angle in radians."""
    return cast("Real", _apply(maths.cos, angle))


@in_rules(maths.tan)
def tan(angle: Real) -> Real:
    """Return the tangent of an angle in radians."""
    return cast("Real", _apply(maths.tan, angle))


@in_rules(maths.asin)
def asin(y: Real) -> Real:
    """Return the angle whose sine is y, from -pi/2 to pi/2."""
    return cast("Real", _apply(maths.asin, y))


@in_rules(maths.acos)
def acos(x: Real) -> Real:
    """Return the angle whose cosine is x, from 0 to pi."""
    return cast("Real", _apply(maths.acos, x))


@in_rules(maths.atan)
def atan(x: Real) -> Real:
    """Return the angle whose tangent is x, from -pi/2 to pi/2."""
    return cast("Real", _apply(maths.atan, x))


@in_rules(maths.exp)
def exp(x: Real) -> Real:
    """Return e to a power."""
    return cast("Real", _apply(maths.exp, x))


@in_rules(maths.tanh)
def tanh(x: Real) -> Real:
    """Return the hyperbolic tangent."""
    return cast("Real", _apply(maths.tanh, x))


@in_rules(maths.log)
def log(x: Real) -> Real:
    """Return the natural logarithm."""
    return cast("Real", _apply(maths.log, x))


@in_rules(maths.log2)
def log2(x: Real) -> Real:
    """Return the logarithm to base 2."""
    return cast("Real", _apply(maths.log2, x))


@in_rules(maths.log10)
def log10(x: Real) -> Real:
    """Return the logarithm to base 10."""
    return cast("Real", _apply(maths.log10, x))


@overload
def atan2(y: float, x: float) -> float: ...
@overload
def atan2(y: Array, x: Array | float) -> Array: ...
@overload
def atan2(y: float, x: Array) -> Array: ...
@in_rules(maths.atan2)
def atan2(y: Any, x: Any) -> Any:
    """Return the angle from the x axis to a point, from -pi to pi."""
    return _apply(maths.atan2, y, x)


@overload
def pow(base: float, exponent: float) -> float: ...
@overload
def pow(base: Array, exponent: Array | float) -> Array: ...
@overload
def pow(base: float, exponent: Array) -> Array: ...
@in_rules(maths.pow)
def pow(base: Any, exponent: Any) -> Any:
    """Return a base to a power, in place of `**`."""
    return _apply(maths.pow, base, exponent)


@overload
def hypot(x: float, y: float, z: float = 0.0) -> float: ...
@overload
def hypot(x: Array, y: Array | float, z: Array | float = 0.0) -> Array: ...
@overload
def hypot(x: float, y: Array, z: Array | float = 0.0) -> Array: ...
@in_rules(maths.hypot3)
def hypot(x: Any, y: Any, z: Any = 0.0) -> Any:
    """Return the length of a vector in two or three dimensions."""
    return _apply(maths.hypot3, x, y, z)


def dist_of_two(p: Array, q: Array) -> float:
    assert len(p) == len(q)
    assert 2 <= len(p) <= 3
    z = float(p[-1]) - float(q[-1]) if len(p) == 3 else 0.0
    return maths.hypot3(float(p[0]) - float(q[0]), float(p[1]) - float(q[1]), z)


@in_rules(dist_of_two)
def dist(p: Array | Sequence[float], q: Array | Sequence[float], /) -> Any:
    """Return the distance between each pair of points, which lie along the last axis."""
    p, q = np.asarray(p), np.asarray(q)
    if p.shape[-1:] != q.shape[-1:] or p.shape[-1:] not in ((2,), (3,)):
        raise ValueError(f"points need 2 or 3 coordinates, not shapes {p.shape} and {q.shape}")
    dtype, apart = _result_type(p, q), np.subtract(p, q, dtype=np.float64)
    return _rounded(np.asarray(hypot(*np.moveaxis(apart, -1, 0))), dtype)
