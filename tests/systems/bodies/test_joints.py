"""Joints against what mechanics says that they do, in the plane and in space."""

import math
from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest

from ecs import Level, Match, OneMatch, Schedule, World, rule
from ecs.game.isolation import named_row
from systems import Position, Rotation, Velocity
from systems.bodies import Body, BodyError, Joint, JointBreak, Spin
from systems.collision import Shape
from tests.systems.bodies.machines import GHOST, Workshop, machines, period
from tests.systems.bodies.scenes import BALL, DT, FALLING, NONE, SOLID, G, about, spawn
from tests.systems.collision.reference import rotate


@pytest.fixture(params=[True, False], ids=["plane", "space"])
def flat(request):
    return request.param


@pytest.fixture
def shop(flat):
    return Workshop(flat, scenery=None)


def positions(shop, joint, seconds):
    return np.array([shop.joint(joint).position for _ in shop.ticks(seconds)], float)


@pytest.mark.parametrize("make", [Joint.hinge, Joint.ball])
def test_a_rod_swings_with_a_pendulums_period_and_keeps_its_height(shop, make):
    turn = about("z", 0.1)
    rod = shop.add(rotate(turn.xyzw, np.array((0, -1, 0))), shop.box(0.05, 1), turn, shop.body())
    shop.join(make(shop.ground, shop.serial(rod), NONE))
    x = shop.path(rod, 12)[:, 0]
    assert period(x, DT) == pytest.approx(2 * math.pi * math.sqrt(4.0025 / 3 / G), rel=0.005)
    assert x[-150:].max() == pytest.approx(math.sin(0.1), rel=0.02)


@pytest.mark.parametrize("rope", [False, True])
@pytest.mark.parametrize("scale", [1, 50])
def test_a_bob_swings_with_a_pendulums_period(flat, rope, scale):
    shop, at = (
        Workshop(flat, gravity=(0, -G * scale, 0), scenery=None),
        np.array((0.2, -2, 0)) * scale,
    )
    bob = shop.add(at, Shape.sphere(0.05 * scale), shop.body())
    joint = shop.join(Joint.distance(shop.ground, shop.serial(bob), NONE, at, rope=rope))
    expected = 2 * math.pi * math.sqrt(math.hypot(0.2, 2) / G)
    assert period(shop.path(bob, 12)[:, 0], DT) == pytest.approx(expected, rel=0.005)
    assert shop.joint(joint).position == pytest.approx(np.linalg.norm(at), rel=1e-4)


def test_a_conical_pendulum_circles():
    shop, lean = Workshop(scenery=None), 0.6
    at, pace = np.array((math.sin(lean), -math.cos(lean), 0)), math.sqrt(G / math.cos(lean))
    circling = Velocity(xyz=(0, 0, -pace * at[0])), Spin(xyz=(0, pace, 0))
    bob = shop.add(at, Shape.sphere(0.05), *circling)
    shop.join(Joint.ball(shop.ground, shop.serial(bob), NONE))
    assert period(shop.path(bob, 6)[:, 0], DT) == pytest.approx(2 * math.pi / pace, rel=0.02)


SPRINGS = {
    "hinge": lambda a, b, **spring: Joint.hinge(a, b, NONE, target=0.2, **spring),
    "ball": lambda a, b, **spring: Joint.ball(a, b, NONE, target=0.2, **spring),
    "slider": lambda a, b, **spring: Joint.slider(a, b, NONE, (3, 4, 0), target=0.2, **spring),
    "distance": lambda a, b, **spring: Joint.distance(a, b, NONE, (1, 0, 0), length=1.1, **spring),
}


@pytest.mark.parametrize("kind", SPRINGS)
@pytest.mark.parametrize("frequency", [0.5, 4])
def test_a_spring_rings_at_its_frequency_between_any_two_masses(flat, kind, frequency):
    shop = Workshop(flat, gravity=NONE, scenery=None)
    ids = shop.add([NONE, (1, 0, 0)], shop.box(0.4, 0.2, 0.2), shop.body(mass=[30, 2]))
    joint = shop.join(SPRINGS[kind](*shop.serial(ids), frequency=frequency))
    wave = positions(shop, joint, 4 / frequency) - shop.joint(joint).target
    assert 1 / period(wave, DT) == pytest.approx(frequency, rel=0.02)


