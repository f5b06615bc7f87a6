"""Bodies against what mechanics says that they do."""

import math

import numpy as np
import pytest

from ecs import Member, OneMatch, Schedule, rule
from systems import Rotation, Velocity
from systems.bodies import Body, Impact, Lock, Spin, apply_force, apply_impulse
from systems.collision import Collider, Shape
from tests.systems.bodies.scenes import (
    BALL,
    CUBE,
    DT,
    NONE,
    PILL,
    SHAPES,
    G,
    Scene,
    about,
    in_space,
)
from tests.systems.collision.reference import rotate


def on_slope(degrees, *parts, seconds=2):
    """Return a body's acceleration down a slope, and its spin at the end."""
    angle, scene = math.radians(degrees), Scene(scenery=None)
    up, turn = np.array([math.sin(angle), math.cos(angle), 0]), about("z", -angle)
    scene.fix(-up, Shape.box((100, 1, 100)), turn)
    body = scene.add(up / 2, turn, *parts)
    scene.run(seconds)
    return 2 * np.linalg.norm(scene.at(body) - up / 2) / seconds**2, scene.spin(body)


@pytest.mark.parametrize("degrees", [10, 20, 45])
@pytest.mark.parametrize(
    ("locked", "share"), [(0, 5 / 7), (Lock.PLANE, 2 / 3)], ids=["ball", "disc"]
)
def test_a_sphere_rolls_down_a_slope(degrees, locked, share):
    acceleration, spin = on_slope(degrees, BALL, Body(locked=locked))
    assert acceleration == pytest.approx(share * G * math.sin(math.radians(degrees)), rel=0.035)
    assert -spin[2] * 0.5 == pytest.approx(2 * acceleration, rel=0.01)


@pytest.mark.parametrize("friction", [0.1, 0.5, 0.8])
def test_a_box_grips_below_its_friction_angle_and_slides_above_it(friction):
    limit = math.degrees(math.atan(friction))
    assert on_slope(limit * 0.98, Body(friction=friction))[0] < 1e-3
    for degrees in (limit * 1.05, limit * 1.15):
        angle = math.radians(degrees)
        expected = G * (math.sin(angle) - friction * math.cos(angle))
        assert on_slope(degrees, Body(friction=friction))[0] == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("heading", [0, 0.5, 2])
def test_a_box_slides_straight_to_a_stop_on_the_mean_of_two_frictions(heading):
    scene, way = Scene(scenery=None), np.array([math.cos(heading), 0, math.sin(heading)])
    scene.add((0, -0.5, 0), Shape.box((50, 0.5, 50)), Body(kinematic=True, friction=0.1))
    box = scene.add((0, 0.5, 0), Velocity(xyz=4 * way), Body(friction=0.4))
    scene.run(3)
    assert scene.at(box) - (0, 0.5, 0) == pytest.approx(way * 4**2 / (2 * 0.2 * G), abs=0.03)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("bounce", [0.3, 0.8, 1])
@pytest.mark.parametrize("height", [1, 2.03, 20])
def test_a_bounce_keeps_the_square_of_its_share_of_the_height(shape, bounce, height):
    scene = Scene()
    body = scene.add((0, 0.5 + height, 0), SHAPES[shape], Body(bounce=bounce))
    fall = math.sqrt(2 * height / G)
    scene.run(fall + DT)
    highest = scene.path(body, fall * bounce * 1.5)[:, 1].max()
    assert highest - 0.5 == pytest.approx(bounce**2 * height, rel=0.03)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("bounce", [0, 0.5, 1])
@pytest.mark.parametrize("speed", [1, 8, 300])
def test_a_head_on_collision_keeps_momentum_and_reports_its_impulse(shape, bounce, speed):
    scene, masses = in_space(), np.array([1, 3])
    start = Velocity(xyz=[(0, speed, 0), NONE])
    ids = scene.add([(0, -1.7, 0), NONE], SHAPES[shape], start, Body(mass=masses, bounce=bounce))
    impacts = [hits for _ in scene.ticks(1) if len(hits := scene.world.events(Impact))]
    second = (1 + bounce) * speed / 4
    expected = np.outer((speed - 3 * second, second), (0, 1, 0))
    assert scene.velocity(ids) == pytest.approx(expected, abs=0.01 * speed)
    assert masses @ scene.velocity(ids) == pytest.approx((0, speed, 0), abs=1e-4 * speed)
    (hit,) = impacts
    assert (hit.impulse[0], hit.speed[0]) == pytest.approx((3 * second, speed), rel=0.01)
    assert hit.normal.tolist() == [[0, 1, 0]]
    assert hit.point[0] == pytest.approx((0, -0.5, 0), abs=0.02)


