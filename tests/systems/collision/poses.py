"""Seeded shapes of about one unit in size, in the poses that trip collision code."""

import itertools
import os

import numpy as np

from systems.collision import BOX, CAPSULE, SPHERE
from tests.systems.collision.reference import Solids, rotate, unit

EFFORT = int(os.environ.get("COLLISION_EFFORT", "1"))
"""Multiplies the number of cases in each property test."""
KINDS = {"sphere": SPHERE, "box": BOX, "capsule": CAPSULE}
_WHOLE = np.array(list(itertools.product((-1.0, 0.0, 1.0), repeat=4)))
RIGHT_ANGLES = unit(_WHOLE[np.isin(np.count_nonzero(_WHOLE, axis=1), (1, 2, 4))])


def _solids(kind, size, position, rotation):
    kind = np.broadcast_to(kind, len(size))
    used = np.stack([np.ones(len(size), bool), kind != SPHERE, kind == BOX], axis=1)
    return Solids(kind, size * used, position, rotation)


def _product(p, q):
    (u, s), (v, t) = (p[:, :3], p[:, 3:]), (q[:, :3], q[:, 3:])
    return np.c_[s * v + t * u + np.cross(u, v), s * t - (u * v).sum(axis=1, keepdims=True)]


def scattered(rng, kind, count):
    size, position = rng.uniform(0.1, 1, (count, 3)), rng.uniform(-1, 1, (count, 3))
    return _solids(kind, size, position, rng.normal(size=(count, 4)))


def snapped(rng, kind, count):
    """On a grid and at right angles, so that faces are flush and centres coincide."""
    size, position = rng.integers(1, 5, (count, 3)) / 4, rng.integers(-3, 4, (count, 3)) / 4
    return _solids(kind, size, position, rng.choice(RIGHT_ANGLES, count))


def flattened(rng, kind, count):
    """Snapped, with sizes of zero or nearly: plates, rods and points."""
    shapes = snapped(rng, kind, count)
    size = shapes.size * rng.choice([0, 1e-4, 1, 1], (count, 3))
    return Solids(kind, size, shapes.position * rng.integers(0, 2, (count, 3)), shapes.rotation)


def diagonal(rng, kind, count):
    """Snapped, and turned by eighths of a circle, so that edges cross and meet corners."""
    shapes = snapped(rng, kind, count)
    eighth = np.c_[np.eye(3) * np.sin(np.pi / 8), np.full(3, np.cos(np.pi / 8))]
    return Solids(*shapes.columns[:3], _product(shapes.rotation, rng.choice(eighth, count)))


def nudged(rng, kind, count):
    """All but snapped: nearly parallel and nearly flush, by every order of magnitude."""
    shapes = snapped(rng, kind, count)

    def noise(width):
        some = rng.integers(0, 2, (count, width))
        return rng.normal(size=(count, width)) * some * 10 ** rng.uniform(-14, -2, (count, 1))

    return Solids(kind, shapes.size, shapes.position + noise(3), shapes.rotation + noise(4))


def tilted(rng, kind, count):
    """Snapped to a grid that is itself turned, so that parallels hold only up to rounding."""
    shapes = snapped(rng, kind, count)
    grid = np.random.default_rng(count).normal(size=(count, 4))
    return Solids(kind, shapes.size, rotate(grid, shapes.position), _product(grid, shapes.rotation))


POSES = [scattered, snapped, flattened, diagonal, nudged, tilted]
