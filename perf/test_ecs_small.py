"""From Python: few entities, many small tables, and one entity at a time."""

import esper
import pytest

from perf.ecs_sides import (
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
)

COUNT = 1_000


@pytest.mark.parametrize(
    ("work", "count", "tables"),
    [("10 entities", 10, 1), ("26 tables of 20", 520, 26), ("1,000 tables of 20", 20_000, 1_000)],
)
def test_move(benchmark, versus, work, count, tables):
    world, _ = our_world(count, tables)
    peer_world(count, tables)
    benchmark.pedantic(move, (world,), rounds=100)
    versus(f"Move {work}", "esper", peer_move)
    assert_equal(world)


def spawn(world, ids):
    for _ in ids:
        world.spawn(Position(), Velocity(xyz=SPEED))


def peer_spawn(entities):
    for _ in entities:
        esper.create_entity(PeerPosition(), PeerVelocity(*SPEED))


def get(world, ids):
    return [world.get(entity, Position).xyz[0] for entity in ids]


def peer_get(entities):
    return [esper.component_for_entity(entity, PeerPosition).x for entity in entities]


def add(world, ids):
    for entity in ids:
        world.add(entity, Push(xyz=SPEED))


def peer_add(entities):
    for entity in entities:
        esper.add_component(entity, PeerPush(*SPEED))


def despawn(world, ids):
    for entity in ids:
        world.despawn(entity)


def peer_despawn(entities):
    for entity in entities:
        esper.delete_entity(entity, immediate=True)


@pytest.mark.parametrize(
    ("ours", "peer"),
    [(spawn, peer_spawn), (get, peer_get), (add, peer_add), (despawn, peer_despawn)],
    ids=["spawn", "get", "add", "despawn"],
)
def test_one_entity_at_a_time(benchmark, versus, ours, peer):
    entities = []

    def fresh():
        world, ids = our_world(2 * COUNT)
        return (world, ids[::2].tolist()), {}

    def refill():
        entities[:] = peer_world(2 * COUNT)[::2]

    benchmark.pedantic(ours, setup=fresh, rounds=10)
    work = f"{ours.__name__.capitalize()} 1,000, one at a time"
    versus(work, "esper", lambda: peer(entities), setup=refill)

    (world, ids), _ = fresh()
    refill()
    assert ours(world, ids) == peer(entities)
    assert_equal(world)
    assert_equal(world, Push, PeerPush)
