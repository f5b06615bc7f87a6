"""Stacks, heaps, platforms and sleep."""

import math

import numpy as np
import pytest

from ecs import Schedule, World
from systems import Position, Rotation, Velocity
from systems.bodies import Body, Impact, Lock, Mover, Spin, move_characters
from systems.collision import BOX, CAPSULE, Collider, Shape
from tests.systems.bodies.scenes import (
    BALL,
    CUBE,
    DOWN,
    DT,
    FALLING,
    FLOOR,
    NONE,
    PILL,
    SHAPES,
    SOLID,
    G,
    Scene,
    about,
    heap,
    in_space,
    pen,
    pyramid,
    spawn,
    stack,
)  # fmt: skip
from tests.systems.collision.reference import rotate


@pytest.mark.parametrize(("sleep", "dt"), [(True, DT), (False, DT), (False, 1 / 30)])
@pytest.mark.parametrize("untidy", [0, 1])
def test_a_stack_of_twenty_stands_for_a_minute(untidy, sleep, dt):
    scene, luck = Scene(dt=dt, sleep=sleep), np.random.default_rng(0)
    at = stack(20) + luck.uniform(-0.05, 0.05, (20, 3)) * (untidy, 0, untidy)
    turns = Rotation(xyzw=[about("y", angle).xyzw for angle in luck.uniform(0, untidy, 20)])
    ids = scene.add(at, turns)
    assert abs(scene.path(ids[-1], 60) - at[-1]).max() < 0.1
    assert abs(scene.velocity(ids)).max() < 0.01
    assert scene.asleep(ids).tolist() == [sleep] * 20


@pytest.mark.parametrize("scale", [0.02, 1, 32])
def test_a_pyramid_of_210_stands_at_any_scale(scale):
    scene, at = Scene((0, -G * scale, 0), scenery=None, sleep=False), pyramid(20) * scale
    scene.fix((0, -scale, 0), Shape.box(np.array((30, 1, 30)) * scale))
    ids = scene.add(at, Shape.box([scale / 2] * 3), Body())
    scene.run(10)
    assert len(ids) == 210
    assert abs(scene.at(ids) - at).max() < 0.03 * scale


def test_a_box_rests_on_one_a_hundredth_of_its_mass():
    scene, at = Scene(sleep=False), np.array([(0, 0.5, 0), (0.2, 1.5, 0.1)])
    ids = scene.add(at, Body(mass=[1, 100]))
    assert abs(scene.path(ids, 20) - at).max() < 0.02
    assert abs(scene.velocity(ids)).max() < 1e-3


def test_a_tray_carries_more_boxes_than_a_mask_has_colours():
    scene = Scene()
    at = np.array([(x, 2.5, z) for x in np.arange(-5, 6) * 1.5 for z in np.arange(-5, 6) * 1.5])
    scene.add((0, 1, 0), Shape.box((9, 1, 9)), Body(mass=20))
    ids = scene.add(at)
    scene.run(2)
    assert abs(scene.at(ids) - at).max() < 0.02
    assert scene.asleep(ids).all()


def energy(world, ids):
    """Return the energy of bodies of unit mass. A capsule's inertia is taken at its most."""
    at, turn, velocity, spin, shape = (
        world.get(ids, k) for k in (Position, Rotation, Velocity, Spin, Shape)
    )
    squares = np.square(shape.size, dtype=float)
    moments = np.where(
        (shape.kind == BOX)[:, None], (squares.sum(1)[:, None] - squares) / 3, 0.4 * squares[:, :1]
    )
    r, h = shape.size[:, :2].T.astype(float)
    shaft = np.where(shape.kind == CAPSULE, 2 * h / (2 * h + 4 / 3 * r), 0)
    across = shaft * (r * r / 4 + h * h / 3) + (1 - shaft) * (0.4 * r * r + h * h + 0.75 * r * h)
    moments = np.where(
        shaft[:, None] > 0, np.c_[across, (0.4 + 0.1 * shaft) * r * r, across], moments
    )
    local = rotate(turn.xyzw * (-1, -1, -1, 1), spin.xyz)
    return (
        G * at.xyz[:, 1].sum(dtype=float)
        + ((velocity.xyz**2).sum() + (moments * local**2).sum()) / 2
    )


