"""A rule's index of a query stays right through any change, and redoes only what has changed."""

import numpy as np
import pytest

from ecs import Entity, Member, Scenery, Schedule, World
from ecs.extension import ffi
from ecs.internal import QueryLink, runtime_of, state_of
from tests.ecs.tiny import Frozen, Health, Position, Velocity

KINDS = (Health, Position, Velocity, Frozen)
QUERIES = [
    QueryLink((Entity,)),
    QueryLink((Health,)),
    QueryLink((Position, Health), (Frozen,)),
    QueryLink((Frozen, Velocity)),
]


def indexed(world, link):
    runtime = runtime_of(state_of(world))
    query = ffi.cast("rule_query *", runtime.words([link])[0].pointer)
    assert runtime.run.index_rows(runtime.run, query) == 0
    assert runtime.run.index_parts(runtime.run, query) == 0
    return query


def address(table, kind, row=0):
    column = table.columns.get(kind, table.columns[Entity])
    return column.ctypes.data + row * column.itemsize


def addresses(pointers, count):
    return ffi.unpack(ffi.cast("uintptr_t *", pointers), count)


def check(world, link):
    query, width = indexed(world, link), len(link.kinds)
    tables = [t for t in state_of(world).storage.matching(link.kinds, link.without) if t.count]
    rows = []
    for table in tables:
        if Scenery in table.kinds:
            places = [(-1, serial) for serial in table.records(Scenery)["serial"].tolist()]
        else:
            places = table.records(Member).tolist() if table.ordered else []
        for row, place in enumerate(places):
            rows.append((*place, [address(table, kind, row) for kind in link.kinds]))
    rows.sort()
    starts = np.searchsorted([match for match, _, _ in rows], range(len(world.matches) + 1))
    assert ffi.unpack(query.first, len(starts)) == starts.tolist()
    assert ffi.unpack(query.serials, len(rows)) == [serial for _, serial, _ in rows]
    assert addresses(query.rows, len(rows) * width) == [at for *_, row in rows for at in row]
    parts = [query.parts[number] for number in range(query.part_count)]
    assert [(part.count, addresses(part.columns, width)) for part in parts] == [
        (table.count, [address(table, kind) for kind in link.kinds])
        for table in tables
        if Scenery not in table.kinds
    ]


def change(world, luck, snapshots):
    verbs = world.commands if luck.random() < 0.5 else world
    some = [kind() for kind in KINDS if luck.random() < 0.5]
    ids = np.concatenate([[], *(e.id for (e,) in world.query(Entity, without=[Scenery]))])
    ids = luck.permutation(ids.astype(np.int64))[: luck.integers(1, 4)]
    count, kind, matches = luck.integers(1, 6), KINDS[luck.integers(4)], world.matches.ids
    match luck.integers(11):
        case 0 | 1 | 2 if len(matches):
            verbs.spawn_batch(count, *some, match=luck.choice(matches, count))
        case 0 | 1:
            world.matches.add_scenery(count, *some)
        case 3:
            verbs.spawn_batch(count, *some)
        case 4:
            verbs.despawn(ids)
        case 5:
            verbs.add(ids, kind())
        case 6:
            verbs.remove(ids[world.has(ids, kind)], kind)
        case 7:
            world.matches.open(np.arange(luck.integers(1, 3)), *some)
        case 8 if len(matches):
            world.matches.close(luck.choice(matches))
        case 9:
            snapshots.append((world.snapshot(), world.checksum()))
        case 10 if snapshots:
            snapshot, checksum = snapshots[luck.integers(len(snapshots))]
            world.restore(snapshot)
            world.validate()
            assert world.checksum() == checksum


@pytest.mark.parametrize("seed", range(25))
def test_an_index_follows_random_changes_however_seldom_it_is_used(seed):
    luck, world, snapshots, tick = np.random.default_rng(seed), World(), [], Schedule()
    for _ in range(200):
        change(world, luck, snapshots)
        if luck.random() < 0.7:
            tick.run(world)
        for link, often in zip(QUERIES, luck.permutation([1, 0.8, 0.5, 0.1]), strict=True):
            if luck.random() < often:
                check(world, link)


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        (lambda world, matches, ids: world.spawn(Position(), match=matches[0]), 8),
        (lambda world, matches, ids: world.spawn(Health()), 8),
        (lambda world, matches, ids: world.restore(world.snapshot()), 8),
        (lambda world, matches, ids: world.matches.open(9), 8),
        (lambda world, matches, ids: world.spawn(Health(), match=matches[2]), 8),
        (lambda world, matches, ids: world.spawn(Health(), match=matches[1]), 6),
        (lambda world, matches, ids: world.despawn(ids[3]), 5),
        (lambda world, matches, ids: world.matches.close(matches[1]), 4),
        (lambda world, matches, ids: world.matches.close(matches), 2),
    ],
)
def test_a_change_leaves_the_index_alone_up_to_the_first_entity_that_moved(change, kept):
    """Pointers that the test has wiped are written again only where the index is redone."""
    world, link = World(), QueryLink((Health,))
    world.matches.add_scenery(2, Health())
    matches = world.matches.open([1, 2, 3])
    ids = world.spawn_batch(6, Health(), match=matches.repeat(2))
    Schedule().run(world)
    indexed(world, link).rows[0:8] = [ffi.NULL] * 8
    change(world, matches, ids)
    query = indexed(world, link)
    assert addresses(query.rows, query.row_count).count(0) == kept
