"""The brute-force reference, widened to polygons: every core is the hull of eight corners."""

import itertools

import numpy as np

from systems.collision import POLYGON, Shapes
from tests.systems.collision.reference import ASKEW, Solids, dot, length, overlap_along, unit

SIGNS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))


class Hulls(Solids):
    """Solids with `points`: (n, 8, 2), anticlockwise, the last repeated to fill a row.

    A `planar` one is measured as in two dimensions, so that a polygon has an inside.
    """

    def __init__(self, kind, size, position, rotation, points, planar):
        super().__init__(kind, size, position, rotation)
        self.points = np.float32(points).astype(np.float64)
        self.planar = np.broadcast_to(planar, len(self))
        self.polygonal = self.kind == POLYGON
        self.radius[self.polygonal] = 0
        self.half[self.planar, 2] = np.inf
        rows, flat = self.polygonal[:, None, None], self.axes[:, :2]
        self.corners = np.where(rows, self.points @ flat, SIGNS @ self.arms)
        self.edges = np.roll(self.points, -1, axis=1) - self.points
        self.ways = unit(np.where(rows, self.edges @ flat, np.tile(self.axes, (1, 3, 1))[:, :8]))

    def __getitem__(self, rows):
        return Hulls(*(column[rows] for column in self.columns))

    def __add__(self, other):
        return Hulls(*map(np.concatenate, zip(self.columns, other.columns, strict=True)))

    @property
    def columns(self):
        return self.kind, self.size, self.position, self.rotation, self.points, self.planar

    def shapes(self, **options):
        """Give every other polygon clockwise."""
        rows = zip(self.points[self.polygonal], self.edges[self.polygonal], strict=True)
        points = [own[edges.any(axis=1)][:: (-1) ** n] for n, (own, edges) in enumerate(rows)]
        return Shapes(*self.columns[:4], points=points, **options)

    def moved(self, by):
        return Hulls(self.kind, self.size, self.position + by, *self.columns[3:])

    def reach(self, directions):
        return (directions @ self.corners.transpose(0, 2, 1)).max(axis=-1) + self.radius[:, None]

    def distance(self, points):
        local = dot(self.axes, (points - self.position)[:, None])
        arms, ways = local[:, None, :2] - self.points, unit(self.edges)
        along = np.clip(dot(arms, ways), 0, length(self.edges))
        to_rim = length(arms - ways * along[..., None]).min(axis=1)
        inside = (ways[..., 0] * arms[..., 1] >= ways[..., 1] * arms[..., 0]).all(axis=1)
        signed = np.where(inside, -to_rim, to_rim)
        own = np.where(self.planar, signed, np.hypot(np.maximum(signed, 0), local[:, 2]))
        return np.where(self.polygonal, own, super().distance(points))


def depth(a, b):
    """Try the way out past every corner, edge and face that the sum of the two cores can have."""
    count = len(a)
    corners = (b.corners[:, :, None] - a.corners[:, None]).reshape(count, 64, 3)
    corners += (b.position - a.position)[:, None]
    ways = np.concatenate([a.ways, b.ways], axis=1)
    if a.planar.all():
        candidates = [corners * (1, 1, 0), np.cross(ways, (0, 0, 1))]
    else:
        candidates = [corners]
        if a.radius.any() or b.radius.any():
            lines = ways.transpose(1, 0, 2)[:, :, None]
            candidates += [corners - dot(corners, way)[..., None] * way for way in lines]
        ways = np.concatenate([ways, np.broadcast_to(ASKEW, (count, 2, 3))], axis=1)
        candidates.append(np.cross(ways[:, :, None], ways[:, None]).reshape(count, -1, 3))
    directions = unit(np.concatenate(candidates, axis=1))
    overlaps = np.minimum(overlap_along(a, b, directions), overlap_along(a, b, -directions))
    return np.where(directions.any(axis=2), overlaps, np.inf).min(axis=1)
