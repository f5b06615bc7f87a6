"""Snapshots and exports share the scenery instead of copying it, and still get the right one."""

import tracemalloc

import numpy as np
import pytest

from ecs import EcsError, OneMatch, World
from ecs.storage import checksum
from tests.ecs.tiny import Frozen, Health, Position


def test_a_snapshot_holds_nothing_for_each_piece_of_scenery():
    world = World()
    world.spawn(Health())
    world.matches.add_scenery(100_000, Position())
    world.spawn(Health(), match=world.matches.open(1))
    tracemalloc.start()
    world.restore(world.snapshot())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20_000


def test_python_reads_a_match_without_listing_the_scenery():
    world = World()
    world.matches.add_scenery(100_000, Health(points=np.arange(100_000)))
    world.spawn(Health(), match=world.matches.open(1))
    tracemalloc.start()
    match = OneMatch.of(world)
    assert len(match.query(Health)) == 1
    assert match.get(76_543, Health).points == 76_543
    assert not match.has(76_543, Position)
    assert not any(match.has(serial) for serial in (-1, 100_002, 2**40))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 200_000


def test_each_snapshot_brings_back_the_scenery_of_its_own_time():
    world, moments = World(), []

    def keep():
        moments.append((world.snapshot(), world.checksum()))

    keep()
    loose = world.spawn_batch(6, Health())
    world.despawn(loose[::2])  # Scenery takes these slots, and so lies among other entities.
    world.matches.add_scenery(5, Health(points=1))
    keep()
    world.matches.add_scenery(50, Health(points=2), Frozen())
    keep()
    world.restore(moments[1][0])
    world.matches.add_scenery(50, Health(points=3), Frozen())
    keep()
    world.restore(moments[0][0])
    world.spawn_batch(70, Position())
    keep()
    for number in np.random.default_rng(0).integers(len(moments), size=60):
        snapshot, expected = moments[number]
        world.restore(snapshot)
        world.restore(world.snapshot())
        world.validate()
        assert world.checksum() == expected


def test_scenery_is_summed_once_until_it_changes(monkeypatch):
    world, calls, plain = World(), [], checksum._checksum
    monkeypatch.setattr(checksum, "_checksum", lambda *given: calls.append(1) or plain(*given))
    world.matches.add_scenery(3, Health(points=1))
    match, early = world.matches.open(1), world.snapshot()
    state = world.matches.export(match)
    world.restore(early)
    world.matches.adopt(world.matches.export(match))
    assert len(calls) == 1

    world.matches.close(world.matches.ids)
    world.matches.add_scenery(1, Health(points=2))
    with pytest.raises(EcsError, match="other scenery"):
        world.matches.adopt(state)
    world.restore(early)
    world.matches.adopt(state)
    assert len(calls) == 2
