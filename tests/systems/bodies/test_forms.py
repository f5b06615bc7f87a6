"""Bodies that are polygons or have parts, one-way platforms, and characters that weigh."""

import math

import numpy as np
import pytest

from ecs import I32, ChildOf, Component, EcsError, load_world, save_world
from systems import Local, Position, Rotation, Velocity
from systems.bodies import (
    Body,
    BodyError,
    DropThrough,
    Impact,
    Joint,
    Lock,
    Mover,
    OneWay,
    Part,
    Spin,
    Weight,
)
from systems.collision import Collider, Polygon, Shape
from tests.systems.bodies.machines import MACHINES, WEDGE, Workshop
from tests.systems.bodies.scenes import BALL, NONE, G, about
from tests.systems.collision.reference import rotate

PLANE = Body(locked=Lock.PLANE)


@pytest.fixture(params=[True, False], ids=["plane", "space"])
def flat(request):
    return request.param


def regular(count, radius=0.5):
    angles = (np.arange(count) + 0.5) * 2 * math.pi / count
    return Polygon.of(radius * np.c_[np.sin(angles), -np.cos(angles)])


@pytest.mark.parametrize("locked", [0, Lock.PLANE])
def test_a_triangle_has_its_mass_and_inertia_and_turns_about_its_centroid(locked):
    shop, corners = Workshop(gravity=NONE, scenery=None), np.array([(0, 0), (3, 0), (0, 6)])
    kick = Body(density=2, locked=locked, impulse=(0, 18, 0), angular_impulse=(0, 0, 45 * math.pi))
    body = shop.add(NONE, Polygon.of(corners), kick)
    shop.run(1)
    assert shop.spin(body) == pytest.approx((0, 0, math.pi), rel=1e-4)
    assert shop.at(body) == pytest.approx((2, 4 + 1, 0), abs=1e-3)


@pytest.mark.parametrize("count", range(3, 9))
@pytest.mark.parametrize("floor", ["box", "polygon"])
def test_a_polygon_tumbles_onto_an_edge_and_sleeps(count, floor):
    shop = Workshop(scenery=None)
    slab = Polygon.of([(-9, 0), (9, 0), (0, -3)])
    shop.fix(*((NONE, slab) if floor == "polygon" else ((0, -1, 0), Shape.box((9, 1, 9)))))
    body = shop.add((0, 2, 0), regular(count), PLANE, Spin(xyz=(0, 0, 3)))
    shop.run(4)
    assert shop.at(body)[1] == pytest.approx(0.5 * math.cos(math.pi / count), abs=0.002)
    assert shop.asleep(body)


def test_a_polygon_with_four_right_angles_moves_as_a_rectangle_does():
    square, paths = Polygon.of([(-1, -0.5), (1, -0.5), (1, 0.5), (-1, 0.5)]), []
    for shape in (square, Shape.rectangle(1, 0.5)):
        shop = Workshop()
        ids = shop.add([(0, 0.5, 0), (1.3, 2, 0), (-0.4, 4, 0)], shape, PLANE)
        paths.append(shop.path(ids, 2))
    assert paths[0] == pytest.approx(paths[1], abs=0.01)


@pytest.mark.parametrize("shape", [BALL, Shape.capsule(0.2, 0.6), Shape.rectangle(0.2, 0.6), WEDGE])
def test_a_polygon_ramp_holds_what_lies_on_it(shape):
    shop, slope = (
        Workshop(
            scenery=(1, Position(), Polygon.of([(-20, -2), (20, -2), (20, 2)]), Collider(channel=1))
        ),
        0.1,
    )
    rough = Body(locked=Lock.PLANE, rolling_resistance=0.3)
    body = shop.add((0, 3, 0), shape, rough, about("z", math.pi / 2), Velocity(xyz=(0, -9, 0)))
    shop.run(5)
    x, y, _ = shop.at(body)
    assert 0.15 < y - slope * x < 0.55
    assert shop.asleep(body)


def test_a_polygon_that_is_not_locked_comes_to_lie_on_a_floor():
    shop = Workshop()
    body = shop.add((0, 1, 0), regular(5), Body(angular_damping=1), about("x", 0.5))
    assert shop.path(body, 3)[:, 1].min() > -0.1
    assert shop.at(body)[1] < 0.05


def test_a_bad_polygon_is_named():
    shop = Workshop()
    body = shop.add(NONE, Polygon.of([(0, 0), (2, 0), (1, 0.2), (1, 2)]))
    with pytest.raises(BodyError, match=f"Polygon of entity {body} .* is concave"):
        shop.step()


