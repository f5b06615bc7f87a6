"""What numpy's functions do to one item. The checker applies them to numbers, or item by item."""

import math
import operator
from typing import Any

import numpy as np

__tracebackhide__ = True


def _alike(a: Any, b: Any) -> Any:
    return (float(a), float(b)) if isinstance(a, float) or isinstance(b, float) else (a, b)


def _minimum(a: Any, b: Any) -> Any:
    a, b = _alike(a, b)
    return a if a < b or a != a else b


def _maximum(a: Any, b: Any) -> Any:
    a, b = _alike(a, b)
    return a if a > b or a != a else b


def _clip(a: Any, low: Any, high: Any) -> Any:
    a = a if low is None else _maximum(low, a)
    return a if high is None else _minimum(high, a)


def _sign(x: Any) -> Any:
    sign = (x > 0) - (x < 0)
    return sign if isinstance(x, int) else float(sign) if x == x else x


def _floor(x: Any) -> Any:
    return x // 1 if math.isfinite(x) else x


def _ceil(x: Any) -> Any:
    return -_floor(-x)


def _round(x: Any) -> Any:
    return math.copysign(round(x), x) if isinstance(x, float) and abs(x) < 2**52 else x


def _square(x: Any) -> Any:
    return x * x


def _both(a: Any, b: Any) -> bool:
    return bool(a and b)


def _either(a: Any, b: Any) -> bool:
    return bool(a or b)


UFUNCS: dict[Any, Any] = {
    np.abs: abs, np.minimum: _minimum, np.maximum: _maximum, np.clip: _clip, np.sign: _sign,
    np.floor: _floor, np.ceil: _ceil, np.round: _round, np.square: _square, np.mod: operator.mod,
    np.deg2rad: math.radians, np.rad2deg: math.degrees, np.arcsin: math.asin, np.arccos: math.acos,
    np.arctan: math.atan, np.arctan2: math.atan2, np.logical_and: _both, np.logical_or: _either,
}  # fmt: skip
_AS_IN_MATH = "sqrt hypot sin cos tan tanh exp log log2 log10 radians degrees copysign fabs fmod"
for _name in (*_AS_IN_MATH.split(), "isnan", "isinf", "isfinite"):
    UFUNCS[getattr(np, _name)] = getattr(math, _name)
