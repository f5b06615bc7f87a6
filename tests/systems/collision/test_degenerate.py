"""Poses that other collision libraries are known to get wrong, with answers worked out by hand."""

import numpy as np
import pytest

from systems.collision import BOX, CAPSULE, SPHERE
from tests.systems.collision.reference import Solids
from tests.systems.collision.verdicts import check_casts, check_pairs

ORIGIN, UPRIGHT = (0, 0, 0), (0, 0, 0, 1)
X, Y, Z = np.eye(3)
ALONG_X, ALONG_Z = (0, 0, 1, 1), (1, 0, 0, 1)
ROOT_2 = np.sqrt(2)
ANY = None


def eighth_turn(axis):
    return (*axis * (ROOT_2 - 1), 1)


def sphere(radius, at=ORIGIN):
    return Solids(SPHERE, (radius, 0, 0), at)


def box(half, at=ORIGIN, turn=UPRIGHT):
    return Solids(BOX, half, at, turn)


def capsule(radius, half, at=ORIGIN, turn=UPRIGHT):
    return Solids(CAPSULE, (radius, half, 0), at, turn)


# fmt: off
PAIRS = {  # a, b, depth, normal, point
    "spheres with one centre": (sphere(1), sphere(0.5), 1.5, ANY, ANY),
    "spheres a hair apart": (sphere(1), sphere(1, (0, 1e-30, 0)), 2, Y, ORIGIN),
    "centre inside a box": (box(1), sphere(0.25, (0, 0.5, 0)), 0.75, Y, (0, 0.625, 0)),
    "centre at a box's centre": (box((1, 0.5, 2)), sphere(0.25), 0.75, ANY, ANY),
    "centre on a face": (box(1), sphere(0.5, (0.25, 0, -1)), 0.5, -Z, (0.25, 0, -0.75)),
    "centre on an edge": (box(1), sphere(0.5, (1, 1, 0)), 0.5, ANY, ANY),
    "centre on a corner": (box(1), sphere(0.5, (1, 1, 1)), 0.5, ANY, ANY),
    "centre on a capsule's axis": (capsule(0.5, 1), sphere(0.25, Y / 2), 0.75, ANY, ANY),
    "centre on the end of the axis": (capsule(0.5, 1), sphere(0.25, Y), 0.75, ANY, ANY),
    "centre in line with the axis": (capsule(0.5, 1), sphere(1, 2 * Y), 0.5, Y, 1.25 * Y),
    "parallel capsules": (capsule(0.5, 1), capsule(0.5, 1, (0.5, 1, 0)), 0.5, X, (0.25, 0.5, 0)),
    "collinear capsules": (capsule(0.5, 1), capsule(0.5, 1, Y), 1, ANY, ANY),
    "capsules end to end": (capsule(0.5, 1), capsule(0.5, 1, 2.5 * Y), 0.5, Y, 1.25 * Y),
    "identical capsules": (capsule(0.5, 1), capsule(0.5, 1), 1, ANY, ANY),
    "crossing axes": (capsule(0.5, 1), capsule(0.25, 1, ORIGIN, ALONG_X), 0.75, ANY, ANY),
    "capsules across each other": (capsule(0.5, 1), capsule(0.5, 1, Z / 2, ALONG_X), 0.5, Z, Z / 4),
    "zero length and a capsule": (capsule(0.5, 0), capsule(0.5, 1, X / 2), 0.5, X, X / 4),
    "zero length and a box": (box(1), capsule(0.5, 0, Y), 0.5, Y, 0.75 * Y),
    "zero length and a sphere": (capsule(0.5, 0), sphere(0.5, Y / 2), 0.5, Y, Y / 4),
    "zero length twice in one place": (capsule(0.5, 0), capsule(0.5, 0), 1, ANY, ANY),
    "capsule flat on a box": (box(1), capsule(0.5, 0.5, 1.25 * Y, ALONG_X), 0.25, Y, 0.875 * Y),
    "capsule overhanging a box": (box(1), capsule(0.5, 3, 1.25 * Y, ALONG_Z), 0.25, Y, 0.875 * Y),
    "capsule's axis in a face": (box(1), capsule(0.5, 3, Y, ALONG_X), 0.5, Y, 0.75 * Y),
    "capsule skewering a box": (box(1), capsule(0.25, 3, X / 2), 0.75, X, 0.625 * X),
    "capsule skewering the middle": (box(1), capsule(0.25, 3), 1.25, ANY, ANY),
    "capsule skewering two edges": (box(1), capsule(0.25, 3, Z / 2, eighth_turn(Z)), 0.75, Z, ANY),
    "parallel faces": (box(1), box(1, (1.5, 1, 0)), 0.5, X, (0.75, 0.5, 0)),
    "parallel faces, twisted": (box(1), box(1, 1.5 * Y, eighth_turn(Y)), 0.5, Y, 0.75 * Y),
    "identical boxes": (box((1, 0.5, 2)), box((1, 0.5, 2)), 1, ANY, ANY),
    "identical turned boxes": (*[box((1, 0.5, 2), X, (1, 2, 3, 4))] * 2, 1, ANY, ANY),
    "box within a box": (box(2), box(0.25, X), 1.25, X, 1.375 * X),
    "edge across edge": (box(1, ORIGIN, eighth_turn(X)), box(1, 2.5 * Y, eighth_turn(Z)),
                         2 * ROOT_2 - 2.5, Y, 1.25 * Y),
    "edge along edge": (box(1), box(1, (1.75, 1.875, 0)), 0.125, Y, (0.875, 0.9375, 0)),
    "plate on a large box": (box(100, -100 * Y), box((1, 2**-10, 1), X), 2**-10, Y, ANY),
    "plate upright in a large box": (box(100, -100 * Y), box((1, 1, 1e-4), Y / 2), 0.5, Y, -Y / 4),
    "plate of no thickness": (box(100, -100 * Y), box((1, 0, 1), -Y / 2), 0.5, Y, -Y / 4),
    "large plate through a box": (box((100, 1e-3, 100)), box(1, Y / 2), 0.501, Y, ANY),
}
RAYS = {  # shape, origin, direction, radius, distance, normal
    "parallel to a face, above": (box(1), (-3, 1.5, 0), X, 0, np.inf, ANY),
    "parallel to a face, below": (box(1), (-3, 0.5, 0), X, 0, 2, -X),
    "in the plane of a face": (box(1), (-3, 1, 0), X, 0, np.inf, ANY),
    "grazing an edge": (box(1), (-2, 0, 0), (1, 1, 0), 0, np.inf, ANY),
    "through a corner": (box(1), (2, 2, 2), (-1, -1, -1), 0, np.sqrt(3), ANY),
    "through a plate of no thickness": (box((1, 0, 1)), 2 * Y, -Y, 0, 2, Y),
    "along a capsule's axis": (capsule(0.5, 1), 3 * Y, -Y, 0, 1.5, Y),
    "beside a capsule's axis": (capsule(0.625, 1), (0.375, 3, 0), -Y, 0, 1.5, (0.6, 0.8, 0)),
    "along a capsule's side": (capsule(0.5, 1), (0.5, 3, 0), -Y, 0, np.inf, ANY),
    "at a capsule of zero length": (capsule(0.5, 0), 3 * Y, -Y, 0, 2.5, Y),
    "grazing a sphere": (sphere(1), (-3, 1, 0), X, 0, np.inf, ANY),
    "all but grazing a sphere": (sphere(1), (-3, 1 - 2**-21, 0), X, 0, 3 - 2**-10, ANY),
    "inside a sphere": (sphere(1), X / 2, Z, 0, 0, -Z),
    "inside a box": (box(1), X / 2, Z, 0, 0, -Z),
    "inside a capsule": (capsule(0.5, 1), Y, Y, 0, 0, -Y),
    "from a face, inward": (box(1), X, (-1, 1, 0), 0, 0, X),
    "from a face, outward": (box(1), X, X, 0, np.inf, ANY),
    "from a sphere, inward": (sphere(1), X, -X, 0, 0, X),
    "from a sphere, outward": (sphere(1), X, X, 0, np.inf, ANY),
    "ball rolling along a face": (box(1), (0, 1.5, 0), X, 0.5, np.inf, ANY),
    "ball onto an edge": (box(1), (3, 1.375, 0), -X, 0.625, 1.5, (0.8, 0.6, 0)),
    "ball that starts in contact": (box(1), (1.25, 0, 0), X, 0.5, 0, -X),
}
# fmt: on


@pytest.mark.parametrize("name", PAIRS)
def test_degenerate_pair_in_both_orders(name):
    a, b, depth, normal, point = PAIRS[name]
    for sign, (contact,) in zip((1, -1), check_pairs(a, b), strict=True):
        assert contact["depth"] == pytest.approx(depth, abs=1e-6)
        assert normal is ANY or contact["normal"] * sign == pytest.approx(normal, abs=1e-6)
        assert point is ANY or contact["point"] == pytest.approx(point, abs=1e-5)


@pytest.mark.parametrize("name", RAYS)
def test_degenerate_ray(name):
    shape, origin, direction, radius, distance, normal = RAYS[name]
    (hit,) = check_casts(shape, origin, direction, 10, radius)
    assert hit["distance"] == pytest.approx(distance, abs=1e-6)
    assert normal is ANY or hit["normal"] == pytest.approx(normal, abs=1e-6)
