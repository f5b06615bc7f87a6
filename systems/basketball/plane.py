"""Arithmetic on the floor plane, from operations that give the same bits on every machine."""

import numpy as np

from ecs import Array


def where_true(mask: Array) -> Array:
    """Like `np.flatnonzero` for one axis, in a quarter of the time on a few rows."""
    return mask.nonzero()[0]


def length(x: Array, y: Array) -> Array:
    lengths: Array = np.sqrt(x * x + y * y)
    return lengths


def direction(x: Array, y: Array) -> tuple[Array, Array]:
    """Return unit vectors. A zero vector points along +x."""
    size = length(x, y)
    none = size == 0
    size = size + none
    return (x + none) / size, y / size


def shortened(size: Array, limit: float) -> Array:
    """Return the factor, at most 1, that brings vectors of these lengths within a limit."""
    return limit / np.where(size > limit, size, limit)


def compass(points: int) -> Array:
    """Return evenly spread unit vectors, found by halving angles: 4, 8, 16 or more of them."""
    ring = np.array([[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]])
    while len(ring) < points:
        between = np.stack(direction(*(ring + np.roll(ring, -1, axis=0)).T), axis=1)
        ring = np.stack([ring, between], axis=1).reshape(-1, 2)
    return ring.astype(np.float32)
