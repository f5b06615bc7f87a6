"""Faults that users of other ECS and rollback libraries have met, each as a whole kind."""

import gc
from itertools import product

import pytest

from ecs import (
    Entity,
    EntityError,
    Match,
    Member,
    OneMatch,
    Schedule,
    StructureError,
    World,
    system,
)
from tests.ecs.tiny import Coin, Frozen, Health, Ping, Position, Target

CHANGES = {
    "spawn": lambda world, ids: world.spawn(Health(points=-1)),
    "grow": lambda world, ids: world.spawn_batch(100, Health(points=-1)),
    "new table": lambda world, ids: world.spawn(Health(points=-1), Position()),
    "despawn": lambda world, ids: world.despawn(ids[0]),
    "reuse": lambda world, ids: (world.despawn(ids[0]), world.spawn(Health(points=-1))),
    "add": lambda world, ids: world.add(ids[0], Position()),
    "tag": lambda world, ids: world.add(ids[0], Frozen()),
    "remove": lambda world, ids: world.remove(ids[0], Health),
    "queued": lambda world, ids: (world.commands.add(ids, Frozen()), world.flush()),
}
every_change = pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)


@every_change
def test_a_stored_id_names_the_same_entity_after_a_rollback(change):
    world = World()
    ids = world.spawn_batch(3, Health(points=[0, 1, 2]))
    hunters = world.spawn_batch(3, Target(entity=ids))
    saved = world.snapshot()
    change(world, ids)
    world.set(hunters[2], Target(entity=world.spawn(Health(points=-1))))
    world.restore(saved)
    world.spawn_batch(5, Health(points=-1))
    assert world.get(world.get(hunters, Target).entity, Health).points.tolist() == [0, 1, 2]


def test_a_stored_id_of_the_dead_never_names_an_heir_before_or_after_a_rollback():
    world = World()
    prey = world.spawn(Health())
    hunter = world.spawn(Target(entity=prey))
    world.despawn(prey)
    saved = world.snapshot()
    for _ in range(3):
        heir = world.spawn(Health())
        assert not world.alive(world.get(hunter, Target).entity)
        world.restore(saved)
        with pytest.raises(EntityError, match="after the snapshot that has been restored"):
            world.get(heir, Health)


def test_a_stored_serial_names_the_same_entity_after_a_rollback_and_an_export():
    world = World()
    match = world.matches.open(1)
    ids = world.spawn_batch(3, Health(points=[0, 1, 2]), match=match)
    world.spawn_batch(3, Coin(owner=world.get(ids, Member).serial), match=match)
    saved = world.snapshot()
    world.despawn(ids[0])
    world.spawn(Health(points=-1), match=match)
    assert world.matches.find(0, world.grid(Coin)[0].owner[0]).tolist() == [0, *ids[1:]]
    world.restore(saved)
    other = World()
    other.spawn_batch(7, Health(points=-1))
    other.matches.adopt(world.matches.export(match))
    for each in (world, other):
        owners = each.matches.find(0, each.grid(Coin)[0].owner[0])
        assert each.get(owners, Health).points.tolist() == [0, 1, 2]


@every_change
def test_nothing_added_or_removed_after_a_snapshot_outlasts_the_restore(change):
    world = World()
    ids = world.spawn_batch(3, Health())
    saved, before = world.snapshot(), world.checksum()
    change(world, ids)
    world.restore(saved)
    assert world.has(ids, Health).all()
    for kind in (Position, Frozen):
        assert not world.has(ids, kind).any()
        assert list(world.query(kind)) == []
    assert (len(world), world.checksum()) == (3, before)


@system(writes=[Ping])
def ping(world):
    world.emit(Ping(match=0, value=world.per_match(Match)[0].tick + 1))


@system(writes=[Health])
def listen(world):
    """Write each number heard as one more decimal digit."""
    (heard,) = world.per_match(Health)
    for value in world.events(Ping).value:
        heard.points = heard.points * 10 + value


@pytest.mark.parametrize(("at", "ahead"), [*product(range(4), (0, 1, 3))])
@pytest.mark.parametrize(
    ("schedule", "digits"), [(Schedule(ping, listen), 912345), (Schedule(listen, ping), 91234)]
)
def test_an_event_is_seen_once_however_its_tick_is_resimulated(schedule, digits, at, ahead):
    world = World()
    match = world.matches.open(1, Health())
    world.emit(Ping(match=0, value=9))
    for tick in range(5):
        if tick == at:
            saved = world.snapshot()
            for _ in range(2):
                for _ in range(ahead):
                    schedule.run(world)
                world.restore(saved)
        schedule.run(world)
    assert world.get(match, Health).points == digits