def test_a_damped_spring_settles_where_its_stiffness_bears_the_weight(shop):
    weight = shop.add(NONE, BALL, shop.body(mass=7))
    spring = Joint.slider(
        shop.ground, shop.serial(weight), NONE, (0, -1, 0), frequency=1, damping_ratio=1
    )
    joint = shop.join(spring)
    sag = positions(shop, joint, 4)
    assert sag.max() == pytest.approx(G / (2 * math.pi) ** 2, rel=0.02)
    assert shop.joint(joint).force == pytest.approx(7 * G, rel=0.01)
    assert shop.asleep(weight)


@pytest.mark.parametrize("axis", [1, -1])
def test_a_motor_keeps_its_speed_under_load_and_counts_its_turns(shop, axis):
    arm = shop.add((1, 0, 0), shop.box(1, 0.1), shop.body(mass=3))
    motor = Joint.hinge(
        shop.ground, shop.serial(arm), NONE, (0, 0, axis), motor_speed=3, motor_force=100
    )
    joint = shop.join(motor)
    shop.run(0.5)
    start = float(shop.joint(joint).position)
    assert [shop.spin(arm)[2] for _ in shop.ticks(5)] == pytest.approx([3 * axis] * 300, rel=0.005)
    assert shop.joint(joint).position - start == pytest.approx(15, rel=0.005)


@pytest.mark.parametrize(
    ("upper", "reached", "sleeps"), [(math.inf, 0.05, False), (0.02, 0.02, True)]
)
def test_a_slow_motor_stays_awake_until_it_stalls(shop, upper, reached, sleeps):
    hand = shop.add(NONE, BALL, shop.body(mass=1))
    clock = Joint.hinge(
        shop.ground, shop.serial(hand), NONE, limits=(0, upper), motor_speed=0.01, motor_force=9
    )
    joint = shop.join(clock)
    shop.run(5)
    assert shop.joint(joint).position == pytest.approx(reached, abs=0.001)
    assert shop.asleep(hand) == sleeps


@pytest.mark.parametrize(("force", "speed"), [(100, 2), (25, 2.5 * 0.5), (15, -2.5 * 0.5)])
@pytest.mark.parametrize("kind", ["slider", "winch"])
def test_a_motor_lifts_only_as_its_force_allows(shop, kind, force, speed):
    load = shop.add(NONE, BALL, shop.body(mass=2))
    ends = shop.ground, shop.serial(load)
    lift = Joint.slider(*ends, NONE, (0, 1, 0), motor_speed=2, motor_force=force)
    winch = Joint.distance(*ends, (0, 9, 0), NONE, motor_speed=-2, motor_force=force)
    shop.join(lift if kind == "slider" else winch)
    shop.run(0.5)
    assert shop.velocity(load) == pytest.approx((0, speed, 0), rel=0.005, abs=1e-4)


@pytest.mark.parametrize("speed", [-40, 40])
@pytest.mark.parametrize("limits", [(-0.5, 1), (-7, 9), (0.3, 0.3)])
def test_limits_stop_a_hinge_and_a_slider(flat, speed, limits):
    shop = Workshop(flat, gravity=NONE, scenery=None)
    door, piston = shop.serial(
        shop.add([(1, 0, 0), (0, 30, 0)], shop.box(1, 0.1), shop.body(mass=1))
    )
    driven = {"limits": limits, "motor_speed": speed, "motor_force": 200}
    joints = [
        shop.join(Joint.hinge(shop.ground, door, NONE, **driven)),
        shop.join(Joint.slider(shop.ground, piston, (0, 30, 0), (1, 1, 0), **driven)),
    ]
    reached = positions(shop, joints, 1.5)[15:]
    assert reached[-1] == pytest.approx([limits[speed > 0]] * 2, abs=0.002)
    assert limits[0] - 0.02 < reached.min() <= reached.max() < limits[1] + 0.02


def test_a_hinge_holds_a_slanted_axis_between_two_tumbling_bodies():
    shop, axis = Workshop(gravity=NONE, scenery=None), np.array((1, 2, 2)) / 3
    ids = shop.add([NONE, (1, 0, 0)], Shape.box((0.4, 0.2, 0.1)), Spin(xyz=[(5, 0, 1), (0, -7, 3)]))
    shop.join(Joint.hinge(*shop.serial(ids), (0.5, 0, 0), axis))
    for _ in shop.ticks(3):
        turns = shop.world.get(ids, Rotation).xyzw
        anchors = shop.at(ids) + rotate(turns, np.array([(0.5, 0, 0), (-0.5, 0, 0)]))
        assert rotate(turns[0], axis) == pytest.approx(rotate(turns[1], axis), abs=0.003)
        assert anchors[0] == pytest.approx(anchors[1], abs=0.002)
    assert shop.velocity(ids).sum(axis=0) == pytest.approx(NONE, abs=1e-4)


