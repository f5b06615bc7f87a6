"""The sync test names where a game breaks the law."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from ecs import EcsError, Entity, Match, Schedule, synctest, system
from tests.ecs import nests
from tests.ecs.tiny import GAME, Coin, Frozen, Health, Ping, Runner


def with_system(run):
    first, *rest = GAME.schedule.systems
    faulty = system(writes=[Runner, Ping, Frozen, Health])(run)
    return replace(GAME, schedule=Schedule(first, faulty, *rest))


def place(desync):
    return desync.tick, desync.check, desync.system, desync.component, desync.field, desync.entity


def once_at_tick_12(act):
    done = []

    def fault(world):
        if world.per_match(Match)[0].tick[0] == 11 and not done:
            done.append(True)
            act(world)

    return with_system(fault)


@pytest.mark.parametrize("game", [GAME, nests.GAME], ids=lambda game: game.name)
def test_a_lawful_game_passes(game):
    ticks = count()
    assert synctest(game, 30, on_tick=lambda: next(ticks)) is None
    assert next(ticks) == 30
    with pytest.raises(EcsError, match="depth"):
        synctest(game, 1, depth=0)


def test_a_random_generator_is_found():
    generator = np.random.default_rng(0)

    def jitter(world):
        world.grid(Runner)[0].x += generator.random()

    assert place(synctest(with_system(jitter), 30)) == (1, "rollback", "jitter", "Runner", "x", 4)


def test_a_fault_that_happens_only_once_is_found():
    def bonus(world):
        world.grid(Runner)[0].points[0, 1] += 1

    desync = synctest(once_at_tick_12(bonus), 30)
    assert place(desync) == (12, "rollback", "fault", "Runner", "points", 5)
    assert desync.expected != desync.found
    more, fewer = desync.values
    assert str(desync) == (
        f"tick 12, system fault: Runner.points of the entity with serial 5 was {fewer + 1} at "
        f"first, and {more - 1} after a rollback; state is kept outside the world"
    )


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda world: world.emit(Ping(match=0)), "Ping of event 0 of its class was there"),
        (lambda world: world.spawn(Health()), "Health of entity"),
        (
            lambda world: world.add(world.matches.ids, Frozen()),
            "Frozen of the entity with serial 1",
        ),
        (lambda world: world.commands.spawn(Coin()), "spawn of queued command 0 was there"),
        (lambda world: world.despawn(world.spawn()), "ids"),
    ],
)
def test_events_tags_commands_and_ids_are_named_too(act, words):
    desync = synctest(once_at_tick_12(act), 30)
    assert (desync.tick, desync.system) == (12, "fault")
    assert words in str(desync)


def crowd(world):
    (runner,) = world.grid(Runner)
    runner.points[:, 1] += runner.points.size


def by_id(world):
    runner, entity = world.grid(Runner, Entity)
    runner.points[:, 1] += entity.id[:, 1].astype(np.int32)


def first_clock(world):
    world.grid(Runner)[0].points[:, 1] += world.per_match(Match)[0].tick[0]


@pytest.mark.parametrize("rule", [crowd, by_id, first_clock])
def test_a_rule_that_depends_on_the_batch_is_found(rule):
    desync = synctest(with_system(rule), 30)
    assert place(desync) == (1, "batch", rule.__name__, "Runner", "points", 5)
    assert "among other matches" in str(desync)


def test_a_set_up_that_depends_on_the_batch_is_found():
    def setup(world, matches):
        rows = world.matches.rows(matches).repeat(2)
        world.spawn_batch(len(rows), Runner(x=rows), match=matches.repeat(2))

    desync = synctest(replace(GAME, setup=setup), 5)
    assert place(desync) == (0, "batch", "set-up", "Runner", "x", 4)
