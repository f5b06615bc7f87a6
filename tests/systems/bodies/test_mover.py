"""Characters: what they slide along, climb, stand on and ride, in three shapes."""

import math

import numpy as np
import pytest

from ecs import Member, OneMatch, RuleError, Schedule, World, rule
from systems import Position, Rotation, Velocity
from systems.bodies import BodyError, Mover, move_and_slide, move_characters
from systems.collision import Collider, Polygon, Shape, Space
from tests.systems.bodies.scenes import DOWN, DT, NONE, SOLID, about, crowd

SHAPES = {
    "sphere": Shape.sphere(0.5),
    "capsule": Shape.capsule(0.3, 0.2),
    "box": Shape.box((0.3, 0.5, 0.3)),
}
"""Each is 1 tall."""


@pytest.fixture(params=SHAPES)
def shape(request):
    return SHAPES[request.param]


def about_z(degrees):
    return about("z", math.radians(degrees))


class Level:
    def __init__(self, gravity=DOWN):
        self.world = World()
        self.schedule = Schedule(move_characters.using(dt=DT, gravity=gravity))
        self.falls = gravity != NONE

    def add(self, at, shape, *more):
        at = np.atleast_2d(at)
        shape = shape if isinstance(shape, Shape | Polygon) else Shape.box(shape)
        return self.world.spawn_batch(len(at), Position(xyz=at), shape, SOLID, *more)

    def floor(self):
        return self.add((0, -0.5, 0), (100, 0.5, 100))[0]

    def ramp(self, degrees):
        """It rises toward +x, from x = 2."""
        c, s = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        self.add((2 + 20 * c + s, 20 * s - c, 0), (20, 1, 20), about_z(degrees))

    def hero(self, at, shape, **limits):
        (self.id,) = self.add(at, shape, Velocity(), Mover(**limits))
        self.shape = shape

    def walk(self, velocity, ticks):
        """Return where it was after each tick. It is never left inside anything."""
        path = []
        for _ in range(ticks):
            wanted = np.array(velocity, float)
            if self.falls and not wanted[1]:
                wanted[1] = self.world.get(self.id, Velocity).xyz[1]
            self.world.set(self.id, Velocity(xyz=wanted))
            self.schedule.run(self.world)
            path.append(self.world.get(self.id, Position).xyz.copy())
            inside = Space.of(self.world).overlaps(self.shape, path[-1], ignore=[self.id])
            assert (inside["depth"] < 1e-4).all(), (len(path), path[-1], inside)
        return np.array(path, float)

    @property
    def mover(self):
        return self.world.get(self.id, Mover)


@pytest.mark.parametrize(
    "hero", [Shape.circle(12), Shape.rectangle(12, 12)], ids=["circle", "rect"]
)
@pytest.mark.parametrize("speed", [0.5, 200, 3000])
def test_it_slides_along_a_tiled_wall_at_an_even_pace(hero, speed):
    level = Level(NONE)
    level.add([(32 * i, 16, 0) for i in range(200)], Shape.rectangle(16, 16))
    level.hero((3.5, -12, 0), hero)
    path = level.walk((speed, 150, 0), 100)
    assert np.diff(path[:, 0]) == pytest.approx(speed * DT, abs=1e-3)
    assert path[:, 1] == pytest.approx(-12, abs=1e-4)
    assert not path[:, 2].any()
    assert level.mover.wall_normal.tolist() == [0, -1, 0]
    assert level.world.get(level.id, Velocity).xyz.tolist() == [speed, 0, 0]


def test_it_walks_over_a_tiled_floor_that_rounding_has_made_uneven(shape):
    level, heights = Level(), np.random.default_rng(0).uniform(0.1, 3, 300)
    level.add(
        np.c_[np.arange(300) * 0.1, 0.7 - heights, np.zeros(300)],
        np.c_[[0.05] * 300, heights, [1] * 300],
    )
    level.hero((1, 1.2, 0), shape)
    path = level.walk((3.3, 0, 0), 300)
    assert np.diff(path[:, 0]) == pytest.approx(3.3 * DT, abs=1e-4)
    assert path[:, 1] == pytest.approx(1.2, abs=1e-5)