def test_a_balls_swing_and_twist_are_limited():
    shop = Workshop(scenery=None)
    limb = shop.add(
        (1, 0, 0), Shape.box((1, 0.1, 0.1)), Spin(xyz=(9, 0, 0)), Velocity(xyz=(0, 0, 3))
    )
    cone = Joint.ball(
        shop.ground, shop.serial(limb), NONE, axis=(1, 0, 0), swing=0.6, limits=(-0.2, 0.3)
    )
    joint = shop.join(cone)
    leans, twists = np.array(
        [(math.acos(shop.at(limb)[0]), shop.joint(joint).position) for _ in shop.ticks(3)]
    ).T
    assert (leans.max(), twists.max()) == pytest.approx((0.6, 0.3), abs=0.01)
    assert twists.min() > -0.21


def test_a_welded_beam_holds_level(shop):
    ids = shop.chain(NONE, (0.5, 0, 0), 3, make=Joint.weld)
    shop.run(3)
    assert shop.at(ids)[:, 1] == pytest.approx(0, abs=0.02)
    assert shop.asleep(ids).all()


@pytest.mark.parametrize("make", [Joint.hinge, Joint.ball])
@pytest.mark.parametrize("link", [(0, -0.25, 0), (0.25, 0, 0)], ids=["hanging", "dropped"])
def test_a_chain_of_thirty_with_ten_links_weight_stretches_under_three_percent(shop, make, link):
    links, tip = shop.chain(NONE, link, 30, make=make), np.multiply(link, 30)
    load = shop.add(tip + np.multiply(link, 2), BALL, shop.body(mass=10), GHOST)
    shop.join(make(*shop.serial([links[-1], load]), tip))
    for _ in shop.ticks(6):
        length = np.linalg.norm(np.diff(shop.at(links), axis=0, prepend=0), axis=1).sum()
        assert length < 1.03 * 29.5 * 0.25


def test_a_rope_of_thirty_beads_with_ten_beads_weight_stretches_under_three_percent(shop):
    at = np.outer(np.arange(32), (0, -0.25, 0))
    beads = shop.add(at[1:], Shape.sphere(0.1), shop.body(mass=[1] * 30 + [10]))
    ends = np.r_[shop.ground, shop.serial(beads)]
    shop.join(Joint.distance(ends[:-1], ends[1:], at[:-1], at[1:], rope=True), 31)
    assert shop.path(beads[-1], 3)[:, 1].min() > 1.03 * at[-1, 1]


def test_a_rope_is_slack_until_it_is_taut(shop):
    bob = shop.add((0, -1, 0), Shape.sphere(0.1), shop.body())
    shop.join(Joint.distance(shop.ground, shop.serial(bob), NONE, (0, -1, 0), length=3, rope=True))
    heights = shop.path(bob, 2)[:, 1]
    assert heights[29] == pytest.approx(-1 - G * 0.5**2 / 2, abs=0.01)
    assert heights.min() == pytest.approx(-3, abs=0.005)


@pytest.mark.parametrize(("strength", "breaks"), [(49, True), (56, False)])
def test_a_joint_breaks_once_above_its_force(shop, strength, breaks):
    load = shop.add((0, -1, 0), BALL, shop.body(mass=5))
    joint = shop.join(Joint.hinge(shop.ground, shop.serial(load), NONE, break_force=strength))
    names = [shop.serial(joint), shop.ground, shop.serial(load)]
    events = [each for _ in shop.ticks(1) if len(each := shop.world.events(JointBreak))]
    assert [[each.joint[0], each.a[0], each.b[0]] for each in events] == [names] * breaks
    assert all(strength < each.force[0] < 56 for each in events)
    assert shop.world.alive(joint) != breaks
    assert (shop.at(load)[1] < -4) == breaks


@pytest.mark.parametrize("collide", [False, True])
@pytest.mark.parametrize("under", ["scenery", "body"])
def test_joined_bodies_collide_only_if_asked(flat, collide, under):
    shop = Workshop(flat)
    base = (
        shop.serial(shop.add((0, 0.5, 0), BALL, shop.body(kinematic=True)))
        if under == "body"
        else 0
    )
    ball = shop.add((0, 3, 0), BALL, shop.body(), Velocity(xyz=(0, -60, 0)))
    lowest = -4.5 if under == "scenery" else -2.2
    shop.join(
        Joint.slider(base, shop.serial(ball), NONE, (0, 1, 0), limits=(lowest, 0), collide=collide)
    )
    shop.run(1)
    stopped = 1.5 if under == "body" else 0.5
    assert shop.at(ball)[1] == pytest.approx(stopped if collide else 3 + lowest, abs=0.01)


