"""Run conditions, and resources."""

import numpy as np
import pytest

from ecs import (
    EcsError,
    Entity,
    FieldError,
    Match,
    Member,
    Schedule,
    StructureError,
    World,
    system,
)
from tests.ecs.tiny import Frozen, Health, Padded, Ping, Position


def odd(world):
    return world.per_match(Match)[0].seed % 2 == 1


def arena(seeds=(0, 1, 2, 3)):
    world = World()
    matches = world.matches.open(seeds)
    return world, matches, world.spawn_batch(len(seeds), Health(), match=matches)


@system(writes=[Health, Frozen, Padded, Ping])
def everything(world):
    for health, entity in world.query(Health, Entity):
        health.points += 1
        world.commands.add(entity.id, Frozen(), Padded(small=entity.id))
    rows = np.arange(len(world.matches))
    world.emit(Ping(match=rows, value=rows))
    world.commands.spawn_batch(len(rows), Position(), match=world.matches.ids)


def test_a_system_changes_only_the_matches_where_its_condition_holds():
    world, _, ids = arena()
    loose = world.spawn(Health())
    Schedule(everything.when(odd)).run(world)
    assert world.get([*ids, loose], Health).points.tolist() == [0, 1, 0, 1, 0]
    assert world.has([*ids, loose], Frozen).tolist() == [0, 1, 0, 1, 0]
    assert world.get(ids[1::2], Padded).small.tolist() == ids[1::2].tolist()
    assert world.events(Ping).value.tolist() == [1, 3]
    assert [member.match.tolist() for member, _ in world.query(Member, Position)] == [[1, 3]]


def test_the_events_and_commands_of_other_systems_are_kept():
    world, _, ids = arena()
    first = system(writes=everything.writes, name="first")(everything.run)
    Schedule(first, everything.when(odd)).run(world)
    assert world.events(Ping).value.tolist() == [0, 1, 2, 3, 1, 3]
    assert world.has(ids, Frozen).all()


def test_every_condition_must_hold_and_none_means_no_run():
    world, _, ids = arena()
    never = system(name="never")(lambda world: pytest.fail("it ran"))
    late = everything.when(odd).when(lambda world: np.arange(4) > 1)
    Schedule(late, never.when(odd).when(lambda world: ~odd(world))).run(world)
    assert world.get(ids, Health).points.tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("holds", [False, True])
def test_a_world_without_matches_takes_one_bool(holds):
    world = World()
    entity = world.spawn(Health())
    Schedule(everything.when(lambda world: holds)).run(world)
    assert world.get(entity, Health).points == world.has(entity, Frozen) == holds


@pytest.mark.parametrize("answer", [True, [True], [1, 1, 1, 1], None])
def test_among_matches_a_condition_gives_a_bool_for_each(answer):
    with pytest.raises(EcsError, match=r"'everything'.*each of the 4 matches"):
        Schedule(everything.when(lambda world: answer)).run(arena()[0])


def test_a_condition_cannot_write():
    def cheat(world):
        world.grid(Health)[0].points = 1

    with pytest.raises(FieldError, match="read-only"):
        Schedule(everything.when(cheat)).run(arena()[0])


def test_a_system_with_a_condition_must_queue_its_structural_changes():
    world, _, ids = arena()
    with pytest.raises(StructureError, match="run condition"):
        Schedule(system()(lambda world: world.despawn(ids)).when(odd)).run(world)
    world.despawn(ids)


def test_a_constant_resource_is_read_only_and_must_agree_for_an_adoption():
    worlds = [World(), World()]
    for points, world in enumerate(worlds):
        world.add_resource(Health(points=points))
        assert world.resource(Health).points.tolist() == points
    with pytest.raises(FieldError, match="read-only"):
        worlds[0].resource(Health).points = 5
    with pytest.raises(EcsError, match="never changes"):
        worlds[0].add_resource(Health())
    with pytest.raises(EcsError, match="other scenery"):
        worlds[1].matches.adopt(worlds[0].matches.export(worlds[0].matches.open(0)))


def test_each_match_has_its_own_resource_which_rolls_back():
    world, matches, _ = arena([0, 1])
    with pytest.raises(EcsError, match="no resource Health"):
        world.resource(Health)
    with pytest.raises(EcsError, match="before the first match"):
        world.add_resource(Health())
    world.add(matches, Health(points=[1, 2]))
    saved = world.snapshot()
    world.resource(Health).points *= 2
    assert world.resource(Health).points.tolist() == [2, 4]
    world.restore(saved)
    assert world.resource(Health).points.tolist() == [1, 2]