def test_it_passes_along_a_corridor_that_fits_exactly():
    level = Level(NONE)
    level.add([(32 * i, y, 0) for i in range(30) for y in (-32, 32)], Shape.rectangle(16, 16))
    level.hero((0, 0, 0), Shape.rectangle(16, 16))
    assert level.walk((300, 90, 0), 100)[-1] == pytest.approx((500, 0, 0), abs=1e-2)


@pytest.mark.parametrize("degrees", [20, 45, 70])
def test_it_comes_to_rest_in_a_corner(shape, degrees):
    level = Level(NONE)
    for side in (-1, 1):
        level.add((5, 0, 0), (30, 0.01, 5), about_z(side * degrees))
    level.hero((0, 0.2, 0), shape)
    path = level.walk((4, 0, 0), 200)
    assert 3 < path[-1, 0] < 5
    assert np.ptp(path[-30:], axis=0).max() < 1e-3


@pytest.mark.parametrize("speed", [30, 1e3, 1e6, 1e9])
def test_it_stays_in_a_room_of_thin_walls_at_any_speed(shape, speed):
    level, luck = Level(NONE), np.random.default_rng(0)
    level.add(np.r_[np.eye(3), -np.eye(3)] * 4, np.tile(4 - 4 * np.eye(3), (2, 1)))
    level.add(luck.uniform(1.5, 3, (8, 3)) * luck.choice([-1, 1], (8, 3)),
              Shape(kind=luck.integers(0, 3, 8), size=luck.uniform(0.1, 0.6, (8, 3))),
              Rotation(xyzw=luck.normal(size=(8, 4))))  # fmt: skip
    level.hero((0, 0, 0), shape)
    for way in luck.uniform(-1, 1, (150, 3)):
        assert abs(level.walk(way * speed, 1)).max() < 3.71


def test_it_falls_lands_knows_its_ground_and_jumps(shape):
    level = Level()
    floor = level.floor()
    level.hero((0, 3, 0), shape)
    level.walk(NONE, 10)
    assert (level.mover.standing, level.mover.ground) == (False, -1)
    assert level.walk(NONE, 60)[-1] == pytest.approx((0, 0.5, 0), abs=1e-5)
    assert (level.mover.standing, level.mover.ground) == (True, floor)
    assert level.mover.ground_normal.tolist() == [0, 1, 0]
    assert not level.world.get(level.id, Velocity).xyz.any()
    level.walk((0, 5, 0), 1)
    assert not level.mover.standing
    assert level.walk(NONE, 70)[:, 1].max() == pytest.approx(0.5 + 5**2 / 20, rel=0.03)


def test_a_ceiling_ends_a_jump(shape):
    level = Level()
    level.floor()
    (ceiling,) = level.add((0, 2, 0), (5, 0.5, 5))
    level.hero((0, 0.5, 0), shape)
    level.walk((1, 40, 0), 1)
    assert (level.mover.wall, level.mover.standing) == (ceiling, False)
    assert level.world.get(level.id, Velocity).xyz.tolist() == [1, 0, 0]


@pytest.mark.parametrize("speed", [0.2, 3, 12])
@pytest.mark.parametrize(
    ("height", "climbs"), [(0.1, True), (0.3, True), (0.32, False), (1, False)]
)
def test_it_climbs_steps_up_to_its_limit(shape, height, climbs, speed):
    level = Level()
    level.floor()
    level.add((50.6, height / 2, 0), (50, height / 2, 5))
    level.hero((0, 0.5, 0), shape, max_step=0.3)
    x, y, _ = level.walk((speed, 0, 0), 250)[-1]
    assert y == pytest.approx(0.5 + height * climbs, abs=1e-4)
    assert x == pytest.approx(speed * 250 * DT, rel=0.02) if climbs else x < 0.31


