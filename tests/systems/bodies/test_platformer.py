"""Characters among polygons, in wedges, and on one-way platforms."""

import math

import numpy as np
import pytest

from ecs import Entity, FieldError, Member, OneMatch, Schedule, World, rule, system
from systems import Position, Rotation, Velocity
from systems.bodies import BodyError, DropThrough, Mover, OneWay, move_and_slide, move_characters
from systems.collision import Collider, Polygon, Shape, convex_pieces
from tests.systems.bodies.scenes import DOWN, DT, NONE, SOLID, about
from tests.systems.bodies.test_mover import SHAPES, Level, about_z

FLAT_SHAPES = {
    "circle": Shape.circle(0.5),
    "pill": Shape.capsule(0.3, 0.2),
    "rectangle": Shape.rectangle(0.3, 0.5),
    "polygon": Polygon.of([(-0.2, -0.5), (0.2, -0.5), (0.4, 0), (0, 0.5), (-0.4, 0)]),
}
"""Each is 1 tall."""


@pytest.fixture(params=FLAT_SHAPES)
def flat(request):
    return FLAT_SHAPES[request.param]


@pytest.fixture(params=SHAPES)
def shape(request):
    return SHAPES[request.param]


def add_polygons(level, polygons, *more):
    return level.add(np.zeros((len(polygons), 3)), Polygon.of(polygons), *more)


def run(level, ticks, across=0):
    """Go on, through whatever lets the character pass. Return its heights."""
    heights = []
    for _ in range(ticks):
        falling = level.world.get(level.id, Velocity).xyz[1]
        level.world.set(level.id, Velocity(xyz=(across, falling, 0)))
        level.schedule.run(level.world)
        heights.append(level.world.get(level.id, Position).xyz[1])
    return np.array(heights)


def test_it_keeps_its_feet_and_its_pace_over_a_hill_of_triangles(flat):
    level = Level()
    level.add((0, -0.5, 0), Shape.rectangle(100, 0.5))
    for x in range(4):
        for side in (1, -1):
            foot, top = (6 + side * (x - 4), x / 2), (6 + side * (x - 3), x / 2 + 0.5)
            add_polygons(level, [[foot, top, (top[0], foot[1])]])
    level.hero((0, 0.5, 0), flat)
    level.walk(NONE, 1)
    path = []
    for _ in range(180):
        path += [*level.walk((4, 0, 0), 1)]
        assert level.mover.standing
    x, y, z = np.transpose(path)
    assert np.diff(x) == pytest.approx(4 * DT, abs=5e-3)
    assert (y.max(), y[-1], abs(z).max()) == pytest.approx((2.5, 0.5, 0), abs=0.02)


@pytest.mark.parametrize(("height", "climbs"), [(0.3, True), (0.32, False)])
def test_it_climbs_a_polygon_as_it_does_a_step(flat, height, climbs):
    level = Level()
    add_polygons(level, [[(-9, 0), (0, -9), (9, 0)], [(1, 0), (1, height), (9, height)]])
    level.hero((0, 0.5, 0), flat, max_step=0.3)
    assert level.walk((1, 0, 0), 120)[-1, 1] == pytest.approx(0.5 + height * climbs, abs=1e-4)


def test_a_polygon_that_is_bad_or_too_thin_for_a_character_is_named():
    for points, cause in (
        ([(0, 0), (1, 0), (1, 0)], "Polygon of entity {} repeats a point"),
        ([(0, 0), (1, 0), (1, 1e-5)], "Polygon's thickness of entity {} is 3.3"),
    ):
        level = Level()
        level.hero((0, 0, 0), Polygon.of(points))
        with pytest.raises(BodyError, match=cause.format(level.id)):
            level.schedule.run(level.world)


def stands_and_jumps_out(level, push):
    level.walk(push, 90)
    rest = level.walk(NONE, 1)[0]
    for way in (NONE, (2, 0, 0), (-2, 0, 0)):
        for _ in range(4):
            assert level.walk(way, 1)[0] == pytest.approx(rest, abs=0.01)
            assert level.mover.standing
    assert level.mover.ground_normal == pytest.approx((0, 1, 0), abs=1e-6)
    assert level.world.get(level.id, Velocity).xyz == pytest.approx(NONE, abs=1e-9)
    level.walk((0, 5, 0), 1)
    assert not level.mover.standing
    assert level.walk(NONE, 40)[:, 1].max() - rest[1] == pytest.approx(5**2 / 20, rel=0.04)


@pytest.mark.parametrize("push", [0, 1])
@pytest.mark.parametrize(("left", "right"), [(60, 60), (50, 80), (85, 85), (90, 55)])
def test_wedged_between_two_steep_slopes_it_stands_and_can_jump_out(flat, left, right, push):
    level = Level()
    for side, degrees in ((-1, left), (1, right)):
        top = 20 * side / math.tan(math.radians(degrees))
        add_polygons(level, [[(0, 0), (top, 20), (side * 30, 0)]])
    level.hero((0.1 if left == 85 else 0.9, 7, 0), flat, max_step=0.2 * push)
    stands_and_jumps_out(level, (push, 0, 0))


