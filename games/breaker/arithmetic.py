"""Arithmetic on columns, written so that it gives the same bits on any machine and in any batch."""

import numpy as np

from ecs import Array
from systems import clamp


def clamp_abs(values: Array, most: float) -> Array:
    """Keep values between `-most` and `most`."""
    return clamp(values, -most, most)


def rank_in_match(matches: Array) -> Array:
    """Number events from 0 within each match, given their `match` column, which is sorted."""
    return np.arange(len(matches)) - matches.searchsorted(matches)
