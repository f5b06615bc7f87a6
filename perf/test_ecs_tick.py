"""The engine's fixed costs in a world of one small match, which is what a client resimulates."""

import timeit

import numpy as np
import pytest

from ecs import Match, Member, Schedule, roll, system
from tests.ecs.tiny import GAME, Controls, Paid, Ping, Runner, opened, play

IDLE = Schedule(*(system(name=f"idle {n}")(lambda world: None) for n in range(20)))


def operations():
    world, (match,) = opened(1)
    inputs = play(world, 20)[-1]
    saved, (clock,) = world.snapshot(), world.per_match(Match)
    seed, tick, rows = clock.seed.copy(), clock.tick.copy(), np.zeros(2, np.int64)

    def emit():
        world.emit(Ping(match=rows, value=rows))
        world.restore(saved)

    def restore_and_look_up():
        world.restore(saved)
        world.grid(Runner, Member)
        world.grid(Controls)

    def resimulate():
        world.restore(saved)
        for _ in range(8):
            GAME.step(world, inputs)

    return {
        "run 20 idle systems": lambda: IDLE.run(world),
        "look up a grid": lambda: world.grid(Runner, Member),
        "check inputs": inputs.check,
        "emit events and restore": emit,
        "read events": lambda: world.events(Paid),
        "roll": lambda: roll(seed, tick, "luck", rows),
        "snapshot": lambda: world.snapshot(saved),
        "restore": lambda: world.restore(saved),
        "restore and look up two grids": restore_and_look_up,
        "match checksum": lambda: world.matches.checksum(match),
        "world checksum": world.checksum,
        "restore and step 8 ticks": resimulate,
    }


@pytest.mark.parametrize("name", operations())
def test_fixed_cost(benchmark, figure, name):
    """Shown in units of the cheapest numpy call, the sum of two arrays of four floats."""
    benchmark.pedantic(operations()[name], rounds=50, iterations=20)
    four = np.ones(4, np.float32)
    call = min(timeit.repeat(lambda: four + four, number=200, repeat=50)) / 200
    ours = benchmark.stats["min"]
    figure(f"One tiny match: {name}", f"{ours * 1e6:,.2f} µs, or {ours / call:,.1f} numpy calls")
