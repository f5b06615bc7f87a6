"""A solid made of parts has no cracks, and where a sweep stops, a sphere can leave or slide."""

import numpy as np
import pytest

from systems.collision import BOX, SPHERE, Shapes, raycast, raycast_all, sweep
from tests.systems.collision.reference import rotate, unit

X, Y, Z = np.eye(3)
TURNS = {"upright": (0, 0, 0, 1), "quarter": (1, 0, 0, 1), "askew": (0.3, -0.5, 0.2, 0.8)}
PAIR = Shapes(BOX, (0.5, 0.5, 0.5), [(-0.5, -0.5, 0), (0.5, -0.5, 0)])


def grid(steps):
    return np.array([(x, 0, z) for x in steps for z in steps], float)


def floor(tile, turn, offset=0):
    """Ten by ten tiles, with their tops at y = 0 before they are turned and moved."""
    centres = (grid(np.arange(10) - 4.5) - Y / 2) * tile
    return Shapes(BOX, [tile / 2] * 3, rotate(turn, centres) + offset, turn)


def test_a_ray_down_a_seam_hits_both_boxes():
    assert raycast(PAIR, 5 * Y, -Y, 9)[["shape", "distance"]].tolist() == [(0, 5)]
    assert raycast_all(PAIR, 5 * Y, -Y, 9)[["shape", "distance"]].tolist() == [(0, 5), (1, 5)]
    assert raycast(PAIR, -Y / 2, -Y, 9)["distance"] == 0
    assert raycast(PAIR, (0, 0, 0), -Y, 9)["normal"].tolist() == [[0, 1, 0]]


@pytest.mark.parametrize(
    "way", [-Y, (1, -1, 0), (-3, -1, 0), (0.2, -1, 0), (1, -2, 1), (1e-4, -1, 0)]
)
@pytest.mark.parametrize(("tile", "offset"), [(1, 0), (0.1, 0), (0.7, 300.1), (32, 0)])
@pytest.mark.parametrize("turn", TURNS.values(), ids=TURNS)
def test_every_ray_at_a_tiled_floor_hits_its_top(turn, tile, offset, way):
    way = unit(np.array(way, float))
    origins = rotate(turn, (grid(np.arange(-9, 10) / 2) - 5 * way) * tile) + offset
    hits = raycast(floor(tile, turn, offset), origins, rotate(turn, way), 9 * tile)
    assert hits["distance"] == pytest.approx(5 * tile, rel=2e-4)
    assert hits["normal"] == pytest.approx(np.tile(rotate(turn, Y), (361, 1)), abs=1e-5)


def test_a_ray_cannot_slip_between_blocks_that_touch_at_an_edge():
    blocks = Shapes(BOX, (0.5, 0.5, 0.5), [(-0.5, 0.5, 0), (0.5, -0.5, 0)])
    assert raycast(blocks, (-2, -2, 0), (1, 1, 0), 9)["distance"] == pytest.approx(8**0.5)


@pytest.mark.parametrize(
    ("origin", "way"),
    [(-5 * X, X), (-5 * Z, Z), (0 * Y, Y), (0 * Y, (0, 1, 2)), ((1, 5, 0), -Y), ((0, 5, 0.5), -Y)],
    ids=["across the top", "along the seam's top", "up", "up and along", "the end", "the side"],
)
def test_a_ray_that_only_grazes_the_whole_still_misses(origin, way):
    assert raycast(PAIR, origin, way, 9)["shape"] == -1


def test_a_ray_passes_a_gap_that_is_meant():
    apart = Shapes(BOX, (0.5, 0.5, 0.5), [(-0.50001, -0.5, 0), (0.50001, -0.5, 0)])
    assert raycast(apart, 5 * Y, -Y, 9)["shape"] == -1


def stopped(shapes, origins, ways, radius):
    origins, ways = np.float32(origins), np.float32(ways)
    hits = sweep(shapes, origins, ways, 1e4, radius)
    assert (hits["distance"] > 0).all()
    assert (hits["shape"] >= 0).all()
    return origins + ways * hits["distance"][:, None], hits["normal"]


@pytest.mark.parametrize("highest", [3, 3000])
@pytest.mark.parametrize("lean", [0, 1])
@pytest.mark.parametrize("turn", TURNS.values(), ids=TURNS)
def test_where_a_sweep_stops_on_tiles_it_can_leave_or_slide_but_not_sink(turn, lean, highest):
    luck, tiles = np.random.default_rng(0), floor(1, turn)
    ways = unit(luck.normal(size=(1000, 3)) * (lean, 0, lean) - Y)
    lengths = np.r_[1.0063064, luck.uniform(0.1, highest, 999)][:, None]
    origins = luck.uniform(-3, 3, (1000, 3)) * (1, 0, 1) + 0.3 * Y - ways * lengths
    ends, _ = stopped(tiles, rotate(turn, origins), rotate(turn, ways), 0.3)
    for way in (Y, X, -Z, X + Z, X + Y / 100):
        assert (sweep(tiles, ends, rotate(turn, way), 20, 0.3)["shape"] == -1).all()
    sunk = sweep(tiles, ends, rotate(turn, -Y), 20, 0.3)
    assert sunk["distance"] == pytest.approx(0, abs=1e-6 * highest)
    assert sunk["normal"] == pytest.approx(np.tile(rotate(turn, Y), (1000, 1)), abs=3e-3)


@pytest.mark.parametrize("radius", [0, 0.3])
@pytest.mark.parametrize("kind", range(3))
def test_whatever_a_sweep_or_a_ray_meets_it_can_leave(kind, radius):
    luck = np.random.default_rng(kind)
    shapes = Shapes(kind, (1, 0.7, 1.3), (3, 4, 5), TURNS["askew"])
    ways = unit(luck.normal(size=(1000, 3)))
    origins = luck.uniform(-0.3, 0.3, (1000, 3)) - ways * 4 + (3, 4, 5)
    ends, normals = stopped(shapes, origins, ways, radius)
    for away in (normals, -ways):
        assert (sweep(shapes, ends, away, 20, radius)["shape"] == -1).all()


def test_a_sphere_that_is_truly_inside_still_hits_at_once():
    assert sweep(Shapes(SPHERE, (1, 0, 0), (0, 0, 0)), 1.29999 * Y, Y, 9, 0.3)["distance"] == 0
