"""Rules beside a plain C loop, and beside esper on the logic that arrays are bad at.

Our side is a whole tick of a schedule, called from Python, with its queued commands.
"""

import ctypes
import subprocess
from dataclasses import dataclass

import esper
import numpy as np
import pytest

from ecs import I32, Component, Member, OneMatch, Schedule, World, rule
from perf.ecs_sides import DT, SPEED, starts
from systems import Position, Velocity, move

COUNTS = [100, 100_000]
LOOP = """
void move(float *restrict at, const float *restrict velocity, long count, float dt) {
    for (long i = 0; i < 3 * count; i++) at[i] += velocity[i] * dt;
}
"""


def rounds_for(count):
    return 2000 if count < 1000 else 15


@rule
def drift(at: Position, velocity: Velocity, dt: float) -> None:
    at.xyz += velocity.xyz * dt


@pytest.mark.parametrize(
    ("name", "mover"), [("a rule", drift.using(dt=DT)), ("`move`", move.using((DT, DT, DT)))]
)
def test_move(benchmark, versus, tmp_path, name, mover):
    """The loop runs over the very same columns, so neither side has the luckier addresses."""
    count, rounds, library = 100_000, 1000, tmp_path / "loop.so"
    command = ["cc", "-O3", "-ffp-contract=off", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(command, input=LOOP, text=True, check=True)
    loop = ctypes.CDLL(library).move
    loop.argtypes = ctypes.c_void_p, ctypes.c_void_p, ctypes.c_long, ctypes.c_float
    world = World()
    world.spawn_batch(count, Position(xyz=starts(count)), Velocity(xyz=SPEED))
    benchmark.pedantic(Schedule(mover).run, (world,), rounds=rounds)
    ((at, velocity),) = world.query(Position, Velocity)
    given = at.xyz.ctypes.data, velocity.xyz.ctypes.data, count, DT
    versus(f"Move 100,000 with {name}", "a C loop, -O3", lambda: loop(*given), at_least=1 / 1.1)
    assert np.array_equal(at.xyz, starts(count) + np.float32(SPEED) * (2 * rounds * DT))


class Fighter(Component):
    target: I32
    cooldown: I32


class Health(Component):
    points: I32
    shield: I32


@dataclass(slots=True)
class PeerFighter:
    target: int
    cooldown: int


@dataclass(slots=True)
class PeerHealth:
    points: int
    shield: int


@rule
def strike(match: OneMatch, fighter: Fighter) -> None:
    if fighter.cooldown > 0:
        fighter.cooldown -= 1
        return
    victim = match.get(fighter.target, Health)
    if victim.shield > 0:
        victim.shield -= 1
    elif victim.points > 10:
        victim.points -= 10
        fighter.cooldown = 1
    else:
        victim.points, victim.shield = 100, 3


def peer_strike():
    for _, fighter in esper.get_component(PeerFighter):
        if fighter.cooldown > 0:
            fighter.cooldown -= 1
            continue
        victim = esper.component_for_entity(fighter.target, PeerHealth)
        if victim.shield > 0:
            victim.shield -= 1
        elif victim.points > 10:
            victim.points -= 10
            fighter.cooldown = 1
        else:
            victim.points, victim.shield = 100, 3


@pytest.mark.parametrize("count", COUNTS)
def test_branches_and_lookups(benchmark, versus, count):
    """Each has its own victim, so the order in which esper yields them changes nothing."""
    luck, world = np.random.default_rng(0), World()
    targets, points = luck.permutation(count) + 1, luck.integers(1, 100, count)
    cooldowns = np.arange(count) % 2  # So every tick has about as much to do.
    fighters = Fighter(target=targets, cooldown=cooldowns), Health(points=points)
    ids = world.spawn_batch(count, *fighters, match=world.matches.open(0))
    esper.clear_database()
    entities = [
        esper.create_entity(PeerFighter(target, cooldown), PeerHealth(health, 0))
        for target, cooldown, health in np.c_[targets, cooldowns, points].tolist()
    ]
    benchmark.pedantic(Schedule(strike).run, (world,), rounds=rounds_for(count))
    versus(f"Branch and look up a victim, {count:,} times", "esper", peer_strike, at_least=5)
    theirs = [esper.component_for_entity(each, PeerHealth).points for each in entities]
    assert world.get(ids, Health).points.tolist() == theirs


class Spark(Component):
    life: I32


@dataclass(slots=True)
class PeerSpark:
    life: int


@rule
def renew(match: OneMatch, spark: Spark, me: Member) -> None:
    spark.life -= 1
    if spark.life <= 0:
        match.despawn(me.serial)
        match.spawn(Spark(life=2), Health(points=100))


def peer_renew():
    for entity, spark in esper.get_component(PeerSpark):
        spark.life -= 1
        if spark.life <= 0:
            esper.delete_entity(entity, immediate=True)
            esper.create_entity(PeerSpark(2), PeerHealth(100, 0))


@pytest.mark.parametrize("count", COUNTS)
def test_spawn_and_despawn(benchmark, versus, count):
    """Each tick, half of the entities die, one at a time, and each leaves a new one."""
    lives, world = np.arange(count) % 2 + 1, World()
    world.spawn_batch(count, Spark(life=lives), Health(points=100), match=world.matches.open(0))
    esper.clear_database()
    for life in lives.tolist():
        esper.create_entity(PeerSpark(life), PeerHealth(100, 0))
    benchmark.pedantic(Schedule(renew).run, (world,), rounds=rounds_for(count))
    versus(f"Despawn and spawn half of {count:,}, one at a time", "esper", peer_renew, at_least=5)
    ((ours,),) = world.query(Spark)
    assert sorted(ours.life) == sorted(each.life for _, each in esper.get_component(PeerSpark))