@pytest.mark.parametrize("mass", [0, 5])
def test_a_box_in_three_parts_moves_as_the_whole_box_does(flat, mass):
    shop, turn = Workshop(flat, gravity=NONE, scenery=None), about("z" if flat else "y", 0.7)
    push = shop.body(mass=mass, density=2, impulse=(1, 2, 0), angular_impulse=(3, 2, 4))
    whole = shop.add(NONE, shop.box(2, 0.5, 0.25), push, turn, Collider(offset=(1.5, 0, 0)))
    pieces = shop.add(NONE, shop.box(0.5, 0.5, 0.25), push, turn)
    shop.attach(pieces, (1, 0, 0), shop.box(0.5, 0.5, 0.25))
    end = shop.attach(pieces, (2.5, 0, 0), shop.box(0.5, 1, 0.25), about("z", math.pi / 2).xyzw)
    shop.run(1)
    for read in (shop.at, shop.velocity, shop.spin):
        assert read(pieces) == pytest.approx(read(whole), abs=2e-3)
    arm = rotate(shop.world.get(pieces, Rotation).xyzw, np.array((2.5, 0, 0)))
    assert shop.at(end) == pytest.approx(shop.at(pieces) + arm, abs=1e-5)


@pytest.mark.parametrize(("density", "stays"), [(0.9, True), (1.1, False)])
def test_a_dense_part_tips_its_body_over_an_edge(flat, density, stays):
    shop = Workshop(flat, scenery=None)
    shop.fix((-2, -2, 0), shop.box(2, 2, 2))
    body = shop.add((-0.5, 0.25, 0), shop.box(0.5, 0.25, 0.5), shop.body())
    shop.attach(body, (1, 0, 0), shop.box(0.5, 0.25, 0.5), density=density)
    shop.run(4)
    assert (shop.at(body)[1] > 0.24, shop.asleep(body)) == (stays, stays)


def test_a_table_stands_on_its_parts_and_falls_when_one_goes(flat):
    shop = Workshop(flat)
    top = shop.add((0, 1.3, 0), shop.box(1, 0.1, 0.5), shop.body())
    legs = [shop.attach(top, (x, -0.6, 0), shop.box(0.1, 0.5, 0.5)) for x in (-0.9, 0, 0.9)]
    shop.world.despawn(legs.pop(1))
    others = shop.add([(9 + 2 * i, 0.5, 0) for i in range(4)], BALL, shop.body())
    struck = {serial for _ in shop.ticks(2) for serial in shop.world.events(Impact).b.tolist()}
    assert struck == {*shop.serial(legs).tolist()}
    assert shop.at(top) == pytest.approx((0, 1.1, 0), abs=0.003)
    assert shop.asleep([top, *others]).all()
    shop.world.despawn(legs[0])
    shop.run(1)
    assert shop.at(top)[1] < 0.8


def test_a_joint_to_a_part_holds_its_body_and_a_character_pushes_it(flat):
    shop = Workshop(flat)
    shop.schedule = MACHINES
    body = shop.add((3, 1, 0), shop.box(0.4, 0.4, 0.4), shop.body(mass=1, damping=1))
    part = shop.attach(body, (-1, 0, 0), shop.box(0.6, 0.9, 0.4))
    shop.join(Joint.slider(shop.ground, shop.serial(part), (2, 1, 0), (1, 0, 0)))
    (hero,) = shop.fix((0, 0.5, 0), BALL, Velocity(), Mover())
    for _ in shop.ticks(3):
        shop.world.set(hero, Velocity(xyz=(1, 0, 0)))
    assert shop.at(body) == pytest.approx((5.1, 1, 0), abs=0.3)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (Local, "Part of {} needs a Local beside it"),
        (Rotation, "Part of {} needs a Rotation beside it"),
        (Collider, "Part of {} needs a Collider beside it"),
        (ChildOf, "Part of {} must be the child of an entity with a Body"),
        (Part(density=-1), "Part.density of {} is -1"),
        (Local(xyz=(np.nan, 0, 0)), "Local of {} is NaN"),
        (Local(xyzw=(0, 0, 0, 0)), "Part of {} has a zero quaternion"),
        (Shape.box((1, 0, 1)), "Shape.size of {} is 0"),
    ],
)
def test_a_bad_part_is_named(bad, cause):
    shop = Workshop()
    part = shop.attach(shop.add((0, 3, 0)), (1, 0, 0), BALL)
    (shop.world.remove if isinstance(bad, type) else shop.world.add)(part, bad)
    with pytest.raises(BodyError, match=cause.format(rf"entity {part} \(match 0, serial 3\)")):
        shop.step()