@pytest.mark.parametrize("seed", [0, 2, 6])
def test_a_heap_of_a_thousand_loses_its_energy_and_sleeps(seed):
    scene = Scene(scenery=pen(9))
    ids = heap(scene.world, 1000, 10, seed, scene.match)
    scene.world.set(ids, Body(mass=1))
    energies = [energy(scene.world, ids)]
    while not scene.asleep(ids).all():
        scene.run(0.1)
        energies.append(energy(scene.world, ids))
        assert scene.at(ids)[:, 1].min() > 0.1
        assert len(energies) < 200
    assert np.diff(energies).max() < 1e-5 * energies[-1]
    assert abs(scene.at(ids)[:, [0, 2]]).max() < 9


@pytest.mark.parametrize("resistance", [0, 0.005])
@pytest.mark.parametrize("under", [Shape.sphere(0.6), Shape.capsule(0.6, 2)], ids=["ball", "log"])
def test_a_plank_that_rocks_on_something_round_gains_no_energy(under, resistance):
    scene = Scene(scenery=None)
    scene.fix((0, -0.6, 0), under, about("x", math.pi / 2))
    nudge = Spin(xyz=(0, 0, 0.5)), Velocity(xyz=(-0.05, 0, 0)), Body(rolling_resistance=resistance)
    plank = scene.add((0, 0.1, 0), Shape.box((0.4, 0.1, 0.3)), *nudge)
    assert max(abs(scene.spin(plank)[2]) for _ in scene.ticks(10)) < 0.5
    assert scene.asleep(plank) == (resistance > 0)


def test_whatever_falls_on_rubble_comes_to_rest():
    world, luck, count = World(), np.random.default_rng(0), 1500
    world.matches.add_scenery(*pen(1))
    matches = world.matches.open(np.arange(count))

    def shapes():
        turn = Rotation(xyzw=luck.normal(size=(count, 4)))
        return turn, Shape(
            kind=luck.integers(1, 3, count), size=luck.uniform(0.2, 0.45, (count, 3))
        )

    for x, z in [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]:
        world.spawn_batch(count, Position(xyz=(x, 0.3, z)), *shapes(), SOLID, match=matches)
    ids = spawn(world, [(0, 1.7, 0)] * count, *shapes(), match=matches)
    for _ in range(900):
        FALLING.run(world)
    assert np.flatnonzero(~world.get(ids, Body).asleep).tolist() == []


@pytest.mark.parametrize("under", ["floor", "narrow box", "two rails"])
def test_a_capsule_lies_still(under):
    scene = Scene(scenery=FLOOR if under == "floor" else None)
    if under == "narrow box":
        scene.fix((0.2, -0.5, 0), CUBE)
    if under == "two rails":
        rails = [(0.3, -0.4, side * 0.375) for side in (-1, 1)]
        scene.fix(rails, Shape.capsule(0.5, 1), about("z", math.pi / 2))
    pill = scene.add(
        (0, 0.3, 0),
        Shape.capsule(0.125 if under == "two rails" else 0.25, 2),
        about("z", math.pi / 2),
    )
    scene.run(2)
    assert scene.at(pill) == pytest.approx((0, 0.1 if under == "two rails" else 0.25, 0), abs=0.01)
    assert scene.asleep(pill)