def test_it_keeps_its_feet_up_and_down_stairs(shape):
    level = Level()
    level.floor()
    level.add([(11 + 0.3 * i, 0.1 + 0.2 * i, 0) for i in range(10)], (10, 0.1, 5))
    level.hero((0, 0.5, 0), shape, max_step=0.25)
    for way, height in ((3, 2.5), (-3, 0.5)):
        for _ in range(120):
            (at,) = level.walk((way, 0, 0), 1)
            assert level.mover.standing
        assert at[1] == pytest.approx(height, abs=1e-4)


@pytest.mark.parametrize("degrees", [10, 30, 45])
def test_it_walks_up_a_slope_stays_there_and_walks_down(shape, degrees):
    level = Level()
    level.floor()
    level.ramp(degrees)
    level.hero((0, 0.5, 0), shape)
    top = level.walk((4, 0, 1), 120)[-1]
    assert top[[0, 2]] == pytest.approx((8, 2), abs=1e-2)
    assert top[1] > 6 * math.tan(math.radians(degrees))
    assert level.walk(NONE, 60) == pytest.approx(np.tile(top, (60, 1)), abs=1e-5)
    for _ in range(120):
        (at,) = level.walk((-4, 0, -1), 1)
        assert level.mover.standing
    assert at == pytest.approx((0, 0.5, 0), abs=1e-2)


@pytest.mark.parametrize("max_step", [0, 0.3])
@pytest.mark.parametrize("degrees", [47, 60, 85])
def test_it_cannot_climb_a_steep_slope_and_slides_off_one(shape, degrees, max_step):
    level = Level()
    level.floor()
    level.ramp(degrees)
    level.hero((0, 0.5, 0), shape, max_step=max_step)
    path = level.walk((4, 0, 1), 120)
    assert path[:, 1].max() < 0.501
    assert path[-1, 2] == pytest.approx(2, abs=1e-2)
    level.world.set(level.id, Position(xyz=(1.5 + 4 / math.tan(math.radians(degrees)), 6, 0)))
    assert level.walk((1, 0, 0), 180)[-1, 1] == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("step", [(0.05, 0, 0.02), (0, 0.7, 0), (0.3, -0.7, 0)])
def test_it_rides_a_platform_however_that_is_moved(shape, step):
    level = Level()
    (platform,) = level.add((0, -0.1, 0), (1, 0.1, 1))
    level.hero((0.5, 0.5, 0), shape)
    level.walk(NONE, 1)
    for tick in range(1, 60):
        level.world.set(platform, Position(xyz=np.multiply(step, tick) - (0, 0.1, 0)))
        assert level.walk(NONE, 1)[0] - np.multiply(step, tick) == pytest.approx(
            (0.5, 0.5, 0), abs=1e-3
        )
        assert level.mover.ground == platform


def test_it_goes_round_with_a_turntable_until_a_wall_sweeps_it_off():
    level = Level()
    (table,) = level.add((0, -0.1, 0), (3, 0.1, 3), Rotation())
    level.add((-2, 1.1, 0), (2, 1, 0.1))
    level.hero((2, 0.5, 0), SHAPES["sphere"])
    level.walk(NONE, 1)
    for degrees in range(1, 200):
        half = math.radians(degrees) / 2
        level.world.set(table, Rotation(xyzw=(0, math.sin(half), 0, math.cos(half))))
        (at,) = level.walk(NONE, 1)
        assert degrees != 90 or at == pytest.approx((0, 0.5, -2), abs=1e-3)
    assert at[2] == pytest.approx(-0.6, abs=1e-3)


def test_a_moving_wall_shoves_it_but_never_through_a_fixed_one(shape):
    level = Level(NONE)
    (ram,) = level.add((-2, 0, 0), (1, 5, 5))
    level.add((2, 0, 0), (0, 5, 5))
    level.hero((0, 0, 0), shape)
    places = []
    for x in np.arange(-2, 3, 0.1):
        level.world.set(ram, Position(xyz=(x, 0, 0)))
        level.schedule.run(level.world)
        places.append(level.world.get(level.id, Position).xyz[0])
    assert 1.49 < max(places) < 1.71


