"""The contract, as checks of the library's answers against the reference."""

import numpy as np

from systems.collision import contacts, sweep
from tests.systems.collision import reference
from tests.systems.collision.reference import DEPTH, TOUCHING, dot, length, overlap_along, unit


def require(holds, claim, *cases):
    wrong = np.flatnonzero(~holds)
    assert not len(wrong), f"{claim}: {len(wrong)} wrong, such as {[c[wrong[:1]] for c in cases]}"


def pairwise(a, b):
    """Return the contacts of each a with its b; the field `a` is the row."""
    return contacts((a + b).shapes(group=np.tile(np.arange(len(a)), 2)))


def check_manifolds(a, b, found, expected):
    normal, depth, point = (found[name].astype(np.float64) for name in ("normal", "depth", "point"))
    way_out = normal * depth[:, None]
    require(depth > 0, "depth is positive", a, b)
    require(abs(depth - expected) <= DEPTH, "depth is the least overlap", a, b)
    require(abs(length(normal) - 1) <= 1e-6, "normal is a unit vector", a, b)
    along = overlap_along(a, b, normal[:, None])[:, 0]
    require(abs(along - depth) <= TOUCHING, "overlap along the normal is the depth", a, b)
    require(abs(a.distance(point + way_out / 2)) <= DEPTH, "point is half the depth into a", a, b)
    require(abs(b.distance(point - way_out / 2)) <= DEPTH, "point is half the depth into b", a, b)
    left = pairwise(a, b.moved(way_out))
    require(left["depth"] <= TOUCHING, "moving b separates", a[left["a"]], b[left["a"]])


def check_pairs(a, b, depth=reference.depth):
    """Check each a against its b in both orders, and return both orders' contacts."""
    expected = depth(a, b)
    results = []
    for first, second in ((a, b), (b, a)):
        found = pairwise(first, second)
        rows = found["a"]
        agrees = np.isin(np.arange(len(a)), rows) == (expected > 0)
        require(agrees | (abs(expected) <= TOUCHING), "contact or none", first, second)
        check_manifolds(first[rows], second[rows], found, expected[rows])
        results.append(found)
    return results


def check_casts(solids, origins, directions, reach, radius):
    """Check a sphere, or a ray, moving against each shape, and return the hits."""
    origins, directions = (
        np.atleast_2d(np.float32(v)).astype(float) for v in (origins, directions)
    )
    rows, ways = np.arange(len(solids)), unit(directions)
    radius = np.broadcast_to(np.float32(radius), len(rows)).astype(float)
    hits = sweep(solids.shapes(group=rows), origins, directions, reach, radius, group=rows)
    case = solids, origins, directions, radius
    hit, distance, normal = hits["shape"] >= 0, hits["distance"].astype(float), hits["normal"]
    earliest, latest = reference.entry_times(
        solids, origins, ways, reach, radius + TOUCHING, radius - TOUCHING
    )
    require(hit == np.isfinite(distance), "a miss is infinitely far", *case)
    require(distance >= earliest - TOUCHING, "no hit is early or made up", *case)
    require(distance <= latest + TOUCHING, "no hit is late or missed", *case)
    require(~hit | (abs(length(normal) - 1) <= 1e-6), "normal is a unit vector", *case)

    inside = solids.distance(origins) < radius - TOUCHING
    against = (distance == 0) & (length(normal + ways) <= 1e-6)
    require(~inside | against, "from inside, a hit is at 0 and against the ray", *case)
    entering = hit & (distance > 0)
    centre = origins + ways * np.where(hit, distance, 0)[:, None]
    height = dot(hits["point"] - solids.position, normal) - solids.reach(normal[:, None])[:, 0]
    for error, claim in (
        (solids.distance(hits["point"]), "point is on the surface"),
        (length(centre - normal * radius[:, None] - hits["point"]), "point is on the sphere"),
        (height, "normal is the surface's"),
        (np.maximum(dot(normal, ways), 0), "normal faces the ray"),
    ):
        require(~entering | (abs(error) <= DEPTH), claim, *case)
    return hits
