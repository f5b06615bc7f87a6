"""What collision costs a match: alone, as a client resimulates it, and among 1,000 on a server."""

import numpy as np
import pytest

from ecs import Schedule, World
from systems.collision import Collider, Shape, Space, collide
from systems.movement import Position

BALL, PLAYER, HOOP, NET, WALL = 1, 2, 4, 8, 16


def courts(matches):
    """Return a world of 26 scenery shapes, with four players and a ball in each match."""
    world, rng, turn = World(), np.random.default_rng(0), np.arange(8) * np.pi / 4
    for side in (-1, 1):
        rim = np.c_[side * 260 + 9 * np.cos(turn), 9 * np.sin(turn), np.full(8, 50)]
        for channel, shape, places in (
            (HOOP, Shape.sphere(1), rim),
            (HOOP, Shape.box((1, 25, 15)), [(side * 275, 0, 55)]),
            (HOOP, Shape.capsule(2, 25), [(side * 280, 0, 25)]),
            (NET, Shape.sphere(4), [(side * 260, 0, 45)]),
            (WALL, Shape.box((10, 170, 100)), [(side * 310, 0, 100)]),
            (WALL, Shape.box((310, 10, 100)), [(0, side * 170, 100)]),
        ):
            parts = Position(xyz=places), shape, Collider(channel=channel)
            world.matches.add_scenery(len(places), *parts)
    ids = world.matches.open(np.arange(matches))
    players = rng.uniform((-280, -140, 15), (280, 140, 15), (4 * matches, 3))
    balls = np.float32(rng.uniform((-280, -140, 3), (280, 140, 60), (matches, 3)))
    for places, radius, collider in (
        (players, 10, Collider(channel=PLAYER, block=PLAYER | WALL)),
        (balls, 3, Collider(channel=BALL, block=HOOP | WALL, overlap=NET)),
    ):
        parts = Position(xyz=places), Shape.sphere(radius), collider
        world.spawn_batch(len(places), *parts, match=ids.repeat(len(places) // matches))
    return world, balls


def colliding(matches):
    world, schedule = courts(matches)[0], Schedule(collide)
    return lambda: schedule.run(world)


def sweeping(matches):
    world, balls = courts(matches)
    rows, ways = np.arange(matches), np.float32(np.random.default_rng(1).normal(size=balls.shape))
    return lambda: Space.of(world).sweep(balls, ways, 5, 3, match=rows, block=HOOP | WALL)


@pytest.mark.parametrize("matches", [1, 1000])
@pytest.mark.parametrize("work", [colliding, sweeping])
def test_cost_of_a_match(benchmark, figure, work, matches):
    benchmark.pedantic(work(matches), rounds=500)
    each = benchmark.stats["min"] / matches * 1e6
    figure(f"{work.__name__.capitalize()}, in a world of {matches:,}", f"{each:.2f} µs a match")
