"""A step of `VectorEnv`, beside the ticks that `sim` times, and beside Atari's Pong."""

import time
from itertools import cycle, islice

import numpy as np
import pytest
from ale_py.vector_env import AtariVectorEnv

from games.breaker import BREAKER
from games.hoops import HOOPS
from games.learning import VectorEnv
from games.pong import PONG

MATCHES, WARM_UP, STEPS, ROUNDS = 1024, 3000, 100, 10


def stepper(envs):
    """Return a function that plays so many steps of random actions, which are drawn beforehand."""
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = cycle([envs.action_space.sample() for _ in range(37)])

    def play(steps):
        return sum(np.count_nonzero(envs.step(each)[2]) for each in islice(actions, steps))

    return play


def cpu_time(*sides, steps):
    """Let the sides take turns, and return each one's CPU time for a step, over all the rounds."""
    totals = np.zeros(len(sides))
    for _ in range(ROUNDS):
        for number, play in enumerate(sides):
            started = time.process_time()
            play(steps)
            totals[number] += time.process_time() - started
    return totals / (ROUNDS * steps)


@pytest.mark.parametrize("game", [HOOPS, PONG, BREAKER], ids=lambda game: game.name)
def test_a_step_beside_a_tick_of_sim(game, ratio, figure):
    world, bots = game.new_world(), game.new_bots()
    game.open(world, np.arange(MATCHES))

    def simulate(ticks):
        for _ in range(ticks):
            game.step_offline(world, bots)

    learn = stepper(VectorEnv(game, MATCHES))
    simulate(WARM_UP)
    learn(WARM_UP)
    ours, theirs = cpu_time(learn, simulate, steps=STEPS)
    name, ended = game.name.title(), learn(STEPS * 3)
    assert ended, "the time must include restarts"
    figure(f"{name}, steps a second on one core", f"{MATCHES / ours:,.0f}")
    ratio(f"{name}, a step of {MATCHES:,} matches", ours, "a tick of sim", theirs, 0.6)


def test_pong_beside_ataris(ratio):
    count = 16
    atari = AtariVectorEnv("pong", count, num_threads=1)
    sides = stepper(VectorEnv(PONG, MATCHES, repeat=4)), stepper(atari)
    sides[0](WARM_UP // 4)
    ours, theirs = cpu_time(*sides, steps=25)
    ratio("Pong, one match's step of 4 ticks", ours / MATCHES, "ale-py", theirs / count, 100)
