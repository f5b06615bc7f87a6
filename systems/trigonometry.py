"""Sine, cosine and arctangent with the same bits on every machine, for numbers, columns and rules.

All three work in doubles. Where numpy's own would give float32, the result is rounded to that.
"""

import math
from collections.abc import Callable
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array
from ecs.internal import address_of, in_rules, native
from systems.extension import ffi, lib


@native(address_of(ffi, lib, "systems_rule_sin"))
def sine(angle: float) -> float:
    if math.isinf(angle):
        raise ValueError("an infinite angle has no sine")
    return float(lib.systems_sin(angle))


@native(address_of(ffi, lib, "systems_rule_cos"))
def cosine(angle: float) -> float:
    if math.isinf(angle):
        raise ValueError("an infinite angle has no cosine")
    return float(lib.systems_cos(angle))


@native(address_of(ffi, lib, "systems_rule_atan2"))
def arctangent(y: float, x: float) -> float:
    return float(lib.systems_atan2(y, x))


def _on_columns(each: Callable[..., None], *given: ArrayLike) -> Any:
    columns = [value if isinstance(value, int | float) else np.asarray(value) for value in given]
    dtype = np.result_type(*columns)
    if dtype.kind not in "biuf":
        raise TypeError(f"angles and coordinates must be real numbers, not {dtype}")
    copies = [np.array(column, np.float64, order="C") for column in np.broadcast_arrays(*columns)]
    each(*(ffi.from_buffer("double[]", copy) for copy in copies), copies[0].size)
    return copies[0].astype(np.float32 if dtype == np.float32 else np.float64, copy=False)[()]


@overload
def sin(angle: float) -> float: ...
@overload
def sin(angle: Array) -> Array: ...
@in_rules(sine)
def sin(angle: Any) -> Any:
    """Return the sine of radians. An infinite number raises, and in a column it gives NaN."""
    if isinstance(angle, int | float):
        return sine(angle)
    return _on_columns(lib.systems_sin_each, angle)


@overload
def cos(angle: float) -> float: ...
@overload
def cos(angle: Array) -> Array: ...
@in_rules(cosine)
def cos(angle: Any) -> Any:
    """Return the cosine of radians. An infinite number raises, and in a column it gives NaN."""
    if isinstance(angle, int | float):
        return cosine(angle)
    return _on_columns(lib.systems_cos_each, angle)


@overload
def atan2(y: float, x: float) -> float: ...
@overload
def atan2(y: Array, x: Array | float) -> Array: ...
@overload
def atan2(y: float, x: Array) -> Array: ...
@in_rules(arctangent)
def atan2(y: Any, x: Any) -> Any:
    """Return the angle from the x axis to a point, from -pi to pi."""
    if isinstance(y, int | float) and isinstance(x, int | float):
        return arctangent(y, x)
    return _on_columns(lib.systems_atan2_each, y, x)
