"""Bounces that must stay true, and blows that must not put one body through another."""

import numpy as np
import pytest

from ecs import Schedule, World
from systems import Position, Rotation, Velocity
from systems.bodies import Body, Lock, simulate
from systems.collision import Polygon, Shape
from tests.systems.bodies.scenes import BALL, CUBE, DT, NONE, SOLID, Scene, about, in_space, spawn

TILES = {
    "rectangles": (Shape.rectangle(16, 16), Rotation()),
    "polygons": (Polygon.of([(-16, -16), (16, -16), (16, 16), (-16, 16)]), Rotation()),
    "boxes": (Shape.box((16, 16, 16)), Rotation()),
    "capsules": (Shape.capsule(16, 16), about("z", np.pi / 2)),
}


@pytest.mark.parametrize("tiles", TILES)
@pytest.mark.parametrize("shape", [Shape.circle(10), Shape.capsule(10, 6), Shape.rectangle(10, 10)])
@pytest.mark.parametrize("sideways", [0, 150])
def test_a_bounce_near_the_seam_of_flush_tiles_is_not_deflected(tiles, shape, sideways):
    rows = (-16, 16) if tiles == "boxes" else (0,)
    at = Position(xyz=[(32 * n - 112, 16, z) for n in range(12) for z in rows])
    world, schedule = World(), Schedule(simulate.using(DT, (0, 900, 0)))
    world.matches.add_scenery(12 * len(rows), at, *TILES[tiles], SOLID)
    x, speed = np.reshape(np.meshgrid([0, 0.01, 0.3, 1, 2, 3, 5, -8], [0, 200, 500, 900]), (2, -1))
    ids = spawn(
        world, np.c_[x, 0 * x - 70, x / 2 * (tiles == "boxes")], shape,
        Velocity(xyz=np.c_[0 * x + sideways, speed, 0 * x]),
        Body(mass=1, bounce=0.9, friction=0, locked=Lock.SPIN | Lock.Z * (tiles != "boxes")),
        match=world.matches.open(np.arange(len(x))),
    )  # fmt: skip
    for _ in range(30):
        schedule.run(world)
    assert abs(world.get(ids, Velocity).xyz[:, ::2] - (sideways, 0)).max() < 2


def test_a_true_corner_still_deflects_a_ball():
    scene = Scene()
    scene.fix((0, 0.5, 0), CUBE)
    ball = scene.add((0.85, 3, 0), BALL, Body(bounce=1, friction=0))
    scene.run(0.7)
    assert scene.velocity(ball)[0] > 5


@pytest.mark.parametrize("locked", [0, Lock.PLANE])
@pytest.mark.parametrize(("height", "dt"), [(0.1, DT), (0.5, DT), (7, DT), (0.5, 1 / 30)])
def test_a_perfect_bounce_keeps_its_height_for_a_minute(locked, height, dt):
    scene = Scene(dt=dt)
    ball = scene.add((0, 0.5 + height, 0), BALL, Body(bounce=1, locked=locked))
    scene.run(56)
    assert scene.path(ball, 4)[:, 1].max() - 0.5 == pytest.approx(height, rel=0.02)


@pytest.mark.parametrize(
    "masses", [(100, 1, 100), (1, 1, 1, 1, 1, 1), (1e4, 1, 1, 1e4), (1, 100, 1)]
)
@pytest.mark.parametrize("shape", [BALL, CUBE, Shape.rectangle(0.5, 0.5)])
@pytest.mark.parametrize("spacing", [1, 1.7])
@pytest.mark.parametrize(("speed", "bounce", "after"), [(200, 0, 0), (200, 1, 0), (3000, 0.5, 1)])
def test_bodies_in_a_row_keep_their_order_and_momentum(
    masses, shape, spacing, speed, bounce, after
):
    scene, count = in_space(), len(masses)
    on_a_rail = Body(mass=masses, bounce=bounce, locked=Lock.SPIN | Lock.Y | Lock.Z)
    ids = scene.add(
        np.outer(np.arange(count) * spacing - np.eye(count)[0] * 2, (1, 0, 0)), shape, on_a_rail
    )
    scene.run(after)
    scene.world.set(ids[0], Velocity(xyz=(speed, 0, 0)))
    assert np.diff(scene.path(ids, 0.5)[..., 0]).min() > 0.5
    assert masses @ scene.velocity(ids) == pytest.approx(
        np.add(NONE, (masses[0] * speed, 0, 0)), rel=1e-3
    )
