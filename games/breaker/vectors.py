"""Arithmetic on columns, written so that it gives the same bits on any machine and in any batch."""

import numpy as np

from ecs import Array


def dot(a: Array, b: Array) -> Array:
    product: Array = a[:, 0] * b[:, 0] + a[:, 1] * b[:, 1] + a[:, 2] * b[:, 2]
    return product


def limited(values: Array, most: float) -> Array:
    """Keep values between `-most` and `most`."""
    return np.where(values > most, most, np.where(values < -most, -most, values))


def turns(matches: Array) -> Array:
    """Number events from 0 within each match, given their `match` column, which is sorted."""
    return np.arange(len(matches)) - matches.searchsorted(matches)