@every_change
def test_a_kept_query_finds_new_tables_and_never_stale_rows(change):
    world = World()
    query = world.query(Entity, Health, without=[Frozen])
    assert list(query) == []

    def check():
        everyone = [entity for (each,) in world.query(Entity) for entity in each.id.tolist()]
        expected = {e for e in everyone if world.has(e, Health) and not world.has(e, Frozen)}
        found = []
        for entity, health in query:
            health.points = entity.id % 1000
            found += entity.id.tolist()
        assert sorted(found) == sorted(expected)
        assert world.get(found, Health).points.tolist() == [each % 1000 for each in found]

    ids = world.spawn_batch(3, Health())
    check()
    saved = world.snapshot()
    change(world, ids)
    check()
    world.restore(saved)
    check()


@every_change
def test_an_array_kept_from_a_view_cannot_be_written_after_a_change(change):
    world = World()
    ids = world.spawn_batch(3, Health(points=[0, 1, 2]), match=world.matches.open(1))
    kept = [next(iter(world.query(Health)))[0].points, world.grid(Health)[0].points]
    match = OneMatch.of(world)
    change(world, ids)
    before = world.checksum()
    for points in kept:
        with pytest.raises(ValueError, match="read-only"):
            points[0] = 99
    with pytest.raises(StructureError, match=r"call OneMatch\.of\(\) again"):
        match.query(Health)
    assert world.checksum() == before
    for (health,) in world.query(Health):
        health.points[0] = 99
    assert world.checksum() != before


COMMANDS = {
    "despawn": lambda commands, ids: commands.despawn(ids),
    "add": lambda commands, ids: commands.add(ids, Frozen(), Health(points=[1, 2])),
    "set": lambda commands, ids: commands.set(ids, Health(points=[1, 2])),
    "remove": lambda commands, ids: commands.remove(ids, Health),
}


@pytest.mark.parametrize("verb", COMMANDS)
@pytest.mark.parametrize("death", ["before", "after", "queued before", "queued after"])
def test_a_command_passes_over_the_dead_and_spares_the_heir_to_the_slot(verb, death):
    world = World()
    doomed, other = world.spawn_batch(2, Health())

    @system(writes=[Health, Frozen])
    def rule(world):
        actor = world.commands if "queued" in death else world
        if "after" in death:
            COMMANDS[verb](world.commands, [doomed, other])
        actor.despawn(doomed)
        actor.spawn(Health(points=7), Position())
        if "before" in death:
            COMMANDS[verb](world.commands, [doomed, other])

    Schedule(rule).run(world)
    world.validate()
    ((heir, _),) = world.query(Health, Position, without=[Frozen])
    assert heir.points.tolist() == [7]
    assert not world.alive(doomed)
    if verb == "despawn":
        assert not world.alive(other)
    elif verb == "remove":
        assert not world.has(other, Health)
    else:
        assert world.get(other, Health).points == 2


def test_a_spawn_queued_for_a_match_that_closes_lands_in_no_other():
    world = World()
    closing, staying = world.matches.open([1, 2])
    world.commands.spawn_batch(2, Health(points=[1, 2]), match=[closing, staying])
    world.matches.close(closing)
    world.matches.open(3)
    world.flush()
    ((health, member),) = world.query(Health, Member)
    assert (health.points.tolist(), member.match.tolist()) == ([2], [0])


@pytest.mark.parametrize("conditional", [False, True])
def test_a_restore_while_handling_what_a_system_raised_inside_a_generator(conditional):
    @system(writes=[Health])
    def rule(world):
        healths = (health for (health,) in world.query(Health))
        for health in healths:
            health.points = 9
            raise KeyError

    world = World()
    entity = world.spawn(Health(points=1))
    saved = world.snapshot()
    with pytest.raises(KeyError) as caught:  # It keeps the traceback, as an `except` does.
        Schedule(rule.when(lambda world: True) if conditional else rule).run(world)
    world.restore(saved)
    assert world.get(entity, Health).points == 1
    for _ in world.query(Health):
        del caught  # The end of the abandoned loop must not unlock this one.
        gc.collect()
        with pytest.raises(StructureError):
            world.spawn()


def test_a_loop_that_a_system_leaves_unfinished_ends_with_the_system():
    kept = []

    @system()
    def peek(world):
        kept.append(iter(world.query(Health)))
        next(kept[-1])

    world = World()
    world.spawn(Health())
    Schedule(peek, system(name="spawn")(lambda world: world.spawn(Health()))).run(world)
    assert len(world) == 2
