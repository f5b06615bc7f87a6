"""Rays, sweeps and overlaps: one shape against the reference, and many against one at a time."""

import numpy as np
import pytest

from systems.collision import SHARED, SPHERE, Shapes, overlaps, raycast, raycast_all, sweep
from tests.systems.collision import reference
from tests.systems.collision.poses import EFFORT, KINDS, POSES, scattered, snapped
from tests.systems.collision.reference import TOUCHING
from tests.systems.collision.verdicts import check_casts, check_manifolds

ROW = Shapes(SPHERE, (0.5, 0, 0), [(x, 0, 0) for x in (6, 2, 4, 2)])


def rays(rng, count, spread=2):
    """Half at random, and half on the grid, along its axes and diagonals."""
    origins = rng.integers(-4 * spread, 4 * spread + 1, (count, 3)) / 4
    directions = -np.sign(origins) * rng.integers(0, 2, (count, 3))
    directions[~directions.any(axis=1)] = (0, 1, 0)
    origins[::2] += rng.uniform(-0.2, 0.2, origins[::2].shape)
    directions[::2] = rng.normal(size=origins[::2].shape) - origins[::2]
    return origins, directions


def crowd(rng, pose, count):
    spread = round(count ** (1 / 3))
    solids = pose(rng, rng.integers(0, 3, count), count)
    return solids.moved(rng.integers(-spread, spread + 1, (count, 3))), spread


@pytest.mark.parametrize("radii", [[0], [1e-6, 0.25, 0.5, 0.7]], ids=["ray", "sweep"])
@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize("kind", KINDS)
def test_casts_agree_with_the_reference(kind, pose, radii):
    for seed in range(EFFORT):
        rng = np.random.default_rng(seed)
        solids, reach = pose(rng, KINDS[kind], 1500), rng.choice([0, 1, 2.5, 9, 9], 1500)
        hits = check_casts(solids, *rays(rng, 1500), reach, rng.choice(radii, 1500))
        assert 5 < (hits["shape"] >= 0).sum() < 1500


@pytest.mark.parametrize("count", [1, 7, 32, 33, 400])
@pytest.mark.parametrize("radius", [0, 0.25])
@pytest.mark.parametrize("pose", [scattered, snapped])
@pytest.mark.parametrize("group", [0, SHARED])
def test_casts_among_many_shapes_find_what_each_shape_gives_alone(group, pose, radius, count):
    for seed in range(EFFORT):
        rng = np.random.default_rng(seed)
        solids, spread = crowd(rng, pose, count)
        origins, directions = rays(rng, 200, spread)
        reach = rng.choice([0, 1, 3, 1e15], 200)
        ray, shape = np.divmod(np.arange(200 * count), count)
        apart = solids.shapes(group=np.arange(count))
        alone = sweep(apart, origins[ray], directions[ray], reach[ray], radius, group=shape)
        alone = alone[np.lexsort((shape, alone["distance"], ray))]

        shapes = solids.shapes(group=group)
        nearest = sweep(shapes, origins, directions, reach, radius)
        assert nearest.tobytes() == alone[::count].tobytes()
        if not radius:
            every, hit = raycast_all(shapes, origins, directions, reach), alone["shape"] >= 0
            assert np.array_equal(every["ray"], ray[hit])
            assert all(np.array_equal(every[name], alone[name][hit]) for name in alone.dtype.names)
            assert raycast(shapes, origins, directions, reach).tobytes() == nearest.tobytes()


@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize(("count", "group"), [(20, SHARED), (60, 0)])
def test_overlaps_agree_with_the_reference(count, group, pose):
    for seed in range(EFFORT):
        rng = np.random.default_rng(seed)
        (solids, _), (probes, _) = crowd(rng, pose, count), crowd(rng, pose, 40)
        found = overlaps(solids.shapes(group=group), probes.shapes())
        a, b = np.divmod(np.arange(40 * count), count)
        expected, rows = reference.depth(probes[a], solids[b]), found["a"] * count + found["b"]
        assert (np.diff(rows) > 0).all()
        assert set(np.flatnonzero(expected > TOUCHING)) <= set(rows)
        check_manifolds(probes[found["a"]], solids[found["b"]], found, expected[rows])


def test_all_hits_come_by_distance_and_then_by_shape():
    hits = raycast_all(ROW, (0, 0, 0), [(1, 0, 0), (0, 1, 0), (3, 0, 0)], [9, 9, 2])
    assert hits[["ray", "shape", "distance"]].tolist() == [
        (0, 1, 1.5), (0, 3, 1.5), (0, 2, 3.5), (0, 0, 5.5), (2, 1, 1.5), (2, 3, 1.5)
    ]  # fmt: skip


def test_a_hit_at_the_distance_limit_counts():
    assert raycast(ROW, [(0, 0, 0)] * 2, (1, 0, 0), [1.5, 1.4999])["shape"].tolist() == [1, -1]


@pytest.mark.parametrize(
    ("ignore", "nearest"),
    [([], [1, 1]), (1, [3, 3]), ([3, 1], [2, 2]), ([[1, -1, -1], [3, 2, 1]], [3, 0])],
)
def test_ignore_is_one_list_for_all_or_a_row_for_each(ignore, nearest):
    origins = np.zeros((2, 3))
    assert raycast(ROW, origins, (1, 0, 0), 9, ignore=ignore)["shape"].tolist() == nearest
    every = raycast_all(ROW, origins, (1, 0, 0), 9, ignore=ignore)
    assert [every["shape"][every["ray"] == ray][0] for ray in (0, 1)] == nearest
    found = overlaps(ROW, Shapes(SPHERE, (9, 0, 0), origins), ignore=ignore)
    assert found[["a", "b"]].tolist() == sorted(every[["ray", "shape"]].tolist())


def test_a_ray_from_far_away_keeps_its_accuracy():
    (hit,) = raycast(ROW, (2.3, 1e6, 0), (0, -1, 0), 1e7)
    assert hit["normal"] == pytest.approx((0.6, 0.8, 0), abs=1e-6)
    assert hit["point"] == pytest.approx((2.3, 0.4, 0), abs=1e-6)


@pytest.mark.parametrize("scenery", [100, 400])
def test_a_query_gets_the_same_answer_alone_and_in_a_large_batch(scenery):
    """Few shared shapes are sieved. Many are scanned for the first queries, then put in a tree."""
    luck = np.random.default_rng(0)
    places = luck.integers(-4, 5, (scenery, 3))  # On a lattice, so that many hits are ties.
    shapes = Shapes(luck.integers(0, 3, scenery), (0.5, 0.5, 0.5), places, group=SHARED)
    origins, ways = luck.integers(-6, 7, (60, 3)) / 2, luck.choice([-1, 1, 2], (60, 3))
    questions = [
        lambda rows: sweep(shapes, origins[rows], ways[rows], 20, 0.25),
        lambda rows: raycast(shapes, origins[rows], ways[rows], 20),
        lambda rows: overlaps(shapes, Shapes(SPHERE, (1, 0, 0), origins[rows]))[["b", "depth"]],
    ]
    for ask in questions:
        alone = np.concatenate([ask([row]) for row in range(60)])
        together = ask(slice(None))
        assert all(alone[name].tobytes() == together[name].tobytes() for name in alone.dtype.names)