DISTURBANCES = {
    "joint despawned": lambda shop, hook, joint: shop.world.despawn(joint),
    "hook despawned": lambda shop, hook, joint: shop.world.despawn(hook),
    "hook lowered": lambda shop, hook, joint: shop.world.set(hook, Position(xyz=(0, -2, 0))),
    "rope let out": lambda shop, hook, joint: shop.change(joint, Joint, upper=3),
}


@pytest.mark.parametrize("disturb", DISTURBANCES)
@pytest.mark.parametrize("hook_parts", [(), (BALL, GHOST)], ids=["point", "collider"])
def test_what_hangs_asleep_wakes_as_one_island(shop, disturb, hook_parts):
    hook = shop.world.spawn(Position(), *hook_parts, match=shop.match)
    at = np.outer(np.arange(6), (0, -1, 0))
    beads = shop.add(at[1:], Shape.sphere(0.1), shop.body())
    ends = shop.serial([hook, *beads])
    joints = shop.join(Joint.distance(ends[:-1], ends[1:], at[:-1], at[1:], rope=True), 5)
    shop.run(2)
    assert shop.asleep(beads).all()
    DISTURBANCES[disturb](shop, hook, joints[0])
    assert shop.path(beads[-1], 1)[:, 1].min() < -6.9
    assert shop.world.alive(joints).tolist() == ["despawned" not in disturb] + [True] * 4


def test_joints_go_with_the_last_of_their_bodies(shop):
    shop.world.despawn(shop.chain(NONE, (1, 0, 0), 3))
    shop.step()
    assert shop.world.query(Joint).count() == 0
    assert not len(shop.world.events(JointBreak))


def test_a_moving_platform_drags_what_is_joined_to_it(shop):
    crane = shop.add(NONE, BALL, shop.body(kinematic=True))
    load = shop.add((0, -2, 0), BALL, shop.body())
    shop.join(Joint.weld(*shop.serial([crane, load]), (0, -1, 0)))
    shop.run(1)
    assert shop.asleep(load)
    shop.world.set(crane, Velocity(xyz=(2, 0, 0)))
    shop.run(1)
    assert shop.at(load) == pytest.approx((2, -2, 0), abs=0.01)


@rule
def hang_and_drive(match: OneMatch) -> None:
    height = 3.0 + match.tick
    if match.tick == 0:
        match.spawn(
            Joint.hinge(match.serial, match.serial + 1, (0, height, 0), motor_force=height * 99)
        )
        top, bob = (5, height + 2, 0), match.get(match.serial + 2, Position)
        match.spawn(Joint.distance(match.serial, match.serial + 2, top, bob.xyz, rope=height > 0))
        match.spawn(
            Joint.slider(match.serial, match.serial + 3, top, (1, 0, 0), limits=(-height, 0))
        )
    for (joint,) in match.query(Joint):
        joint.motor_speed = 2 if match.tick < 30 else -1


def test_a_rule_makes_joints_and_changes_them(rules_mode):
    shop = Workshop(gravity=NONE, scenery=None)
    wheel, _, _ = shop.add([(0, 3, 0), (5, 3, 0), (9, 3, 0)], BALL)
    shop.schedule = Schedule(hang_and_drive, *shop.schedule.systems)
    assert [shop.spin(wheel)[2] for _ in shop.ticks(1)][20::30] == pytest.approx([2, -1])
    ((joints,),) = shop.world.query(Joint)
    assert joints.lower.tolist() == [-math.inf, 0, -3]
    assert joints.upper.tolist() == [math.inf, 2, 0]


def test_outside_matches_joints_name_ids():
    world = World()
    hook, (bob,) = world.spawn(Position()), spawn(world, (1, 0, 0), Shape.sphere(0.1))
    joint = world.spawn(Joint.ball(hook, bob, NONE))
    for _ in range(30):
        FALLING.run(world)
    assert np.linalg.norm(world.get(bob, Position).xyz) == pytest.approx(1, abs=1e-3)
    world.despawn(hook)
    FALLING.run(world)
    assert not world.alive(joint)