@pytest.mark.parametrize("sides", [3, 4, 7])
def test_it_stands_in_a_funnel(shape, sides):
    level = Level()
    for turn in np.arange(sides) * 2 * math.pi / sides:
        lean, half = math.radians(75) / 2, turn / 2
        s, c = math.sin(lean), math.cos(lean)
        xyzw = math.sin(half) * s, math.sin(half) * c, math.cos(half) * s, math.cos(half) * c
        level.add((0, 0, 0), (20, 0, 20), Rotation(xyzw=xyzw))
    level.hero((0.2, 6, 0.1), shape)
    stands_and_jumps_out(level, NONE)


def test_it_stands_between_two_round_boulders(flat):
    level = Level()
    level.add([(-2.2, 0, 0), (2.2, 0, 0)], Shape.circle(2))
    level.hero((0.1, 3, 0), flat)
    stands_and_jumps_out(level, NONE)


def groove(degrees):
    """Two slopes of 65 degrees, whose crease rises toward -z."""
    level, (s, c) = Level(), (math.sin(math.radians(32.5)), math.cos(math.radians(32.5)))
    x, _, _, w = about("x", math.radians(degrees)).xyzw
    for side in (-s, s):
        level.add((0, 0, 0), (20, 0, 90), Rotation(xyzw=(x * c, -x * side, w * side, w * c)))
    return level


@pytest.mark.parametrize("degrees", [0, 30])
def test_it_walks_along_a_groove_as_on_ground(shape, degrees):
    level = groove(degrees)
    level.hero((0, 3, 0), shape)
    at = level.walk(NONE, 60)[-1]
    for way in ((0, 0, -3), (1, 0, 3), (-1, 0, -3)):
        for _ in range(15):
            before, (at,) = at, level.walk(way, 1)
            assert level.mover.standing
            assert at[[0, 2]] - before[[0, 2]] == pytest.approx((0, way[2] * DT), abs=2e-3)
        assert level.world.get(level.id, Velocity).xyz == pytest.approx((0, 0, way[2]), abs=1e-4)


def test_it_slides_down_a_steep_groove_and_past_the_seams_of_a_steep_slope(shape):
    level = groove(50)
    level.hero((0, 3, 0), shape)
    for _ in range(60):
        level.walk(NONE, 1)
        assert not level.mover.standing
    level = Level()
    level.add([(n / 20, n / 20, 0) for n in range(-99, 9)], (0.05 / 2**0.5, 0.1, 3), about_z(45))
    level.hero((0, 1, 0), shape, max_slope=0.3)
    for _ in range(60):
        level.walk(NONE, 1)
        assert not level.mover.standing


def shelves(flat, scenery):
    """A floor, and rows of one-way tiles with their tops at 2 and 4."""
    level = Level()
    level.add((0, -0.5, 0), Shape.rectangle(100, 0.5))
    places = Position(xyz=[(x, y - 0.1, 0) for x in range(-3, 4) for y in (2, 4)])
    add = level.world.matches.add_scenery if scenery else level.world.spawn_batch
    add(14, places, Shape.rectangle(0.5, 0.1), SOLID, OneWay())
    level.hero((0.3, 0.5, 0), flat)
    level.world.add(level.id, DropThrough())
    return level


@pytest.mark.parametrize("scenery", [True, False])
def test_it_jumps_up_through_one_way_platforms_and_drops_through_one_at_a_time(flat, scenery):
    level = shelves(flat, scenery)
    level.world.set(level.id, Velocity(xyz=(0, 10, 0)))
    heights = run(level, 100)
    assert heights.max() == pytest.approx(5.5, abs=0.1 if scenery else 0.5)
    assert run(level, 30, 2) == pytest.approx(4.5, abs=1e-4)
    for below in (2.5, 0.5, 0.5):
        for active, ticks in ((True, 1), (False, 50)):
            level.world.set(level.id, DropThrough(active=active))
            heights = run(level, ticks)
        assert heights[-1] == pytest.approx(below, abs=1e-4)
        assert level.mover.standing


@pytest.mark.parametrize(("speed", "ends_at"), [(6.3, 0.5), (6.5, 2.5), (-1e6, 0.5)])
def test_a_jump_that_falls_short_of_a_one_way_platform_falls_back(flat, speed, ends_at):
    level = shelves(flat, scenery=True)
    level.world.set(level.id, Velocity(xyz=(0, speed, 0)))
    assert run(level, 90)[-1] == pytest.approx(ends_at, abs=1e-4)


def test_a_one_way_platform_stops_the_fastest_fall_and_nothing_from_the_side(flat):
    level = shelves(flat, scenery=True)
    level.world.set(level.id, Position(xyz=(0, 50, 0)), Velocity(xyz=(0, -1e6, 0)))
    assert run(level, 1) == pytest.approx(4.5, abs=1e-4)
    level.add((6, 0.3, 0), Shape.rectangle(0.5, 0.3), OneWay())
    level.world.set(level.id, Position(xyz=(4, 0.5, 0)))
    assert run(level, 60, 4) == pytest.approx(0.5, abs=1e-4)
    assert level.world.get(level.id, Position).xyz[0] == pytest.approx(8, abs=1e-3)


