"""Geometry on the floor plane. A vector's z, if it has one, is left out of every measure."""

import math

import numpy as np

from ecs import Array


def vector(x: float, y: float) -> Array:
    return np.array((x, y), np.float32)


def hypot(x: float, y: float) -> float:
    """Return the length of (x, y). `systems.hypot` rounds differently, and would change matches."""
    return math.sqrt(x * x + y * y)


def length(v: Array) -> float:
    return hypot(v[0], v[1])


def distance(a: Array, b: Array) -> float:
    return hypot(a[0] - b[0], a[1] - b[1])


def direction(v: Array) -> Array:
    """Return the unit vector along another. A zero vector points along +x."""
    size = length(v)
    return vector(v[0] / size, v[1] / size) if size > 0 else vector(1, 0)


def along(v: Array, way: Array) -> float:
    """Return how far a vector reaches along a unit vector."""
    return float(v[0] * way[0] + v[1] * way[1])


def turned(v: Array) -> Array:
    """Return a vector after a quarter turn from +x toward +y."""
    return vector(-v[1], v[0])


def compass(points: int) -> Array:
    """Return a table of evenly spread unit vectors, by halving angles: 4, 8, 16 or more of them."""
    ring = np.array([[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]])
    while len(ring) < points:
        between = [each / length(each) for each in ring + np.roll(ring, -1, axis=0)]
        ring = np.stack([ring, between], axis=1).reshape(-1, 2)
    return ring.astype(np.float32)
