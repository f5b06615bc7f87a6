"""`clamp` and `dot` for systems, since numpy's own give different bits on different machines."""

from collections.abc import Sequence
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array
from ecs.internal import in_rules

__tracebackhide__ = True
Number = TypeVar("Number", bound=float)
Triple = tuple[float, float, float]


def clamp_number(values: Number, low: Number, high: Number) -> Number:
    return low if values < low else high if values > high else values


@overload
def clamp(values: Array, low: ArrayLike, high: ArrayLike) -> Array: ...
@overload
def clamp(values: int, low: int, high: int) -> int: ...
@overload
def clamp(values: float, low: float, high: float) -> float: ...
@in_rules(clamp_number)
def clamp(values: Any, low: Any, high: Any) -> Any:
    """Keep values between two bounds, in place of `np.clip`. A rule clamps one number."""
    return np.where(values < low, low, np.where(values > high, high, values))


def dot_of_two(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@in_rules(dot_of_two)
def dot(a: Array | Sequence[float], b: Array | Sequence[float]) -> Any:
    """Return the dot product of each pair of 3-vectors, in place of `@` or `np.vecdot`.

    In a rule, it takes two vectors or tuples, and works in doubles.
    """
    a, b = np.asanyarray(a), np.asanyarray(b)
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]
