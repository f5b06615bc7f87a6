"""Schedules, declared writes, commands and events."""

import pytest

from ecs import EcsError, Entity, FieldError, Schedule, StructureError, World, system
from tests.ecs.tiny import Frozen, Health, Ping, Position


def tick(world, run, writes=()):
    Schedule(system(name="rule", writes=writes)(run)).run(world)


def test_systems_run_in_their_stated_order_with_their_tuning():
    @system(writes=[Health])
    def scale(world, by):
        for (health,) in world.query(Health):
            health.points *= by

    @system(writes=[Health])
    def heal(world):
        for (health,) in world.query(Health):
            health.points += 1

    world = World()
    entity = world.spawn(Health(points=1))
    schedule = Schedule(heal, scale.using(by=10))
    schedule.run(world)
    assert world.get(entity, Health).points == 20
    assert [each.name for each in schedule.systems] == ["heal", "scale"]
    with pytest.raises(EcsError, match="two systems are named 'heal'"):
        Schedule(heal, heal)
    with pytest.raises(EcsError, match="decorate it with @system"):
        Schedule(print)


def _in_place(world, _):
    for (health,) in world.query(Health):
        health.points += 1


def _by_index(world, _):
    for (health,) in world.query(Health):
        health.points[0] = 1


def _by_grid(world, _):
    world.per_match(Health)[0].points = 1


@pytest.mark.parametrize(
    "write",
    [
        _in_place,
        _by_index,
        _by_grid,
        lambda world, entity: world.set(entity, Health(points=1)),
        lambda world, entity: world.add(entity, Frozen()),
        lambda world, entity: world.remove(entity, Health),
        lambda world, entity: world.commands.set(entity, Health(points=1)),
        lambda world, entity: world.commands.add(entity, Frozen()),
        lambda world, entity: world.commands.remove(entity, Health),
        lambda world, entity: world.emit(Ping()),
    ],
)
def test_a_system_writes_only_what_it_declares(write):
    world = World()
    entity = world.spawn(Health(), match=world.matches.open(1))
    saved, before = world.snapshot(), world.checksum()
    for (health,) in [*world.query(Health), world.per_match(Health)]:
        health.points = 0  # These writable views are now cached, and must not reach the system.
    with pytest.raises(EcsError, match=r"system 'rule'.*writes"):
        tick(world, lambda world: write(world, entity), writes=[Position])
    assert world.checksum() == before
    world.restore(saved)
    tick(world, lambda world: write(world, entity), writes=[Health, Frozen, Ping])


@pytest.mark.parametrize(
    "act",
    [
        lambda world: world.snapshot(),
        lambda world: world.restore(None),
        lambda world: world.matches.open(1),
        lambda world: world.matches.checksum([]),
        lambda world: Schedule().run(world),
    ],
)
def test_a_system_may_not_do_what_belongs_between_ticks(act):
    with pytest.raises(EcsError, match="do that between ticks"):
        tick(World(), act)


def test_an_error_in_a_system_passes_through_and_a_restore_recovers():
    def fail(world):
        world.commands.spawn(Health())
        world.emit(Ping())
        for _ in world.query(Health):
            raise ValueError("mine")

    world = World()
    world.spawn(Health())
    saved, before = world.snapshot(), world.checksum()
    with pytest.raises(ValueError, match=r"^mine$"):
        tick(world, fail, writes=[Ping])
    world.restore(saved)
    assert world.checksum() == before


def test_commands_from_a_loop_are_applied_at_the_end_of_the_tick():
    def cull(world):
        for entity, health in world.query(Entity, Health):
            world.commands.despawn(entity.id[health.points < 1])
            world.commands.add(entity.id[health.points > 1], Frozen())
            world.commands.spawn_batch(2, Position())
            with pytest.raises(StructureError):
                world.flush()
        assert (len(world), len(world.commands)) == (3, 3)

    world = World()
    ids = world.spawn_batch(3, Health(points=[0, 1, 2]))
    tick(world, cull, writes=[Frozen])
    assert world.alive(ids).tolist() == [False, True, True]
    assert world.has(ids[1:], Frozen).tolist() == [False, True]
    assert (world.query(Position).count(), len(world.commands)) == (2, 0)


def test_commands_are_applied_in_order_and_a_later_value_wins():
    world = World()
    a, b, c = world.spawn_batch(3)
    world.commands.set(c, Health(points=9))
    world.commands.add([a, b], Health(points=1))
    world.commands.set([a, b, a], Health(points=[2, 3, 4]))
    world.commands.remove([b, c], Health)
    world.flush()
    assert world.get(a, Health).points == 4
    assert not world.has([b, c], Health).any()


def test_a_command_keeps_the_ids_and_values_that_it_was_given():
    world = World()
    ids = world.spawn_batch(2, Health(points=[1, 2]))
    backwards = ids[::-1].copy()
    for (health,) in world.query(Health):
        world.commands.set(backwards, health)
        health.points = 0
    backwards[:] = 0
    world.flush()
    assert world.get(ids, Health).points.tolist() == [2, 1]


def test_events_are_read_only_arrays_in_the_order_sent():
    world = World()
    assert world.events(Ping).value.shape == (0,)
    world.emit(Ping(value=[1, 2]))
    world.emit(Ping(value=[]))
    world.emit(Ping(value=3))
    pings = world.events(Ping)
    assert (len(pings), pings.value.tolist(), pings.match.tolist()) == (3, [1, 2, 3], [-1] * 3)
    with pytest.raises(FieldError, match="read-only"):
        pings.value = 0


def test_every_system_sees_every_event_once_wherever_it_stands():
    seen = {name: [] for name in ("before", "sender", "after", "outside")}
    to_send = iter([[0], [1], [], []])

    def reader(name):
        return system(name=name)(lambda world: seen[name].append(world.events(Ping).value.tolist()))

    @system(writes=[Ping])
    def sender(world):
        world.emit(Ping(value=next(to_send)))
        seen["sender"].append(world.events(Ping).value.tolist())

    world = World()
    schedule = Schedule(reader("before"), sender, reader("after"))
    world.emit(Ping(value=99))
    for _ in range(4):
        schedule.run(world)
        seen["outside"].append(world.events(Ping).value.tolist())
    assert seen == {
        "before": [[99], [0], [1], []],
        "sender": [[99], [0], [1], []],
        "after": [[99, 0], [1], [], []],
        "outside": [[0], [1], [], []],
    }
