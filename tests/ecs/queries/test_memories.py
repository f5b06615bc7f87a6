"""Column systems and rules share one change detection, and each keeps its stored order."""

import numpy as np
import pytest

from ecs import (
    F32,
    F64,
    I64,
    U8,
    Component,
    Event,
    Member,
    OneMatch,
    Schedule,
    World,
    added,
    changed,
    rule,
    system,
)
from ecs.queries.changes import Seen, seen
from ecs.schema.component import fields_of, offset_of
from tests.ecs.tiny import Frozen, Health, Padded, Position


class Gauge(Component):
    flag: U8
    single: F32
    double: F64


class News(Event):
    serial: I64
    sort: U8
    """1 for changed, 2 for added, 3 for removed."""


@rule
def by_rule(match: OneMatch) -> None:
    for me, _ in match.query(Member, Gauge):
        if match.changed(me.serial, Gauge):
            match.emit(News(serial=me.serial, sort=2 if match.added(me.serial, Gauge) else 1))
    for serial, _last in match.removed(Gauge):
        match.emit(News(serial=serial, sort=3))


@system(writes=[News], watches=[Gauge])
def by_columns(world):
    for me, new, different in world.query(Member, added(Gauge), changed(Gauge)):
        sort = 1 + new[different]
        world.emit(News(match=me.match[different], serial=me.serial[different], sort=sort))
    gone = world.removed(Gauge)
    world.emit(News(match=gone.match, serial=gone.serial, sort=3))


def play(watcher):
    """Return each tick's news in matches, and a sum of the world's and the matches' checksums."""
    luck, world, news, sums = np.random.default_rng(0), World(), [], 0
    world.matches.add_scenery(1, Gauge())
    world.matches.open(range(3))
    ids, on = np.empty(0, np.int64), np.ones(3, bool)
    schedule = Schedule(watcher.when(lambda world: on))
    for tick in range(60):
        on[:] = luck.random(3) < 0.7
        homes = luck.choice(world.matches.ids, 2)
        ids = np.r_[ids, world.spawn_batch(2, Gauge(), match=homes), world.spawn(Gauge())]
        ids = luck.permutation(ids[world.alive(ids)])
        single, double = luck.choice([0.0, -0.0, np.nan, 1], (2, len(ids[::4])))
        world.add(ids[::4], Gauge(single=single, double=double, flag=tick // 20))
        world.add(ids[1], [Frozen(), Health()][tick % 2])
        world.commands.remove(ids[2], Gauge)
        world.despawn(ids[3:4])
        world.flush()
        if tick % 17 == 16:
            world.matches.adopt(world.matches.export(world.matches.ids[1]))
            world.matches.close(world.matches.ids[0])
        schedule.run(world)
        told = world.events(News)
        rows = zip(told.match.tolist(), told.serial.tolist(), told.sort.tolist(), strict=True)
        news.append(sorted(row for row in rows if row[0] >= 0))
        sums += world.checksum() + sum(world.matches.checksum(world.matches.ids))
    return news, sums % 2**64


@pytest.mark.usefixtures("rules_mode")
def test_both_sorts_of_watcher_hear_the_same_news_and_keep_the_checksums_of_every_release():
    (of_rule, rule_sum), (of_columns, columns_sum) = play(by_rule), play(by_columns)
    assert of_rule == of_columns
    assert {sort for tick in of_rule for _, _, sort in tick} == {1, 2, 3}
    assert (rule_sum, columns_sum) == (0xC46CAC9E9C962B94, 0xCADD1FD050E6F40A)


@pytest.mark.parametrize("kind", [Gauge, Padded, Position, Frozen])
def test_a_memory_is_its_header_and_then_the_components_record(kind):
    header = Seen.dtype.itemsize
    assert seen(kind).dtype.itemsize >= header + kind.dtype.itemsize
    for name in fields_of(kind):
        assert offset_of(seen(kind), f"last_{name}") == header + offset_of(kind, name)
