"""What a small structural change costs in a large world, and what scenery costs.

The sides of a ratio take turns, and each is judged by its fastest round.
"""

from time import perf_counter

import numpy as np
import pytest

from ecs import I32, Component, Entity, Member, OneMatch, Prefab, Schedule, World, rule, system
from systems import Local, Position, Rotation, propagate

ROUNDS = 200
TAGS = [type(f"Tag{bit}", (Component,), {}) for bit in range(10)]


class Counter(Component):
    value: I32


class Other(Component):
    value: I32


@rule
def count_up(match: OneMatch, counter: Counter) -> None:
    counter.value += match.tick


@system(writes=[Counter])
def count_columns(world):
    for (counter,) in world.query(Counter):
        counter.value += 1


def in_turns(*sides, rounds=ROUNDS):
    """Return each side's fastest time. A side is what to do unclocked, and then what to time."""
    times = np.empty((rounds, len(sides)))
    for each in times:
        for number, (prepare, work) in enumerate(sides):
            prepare()
            start = perf_counter()
            work()
            each[number] = perf_counter() - start
    return times.min(axis=0)


def nothing(): ...


def tick_after(world, schedule, change):
    """Return the time of a tick after a change, and of a tick after none."""

    def tick():
        schedule.run(world)

    return in_turns((change, tick), (nothing, tick))


def many_tables():
    """Return a match of 1,000 tables of 20 counters, and the counters' ids."""
    world = World()
    match = world.matches.open(0)
    sets = ([tag() for bit, tag in enumerate(TAGS) if n >> bit & 1] for n in range(1000))
    ids = [world.spawn_batch(20, Counter(), *tags, match=match) for tags in sets]
    return world, match, np.concatenate(ids)


@pytest.mark.parametrize(
    ("after", "at_least"),
    [
        ("a spawn in another table", 1 / 1.5),
        ("a spawn in one of them", 1 / 1.5),
        ("a restore", 1 / 1.5),
        ("a despawn half way through", None),
    ],
)
def test_a_rule_over_many_tables(ratio, after, at_least):
    world, match, ids = many_tables()
    saved, middle = world.snapshot(), iter(ids[len(ids) // 2 :])
    change = {
        "a spawn in another table": lambda: world.spawn(Other(), match=match),
        "a spawn in one of them": lambda: world.spawn(Counter(), match=match),
        "a restore": lambda: world.restore(saved),
        "a despawn half way through": lambda: world.despawn(next(middle)),
    }[after]
    ours, usual = tick_after(world, Schedule(count_up), change)
    ratio(f"A rule over 1,000 tables, after {after}", ours, "its usual tick", usual, at_least)


def test_a_column_system_over_many_tables(ratio):
    world, match, _ = many_tables()
    ours, usual = tick_after(
        world, Schedule(count_columns), lambda: world.spawn(Other(), match=match)
    )
    work = "A column system over 1,000 tables, after a spawn in another table"
    ratio(work, ours, "its usual tick", usual)


@pytest.mark.parametrize(
    ("kind", "row", "where"),
    [(Other, 0, "another table"), (Counter, 999, "the last"), (Counter, 0, "the first")],
)
def test_a_rule_over_many_matches(ratio, kind, row, where):
    world = World()
    matches = world.matches.open(np.arange(1000))
    world.spawn_batch(20_000, Counter(), match=matches.repeat(20))
    ours, usual = tick_after(
        world, Schedule(count_up), lambda: world.spawn(kind(), match=matches[row])
    )
    work = f"A rule over 1,000 matches of 20, after a spawn in {where}"
    ratio(work, ours, "its usual tick", usual, None if where == "the first" else 1 / 1.5)


@pytest.mark.parametrize(("changed", "name"), [(1, "one"), (1000, "1%"), (50_000, "half")])
def test_an_ordered_table(ratio, changed, name):
    """Entities are despawned at even spaces, and each leaves a new one in its match."""

    def side(in_matches):
        world, doomed = World(), np.empty(changed, np.int64)
        homes = world.matches.open(np.arange(1000)).repeat(100)
        world.spawn_batch(100_000, Counter(), Position(), match=homes if in_matches else None)
        rows = np.arange(100_000 // changed // 2, 100_000, 100_000 // changed)
        match = homes[rows] if in_matches else None

        def choose():
            ((entity, _),) = world.query(Entity, Counter)
            doomed[:] = entity.id[rows]

        def replace():
            world.commands.despawn(doomed)
            world.commands.spawn_batch(changed, Counter(), Position(), match=match)
            world.flush()

        return choose, replace

    ours, loose = in_turns(side(True), side(False), rounds=50)
    ratio(f"Replace {name} of 100,000 in 1,000 matches", ours, "outside matches", loose)


def families(roots, matches=0):
    world, link = World(), Prefab(Position(), Rotation(), Local(xyz=(1, 0, 0)))
    homes = world.matches.open(np.arange(matches)).repeat(roots // matches) if matches else None
    family = Prefab(
        Position(), Rotation(), children=[link.but(children=[link.but(children=[link])])]
    )
    return world, family, family.spawn(world, roots, match=homes)


def test_propagation_after_a_spawn(ratio):
    world, family, _ = families(25_000)
    ours, usual = tick_after(world, Schedule(propagate), lambda: family.spawn(world))
    ratio("Propagate 25,000 families, after one more", ours, "its usual tick", usual, 1 / 1.5)


def test_a_despawn_among_families(ratio):
    def side(matches):
        world, _, _ = families(25 * matches, matches)
        doomed = iter(world.spawn_batch(ROUNDS, Other(), match=world.matches.ids[0]))
        return nothing, lambda: world.despawn(next(doomed))

    ours, few = in_turns(side(1000), side(10))
    ratio("A despawn beside 1,000 matches of 25 families", ours, "10 matches", few, 1 / 1.5)


@rule
def renew(match: OneMatch, me: Member, counter: Counter, at: Position) -> None:
    at.xyz[0] += 1
    counter.value += 1
    if counter.value % 4 == 0:
        match.despawn(me.serial)
        match.spawn(Counter(), Position())


@pytest.mark.parametrize(
    "work", ["A tick that spawns", "A snapshot", "A restore", "A match's checksum", "An export"]
)
def test_scenery(ratio, work):
    """Four entities share their classes with the scenery, so every index of the rule covers it."""

    def side(walls):
        world, schedule = World(), Schedule(renew)
        world.matches.add_scenery(walls, Counter(), Position())
        match = world.matches.open(0)
        world.spawn_batch(4, Counter(value=range(4)), Position(), match=match)
        early, late = world.snapshot(), world.snapshot()
        return lambda: schedule.run(world), {
            "A tick that spawns": lambda: schedule.run(world),
            "A snapshot": lambda: world.snapshot(late),
            "A restore": lambda: world.restore(early),
            "A match's checksum": lambda: world.matches.checksum(match),
            "An export": lambda: world.matches.export(match),
        }[work]

    ours, few = in_turns(side(700_000), side(7000))
    ratio(f"{work}, among 700,000 walls", ours, "among 7,000", few, 1 / 1.5)