def test_a_joint_goes_with_the_level_that_its_scenery_is_on():
    shop = Workshop(scenery=(1, Position(), BALL, SOLID, Level(number=0)))
    shop.world.add(shop.match, Level(number=0))
    bob = shop.add((0, -2, 0))
    joint = shop.join(Joint.ball(0, shop.serial(bob), NONE))
    shop.run(1)
    assert shop.asleep(bob)
    shop.world.set(shop.match, Level(number=1))
    shop.run(1)
    assert not shop.world.alive(joint)
    assert shop.at(bob)[1] < -6


def test_a_bad_joint_names_its_match_among_many():
    world = machines([2, 3, 4])
    world.spawn(Joint.weld(1, 999, NONE), match=world.matches.ids[1])
    before = world.checksum()
    with pytest.raises(BodyError, match="is 999") as raised:
        FALLING.run(world)
    assert (named_row(raised.value, 3), world.checksum()) == (1, before)


def test_a_joint_cannot_be_scenery():
    shop = Workshop(scenery=(1, Joint.weld(1, 2, NONE)))
    with pytest.raises(BodyError, match=r"Joint of entity \d+ is scenery") as raised:
        shop.step()
    assert not hasattr(raised.value, "match")


def beads(shop, radii):
    """Return 20 spheres of radius 0.03 in all directions from the origin, and their places."""
    ways = np.random.default_rng(0).normal(size=(20, 3)) * (1, 1, not shop.flat)
    at = ways / np.linalg.norm(ways, axis=1)[:, None] * radii * 0.03
    return shop.add(at, Shape.sphere(0.03), shop.body(mass=1), GHOST), at


@pytest.mark.parametrize("radii", [5, 300])
@pytest.mark.parametrize(
    "make",
    [
        Joint.weld,
        partial(Joint.hinge, motor_force=1e6),
        partial(Joint.hinge, limits=(0, 0)),
        partial(Joint.slider, axis=(0.6, 0.8, 0), motor_force=1e6),
    ],
    ids=["weld", "brake", "limits", "slider"],
)
def test_a_small_body_is_held_still_on_a_long_arm(shop, make, radii):
    ids, at = beads(shop, radii)
    shop.join(make(shop.ground, shop.serial(ids), NONE), len(ids))
    assert abs(shop.path(ids, 1) - at).max() < 2e-4


@pytest.mark.parametrize("radii", [10, 300])
def test_a_spring_on_a_long_arm_sags_as_its_frequency_says(shop, radii):
    bob = shop.add((radii * 0.03, 0, 0), Shape.sphere(0.03), shop.body())
    shop.join(Joint.hinge(shop.ground, shop.serial(bob), NONE, frequency=5, damping_ratio=1))
    assert shop.path(bob, 1)[-1, 1] == pytest.approx(-G / (2 * math.pi * 5) ** 2, rel=0.02)


@pytest.mark.parametrize("bead_first", [True, False])
def test_a_bead_slides_any_distance_along_a_rail(shop, bead_first):
    bead = shop.add(NONE, Shape.sphere(0.01), shop.body())
    ends = (shop.serial(bead), shop.ground)[:: 1 if bead_first else -1]
    joint = shop.join(Joint.slider(*ends, NONE, (0.8, 0.6, 0)))
    assert abs(shop.path(bead, 4) @ (-0.6, 0.8, 0)).max() < 1e-4
    assert shop.joint(joint).position == pytest.approx(48 if bead_first else -48, rel=0.01)


@pytest.mark.parametrize(
    ("make", "radii"),
    [
        (Joint.hinge, 1000),
        (Joint.weld, 500),
        (partial(Joint.distance, at_b=NONE, length=1), 40),
    ],
)
def test_an_anchor_that_is_too_far_from_its_body_is_refused(shop, make, radii):
    ids, _ = beads(shop, radii)
    shop.join(make(shop.serial(ids[0]), shop.ground, NONE))
    before = shop.world.checksum()
    with pytest.raises(BodyError, match=f"Joint.at_a of .* is {radii * 0.03:g} from its body"):
        shop.step()
    assert shop.world.checksum() == before


def test_a_sprung_ball_takes_a_long_arm_only_in_the_plane(shop):
    ids, _ = beads(shop, 10)
    shop.join(Joint.ball(shop.ground, shop.serial(ids[0]), NONE, frequency=5))
    with nullcontext() if shop.flat else pytest.raises(BodyError, match=r"Joint\.at_b .* too far"):
        shop.step()


