"""In a world, queries grow in line with a match's colliders, and nothing grows with the scenery.

The two sides of each ratio take turns, and each is judged by the CPU time of its fastest round.
"""

import time

import numpy as np
import pytest

from ecs import F32, Component, Level, Member, OneMatch, Schedule, Vec3, World, rule, system
from systems import Position, Rotation, Velocity
from systems.bodies import Body, Mover, Spin, move_and_slide, move_characters, simulate
from systems.collision import Collider, Shape, Space, cast_ray, collide, overlap_shape

DT, DOWN = 1 / 60, (0, -10, 0)
SOLID = Collider(channel=1, block=1)


class Walker(Component):
    heading: Vec3
    goal: Vec3
    seen: F32


@rule
def look(match: OneMatch, me: Member, at: Position, walker: Walker) -> None:
    hit = cast_ray(match, at.xyz, walker.heading, 10, ignore=me.serial)
    walker.seen = 0 if hit is None else hit.distance


@rule
def feel(match: OneMatch, me: Member, at: Position, walker: Walker) -> None:
    walker.seen = len(overlap_shape(match, Shape.sphere(2), at.xyz, ignore=me.serial))


@rule
def step_and_look(match: OneMatch, me: Member, at: Position, walker: Walker) -> None:
    at.xyz += walker.heading * 0.1
    hit = cast_ray(match, at.xyz, walker.heading, 10, ignore=me.serial)
    walker.seen = 0 if hit is None else hit.distance


@rule
def step_and_feel(match: OneMatch, me: Member, at: Position, walker: Walker) -> None:
    at.xyz += walker.heading * 0.1
    walker.seen = len(overlap_shape(match, Shape.sphere(2), at.xyz, ignore=me.serial))


@rule
def teleport_and_feel(match: OneMatch, me: Member, at: Position, walker: Walker) -> None:
    at.xyz = walker.goal
    walker.seen = len(overlap_shape(match, Shape.sphere(2), at.xyz, ignore=me.serial))


@rule
def slide(match: OneMatch, me: Member, walker: Walker) -> None:
    move_and_slide(match, me.serial, walker.heading * 6, DT)


ASKING = {
    "A ray each": look,
    "An overlap each": feel,
    "A step and a ray each": step_and_look,
    "A step and an overlap each": step_and_feel,
    "A teleport and an overlap each": teleport_and_feel,
    "`move_and_slide` for each": slide,
    "`move_characters`": move_characters.using(DT),
}


def fastest(sides, rounds):
    """Each side is a function to call first, and one to time."""
    best = [np.inf] * len(sides)
    for _ in range(rounds):
        for place, (prepare, work) in enumerate(sides):
            prepare()
            start = time.thread_time()
            work()
            best[place] = min(best[place], time.thread_time() - start)
    return best


def crowd(count, schedule):
    """Spread walkers at random over a square, one to every nine units of area."""
    world, luck, side = World(), np.random.default_rng(0), 3 * count**0.5
    at, goal = luck.uniform(0, side, (2, count, 3)) * (1, 0, 1)
    turn = luck.uniform(0, 2 * np.pi, count)
    heading = np.c_[np.cos(turn), np.zeros(count), np.sin(turn)]
    parts = Position(xyz=at), Velocity(xyz=6 * heading), Walker(heading=heading, goal=goal)
    world.spawn_batch(count, *parts, Shape.sphere(0.5), SOLID, Mover(), match=world.matches.open(0))
    start = world.snapshot()
    return lambda: world.restore(start), lambda: schedule.run(world)


@pytest.mark.parametrize("work", ASKING)
def test_ten_times_the_entities_cost_at_most_fifteen_times(ratio, work):
    schedule = Schedule(ASKING[work])
    large, small = fastest([crowd(10_000, schedule), crowd(1000, schedule)], rounds=25)
    ratio(f"{work}, among 10,000", large, "10 times 1,000", 10 * small, at_least=10 / 15)


class Spark(Component):
    age: F32


@rule
def spark(match: OneMatch) -> None:
    """Spawn a collider in each tick, and despawn the last."""
    for me, _ in match.query(Member, Spark):
        match.despawn(me.serial)
    match.spawn(Spark(), Position(xyz=(0, 50, 0)), Shape.sphere(0.1), Collider())


@system()
def sweep_space(world: World) -> None:
    ((_, at),) = world.query(Walker, Position)
    Space.of(world).sweep(at.xyz, (0, -1, 0), 2, 0.2, match=0)


ON_A_MAP = {
    "`collide`": (collide, ()),
    "`simulate`": (simulate.using(DT, DOWN, sleep=False), (Body(), Rotation(), Spin())),
    "`move_characters`": (move_characters.using(DT, DOWN), (Mover(),)),
    "A ray each in a rule": (look, ()),
    "A sweep each in a `Space`": (sweep_space, ()),
}


def on_a_map(side, schedule, parts, levels=0):
    """Stand four entities on a floor of `side` by `side` tiles, which each level has anew."""
    world = World()
    x, z = np.mgrid[:side, :side].reshape(2, -1) * 2 - side
    tiles = Position(xyz=np.c_[x, np.full(len(x), -0.5), z]), Shape.box((1, 0.5, 1))
    for level in [[Level(number=number)] for number in range(levels)] or [[]]:
        world.matches.add_scenery(len(x), *tiles, SOLID, *level)
    at = Position(xyz=[(x, 0.499, z) for x in (-6, 6) for z in (-6, 6)])
    usual = at, Velocity(), Walker(heading=(0, -1, 0)), Shape.sphere(0.5), SOLID
    world.spawn_batch(4, *usual, *parts, match=world.matches.open(0, *level))

    def ticks():
        for _ in range(100):
            schedule.run(world)

    return lambda: None, ticks


@pytest.mark.parametrize("spawning", [False, True])
@pytest.mark.parametrize("work", ON_A_MAP)
def test_a_hundred_times_the_scenery_costs_at_most_half_as_much_again(ratio, work, spawning):
    step, parts = ON_A_MAP[work]
    schedule = Schedule(spark, step) if spawning else Schedule(step)
    large, small = fastest([on_a_map(side, schedule, parts) for side in (500, 50)], rounds=50)
    name = f"{work}, 4 on 250,000 tiles{', with a spawn a tick' * spawning}"
    ratio(name, large / 100, "2,500 tiles", small / 100, at_least=1 / 1.5)


@pytest.mark.parametrize("side", [10, 50])
@pytest.mark.parametrize("work", ON_A_MAP)
def test_a_hundred_levels_in_one_place_cost_what_one_does(ratio, work, side):
    step, parts = ON_A_MAP[work]
    sides = [on_a_map(side, Schedule(step), parts, levels) for levels in (100, 1)]
    many, one = fastest(sides, rounds=50)
    name = f"{work}, 4 on one of 100 levels of {side * side:,} tiles"
    ratio(name, many / 100, "1 level", one / 100, at_least=1 / 1.1)
