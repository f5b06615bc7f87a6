"""Hoops: a match among many, the cost of a rollback, memory over time, and drawing."""

import tracemalloc
from functools import partial
from timeit import timeit

import numpy as np
import pytest

from games.hoops import HOOPS

WARM_UP, TICKS = 900, 400
HALF_A_FRAME = 1 / 120


def recording(seeds, ticks=TICKS, warm_up=WARM_UP):
    """Return a world in mid-play, a function that rewinds it, and one that plays it on."""
    world, bots = HOOPS.new_world(), HOOPS.new_bots()
    HOOPS.open(world, seeds)
    for _ in range(warm_up):
        HOOPS.step_offline(world, bots)
    start = world.snapshot()
    inputs = [HOOPS.step_offline(world, bots) for _ in range(ticks)]

    def play(stretch=slice(None)):
        for each in inputs[stretch]:
            HOOPS.step(world, each)

    return world, lambda: world.restore(start), play


def test_a_match_among_1000(benchmark, ratio):
    """The sides take turns, 20 ticks at a time, so that a drift in the machine's speed meets both.

    Alone is the mean of the first eight matches. Each stretch counts by its fastest round.
    """
    sides = [recording(np.arange(1000)), *(recording(seed) for seed in range(8))]
    rounds = []

    def play():
        for _, rewind, _ in sides:
            rewind()
        rounds.append(
            [
                [
                    timeit(partial(play_on, slice(first, first + 20)), number=1)
                    for *_, play_on in sides
                ]
                for first in range(0, TICKS, 20)
            ]
        )

    benchmark.pedantic(play, rounds=6)
    crowd, *lone = (world.matches.checksum(world.matches.ids) for world, _, _ in sides)
    assert [[each] for each in crowd[:8]] == lone
    together, *alone = np.min(rounds, axis=0).sum(axis=0) / TICKS
    ratio("Hoops, a tick of a match among 1,000", together / 1000, "alone", np.mean(alone), 100)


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
    figure("Hoops, restore and 8 ticks", f"median {median * 1e3:.2f} ms, p99 {slow * 1e3:.2f} ms")
    assert slow < HALF_A_FRAME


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
    _, rewind, play = recording(np.arange(matches), ticks, warm_up=300)
    benchmark.pedantic(play, setup=rewind, rounds=5)
    tick = benchmark.stats["min"] / ticks * 1e6
    figure(
        f"Hoops, a tick of a world of {matches:,}",
        f"{tick:,.0f} µs, {tick / matches:,.2f} µs and {size / matches / 1000:,.1f} kB a match",
        ("Hoops matches", "a tick", matches, tick * 1000 / matches),
    )
