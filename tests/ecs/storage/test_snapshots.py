"""Snapshots and checksums."""

import tracemalloc

import numpy as np
import pytest

from ecs import F32, F64, U8, Component, Event, Vec3, World
from ecs.internal import state_of
from tests.ecs.tiny import GAME, Frozen, Health, Padded, Ping, Position, opened, play


class Floats(Component):
    flag: U8
    single: F32
    double: F64
    vector: Vec3


class Measured(Event):
    flag: U8
    double: F64


def test_a_restore_may_be_repeated_and_later_spawns_repeat_their_ids():
    world = World()
    world.despawn(world.spawn_batch(9, Health())[[5, 1, 7]])
    saved, before = world.snapshot(), world.checksum()
    futures = []
    for _ in range(3):
        ids = [*world.spawn_batch(2, Position()), *world.spawn_batch(500, Health())]
        world.despawn(ids[::3])
        futures.append((ids, world.spawn(), world.checksum()))
        world.restore(saved)
        world.validate()
        assert world.checksum() == before
    assert futures[0] == futures[1] == futures[2]


def test_a_restore_may_go_forward_as_well_as_back():
    world = World()
    early = world.snapshot()
    ids = world.spawn_batch(100, Health(points=np.arange(100)))
    late = world.snapshot()
    world.restore(early)
    world.spawn_batch(1000, Health(), Frozen())
    world.restore(late)
    assert world.get(ids, Health).points.tolist() == list(range(100))
    assert len(world) == 100


def test_a_snapshot_holds_pending_events_and_commands():
    world = World()
    entity = world.spawn(Health())
    world.emit(Ping(value=1))
    world.commands.set(entity, Health(points=1))
    saved = world.snapshot()
    for _ in range(2):
        world.emit(Ping(value=2))
        world.commands.despawn(entity)
        world.flush()
        world.restore(saved)
    assert world.events(Ping).value.tolist() == [1]
    world.flush()
    assert world.get(entity, Health).points == 1


def test_a_snapshot_into_an_old_one_reuses_its_buffer():
    world = World()
    ids = world.spawn_batch(100_000, Health())
    saved = world.snapshot()
    world.set(ids, Health(points=1))
    tracemalloc.start()
    assert world.snapshot(saved) is saved
    world.restore(saved)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20_000
    assert world.get(ids, Health).points.all()


def test_ticks_and_rollbacks_leave_nothing_behind():
    world, _ = opened([1, 2])
    saved, bots = world.snapshot(), GAME.new_bots()

    def memory_after(ticks):
        for _ in range(ticks):
            world.snapshot(saved)
            inputs = GAME.step_offline(world, bots)
            world.restore(saved)
            GAME.step(world, inputs)
        return tracemalloc.get_traced_memory()[0]

    memory_after(100)
    tracemalloc.start()
    first, second = memory_after(100), memory_after(200)
    tracemalloc.stop()
    assert second - first < 20_000


def _next_generation(world, ids):
    state_of(world).c.generation += 1


def test_the_checksum_tells_apart_everything_that_decides_the_future():
    changes = [
        lambda world, ids: None,
        lambda world, ids: world.set(ids[0], Health(points=1)),
        lambda world, ids: world.set(ids[1], Health(points=1)),
        lambda world, ids: world.add(ids, Frozen()),
        lambda world, ids: world.despawn(world.spawn()),
        lambda world, ids: world.despawn(ids),
        lambda world, ids: world.despawn(ids[::-1]),
        lambda world, ids: world.emit(Ping(value=1)),
        lambda world, ids: world.emit(Ping(value=2)),
        lambda world, ids: world.commands.despawn(ids[0]),
        lambda world, ids: world.commands.despawn(ids[1]),
        lambda world, ids: world.commands.add(ids, Frozen()),
        lambda world, ids: world.commands.remove(ids, Frozen),
        lambda world, ids: world.commands.spawn(Health(points=1)),
        lambda world, ids: world.commands.spawn(Health(points=2)),
        _next_generation,
    ]
    sums = set()
    for change in changes:
        world = World()
        change(world, world.spawn_batch(2, Health()))
        sums.add(world.checksum())
    assert len(sums) == len(changes)


def sums_with(single, double):
    world = World()
    match = world.matches.open(1)
    floats = Floats(single=single, double=double, vector=np.full(3, single))
    world.spawn_batch(3, floats, match=match)
    world.emit(Measured(match=0, double=double))
    of_match = world.matches.checksum(match)
    world.commands.spawn(floats)
    return world.checksum(), of_match


def test_checksums_treat_the_two_zeros_alike():
    assert sums_with(np.float32(-0.0), -0.0) == sums_with(np.float32(0), 0.0)
    assert set(sums_with(np.float32(1e-45), 0.0)).isdisjoint(sums_with(np.float32(0), 0.0))
    assert set(sums_with(np.float32(0), 5e-324)).isdisjoint(sums_with(np.float32(0), 0.0))


def test_checksums_treat_all_nans_alike():
    odd = np.uint32(0xFF800001).view(np.float32), np.uint64(0xFFF0000000000001).view(np.float64)
    assert sums_with(*odd) == sums_with(np.float32("nan"), np.nan)


@pytest.mark.parametrize("byte", range(Padded.dtype.itemsize))
def test_checksums_cover_every_byte_but_padding(byte):
    world = World()
    match = world.matches.open(1)
    world.spawn(Padded(large=1), match=match)
    before = world.checksum(), world.matches.checksum(match)
    (table,) = state_of(world).storage.filled(Padded)
    table.records(Padded).view(np.uint8)[byte] ^= 0x10
    same = [world.checksum() == before[0], world.matches.checksum(match) == before[1]]
    assert same == [byte in (1, 2, 3)] * 2


def test_checksums_are_the_same_in_every_release():
    """Replays store checksums, so a change to these numbers breaks every recording."""
    world, (match,) = opened(7)
    play(world, 30)
    assert world.checksum() == 0xDFE2944EBCA9C2FD
    assert world.matches.checksum(match) == 0x27E1F3009825BBDA