def test_a_car_drives_over_bumps(flat):
    shop = Workshop(flat)
    shop.fix(
        [(4 + 3 * i, -0.85, 0) for i in range(6)],
        Shape.circle(1) if flat else Shape.capsule(1, 3),
        Rotation() if flat else about("x", math.pi / 2),
    )
    chassis = shop.car(0)
    path = shop.path(chassis, 8)
    assert path[-1, 0] > 27
    assert 0.93 < path[:, 1].max() < 1.3
    assert path[:, 1].min() > 0.6
    assert shop.velocity(chassis)[0] == pytest.approx(10 * 0.4, rel=0.02)


def test_a_hundred_ragdolls_fall_come_to_rest_and_sleep(flat):
    shop, luck = Workshop(flat), np.random.default_rng(0)
    places = [(3.5 * i - 175, 0) if flat else (2.5 * (i % 10), 2.5 * (i // 10)) for i in range(100)]
    spins = luck.uniform(-2, 2, (100, 3))
    dolls = [
        shop.ragdoll((x, 1 + x % 2, z), spin) for (x, z), spin in zip(places, spins, strict=True)
    ]
    ids = np.ravel(dolls)
    while not shop.asleep(ids).all():
        shop.run(0.5)
        assert shop.world.get(shop.match, Match).tick < 1200
    assert shop.at(ids)[:, 1].min() > 0.05
    for doll in dolls:
        assert np.linalg.norm(shop.at(doll) - shop.at(doll[0]), axis=1).max() < 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"at_a": (0, np.nan, 0)}, "Joint.at_a of {} is NaN"),
        ({"axis": NONE}, "Joint.axis of {} is zero"),
        ({"lower": 1, "upper": 0}, "Joint.lower of {} is above Joint.upper"),
        ({"motor_force": -1}, "Joint.motor_force of {} is -1"),
        ({"frequency": np.inf}, "Joint.frequency of {} is infinite"),
        ({"kind": 5}, "Joint.kind of {} is unknown"),
        ({"a": 1}, "Joint of {} joins an entity to itself"),
        ({"b": 77}, "Joint.b of {} is 77, which no entity of the match has had as its serial"),
        ({"a": -1}, "Joint.a of {} is -1"),
        ({"placed": True}, "Joint.placed of {} is set on a joint that has never been simulated"),
        ({"kind": 4, "lower": -1, "upper": -1}, "Joint of {} has a negative length"),
    ],
)
def test_a_bad_joint_is_named_and_nothing_has_changed(shop, fields, cause):
    shop.chain(NONE, (1, 0, 0), 2)
    joint = shop.join(Joint(**{"a": 0, "b": 1} | fields))
    before = shop.world.checksum()
    with pytest.raises(BodyError, match=cause.format(rf"entity {joint} \(match 0, serial 5\)")):
        shop.step()
    assert shop.world.checksum() == before


@pytest.mark.parametrize("seed", range(8))
def test_no_joint_that_is_taken_ever_gives_nan_or_is_refused_later(seed):
    luck, count = np.random.default_rng(seed), 30
    shop = Workshop(dt=[1e-5, DT, 1][seed % 3], substeps=1 + seed)

    def wild(low, high, *shape, signed=False):
        values = 10 ** luck.choice([low, high, 0, *luck.uniform(low, high, 3)], (count, *shape))
        return values * luck.integers(-signed, 2, values.shape)

    body = Body(mass=wild(-8, 11), locked=luck.integers(0, 64, count))
    sizes = wild(-3, 5, 3) + 1e-3
    ids = shop.add(wild(-3, 6, 3, signed=True), body, Shape.box(sizes))
    a, serials = luck.integers(0, count, count), shop.serial(ids)
    near = shop.at(ids) + sizes * wild(-9, 0, 3, signed=True)
    numbers = {
        name: wild(-9, 5.9) for name in ("motor_force", "frequency", "damping_ratio", "swing")
    }
    joints = shop.join(
        Joint(
            kind=luck.integers(0, 5, count),
            a=serials[a],
            b=serials[a - 1],
            axis=wild(-9, 9, 3) + 1e-9,
            lower=-wild(-9, 14),
            upper=wild(-9, 14),
            motor_speed=wild(-9, 8, signed=True),
            target=wild(-9, 14, signed=True),
            at_a=near[a],
            at_b=near[a - 1],
            **numbers,
        ),
        count,
    )
    for _ in shop.ticks(30 * shop.dt):
        state = shop.joint(joints)
        for values in (shop.at(ids), shop.spin(ids), state.position, state.force, state.impulses):
            assert np.isfinite(values).all()
