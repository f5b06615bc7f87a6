"""Traps, a small game in which a seat, or a seed, can spring each kind of fault in its match."""

from enum import IntEnum
from pathlib import Path

import numpy as np

from ecs import (
    F32,
    I8,
    I32,
    U8,
    Component,
    Event,
    Game,
    Input,
    Match,
    Member,
    OneMatch,
    Results,
    Schedule,
    bot,
    held,
    rule,
    system,
)

SEATS = 2
SPRINGS_AT = 5
"""The tick on which a match whose seed is `SEEDS + trap` springs that trap by itself."""
SEEDS = 1000


class Trap(IntEnum):
    NONE = 0
    DIVIDE = 1
    LOOP = 2
    SPAWN = 3
    EMIT = 4
    TABLE_DIVIDE = 5
    TABLE_LOOP = 6
    CONDITION = 7
    CLOSE = 8
    GROW = 9
    BOT_DIVIDE = 10
    BOT_LOOP = 11
    RESULTS = 12
    OBSERVE = 13
    COLUMN = 14
    FLUSH = 15
    SET_UP = 16


class Controls(Input):
    steer: I8 = held(-4, 4)
    trap: U8 = held(0, 16)


class Runner(Component):
    x: F32
    trap: U8
    turns: I32


class Litter(Component): ...


class Noise(Event): ...


class Memory(Component):
    calls: I32


@rule
def run(match: OneMatch) -> None:
    for seat in range(SEATS):
        runner, controls = match.player(seat, Runner), match.player(seat, Controls)
        runner.x += controls.steer * match.roll("pace", seat)
        runner.trap = controls.trap
    if match.tick >= SPRINGS_AT and 0 < match.seed - SEEDS <= Trap.SET_UP:
        match.player(0, Runner).trap = match.seed - SEEDS


@rule
def spring(match: OneMatch, runner: Runner) -> None:
    runner.turns += 1 // (runner.trap - Trap.DIVIDE)
    while runner.trap == Trap.LOOP:
        runner.turns ^= 1
    while runner.trap == Trap.SPAWN:
        match.spawn(Litter())
    while runner.trap == Trap.EMIT:
        match.emit(Noise())
    if runner.trap == Trap.GROW:
        for _ in range(100):
            match.spawn(Litter())
    if runner.trap == Trap.CLOSE:
        match.despawn(match.single(Match, Member)[1].serial)


@rule
def spring_by_table(runner: Runner) -> None:
    runner.x += 1 / (runner.trap - Trap.TABLE_DIVIDE)
    while runner.trap == Trap.TABLE_LOOP:
        runner.turns ^= 1


def sound(match: OneMatch) -> bool:
    return 1 / (match.player(0, Runner).trap - Trap.CONDITION) != 0


@bot
def wander(match: OneMatch, seat: int, memory: Memory, pace: int) -> Controls:
    memory.calls += pace
    trap = match.player(0, Runner).trap
    while trap == Trap.BOT_LOOP:
        memory.calls ^= 1
    return Controls(steer=memory.calls % 9 - 4 + 0 // (trap - Trap.BOT_DIVIDE))


def sprung(world, trap):
    return (world.grid(Runner)[0].trap == trap).any(1)


def check(world, trap):
    if sprung(world, trap).any():
        raise KeyError(trap.name)


@system(writes=[Runner])
def spring_on_columns(world):
    for (runner,) in world.query(Runner):
        runner.x += 1
        check(world, Trap.COLUMN)
    if len(matches := world.matches.ids[sprung(world, Trap.FLUSH)]):
        world.commands.spawn_batch(len(matches), Litter(), match=matches)
        table = world._storage.filled(Match)[0]
        table.columns[Match]["next_serial"][world.matches.rows(matches)] = 2**31 - 1


def setup(world, matches):
    world.spawn_batch(len(matches) * SEATS, Runner(), match=matches.repeat(SEATS))
    if (world.get(matches, Match).seed == SEEDS + Trap.SET_UP).any():
        raise KeyError("SET_UP")


def results(world):
    check(world, Trap.RESULTS)
    score = world.grid(Runner)[0].turns.copy()
    return Results(score, np.zeros(len(score), bool), np.zeros(len(score), int))


def observe(world, seat):
    check(world, Trap.OBSERVE)
    return world.grid(Runner)[0].x[:, [seat]]


def traps(*, columns=False, match_time=0.05):
    """Return a new game, so that its rules are compiled or not as the environment now says."""
    systems = run, spring, spring_by_table.when(sound), *[spring_on_columns] * columns
    bots = bot(wander._entry.function)
    return Game(
        name="traps",
        rules_version=1,
        tick_rate=40,
        seats=SEATS,
        input=Controls,
        setup=setup,
        schedule=Schedule(*systems),
        results=results,
        bots=lambda level: bots.using(pace=len(level)),
        observe=observe,
        classes=[Litter],
        match_time=match_time,
    )


def line_of(text):
    """Return the number of the first line of this file that starts with some text."""
    lines = Path(__file__).read_text("utf-8").splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.strip().startswith(text))
