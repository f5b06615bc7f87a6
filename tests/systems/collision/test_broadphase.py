"""The broadphase finds exactly what trying every pair finds, in the same order."""

import numpy as np
import pytest

from systems.collision import SHARED, Shapes, contacts
from tests.systems.collision.poses import EFFORT, POSES
from tests.systems.collision.reference import Solids, length
from tests.systems.collision.scenes import SCENES, cloud
from tests.systems.collision.verdicts import pairwise


def check_against_all_pairs(scene):
    """Every pair whose enclosing spheres meet is tested by itself, in a group of two."""
    solids = Solids(*(scene[name] for name in ("kind", "size", "position", "rotation")))
    group = scene.get("group", np.zeros(len(solids)))
    a, b = np.triu_indices(len(solids), 1)
    extent = length(solids.half) + solids.radius
    near = length(solids.position[a] - solids.position[b]) <= (extent[a] + extent[b]) * 1.01
    near &= np.where(group[a] == group[b], group[a] != SHARED, np.minimum(group[a], group[b]) < 0)
    a, b = a[near], b[near]
    expected = pairwise(solids[a], solids[b])
    expected["a"], expected["b"] = a[expected["a"]], b[expected["a"]]
    assert contacts(Shapes(**scene)).tobytes() == expected.tobytes()
    return len(expected)


@pytest.mark.parametrize("scene", SCENES)
def test_awkward_scenes_agree_with_all_pairs(scene):
    for seed in range(EFFORT):
        assert check_against_all_pairs(scene(np.random.default_rng(seed), 1500)) > 300


def test_every_small_count_agrees_with_all_pairs():
    rng = np.random.default_rng(0)
    assert sum(check_against_all_pairs(cloud(rng, count, room=1)) for count in range(1, 200))


@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize("spread", [0, 6])
def test_piles_and_grids_agree_with_all_pairs(pose, spread):
    for seed in range(EFFORT):
        rng = np.random.default_rng(seed)
        count = 800 if spread else 200
        solids = pose(rng, rng.integers(0, 3, count), count)
        solids = solids.moved(rng.integers(-spread, spread + 1, (count, 3)))
        scene = dict(zip(("kind", "size", "position", "rotation"), solids.columns, strict=True))
        assert check_against_all_pairs(scene)


def test_sizes_of_every_magnitude_agree_with_all_pairs():
    for seed in range(EFFORT):
        rng = np.random.default_rng(seed)
        scene = cloud(rng, 800, room=100)
        scene["size"] *= 10 ** rng.uniform(-3, 1.5, (800, 3))
        assert check_against_all_pairs(scene)


@pytest.mark.parametrize("shared", [1, 31, 32, 33, 300])
def test_shared_shapes_meet_every_group_but_not_each_other(shared):
    rng = np.random.default_rng(shared)
    group = rng.choice([0, 3, 4, 2**31 - 1], 900)
    group[rng.permutation(900)[:shared]] = SHARED
    assert check_against_all_pairs(cloud(rng, 900, room=1) | {"group": group})


def test_a_hundred_thousand_shapes_agree_with_a_slice_of_themselves():
    scene = cloud(np.random.default_rng(0), 100_000)
    found, inside = contacts(Shapes(**scene)), abs(scene["position"][:, 0] - 38) < 0.6
    part = {name: column[inside] for name, column in scene.items()}
    assert check_against_all_pairs(part) == (inside[found["a"]] & inside[found["b"]]).sum()
    assert (np.diff(found["a"].astype(np.int64) * 100_000 + found["b"]) > 0).all()
