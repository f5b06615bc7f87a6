"""What to use in a system where numpy's own function gives bits that vary."""

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array


def clamp(values: Array, low: ArrayLike, high: ArrayLike) -> Array:
    """Keep values between two bounds, in place of `np.clip`."""
    return np.where(values < low, low, np.where(values > high, high, values))


def dot(a: Array, b: Array) -> Array:
    """Return the dot product of each pair of 3-vectors, in place of `@` or `np.vecdot`."""
    products: Array = a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]
    return products