def test_one_that_is_put_inside_the_floor_comes_out_upward(shape):
    level = Level()
    level.add([(x, -0.5, 0) for x in range(-3, 4)], (0.5, 0.5, 3))
    level.hero((0.4, 0.25, 0), shape)
    assert level.walk(NONE, 1)[0] == pytest.approx((0.4, 0.5, 0), abs=1e-4)


def test_only_what_blocks_it_is_in_its_way_and_that_includes_other_characters():
    level, ball = Level(NONE), Shape.sphere(0.5)
    for x, collider in enumerate(
        [Collider(channel=2, overlap=1), Collider(channel=1, disabled=True)]
    ):
        level.world.spawn(Position(xyz=(2 + x, 0, 0)), ball, collider)
    ids = level.add([(0, 0, 0), (12, 0, 0)], ball, Mover(), Velocity(xyz=[(6, 0, 0), (-6, 0, 0)]))
    for _ in range(90):
        level.schedule.run(level.world)
    assert level.world.get(ids, Position).xyz[:, 0] == pytest.approx((5.5, 6.5), abs=0.11)
    assert np.ptp(level.world.get(ids, Position).xyz[:, 0]) == pytest.approx(1, abs=1e-4)


@rule
def stride(match: OneMatch, me: Member, velocity: Velocity) -> None:
    velocity.xyz = move_and_slide(match, me.serial, velocity.xyz, DT, DOWN)


def test_a_rule_moves_as_the_system_does_alone_or_among_others(rules_mode):
    alone, among = crowd([5]), crowd([3, 4, 5])
    by_rule, by_system = Schedule(stride), Schedule(move_characters.using(DT, DOWN))
    for _ in range(80):
        by_rule.run(alone)
        by_system.run(among)
    assert alone.matches.checksum(alone.matches.ids[0]) == among.matches.checksum(
        among.matches.ids[2]
    )
    assert alone.grid(Mover)[0].standing.sum() >= 4


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (Velocity(xyz=(0, np.nan, 0)), "Velocity of entity {} .match 1, serial 202. is NaN"),
        (Position(xyz=(np.inf, 0, 0)), "Position of entity {} .* is infinite"),
        (Shape.sphere(0), "Shape.size of entity {} .* is 0; it takes 0.0001 to"),
        (Mover(max_step=-1), "Mover.max_step of entity {} .* is -1"),
        (Mover(max_slope=45), "Mover.max_slope of entity {} .* is 45; it takes 0 to 1.5"),
        (Rotation(xyzw=(0, 0, 0, 0)), "Rotation of entity {} .* is a zero quaternion"),
    ],
)
def test_a_bad_value_is_named_and_nothing_moves(bad, cause):
    world = crowd([1, 2])
    victim = world.matches.find(1, 202)
    world.add(victim, bad)
    saved, before = world.snapshot(), world.checksum()
    with pytest.raises(BodyError, match=cause.format(victim)):
        Schedule(move_characters.using(DT)).run(world)
    assert world.checksum() == before
    world.restore(saved)
    with pytest.raises(RuleError, match=cause.format(victim).rpartition(". is")[2][-8:]):
        Schedule(stride).run(world)


def test_a_missing_component_and_bad_settings_are_named():
    world = crowd([1])
    world.remove(world.matches.find(0, 202), Collider)
    saved = world.snapshot()
    with pytest.raises(BodyError, match=r"Mover of entity .* needs a Collider beside it"):
        Schedule(move_characters.using(DT)).run(world)
    world.restore(saved)
    with pytest.raises(RuleError, match="serial 202 has Mover, Position, Shape and Collider"):
        Schedule(stride).run(world)
    for settings, cause in (((0,), "dt must be"), ((DT, (0, 1)), "gravity must be three")):
        world.restore(saved)
        with pytest.raises(BodyError, match=cause):
            Schedule(move_characters.using(*settings)).run(world)
