"""All six pairs of shapes against the reference."""

import itertools

import numpy as np
import pytest

from tests.systems.collision import reference
from tests.systems.collision.poses import EFFORT, KINDS, POSES, scattered, snapped
from tests.systems.collision.reference import Solids, length, overlap_along, unit
from tests.systems.collision.verdicts import check_pairs, pairwise

PAIRS = list(itertools.combinations_with_replacement(KINDS, 2))


@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize("kinds", PAIRS, ids="-".join)
def test_contacts_agree_with_the_reference_in_both_orders(kinds, pose):
    for seed in range(EFFORT):
        rng = np.random.default_rng(seed)
        count = 1500 + seed
        a, b = (pose(rng, KINDS[name], count) for name in kinds)
        solid = ~reference.meet_in_plane(a, b)  # test_plane.py has the rest.
        found, _ = check_pairs(a[solid], b[solid])
        assert count / 10 < len(found) < count


@pytest.mark.parametrize("pose", [scattered, snapped])
def test_no_direction_beats_the_reference(pose):
    rng = np.random.default_rng(0)
    a, b = (pose(rng, rng.integers(0, 3, 300), 300) for _ in range(2))
    best = unit(rng.normal(size=(300, 1, 3)))
    for spread in np.geomspace(30, 1e-4, 25):
        tries = np.concatenate([best, unit(best + spread * rng.normal(size=(300, 200, 3)))], axis=1)
        best = tries[np.arange(300), overlap_along(a, b, tries).argmin(axis=1), None]
    excess = overlap_along(a, b, best)[:, 0] - reference.depth(a, b)
    assert excess.min() > -1e-9
    assert np.median(excess) < 1e-4


@pytest.mark.parametrize("kinds", PAIRS, ids="-".join)
def test_swapping_keeps_the_depth_and_negates_the_normal(kinds):
    rng = np.random.default_rng(1)
    a, b = (scattered(rng, KINDS[name], 5000 * EFFORT) for name in kinds)
    one, other = pairwise(a, b), pairwise(b, a)
    assert np.array_equal(one["a"], other["a"])
    assert abs(one["depth"] - other["depth"]).max() <= 1e-6
    assert length(one["normal"] + other["normal"]).max() <= 1e-5


@pytest.mark.parametrize("kinds", PAIRS, ids="-".join)
def test_exact_touching_is_no_contact(kinds):
    rng = np.random.default_rng(2)
    a, b = (snapped(rng, KINDS[name], 3000) for name in kinds)
    b = b.moved(rng.integers(-2, 3, (3000, 3)) / 4)
    touching = np.flatnonzero(abs(reference.depth(a, b)) < 1e-12)
    assert len(touching) > 10
    assert not len(pairwise(a[touching], b[touching]))
    assert not len(pairwise(b[touching], a[touching]))


@pytest.mark.parametrize("scale", [2.0**-60, 2.0**-12, 2.0**12, 2.0**45])
@pytest.mark.parametrize("pose", POSES)
def test_the_unit_of_length_changes_nothing(pose, scale):
    rng = np.random.default_rng(3)
    pair = [pose(rng, rng.integers(0, 3, 2000), 2000) for _ in range(2)]
    plain = pairwise(*pair)
    scaled = pairwise(
        *(Solids(s.kind, s.size * scale, s.position * scale, s.rotation) for s in pair)
    )
    plain, scaled = plain[plain["depth"] > 1e-12], scaled[scaled["depth"] > 1e-12 * scale]
    assert np.array_equal(scaled["normal"], plain["normal"])
    assert np.array_equal(scaled["depth"], plain["depth"] * scale)


@pytest.mark.parametrize("width", [1e3, 1e6])
@pytest.mark.parametrize("kind", KINDS)
def test_a_huge_floor_gives_what_a_small_one_does(kind, width):
    things = scattered(np.random.default_rng(4), KINDS[kind], 2000)
    small, huge = (
        Solids(KINDS["box"], (half, 4, half), np.tile((0, -4, 0), (2000, 1))) for half in (9, width)
    )
    expected, _ = check_pairs(small, things)
    for found, sign in ((pairwise(huge, things), 1), (pairwise(things, huge), -1)):
        assert np.array_equal(found["a"], expected["a"])
        assert np.allclose(found["normal"] * sign, expected["normal"], atol=1e-6)
        assert np.allclose(found["depth"], expected["depth"], atol=1e-6)
        assert np.allclose(found["point"], expected["point"], atol=1e-2)
