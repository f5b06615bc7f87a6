"""Outlines of any shape are split into polygons that cover them exactly."""

import numpy as np
import pytest

from systems.collision import POLYGON, CollisionError, Shapes, contacts, convex_pieces, raycast
from tests.systems.collision.poses import EFFORT


def area(points):
    x, y = np.float32(points).astype(float).T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def star(rng, count):
    angles = (np.arange(count) + rng.uniform(0, 0.9, count)) * 2 * np.pi / count
    return np.c_[np.cos(angles), np.sin(angles)] * rng.uniform(10, 100, (count, 1))


def skyline(rng, count):
    """On a grid, with many points that repeat or lie in a line."""
    heights = rng.integers(1, 5, count)
    tops = np.c_[np.arange(1, 2 * count + 1) // 2, heights.repeat(2)]
    return np.r_[[(0, 0)], tops, [(count, 0)]]


def hills(rng, count):
    """Smooth, so that neighbours are all but in a line."""
    x = np.linspace(0, 3000, count)
    return np.r_[[(0, 0)], np.c_[x, 90 + 10 ** rng.uniform(-3, 1.5) * np.sin(x / 99)], [(3000, 0)]]


@pytest.mark.parametrize("count", [4, 9, 30, 100])
@pytest.mark.parametrize("make", [star, skyline, hills])
def test_the_pieces_fill_the_outline_and_do_not_overlap(make, count):
    for seed in range(2 * EFFORT):
        outline = make(np.random.default_rng(seed), count)[:: (-1) ** seed]
        pieces = convex_pieces(np.roll(outline, seed, axis=0))
        assert sum(map(area, pieces)) == pytest.approx(area(outline), rel=1e-4)
        shapes = Shapes(POLYGON, (0, 0, 0), np.zeros((len(pieces), 3)), points=pieces)
        assert (contacts(shapes)["depth"] < 1e-3).all()
        if make is skyline:
            above = np.c_[np.arange(1, 2 * count) / 2, [(9, 0)] * (2 * count - 1)]
            hits = raycast(shapes, above, (0, -1, 0), 9)
            assert (hits["distance"] <= 8).all()
            assert (hits["normal"][::2] == (0, 1, 0)).all()


def test_pieces_are_few():
    circle = np.exp(np.arange(8) * 1j * np.pi / 4)
    assert len(convex_pieces(np.c_[circle.real, circle.imag])) == 1
    assert len(convex_pieces([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])) == 2


def test_an_outline_may_reach_a_hole_through_a_slit():
    outer, hole = [(0, 0), (6, 0), (6, 6), (0, 6), (0, 0)], [(2, 2), (2, 4), (4, 4), (4, 2), (2, 2)]
    assert sum(map(area, convex_pieces(outer + hole))) == 32


@pytest.mark.parametrize(
    ("outline", "cause"),
    [
        ([(0, 0), (1, 1), (1, 0), (0, 1)], "crosses itself"),
        ([(0, 0), (1, 1), (3, 2), (3, 0), (1, 1), (0, 3)], "crosses itself"),
        ([(0, 0), (1, 1), (2, 2)], "has no inside"),
        ([(0, 0), (1, np.nan), (2, 0)], "has a point that is NaN"),
        ([], r"must have shape \(n, 2\)"),
    ],
)
def test_a_bad_outline_is_refused(outline, cause):
    with pytest.raises(CollisionError, match=f"the outline {cause}"):
        convex_pieces(outline)