@pytest.mark.parametrize(("speed", "told"), [(5, False), (5, True), (40, True)])
def test_a_rising_one_way_platform_catches_it_in_the_air(flat, speed, told):
    level = Level()
    more = [Velocity(xyz=(0, speed, 0))] * told
    (lift,) = level.add((0, -0.1, 0), Shape.rectangle(1, 0.1), OneWay(), *more)
    level.hero((0, 1.7, 0), flat)
    for tick in range(1, 30):
        level.world.set(lift, Position(xyz=(0, speed * DT * tick - 0.1, 0)))
        (height,) = run(level, 1)
    assert level.mover.ground == lift
    assert height == pytest.approx(speed * DT * tick + 0.5, abs=1e-3)


def test_a_one_way_gate_faces_as_it_is_turned(shape):
    level = Level(NONE)
    level.add((2, 0, 0), (3, 0.1, 3), about_z(-90), OneWay(normal=(0, 5, 0)))
    level.hero((0, 0, 0), shape)
    run(level, 60, 4)
    run(level, 60, -4)
    assert 2.3 < level.world.get(level.id, Position).xyz[0] < 2.7
    assert level.world.get(level.id, Mover).wall_normal == pytest.approx((1, 0, 0), abs=1e-6)
    with pytest.raises(FieldError, match=r"OneWay\.normal"):
        OneWay(normal=(0, math.nan, 0))


def crags(seeds):
    """Jagged ground far from the origin, a one-way ledge, and a match of walkers for each seed."""
    world, luck, far = World(), np.random.default_rng(0), np.array([3000, 500, 0])
    x, y = np.cumsum(luck.uniform(0.1, 2, 40)), np.r_[99, luck.uniform(0, 5, 38), 99]
    pieces = convex_pieces(np.r_[[(x[0], -9)], np.c_[x, y], [(x[-1], -9)]])
    world.matches.add_scenery(len(pieces), Position(xyz=far), Polygon.of(pieces), SOLID)
    ledge = Polygon.of([(5, 6), (9, 7), (9, 6)])
    for seed in seeds:
        match, luck = world.matches.open(seed), np.random.default_rng(seed)
        world.spawn(Position(xyz=far), ledge, SOLID, OneWay(), match=match)
        for flat in FLAT_SHAPES.values():
            places = np.c_[luck.uniform(x[3], x[-4], 20), [(8, 0)] * 20] + far
            parts = Position(xyz=places), Velocity(), flat, Collider(channel=2, block=1)
            limits = Mover(max_step=[0, 0.2] * 10), DropThrough(active=luck.random(20) < 0.5)
            world.spawn_batch(20, *parts, *limits, match=match)
    return world


@system(writes=[Velocity])
def press_on(world):
    for me, velocity in world.query(Member, Velocity):
        velocity.xyz[:, 0] = me.serial % 7 - 3


def test_on_crags_none_hangs_and_a_match_is_the_same_alone_among_others_and_exported():
    schedule = Schedule(press_on, move_characters.using(DT, DOWN))
    alone, among, adopter = crags([5]), crags([4, 5]), crags([])
    walkers = np.concatenate([each.id for each, _ in alone.query(Entity, Mover)])
    for tick in range(300):
        if tick == 60:
            adopter.matches.adopt(among.matches.export(among.matches.ids[1]))
        before = alone.get(walkers, Position).xyz.copy()
        for world in (alone, among, adopter):
            schedule.run(world)
    at, mover = alone.get(walkers, Position), alone.get(walkers, Mover)
    assert (mover.standing | (abs(at.xyz - before).max(axis=-1) > 0.01)).all()
    assert (
        len({each.matches.checksum(each.matches.ids[-1]) for each in (alone, among, adopter)}) == 1
    )


@rule
def duck(match: OneMatch, me: Member, velocity: Velocity, drop: DropThrough) -> None:
    drop.active = match.tick == 5
    velocity.xyz = move_and_slide(match, me.serial, velocity.xyz, DT, DOWN)
    drop.active = False


def test_a_rule_drops_its_character_in_the_move_that_follows(rules_mode):
    world, schedule = World(), Schedule(duck)
    ledges = Position(xyz=[(0, 0, 0), (0, -2, 0)]), Polygon.of([(-3, 0), (3, 0), (0, -0.2)])
    world.matches.add_scenery(2, *ledges, SOLID, OneWay())
    parts = Position(xyz=(0, 0.5, 0)), Velocity(), Shape.circle(0.5), SOLID, Mover(), DropThrough()
    hero = world.spawn(*parts, match=world.matches.open(0))
    for _ in range(60):
        schedule.run(world)
    assert world.get(hero, Position).xyz[1] == pytest.approx(-1.5, abs=1e-4)