def test_a_glancing_collision_keeps_angular_momentum():
    scene = in_space()
    start = Velocity(xyz=[(5, 0, 0), NONE])
    ids = scene.add([(-3, 0.6, 0.3), NONE], start, about("y", 0.4), Body(mass=2, bounce=0.5))
    scene.run(1)
    orbits = np.cross(scene.at(ids), 2 * scene.velocity(ids))
    assert abs(scene.spin(ids)).max() > 1
    assert (orbits + scene.spin(ids) / 3).sum(axis=0) == pytest.approx((0, 3, -6), abs=0.15)


@pytest.mark.parametrize(
    ("shape", "locked"),
    [(Shape.box((0.2, 0.5, 0.9)), 0), (BALL, 0), (Shape.capsule(0.3, 0.6), 0),
     (Shape.rectangle(0.3, 0.8), 0), (BALL, Lock.PLANE), (PILL, Lock.PLANE)],
)  # fmt: skip
def test_mass_and_inertia_are_those_of_the_shapes_points(shape, locked):
    steps, flat = (np.arange(100) + 0.5) / 50 - 1, locked or (shape.kind == 1 and not shape.size[2])
    points = np.stack(np.meshgrid(steps, steps, [0] if flat else steps), -1).reshape(-1, 3)
    core, radius = (shape.size, 0) if shape.kind == 1 else (shape.size * (0, 1, 0), shape.size[0])
    points = points * (core + radius)
    inside = points[np.linalg.norm(np.maximum(abs(points) - core, 0), axis=1) <= radius]
    each = 3 * np.prod((core + radius)[: 2 if flat else 3] / 50)
    moments = each * ((inside**2).sum() - (inside**2).sum(axis=0))
    scene, push = in_space(dt=1e-4), np.array((0, 0, 1) if flat else (1, 1, 1))
    turn = about("z", 0.7)
    kick = Body(
        density=3, locked=locked, impulse=(1, 0, 0), angular_impulse=rotate(turn.xyzw, push)
    )
    body = scene.add(NONE, shape, turn, kick)
    scene.run(1e-4)
    assert scene.velocity(body)[0] == pytest.approx(1 / (each * len(inside)), rel=0.02)
    assert scene.spin(body) == pytest.approx(rotate(turn.xyzw, push / moments), rel=0.02, abs=0.02)


def test_flight_damping_and_spin_follow_their_formulas():
    scene, thrown = Scene(scenery=None), Velocity(xyz=(3, 4, 0))
    plain = scene.add(NONE, thrown, Spin(xyz=(0, 100, 0)))
    slowed = Body(damping=0.5, angular_damping=2, gravity_scale=0)
    damped = scene.add((0, 0, 9), thrown, Spin(xyz=(1, 0, 0)), slowed)
    scene.run(1)
    assert scene.at(plain) == pytest.approx((3, 4 - G / 2, 0), abs=0.02)
    assert scene.world.get(plain, Rotation).xyzw == pytest.approx(about("y", 100).xyzw, abs=1e-4)
    assert scene.velocity(damped) == pytest.approx(thrown.xyz * math.exp(-0.5), rel=0.01)
    assert scene.spin(damped)[0] == pytest.approx(math.exp(-2), rel=0.01)


@rule
def shove(match: OneMatch, me: Member, body: Body) -> None:
    if me.serial == 1:
        apply_force(body, (4, 0, 0), (0, 0.25, 0))
    elif match.tick == 0:
        apply_impulse(body, (4, 0, 0), arm=(0, 0.25, 0))


def test_a_rule_pushes_with_forces_and_impulses(rules_mode):
    scene = in_space()
    ids = scene.add([NONE, (0, 5, 0)], CUBE, Body(mass=2))
    scene.schedule = Schedule(shove, *scene.schedule.systems)
    scene.run(1)
    assert scene.velocity(ids) == pytest.approx(np.array([(2, 0, 0)] * 2), abs=1e-4)
    assert scene.spin(ids) == pytest.approx(np.array([(0, 0, -3)] * 2), abs=1e-4)
    assert scene.at(ids)[:, 0] == pytest.approx((1, 2), abs=0.01)


def test_a_body_turns_about_its_colliders_centre():
    scene = in_space()
    body = scene.add(NONE, Collider(offset=(2, 0, 0)), Spin(xyz=(0, 0, math.pi)))
    scene.run(1)
    assert scene.at(body) == pytest.approx((4, 0, 0), abs=1e-4)


def test_with_other_axes_locked_a_body_turns_as_on_an_axle():
    scene, rod = in_space(), Shape.box((3, 0.3, 0.3))
    body = scene.add(NONE, rod, about("y", math.pi / 4),
                     Body(mass=1, locked=Lock.PLANE, angular_impulse=(5, 5, 1)))  # fmt: skip
    scene.run(DT)
    assert scene.spin(body).tolist() == pytest.approx([0, 0, 2 / (9.09 / 3 + 0.18 / 3)], rel=1e-4)
