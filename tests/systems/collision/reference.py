"""What the right answers are, by brute force in float64. It shares nothing with the library.

Every shape is a core grown by a radius, and every core is a sum of up to three segments, its
*arms*. Two shapes overlap along a direction by the sum of their reaches along it, less the distance
between their centres. Their depth is the least overlap along any direction; below zero, it is the
gap between them.
"""

import itertools

import numpy as np

from systems.collision import BOX, CAPSULE, SPHERE, Shapes

TOUCHING = 1e-5
DEPTH = 2e-4
SIGNS = np.array(list(itertools.product((-1.0, 1.0), repeat=6)))
ASKEW = np.array([[0.3, 0.5, 0.81], [0.7, -0.6, 0.2]])


def dot(u, v):
    return (u * v).sum(axis=-1)


def length(v):
    return np.sqrt(dot(v, v))


def unit(v):
    size = length(v)[..., None]
    return np.divide(v, size, out=np.zeros_like(v), where=size > 0)


def rotate(quaternion, v):
    q = unit(np.asarray(quaternion, np.float64))
    twice = 2 * np.cross(q[..., :3], v)
    return v + q[..., 3:] * twice + np.cross(q[..., :3], twice)


class Solids:
    """Rows of shapes, rounded to float32 as the library rounds them."""

    def __init__(self, kind, size, position, rotation=(0, 0, 0, 1)):
        self.position = np.atleast_2d(np.float32(position)).astype(np.float64)
        count = len(self.position)
        self.kind = np.broadcast_to(kind, count)
        self.size = np.broadcast_to(np.float32(size), (count, 3)).astype(np.float64)
        self.rotation = np.broadcast_to(np.float32(rotation), (count, 4)).astype(np.float64)
        boxy = self.kind == BOX
        self.radius = np.where(boxy, 0, self.size[:, 0])
        self.half = self.size * (boxy[:, None] + np.outer(self.kind == CAPSULE, (0, 1, 0)))
        self.axes = rotate(self.rotation[:, None], np.eye(3))
        self.arms = self.axes * self.half[..., None]

    def __len__(self):
        return len(self.kind)

    def __getitem__(self, rows):
        return Solids(*(column[rows] for column in self.columns))

    def __add__(self, other):
        return Solids(*map(np.concatenate, zip(self.columns, other.columns, strict=True)))

    def __repr__(self):
        return f"Solids{tuple(column.tolist() for column in self.columns)}"

    @property
    def columns(self):
        return self.kind, self.size, self.position, self.rotation

    def shapes(self, **options):
        return Shapes(*self.columns, **options)

    def moved(self, by):
        return Solids(self.kind, self.size, self.position + by, self.rotation)

    def reach(self, directions):
        """How far each shape extends from its centre along each of its (k, 3) unit directions."""
        return np.abs(directions @ self.arms.transpose(0, 2, 1)).sum(axis=-1) + self.radius[:, None]

    def distance(self, points):
        """From each shape's surface to its point: negative inside."""
        excess = np.abs(dot(self.axes, (points - self.position)[:, None])) - self.half
        return length(np.maximum(excess, 0)) + np.minimum(excess.max(axis=1), 0) - self.radius


def meet_in_plane(a, b):
    """Whether one is a rectangle, and the other lies in its plane."""
    level = [(s.kind == SPHERE) | (abs(s.axes[:, 2, :2]) < 1e-9).all(axis=1) for s in (a, b)]
    flat = [((s.half > 0) == (True, True, False)).all(axis=1) for s in (a, b)]
    return (a.position[:, 2] == b.position[:, 2]) & level[0] & level[1] & (flat[0] | flat[1])


def overlap_along(a, b, directions):
    apart = dot(directions, (b.position - a.position)[:, None])
    return a.reach(directions) + b.reach(-directions) - apart


def depth(a, b):
    """Try the way out past every corner, edge and face that the sum of the two cores can have."""
    if len(a) > 500:
        starts = range(0, len(a), 500)
        return np.concatenate([depth(a[i : i + 500], b[i : i + 500]) for i in starts])
    arms = np.concatenate([a.arms, b.arms], axis=1)
    ways = unit(arms)
    corners = (b.position - a.position)[:, None] - SIGNS @ arms
    candidates = [corners]
    for i in np.flatnonzero(arms.any(axis=(0, 2))):
        ends, way = corners[:, SIGNS[:, i] > 0], ways[:, i, None]
        candidates.append(ends - dot(ends, way)[..., None] * way)
    # A sum that is a segment or a point has no faces, so two more ways are thrown in to span some.
    ways = np.concatenate([ways, np.broadcast_to(ASKEW, (len(a), 2, 3))], axis=1)
    candidates.append(np.cross(ways[:, :, None], ways[:, None]).reshape(len(a), 64, 3))
    directions = unit(np.concatenate(candidates, axis=1))
    return np.where(directions.any(axis=2), overlap_along(a, b, directions), np.inf).min(axis=1)


def _nearest_time(solids, origins, ways, reach):
    """Distance to a convex shape is convex along a ray, so thirds can be cut off its bracket."""
    low, high = np.zeros(len(solids)), np.zeros(len(solids)) + reach
    for _ in range(60):
        early, late = (2 * low + high) / 3, (low + 2 * high) / 3
        first, second = (solids.distance(origins + ways * t[:, None]) for t in (early, late))
        low, high = np.where(first > second, early, low), np.where(first > second, high, late)
    return high


def entry_times(solids, origins, ways, reach, *clearances):
    """When each ray first comes within each clearance of its shape: infinity if it never does."""
    nearest = _nearest_time(solids, origins, ways, reach)
    for clearance in clearances:
        low, high = np.zeros(len(solids)), nearest
        enters = solids.distance(origins + ways * high[:, None]) < clearance
        for _ in range(40):
            middle = (low + high) / 2
            inside = solids.distance(origins + ways * middle[:, None]) < clearance
            low, high = np.where(inside, low, middle), np.where(inside, middle, high)
        yield np.where(enters, high, np.inf)