@pytest.mark.parametrize("round_", [True, False], ids=["ball", "box"])
@pytest.mark.parametrize(("speed", "lands"), [(6, False), (8, True), (40, True)])
def test_a_body_jumps_through_a_one_way_platform_lands_on_it_and_drops(flat, round_, speed, lands):
    shop = Workshop(flat)
    shop.fix((0, 2, 0), shop.box(2, 0.1, 2), OneWay())
    shape = BALL if round_ else shop.box(0.5, 0.5, 0.5)
    body = shop.add((0, 0.5, 0), shape, shop.body(), Velocity(xyz=(0, speed, 0)), DropThrough())
    assert shop.path(body, speed / G * 2 + 2)[:, 1].max() == pytest.approx(
        0.5 + speed**2 / (2 * G), rel=0.01
    )
    assert shop.at(body)[1] == pytest.approx(2.6 if lands else 0.5, abs=0.01)
    assert shop.asleep(body)
    shop.world.set(body, DropThrough(active=True))
    shop.run(0.2)
    shop.world.set(body, DropThrough())
    shop.run(1)
    assert shop.at(body)[1] == pytest.approx(0.5, abs=0.01)


def stand(shop, at, mass):
    shop.schedule = MACHINES
    return shop.fix(at, Shape.capsule(0.3, 0.3), Velocity(), Mover(), Weight(mass=mass))[0]


@pytest.mark.parametrize("mass", [0, 3, 70])
def test_a_character_weighs_on_a_scale_until_it_leaves(flat, mass):
    shop = Workshop(flat, scenery=None)
    pan = shop.add(NONE, shop.box(1, 0.1, 1), shop.body(mass=1))
    joint = shop.join(Joint.slider(shop.ground, shop.serial(pan), NONE, (0, 1, 0), limits=(0, 0)))
    hero = stand(shop, (0.5, 0.75, 0), mass)
    shop.run(2)
    assert shop.joint(joint).force == pytest.approx((1 + mass) * G, rel=0.01)
    assert shop.asleep(pan)
    shop.world.set(hero, Position(xyz=(9, 9, 0)))
    shop.run(1)
    assert shop.joint(joint).force == pytest.approx(G, rel=0.01)


@pytest.mark.parametrize(("x", "down"), [(0.9, -1), (1.1, 1)])
def test_a_character_balances_a_seesaw_by_its_lever(flat, x, down):
    shop = Workshop(flat, scenery=None)
    plank = shop.add(NONE, shop.box(2.5, 0.1, 1), shop.body(mass=2))
    joint = shop.join(Joint.hinge(shop.ground, shop.serial(plank), NONE, limits=(-0.1, 0.1)))
    stand(shop, (-2, 0.71, 0), 30)
    stand(shop, (x, 0.71, 0), 60)
    shop.run(3)
    assert shop.joint(joint).position == pytest.approx(-0.1 * down, abs=0.002)


def test_a_rope_bridge_sags_under_a_character_who_walks_across(flat):
    shop = Workshop(flat, scenery=None)
    planks = shop.add(
        [(0.6 * i + 0.3, 0, 0) for i in range(12)],
        shop.box(0.28, 0.05, 1),
        shop.body(mass=2, damping=2, angular_damping=2),
    )
    ends = np.r_[shop.ground, shop.serial(planks), shop.ground]
    for z in [0] if flat else [-1, 1]:
        at = np.array([(0.6 * i, 0, z) for i in range(13)])
        shop.join(
            Joint.distance(
                ends[:-1], ends[1:], at - (0.02, 0, 0), at - (-0.02, 0, 0), rope=True, length=0.06
            ),
            13,
        )
    shop.run(4)
    empty = shop.at(planks)[:, 1]
    hero = stand(shop, (1.5, 0.2, 0), 70)
    shop.run(2)
    assert shop.at(planks)[2, 1] < empty[2] - 0.1
    for _ in shop.ticks(3):
        shop.change(hero, Velocity, xyz=(1.5, shop.velocity(hero)[1], 0))
        assert shop.at(hero)[1] > -0.8
    assert shop.at(hero)[0] > 5
    assert shop.at(planks)[2, 1] > empty[2]


@pytest.mark.parametrize("theirs", [Joint, Part, Weight, Local, Polygon, OneWay, DropThrough])
def test_a_games_own_class_keeps_its_name_until_the_engines_is_used(theirs, tmp_path):
    own, shop = type(theirs.__name__, (Component,), {"__annotations__": {"n": I32}}), Workshop()
    shop.step()
    body = shop.add((0, 3, 0), own(n=7))
    shop.step()
    save_world(shop.world, tmp_path / "own.bcw")
    kinds = Position, Rotation, Velocity, Spin, Body, Shape, Collider, own, theirs
    assert load_world(tmp_path / "own.bcw", *kinds).get(body, own).n == 7
    with pytest.raises(EcsError, match=f"named {own.__name__}, from {theirs.__module__}; rename"):
        shop.world.spawn(theirs())
