"""Each match's budget of CPU time, and the limit on what it queues in a tick."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from math import inf

import numpy as np
import pytest

from ecs import EcsError, OneMatch, RuleError, Schedule, World, rule
from ecs.internal import set_budget
from systems import Position, Rotation, Velocity
from systems.bodies import Body, BodyError, Spin, simulate
from systems.collision import Collider, CollisionError, Shape, cast_ray, collide
from tests.traps import SEEDS, Litter, Noise, Runner, Trap, line_of, traps


def play(game, seeds, ticks=10):
    world, bots = game.new_world(), game.new_bots()
    game.open(world, seeds)
    for _ in range(ticks):
        game.step_offline(world, bots)
    return world


@pytest.mark.usefixtures("rules_mode")
@pytest.mark.parametrize(
    ("trap", "statement"),
    [
        (Trap.LOOP, "while runner.trap == Trap.LOOP"),
        (Trap.TABLE_LOOP, "while runner.trap == Trap.TABLE_LOOP"),
        (Trap.BOT_LOOP, "while trap == Trap.BOT_LOOP"),
    ],
)
def test_an_endless_loop_raises_with_its_line_and_its_match(trap, statement):
    with pytest.raises(RuntimeError, match="used its 50 ms of CPU time") as caught:
        play(traps(), [1, 2, SEEDS + trap, 3])
    assert (caught.value.match, caught.value.line) == (2, line_of(statement))


@rule
def toil(match: OneMatch, runner: Runner, turns: int) -> None:
    for _ in range(turns):
        runner.turns = (runner.turns * 31 + match.tick) % 1009


@rule
def toil_by_table(runner: Runner, turns: int) -> None:
    for _ in range(turns):
        runner.turns = (runner.turns * 31 + 7) % 1009


@pytest.mark.parametrize("work", [toil, toil_by_table])
def test_no_match_pays_for_another_or_for_an_earlier_tick(work, monkeypatch):
    monkeypatch.setenv("BACKCOURT_RULES", "c")
    game = replace(traps(), schedule=Schedule(work.using(turns=100_000)))
    play(game, 0, ticks=1)
    for seeds, ticks in ((range(200), 1), (0, 200)):
        started = time.thread_time()
        play(game, seeds, ticks)
        assert time.thread_time() - started > game.match_time


def piles(*sizes):
    """Return a world with a budget of 2 ms, whose matches hold spheres that all overlap."""
    world = World()
    set_budget(world, 0.002)
    for size in sizes:
        places = Position(xyz=np.random.default_rng(0).random((size, 3)))
        parts = Rotation(), Velocity(), Spin(), Body(mass=1), Collider(channel=1, block=1)
        world.spawn_batch(size, places, Shape.sphere(1), *parts, match=world.matches.open(0))
    return world


@rule
def look(match: OneMatch, at: Position, velocity: Velocity) -> None:
    if cast_ray(match, at.xyz, (1, 0, 0), 10) is not None:
        velocity.xyz *= 0.5


@pytest.mark.usefixtures("rules_mode")
def test_the_time_of_slow_natives_counts_in_a_rule_that_has_no_loop():
    world = piles(1, 20_000, 1)
    set_budget(world, 0.2)
    with pytest.raises(RuntimeError, match=r"in look, match 1\b.* 200 ms of CPU time"):
        Schedule(look).run(world)


@pytest.mark.parametrize("work", [collide, simulate.using(1 / 60)])
def test_the_time_of_a_native_system_counts_for_the_match_that_takes_it(work):
    world, schedule = piles(2, 900, 2), Schedule(work)
    with pytest.raises(RuntimeError, match=f"in {work.name}, match 1: .* 2 ms") as caught:
        [schedule.run(world) for _ in range(20)]
    assert caught.value.match == 1


def test_a_native_systems_refusal_names_its_match():
    with pytest.raises(CollisionError) as caught:
        Schedule(collide.using(limit=46)).run(piles(2, 10, 2, 2))
    assert caught.value.match == 1
    world = piles(2, 2, 2)
    world.set(world.matches.find(1, 1), Velocity(xyz=(np.nan, 0, 0)))
    with pytest.raises(BodyError) as caught:
        Schedule(simulate.using(1 / 60)).run(world)
    assert caught.value.match == 1


@rule
def flood(match: OneMatch, spawns: int, events: int) -> None:
    for _ in range(spawns):
        match.spawn(Litter())
    for _ in range(events):
        match.emit(Noise())


@pytest.mark.usefixtures("rules_mode")
def test_a_match_may_queue_and_send_a_hundred_thousand_times_in_a_tick():
    def game(events):
        second = rule(name="again")(flood.entry.function).using(0, events)
        return replace(traps(match_time=inf), schedule=Schedule(flood.using(10, 0), second))

    assert len(play(game(99_990), 0, ticks=1).events(Noise)) == 99_990
    with pytest.raises(MemoryError, match="100,000 commands and events") as caught:
        play(game(99_991), 0, ticks=1)
    assert isinstance(caught.value, RuleError)


def test_the_limit_is_for_each_match_and_each_tick(monkeypatch):
    monkeypatch.setenv("BACKCOURT_RULES", "c")
    game = replace(traps(match_time=inf), schedule=Schedule(flood.using(60_000, 0)))
    assert len(play(game, [1, 2], ticks=2)) > 240_000


PAUSED = """
from dataclasses import replace
from tests.ecs.game.test_budget import *
game = replace(traps(match_time=0.2), schedule=Schedule(toil.using(turns=500_000)))
play(game, 0, ticks=1)
print(flush=True)
play(game, 0, ticks=200)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGSTOP")
def test_a_process_that_is_paused_again_and_again_ends_no_match():
    command, environment = [sys.executable, "-c", PAUSED], os.environ | {"BACKCOURT_RULES": "c"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        process.stdout.readline()
        for _ in range(3):
            time.sleep(0.02)
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.3)
            process.send_signal(signal.SIGCONT)
    assert process.returncode == 0


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), "2"])
def test_a_budget_is_a_number_above_zero(seconds):
    with pytest.raises(EcsError, match="match_time"):
        traps(match_time=seconds)