@pytest.mark.parametrize("shape", [Shape.box((1, 0.25, 0.25)), Shape.capsule(0.25, 0.75)])
@pytest.mark.parametrize(("x", "stays"), [(-0.05, True), (0.05, False)])
def test_what_overhangs_an_edge_falls_only_if_its_centre_does(shape, x, stays):
    scene = Scene(scenery=None)
    scene.fix((-2, -2, 0), Shape.box((2, 2, 2)))
    body = scene.add((x, 0.25, 0), shape, about("z", math.pi / 2 * (shape.kind == CAPSULE)))
    scene.run(4)
    assert (scene.at(body)[1] > 0.24) == stays


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("speed", [0.3, 5, 90])
def test_nothing_catches_on_the_seams_of_a_floor(shape, speed):
    scene = Scene(scenery=None)
    scene.fix([(x, -0.5, z) for x in range(-1, 300) for z in (-0.5, 0.5)], CUBE)
    slippery = Body(friction=0, rolling_resistance=0)
    body = scene.add((0, 0.5, 0), SHAPES[shape], slippery, Velocity(xyz=(speed, 0, 0)))
    assert abs(scene.path(body, 3)[:, 1] - 0.5).max() < 0.005
    assert scene.velocity(body)[0] == pytest.approx(speed, rel=0.01)


@pytest.mark.parametrize("locked", [0, Lock.PLANE])
def test_rectangles_and_circles_stack_in_their_plane(locked):
    scene = Scene((0, 900, 0), scenery=None)
    scene.fix([(32 * i, 16, 0) for i in range(-20, 20)], Shape.rectangle(16, 16))
    at = stack(10, x=0.3) * (32, -32, 0)
    boxes = scene.add(at, Shape.rectangle(16, 16), Body(locked=locked))
    thrown = Body(locked=locked), Spin(xyz=(0, 0, 1))
    others = [
        scene.add((x, -99, 0), shape, *thrown)
        for x, shape in (
            (-200, Shape.rectangle(20, 9)),
            (200, Shape.circle(9)),
            (-400, Shape.capsule(9, 9)),
        )
    ]
    scene.run(2)
    assert abs(scene.at(boxes) - at).max() < 1
    assert scene.at(others)[:, 1] == pytest.approx(-9, abs=0.1)
    assert not scene.at([*boxes, *others])[:, 2].any()


def test_locked_axes_hold_whatever_strikes_them():
    scene = Scene()
    held = Body(locked=Lock.SPIN | Lock.X | Lock.Y, impulse=(5, 5, 0))
    post = scene.add((0, 3, 0), held, Velocity(xyz=(1, 1, 0)), Spin(xyz=(1, 1, 1)), about("y", 0.5))
    scene.add((-3, 3.3, -3), BALL, Velocity(xyz=(30, 0, 30)))
    scene.run(1)
    assert scene.at(post)[:2].tolist() == [0, 3]
    assert scene.at(post)[2] > 1
    assert scene.world.get(post, Rotation).xyzw.tolist() == about("y", 0.5).xyzw.tolist()


@pytest.mark.parametrize("velocity", [(1, 0, 0), (0, 2, 0), (0.5, -1, 0)])
def test_a_kinematic_platform_wakes_and_carries_a_stack(velocity):
    scene = Scene(scenery=None)
    platform = scene.add((0, -0.5, 0), Shape.box((3, 0.5, 3)), Body(kinematic=True))
    ids = scene.add(stack(2))
    scene.run(1)
    assert scene.asleep(ids).all()
    for tick in scene.ticks(3):
        scene.world.set(platform, Velocity(xyz=np.multiply(velocity, min(tick / 60, 1))))
    assert scene.at(platform) == pytest.approx(np.multiply(velocity, 2.5) - (0, 0.5, 0), abs=0.06)
    assert scene.at(ids) - scene.at(platform) - (0, 0.5, 0) == pytest.approx(stack(2), abs=0.01)


