"""Hoops: the cost of a tick, of its bots and of a rollback, and memory over time."""

import tracemalloc
from timeit import repeat

import numpy as np
import pytest

from games.hoops import HOOPS

TICKS = 400


def recording(seeds, ticks, warm_up):
    """Return a world in mid-play, a function that rewinds it, and one that plays it on."""
    world, bots = HOOPS.new_world(), HOOPS.new_bots()
    HOOPS.open(world, seeds)
    for _ in range(warm_up):
        HOOPS.step_offline(world, bots)
    start = world.snapshot()
    inputs = [HOOPS.step_offline(world, bots) for _ in range(ticks)]

    def play():
        for each in inputs:
            HOOPS.step(world, each)

    return world, lambda: world.restore(start), play


def test_restoring_and_resimulating_8_ticks(benchmark, figure):
    """From each of 400 ticks in a row, so that shots, rebounds and passes are among them."""
    world, bots = HOOPS.new_world(), HOOPS.new_bots()
    HOOPS.open(world, 0)
    history = [(world.snapshot(), HOOPS.step_offline(world, bots)) for _ in range(TICKS + 8)]
    starts = iter(range(TICKS))

    def roll_back():
        first = next(starts)
        world.restore(history[first][0])
        for _, inputs in history[first : first + 8]:
            HOOPS.step(world, inputs)

    benchmark.pedantic(roll_back, rounds=TICKS)
    median, slow = np.percentile(benchmark.stats["data"], [50, 99])
    figure("Hoops, restore and 8 ticks", f"median {median * 1e6:.0f} µs, p99 {slow * 1e6:.0f} µs")


def test_memory_over_100000_ticks(benchmark, figure):
    """With bots, a snapshot on every tick and a restore on every tenth, through many rematches."""
    world, bots = HOOPS.new_world(), HOOPS.new_bots()
    HOOPS.open(world, 0)
    saved = world.snapshot()

    def play(ticks):
        for tick in range(ticks):
            HOOPS.step_offline(world, bots)
            world.snapshot(saved)
            if tick % 10 == 0:
                world.restore(saved)
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        settled = play(10_000)
        growth = benchmark.pedantic(play, (100_000,)) - settled
    finally:
        tracemalloc.stop()
    figure("Hoops, memory gained over 100,000 ticks", f"{growth:,} bytes, collector off")
    assert growth < 100_000


@pytest.mark.parametrize("matches", [1, 10, 100, 1000, 10_000])
def test_time_and_memory_by_matches(benchmark, figure, matches):
    tracemalloc.start()
    world = HOOPS.new_world()
    HOOPS.open(world, np.arange(matches))
    HOOPS.step(world, HOOPS.blank_inputs(world))
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    ticks = 40 if matches > 100 else TICKS
    world, rewind, play = recording(np.arange(matches), ticks, warm_up=300)
    benchmark.pedantic(play, setup=rewind, rounds=20)
    bots = HOOPS.new_bots()
    thinking = min(repeat(lambda: bots(world), number=1, repeat=100)) * 1e6
    tick = benchmark.stats["min"] / ticks * 1e6
    figure(
        f"Hoops, a tick of a world of {matches:,}",
        f"a match takes {tick / matches:,.2f} µs, its bots {thinking / matches:,.2f} µs, "
        f"and {size / matches / 1000:,.1f} kB",
        ("Hoops matches", "a tick", matches, tick * 1000 / matches),
    )
