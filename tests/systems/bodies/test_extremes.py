"""Speed, crushing, absurd numbers and bad ones."""

import numpy as np
import pytest

from ecs import Schedule, World
from systems import Position, Rotation, Velocity
from systems.bodies import Body, BodyError, Impact, Mover, Spin, simulate
from systems.collision import Collider, Shape
from tests.systems.bodies.scenes import (
    BALL,
    DT,
    FALLING,
    NONE,
    SHAPES,
    SOLID,
    Scene,
    heaps,
    in_space,
    spawn,
)


@pytest.mark.parametrize("scenery", [True, False], ids=["scenery", "fixed"])
@pytest.mark.parametrize("speed", [20, 300, 1e4, 1e6])
def test_bodies_stay_in_a_room_of_thin_walls_at_any_speed(speed, scenery):
    luck, at = np.random.default_rng(0), np.r_[np.eye(3), -np.eye(3)] * 4
    plates = Shape.box(4 - abs(at))
    scene = Scene(NONE, scenery=(6, Position(xyz=at), plates, SOLID) if scenery else None)
    if not scenery:
        scene.fix(at, plates)
    shapes = Shape(kind=np.arange(30) % 3, size=luck.uniform(0.03, 0.5, (30, 3)))
    motion = (
        Velocity(xyz=luck.uniform(-speed, speed, (30, 3))),
        Spin(xyz=luck.normal(0, 30, (30, 3))),
    )
    ids = scene.add(luck.uniform(-3, 3, (30, 3)), shapes, *motion, Body(bounce=0.9))
    assert abs(scene.path(ids, 3)).max() < 4


@pytest.mark.parametrize("shape", SHAPES)
def test_a_bullet_strikes_a_body_and_misses_what_it_only_passes(shape):
    scene = in_space()
    targets = scene.add([(20, 0, 0), (10, 0.56, 0)], SHAPES[shape])
    scene.add(NONE, Shape.sphere(0.05), Body(mass=0.01), Velocity(xyz=(500, 0, 0)))
    scene.run(0.2)
    assert scene.velocity(targets) == pytest.approx(np.array([(5 / 1.01, 0, 0), NONE]), abs=0.05)


@pytest.mark.parametrize("count", [1, 100], ids=["alone", "enough_for_a_tree_of_floors"])
def test_a_great_weight_does_not_press_a_light_body_through_a_thin_floor(count):
    scene, at = Scene(scenery=None), np.outer(np.arange(count), (20, 0, 0))
    scene.fix(at, Shape.box((9, 0, 9)))
    light = scene.add(np.add(at, (0, 0.5, 0)), Body(mass=1e-3))
    heavy = scene.add(np.add(at, (0, 9, 0)), Body(mass=1e5))
    assert scene.path(np.r_[light, heavy], 4)[..., 1].min() > 0


def test_bodies_that_start_in_one_place_part_gently():
    scene = in_space()
    ids = scene.add([NONE, NONE], BALL)
    scene.run(2)
    assert np.linalg.norm(np.diff(scene.at(ids), axis=0)) == pytest.approx(1, abs=0.02)
    assert abs(scene.velocity(ids)).max() < 0.01


@pytest.mark.parametrize("seed", range(12))
def test_nothing_that_is_taken_ever_becomes_nan_or_is_refused_later(seed):
    luck, count = np.random.default_rng(seed), 25

    def wild(low, high, *shape, signed=False):
        values = 10 ** luck.choice([low, high, 0, *luck.uniform(low, high, 3)], (count, *shape))
        return values * luck.integers(-1, 2, values.shape) if signed else values

    pushes = {
        name: wild(-9, 14, 3, signed=True)
        for name in ("force", "torque", "impulse", "angular_impulse")
    }
    body = Body(
        mass=wild(-8.9, 11.9),
        friction=wild(-9, 2),
        bounce=wild(-9, 0),
        locked=luck.integers(0, 64, count),
        gravity_scale=wild(-9, 3, signed=True),
        kinematic=luck.random(count) < 0.1,
        **pushes,
    )
    shapes = Shape(kind=luck.integers(0, 3, count), size=wild(-3.9, 6, 3))
    motion = Velocity(xyz=wild(-9, 9, 3, signed=True)), Spin(xyz=wild(-9, 9, 3, signed=True))
    turn = Rotation(xyzw=np.c_[wild(-15, 14, 3, signed=True), wild(-15, 14)])
    scene = Scene(
        wild(-3, 6, 3, signed=True)[0].tolist(), dt=[1e-5, DT, 1][seed % 3], substeps=1 + seed
    )
    ids = scene.add(wild(-3, 7, 3, signed=True), body, shapes, *motion, turn)
    for _ in scene.ticks(30 * scene.dt):
        kinds = Position, Rotation, Velocity, Spin, Body
        for part in (*(scene.world.get(ids, kind) for kind in kinds), scene.world.events(Impact)):
            assert all(np.isfinite(column).all() for column in vars(part).values())


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (Velocity(xyz=(0, np.nan, 0)), "Velocity of {} is NaN"),
        (Spin(xyz=(np.inf, 0, 0)), "Spin of {} is infinite"),
        (Position(xyz=(np.nan, 0, 0)), "Position of {} is NaN"),
        (Rotation(xyzw=(0, 0, 0, 0)), "Rotation of {} is a zero quaternion"),
        (Shape.box((1, 0, 1)), "Shape.size of {} is 0; it takes 0.0001 to"),
        (Body(mass=-1), "Body.mass of {} is -1; it takes 0 to"),
        (Body(density=0), "Body.density times the volume of {} is 0"),
        (Body(friction=-0.5), "Body.friction of {} is -0.5"),
        (Body(bounce=1.5), "Body.bounce of {} is 1.5; it takes 0 to 1"),
        (Body(damping=np.nan), "Body.damping of {} is NaN"),
        (Body(torque=(0, 0, np.inf)), "Body.torque of {} is infinite"),
        (Body(locked=64), "Body.locked of {} has a bit that is no Lock"),
        (Mover(), "Body of {} is beside a Mover"),
        (Spin, "Body of {} needs a Spin beside it"),
        (Rotation, "Body of {} needs a Rotation beside it"),
        (Collider, "Body of {} needs a Collider beside it"),
    ],
)
def test_a_bad_value_is_named_and_no_match_has_moved(bad, cause):
    world = heaps(range(9))
    victim = world.matches.find(8, 20)
    (world.remove if isinstance(bad, type) else world.add)(victim, bad)
    before = world.checksum()
    with pytest.raises(BodyError, match=cause.format(rf"entity {victim} \(match 8, serial 20\)")):
        FALLING.run(world)
    assert world.checksum() == before


@pytest.mark.parametrize(
    "settings",
    [
        {"dt": -1},
        {"dt": DT, "gravity": -10},
        {"dt": DT, "substeps": 0},
        {"dt": DT, "substeps": 2.5},
    ],
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(BodyError, match=f"{[*settings][-1]} must be"):
        Schedule(simulate.using(**settings)).run(World())


def test_too_many_bodies_in_one_place_are_refused():
    world = World()
    spawn(world, np.zeros((1500, 3)))
    with pytest.raises(BodyError, match="more than 1000000 pairs"):
        FALLING.run(world)