def test_a_collider_with_a_velocity_is_a_conveyor_and_one_with_a_spin_a_turntable():
    scene = Scene(scenery=None)
    belt = scene.fix((0, -0.5, 0), Shape.box((9, 0.5, 2)), Velocity(xyz=(2, 0, 0)))
    scene.fix((0, -0.5, 9), Shape.box((3, 0.5, 3)), Spin(xyz=(0, 1, 0)))
    ids = scene.add([(0, 0.5, 0), (0, 0.5, 9)])
    scene.run(2)
    assert scene.velocity(ids[0]) == pytest.approx((2, 0, 0), abs=1e-3)
    assert scene.spin(ids[1]) == pytest.approx((0, 1, 0), abs=1e-3)
    assert scene.at(belt).tolist() == [[0, -0.5, 0]]


@pytest.mark.parametrize(("mass", "pushed"), [(1, True), (100, True), (300, False)])
@pytest.mark.parametrize("hero", [PILL, CUBE])
def test_a_character_pushes_what_it_has_the_strength_for(hero, mass, pushed):
    scene = Scene()
    box = scene.add((2, 0.5, 0), Body(mass=mass))
    (walker,) = scene.fix((0, 0.5, 0), hero, Velocity(), Mover())
    scene.schedule = Schedule(move_characters.using(DT, DOWN), *scene.schedule.systems)
    for _ in scene.ticks(4):
        scene.world.set(walker, Velocity(xyz=(1.5, 0, 0)))
    assert scene.at(box)[0] == pytest.approx(6.5 if pushed else 2, abs=0.6 if pushed else 0.05)
    assert 0.79 < scene.at(box)[0] - scene.at(walker)[0] < 1.1


DISTURBANCES = {
    "despawned": lambda world, base, table: world.despawn(base),
    "moved": lambda world, base, table: world.set(base, Position(xyz=(9, 9, 9))),
    "shrunk": lambda world, base, table: world.set(base, Shape.sphere(0.1)),
    "disabled": lambda world, base, table: world.set(base, Collider(disabled=True)),
    "given a speed": lambda world, base, table: world.set(base, Velocity(xyz=(30, 0, 0))),
    "struck": lambda world, base, table: world.set(
        base, Body(mass=1, impulse=(30, 0, 0), asleep=True)
    ),
    "table despawned": lambda world, base, table: world.despawn(table),
    "table lowered": lambda world, base, table: world.set(table, Position(xyz=(0, -1.5, 0))),
    "table no longer blocks": lambda world, base, table: world.set(table, Collider(channel=2)),
}


@pytest.mark.parametrize("after", [0.5 + DT * ticks for ticks in range(8)] + [2])
@pytest.mark.parametrize("disturb", DISTURBANCES)
def test_a_stack_falls_when_its_support_goes_even_as_it_nods_off(disturb, after):
    scene = Scene(scenery=None)
    (table,) = scene.fix((0, -0.5, 0), Shape.box((3, 0.5, 3)))
    scene.fix((20, -0.5, 0), CUBE)
    (base, top), other = scene.add(stack(2)), scene.add((20, 0.5, 0))
    scene.run(after)
    assert after < 2 or scene.asleep([base, top, other]).all()
    DISTURBANCES[disturb](scene.world, base, table)
    scene.run(1)
    assert scene.at(top)[1] < 1
    assert scene.asleep(other)


def test_a_sleeping_stack_is_still_and_silent_and_wakes_whole_with_no_sag():
    scene = Scene()
    ids = scene.add(stack(10))
    scene.run(3)
    rested = scene.at(ids)
    for _ in scene.ticks(1):
        assert not len(scene.world.events(Impact))
    assert scene.at(ids).tolist() == rested.tolist()
    scene.world.set(ids[-1], Body(mass=1, asleep=False))
    scene.run(DT)
    assert not scene.asleep(ids).any()
    assert abs(scene.path(ids, 0.4) - rested)[..., 1].max() < 1e-3


def test_what_drifts_in_space_does_not_stop():
    scene = in_space()
    body = scene.add(NONE, Velocity(xyz=(1e-3, 0, 0)))
    scene.run(5)
    assert scene.at(body)[0] == pytest.approx(5e-3, rel=1e-3)
