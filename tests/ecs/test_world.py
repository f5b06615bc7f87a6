"""Entities, tables and queries."""

import numpy as np
import pytest

from ecs import Entity, World
from ecs.internal import state_of
from tests.ecs.tiny import Frozen, Health, Padded, Position, Velocity

DESIGN_EXAMPLE = """
from ecs import Component, F32, Vec3, World

class Position(Component):
    xyz: Vec3

class Velocity(Component):
    xyz: Vec3

class Health(Component):
    points: F32

class Frozen(Component): ...          # a tag: no bytes

world = World()
hero = world.spawn(Position(xyz=(0, 1, 0)), Health(points=10))
ids = world.spawn_batch(100_000, Position(), Velocity(xyz=(1, 0, 0)))   # one value for all
world.spawn_batch(3, Health(points=[5, 6, 7]))                          # or one per row

for pos, vel in world.query(Position, Velocity, without=[Frozen]):      # a tuple per table, always
    pos.xyz += vel.xyz * 0.025                                          # views, not copies

world.add(ids[:10], Frozen())         # these take one id or an array of ids, in any tables
world.remove(ids[:10], Frozen)
world.get(ids, Position).xyz          # a read-only copy, in the order of ids
world.set(hero, Health(points=9))
world.despawn(ids[::2])
world.alive(ids)                      # bools; a despawned id is not given out again

saved = world.snapshot()              # array copies
world.restore(saved)                  # any number of times; later spawns repeat their ids
world.checksum()
"""


def points(world, ids):
    return world.get(ids, Health).points.tolist()


def test_the_founding_example_runs_as_written():
    names = {}
    exec(DESIGN_EXAMPLE, names)
    world, ids, hero = names["world"], names["ids"], names["hero"]
    world.validate()
    assert len(world) == 1 + 50_000 + 3
    assert world.alive(ids).tolist() == [False, True] * 50_000
    assert (world.get(ids[1::2], names["Position"]).xyz == np.float32([0.025, 0, 0])).all()
    assert world.get(hero, names["Position"]).xyz.tolist() == [0, 1, 0]
    assert world.get(hero, names["Health"]).points == 9


def test_one_id_gets_one_answer_and_an_array_gets_an_array():
    world = World()
    entity = world.spawn(Position(), Health(points=2))
    assert type(entity) is int
    for one in (entity, np.int64(entity), np.uint32(entity), np.array(entity)):
        assert world.alive(one) is True
        assert world.has(one, Frozen) is False
        assert world.get(one, Position).xyz.shape == (3,)
    assert world.alive([entity]).tolist() == [True]
    assert world.has([entity], Health).tolist() == [True]
    assert world.get([entity], Position).xyz.shape == (1, 3)


def test_ids_may_come_in_any_order_and_from_any_tables():
    world = World()
    plain = world.spawn_batch(3, Health(points=[0, 1, 2]))
    frozen = world.spawn_batch(3, Health(points=[3, 4, 5]), Frozen())
    ids = np.concatenate([plain, frozen])[[4, 0, 5, 2]]
    assert points(world, [*ids, ids[0]]) == [4, 0, 5, 2, 4]
    world.set(ids, Health(points=[40, 10, 50, 20]))
    world.add(ids, Padded(small=[1, 2, 3, 4]), Frozen())
    assert world.get(ids, Padded).small.tolist() == [1, 2, 3, 4]
    assert points(world, [*plain, *frozen]) == [10, 1, 20, 3, 40, 50]
    world.validate()


def test_no_ids_is_no_work():
    world = World()
    world.spawn(Health())
    before = world.checksum()
    assert world.spawn_batch(0, Health()).tolist() == []
    world.add([], Frozen())
    world.remove([], Health)
    world.set([], Health(points=[]))
    world.despawn([])
    assert points(world, []) == world.alive([]).tolist() == world.has([], Health).tolist() == []
    assert world.checksum() == before


def test_an_entity_may_have_no_components():
    world = World()
    entity = world.spawn(Health())
    world.remove(entity, Health)
    assert world.alive(entity)
    assert [each.id.tolist() for (each,) in world.query(Entity)] == [[entity]]


def test_a_count_may_be_a_small_numpy_integer():
    world = World()
    world.spawn_batch(200, Health())
    world.spawn_batch(np.uint8(200), Health())
    assert len(world) == 400
    world.validate()


def test_despawned_ids_stay_dead_while_their_slots_are_reused():
    world = World()
    given = []
    for _ in range(50):
        ids = world.spawn_batch(4, Health())
        assert not world.alive(given).any()
        given += ids.tolist()
        world.despawn(ids)
    assert given == sorted(set(given))
    assert state_of(world).c.slot_count == 5


@pytest.mark.parametrize("entity", [0, -1, -2, 7, 2**40, 2**63 - 1])
def test_an_id_that_was_never_given_out_is_not_alive(entity):
    world = World()
    world.despawn(world.spawn())
    assert world.alive(entity) is False
    assert not world.alive([entity, entity]).any()


def test_get_returns_a_read_only_copy():
    world = World()
    ids = world.spawn_batch(2, Health(points=1))
    copy = world.get(ids, Health)
    world.set(ids, Health(points=2))
    assert copy.points.tolist() == [1, 1]
    assert not copy.points.flags.writeable


def test_a_query_yields_contiguous_views_of_each_table_with_rows():
    world = World()
    moving = world.spawn_batch(2, Position(), Velocity())
    healthy = world.spawn_batch(3, Position(), Velocity(), Health())
    frozen = world.spawn(Position(), Velocity(), Frozen())
    world.despawn(world.spawn(Position(), Velocity(), Padded()))
    query = world.query(Position, Velocity, without=[Frozen])
    assert sorted(len(pos.xyz) for pos, _ in query) == [2, 3]
    assert query.count() == 5
    for pos, _ in query:
        assert pos.xyz.flags.c_contiguous
        pos.xyz = (1, 2, 3)
    assert world.get([*moving, *healthy], Position).xyz.tolist() == [[1, 2, 3]] * 5
    assert not world.get(frozen, Position).xyz.any()
    assert world.query(Position, Velocity, without=(Frozen,)) is query


def test_leaving_a_loop_by_break_or_error_allows_changes_again():
    world = World()
    world.spawn(Health())
    for _ in world.query(Health):
        break
    with pytest.raises(ZeroDivisionError):
        [1 / 0 for _ in world.query(Health)]
    world.spawn(Health())
    assert len(world) == 2


def test_set_and_get_work_inside_nested_loops():
    world = World()
    entity = world.spawn(Health(points=1))
    for (outer,) in world.query(Health):
        for _ in world.query(Health):
            world.set(entity, Health(points=points(world, entity) + 1))
        assert outer.points.tolist() == [2]


def test_derived_values_last_until_a_structural_change():
    world = World()
    built = []

    def build(world):
        built.append(len(world))
        return len(world)

    saved = world.snapshot()
    assert world.derived(build) == world.derived(build) == 0
    world.spawn()
    assert world.derived(build) == 1
    world.restore(saved)
    assert world.derived(build) == 0
    assert built == [0, 1, 0]


def test_the_order_in_which_tables_were_made_does_not_show():
    def build(world):
        world.spawn(Health(points=1), Position())
        world.spawn(Health(points=2), Frozen())
        rows = [(e.id.tolist(), h.points.tolist()) for e, h in world.query(Entity, Health)]
        return rows, world.checksum()

    used = World()
    empty = used.snapshot()
    used.spawn(Frozen(), Health())
    used.restore(empty)
    assert build(used) == build(World())
