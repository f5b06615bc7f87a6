"""Work on 100,000 entities at once, beside esper, and beside one pass of numpy over the bytes."""

import ctypes

import esper
import numpy as np
import pytest

from ecs import World
from perf.ecs_sides import (
    DT,
    SPEED,
    PeerPosition,
    PeerPush,
    PeerVelocity,
    Position,
    Push,
    Velocity,
    assert_equal,
    move,
    our_world,
    peer_move,
    peer_world,
    starts,
)

COUNT = 100_000
LIMIT = "one pass over the bytes"
ROW = 8 + 12 + 12
"""An id, a position and a velocity."""
INDEX = 16


def copying(size):
    source, target = np.ones((2, size), np.uint8)
    return lambda: np.copyto(target, source)


@pytest.fixture
def warm_memory():
    """Have glibc keep what is freed, so that each round gets pages that are already there."""
    libc, trim_threshold, mmap_threshold = ctypes.CDLL(None), -1, -3
    libc.mallopt(trim_threshold, 2**30)
    libc.mallopt(mmap_threshold, 2**25)


def test_move(benchmark, versus):
    world, ids = our_world(COUNT)
    peer_world(COUNT)
    move(world)
    peer_move()
    assert_equal(world)

    rounds, position, velocity = 200, world.get(ids, Position).xyz.copy(), starts(COUNT)
    velocity[:] = SPEED

    def bare():
        np.add(position, velocity * DT, out=position)

    benchmark.pedantic(move, (world,), rounds=rounds)
    versus("Move 100,000", "bare numpy", bare, at_least=0.77)
    assert np.array_equal(world.get(ids, Position).xyz, position)
    versus("Move 100,000", "esper", peer_move, at_least=100)


@pytest.mark.usefixtures("warm_memory")
def test_spawn(benchmark, versus):
    xyz = starts(COUNT)
    xs = xyz[:, 0].tolist()

    def spawn(world):
        world.spawn_batch(COUNT, Position(xyz=xyz), Velocity(xyz=SPEED))
        return world

    def peer():
        for x in xs:
            esper.create_entity(PeerPosition(x), PeerVelocity(*SPEED))

    world = benchmark.pedantic(spawn, setup=lambda: ((World(),), {}), rounds=50)
    versus("Spawn 100,000", "esper", peer, setup=esper.clear_database, at_least=25)
    size = COUNT * (ROW + INDEX)
    versus("Spawn 100,000", LIMIT, lambda: np.empty(size, np.uint8).fill(1), at_least=1 / 5)
    assert_equal(world)
    assert_equal(world, Velocity, PeerVelocity)


def test_add_and_remove(benchmark, versus):
    (world, ids), entities = our_world(COUNT), peer_world(COUNT)

    def ours(between=lambda: None):
        world.add(ids, Push(xyz=SPEED))
        between()
        world.remove(ids, Push)

    def peer(between=lambda: None):
        for entity in entities:
            esper.add_component(entity, PeerPush(*SPEED))
        between()
        for entity in entities:
            esper.remove_component(entity, PeerPush)

    ours(lambda: peer(lambda: assert_equal(world, Push, PeerPush)))
    benchmark.pedantic(ours, rounds=20)
    versus("Add and remove a component on 100,000", "esper", peer, at_least=5)
    there_and_back = copying(COUNT * (2 * (ROW + INDEX // 2) + 12))
    versus("Add and remove a component on 100,000", LIMIT, there_and_back)
    assert_equal(world)
    assert_equal(world, Push, PeerPush)


def test_despawn_every_other(benchmark, versus):
    doomed = []

    def despawn(world, ids):
        world.despawn(ids[::2])
        return world

    def refill():
        doomed[:] = peer_world(COUNT)[::2]

    def peer():
        for entity in doomed:
            esper.delete_entity(entity, immediate=True)

    world = benchmark.pedantic(despawn, setup=lambda: (our_world(COUNT), {}), rounds=20)
    versus("Despawn every other one of 100,000", "esper", peer, setup=refill, at_least=5)
    closing_up = copying(COUNT // 2 * (ROW + INDEX))
    versus("Despawn every other one of 100,000", LIMIT, closing_up)
    assert_equal(world)


def test_get_in_random_order(benchmark, versus):
    (world, ids), entities = our_world(COUNT), peer_world(COUNT)
    order = np.random.default_rng(0).permutation(COUNT)
    ids, entities = ids[order], [entities[i] for i in order]

    def peer():
        return [esper.component_for_entity(entity, PeerPosition) for entity in entities]

    found = benchmark.pedantic(world.get, (ids, Position), rounds=50)
    assert found.xyz.tolist() == [[pos.x, pos.y, pos.z] for pos in peer()]
    versus("Get 100,000 in random order", "esper", peer, at_least=25)
    column = starts(COUNT)
    versus("Get 100,000 in random order", LIMIT, lambda: column.take(order, axis=0))


def test_snapshot_move_and_restore(benchmark, versus):
    world, _ = our_world(COUNT)
    peer_world(COUNT)
    saved = world.snapshot()

    def ours():
        world.snapshot(saved)
        move(world)
        world.restore(saved)

    benchmark.pedantic(ours, rounds=100)
    copy = copying(COUNT * (ROW + INDEX))

    def out_and_in():
        copy()
        move(world)
        copy()

    assert_equal(world)
    versus("Snapshot, move and restore 100,000", LIMIT, out_and_in)
