"""A step of `VectorEnv`: beside the ticks of `sim`, beside two CartPoles, and on threads."""

import runpy
import time
from itertools import cycle, islice
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from games.breaker import BREAKER
from games.hoops import HOOPS
from games.learning import VectorEnv
from games.pong import PONG

MATCHES, WARM_UP, STEPS, ROUNDS = 1024, 3000, 100, 10
EXAMPLE = Path(__file__).parent.parent / "examples" / "learning" / "cartpole.py"
CARTPOLE = runpy.run_path(str(EXAMPLE))["CARTPOLE"]
AS_GYMNASIUMS = {"discrete": True, "max_episode_steps": 500}


class Stepper:
    """Plays steps of random actions, which are drawn beforehand."""

    def __init__(self, envs, actions=None):
        if actions is None:
            envs.reset(seed=0)
            envs.action_space.seed(0)
            actions = [envs.action_space.sample() for _ in range(37)]
        self.envs, self.actions, self._next = envs, actions, cycle(actions)

    def __call__(self, steps):
        step = self.envs.step
        for each in islice(self._next, steps):
            self.last = step(each)

    def ends(self, steps):
        """Play some steps, and count the episodes that end."""
        return sum(self(1) or np.count_nonzero(self.last[2]) for _ in range(steps))


def times(*sides, steps, clock=time.process_time):
    """Let the sides take turns, and return the time of a step: by side, and then by round."""
    found = np.zeros((len(sides), ROUNDS))
    for turn in range(ROUNDS):
        for number, play in enumerate(sides):
            started = clock()
            play(steps)
            found[number, turn] = (clock() - started) / steps
    return found


@pytest.mark.parametrize("game", [HOOPS, PONG, BREAKER], ids=lambda game: game.name)
def test_a_step_beside_a_tick_of_sim(game, ratio, figure):
    world, bots = game.new_world(), game.new_bots()
    game.open(world, np.arange(MATCHES))

    def simulate(ticks):
        for _ in range(ticks):
            game.step_offline(world, bots)

    learn = Stepper(VectorEnv(game, MATCHES))
    simulate(WARM_UP)
    learn(WARM_UP)
    ours, theirs = times(learn, simulate, steps=STEPS).mean(axis=1)
    assert learn.ends(STEPS * 3), "the time must include restarts"
    name = game.name.title()
    figure(f"{name}, steps a second on one core", f"{MATCHES / ours:,.0f}")
    floor = 0.85 if game is HOOPS else 0.6
    ratio(f"{name}, a step of {MATCHES:,} matches", ours, "a tick of sim", theirs, floor)


def beside_cartpole(theirs):
    """Return our time for a step and a peer's. Both get the same actions, and restart as often."""
    ours = Stepper(VectorEnv(CARTPOLE, MATCHES, **AS_GYMNASIUMS))
    theirs.reset()
    peer = Stepper(theirs, ours.actions)
    assert ours.ends(1000) == pytest.approx(peer.ends(1000), rel=0.05)
    return times(ours, peer, steps=5 * STEPS).mean(axis=1)


def test_cartpole_beside_gymnasiums(ratio, figure):
    peer = gymnasium.make_vec("CartPole-v1", MATCHES, vectorization_mode="vector_entry_point")
    ours, theirs = beside_cartpole(peer)
    figure("CartPole, steps a second on one core", f"{MATCHES / ours:,.0f}")
    ratio(f"CartPole, a step of {MATCHES:,} matches", ours, "Gymnasium's vector form", theirs, 1)


def test_cartpole_beside_envpools(ratio):
    import envpool

    peer = envpool.make_gymnasium("CartPole-v1", num_envs=MATCHES, num_threads=1)
    ours, theirs = beside_cartpole(peer)
    ratio(f"CartPole, a step of {MATCHES:,} matches", ours, "envpool", theirs, 1)


@pytest.mark.parametrize(
    ("game", "matches", "steps", "options"),
    [
        (CARTPOLE, MATCHES, 1000, AS_GYMNASIUMS),
        (CARTPOLE, 16 * MATCHES, 100, AS_GYMNASIUMS),
        (HOOPS, MATCHES, 100, {}),
    ],
    ids=["cartpole", "cartpole-large", "hoops"],
)
def test_two_threads_beside_one(game, matches, steps, options, ratio):
    """This goes by the wall clock, so it needs two idle cores. Each side's median round counts."""
    sides = [Stepper(VectorEnv(game, matches, threads=n, **options)) for n in (2, 1)]
    two, one = np.median(times(*sides, steps=steps, clock=time.perf_counter), axis=1)
    for ours, theirs in zip(sides[0].last[:4], sides[1].last[:4], strict=True):
        assert np.array_equal(ours, theirs)
    name = "CartPole" if game is CARTPOLE else game.name.title()
    ratio(f"{name}, a step of {matches:,} matches on two threads", two, "one thread", one, 1.7)
