"""What a rule can ask of its match, compiled and interpreted."""

import numpy as np
import pytest

from ecs import (
    F32,
    I16,
    I64,
    ChildOf,
    Component,
    Event,
    Member,
    OneMatch,
    Prefab,
    RuleError,
    Schedule,
    Vec3,
    World,
    roll,
    rule,
    system,
)

pytestmark = pytest.mark.usefixtures("rules_mode")


class Health(Component):
    points: I16


class Place(Component):
    xyz: Vec3


class Ghost(Component): ...


class Tuning(Component):
    damage: I16


class Told(Event):
    value: I64
    real: F32


def told(world):
    events = world.events(Told)
    return list(zip(events.match.tolist(), events.value.tolist(), strict=True))


def two_matches():
    """Serial 0 is a wall and 1 the match; 2, 3 and 4 have Health, and 3 is a ghost."""
    world = World()
    world.matches.add_scenery(1, Health(points=99), Place())
    matches = world.matches.open([5, 2**64 - 1], Tuning(damage=[1, 2]))
    for points, more in ((10, []), (20, [Ghost()]), (30, [])):
        world.spawn_batch(2, Health(points=[points, points + 1]), *more, match=matches)
    return world


def run(world, *systems):
    Schedule(*systems).run(world)
    world.validate()
    return world


def test_a_query_goes_by_serial_across_tables_and_leaves_out_scenery():
    @rule
    def tell(match: OneMatch) -> None:
        for member, health in match.query(Member, Health):
            match.emit(Told(value=100 * member.serial + health.points))

    assert told(run(two_matches(), tell)) == [
        (0, 210), (0, 320), (0, 430), (1, 211), (1, 321), (1, 431),
    ]  # fmt: skip


def test_a_query_can_be_counted_indexed_unpacked_and_narrowed():
    @rule
    def tell(match: OneMatch) -> None:
        solid = match.query(Health, without=[Ghost])
        (first,), (last,) = solid
        same = last is solid[-1][0] and first is not last
        match.emit(Told(value=1000 * len(solid) + first.points + last.points + 100 * same))

    assert told(run(two_matches(), tell)) == [(0, 2140), (1, 2142)]


def test_entities_are_found_by_serial_seat_or_as_the_only_one():
    @rule
    def tell(match: OneMatch) -> None:
        ghost, _ = match.single(Health, Ghost)
        match.emit(Told(value=ghost.points))
        match.emit(Told(value=match.player(2, Health).points))
        match.emit(Told(value=match.get(0, Health).points + match.get(2, Health).points))
        match.emit(Told(value=match.has(3, Ghost) + 2 * match.has(2, Ghost) + 4 * match.has(0)))
        match.emit(Told(value=match.has(2**32 + 2) or match.has(-1) or match.has(5)))

    assert [v for m, v in told(run(two_matches(), tell)) if m == 1] == [21, 31, 110, 5, 0]


def test_every_serial_is_found_among_many_with_holes():
    world = World()
    ids = world.spawn_batch(300, Health(points=np.arange(1, 301)), match=world.matches.open(0))
    kept = np.random.default_rng(1).random(300) < 0.5
    world.despawn(ids[~kept])

    @rule
    def tell(match: OneMatch) -> None:
        for serial in range(-2, 305):
            if match.has(serial, Health):
                match.emit(Told(value=match.get(serial, Health).points))

    assert [value for _, value in told(run(world, tell))] == (kept.nonzero()[0] + 1).tolist()


def test_a_resource_is_the_constant_or_else_the_matchs_own():
    @rule
    def tell(match: OneMatch) -> None:
        match.emit(Told(value=match.resource(Tuning).damage))

    assert told(run(two_matches(), tell)) == [(0, 1), (1, 2)]
    world = World()
    world.add_resource(Tuning(damage=7))
    world.matches.open(0)
    assert told(run(world, tell)) == [(0, 7)]


def test_rolls_ticks_and_seeds_are_those_of_columns():
    @rule
    def tell(match: OneMatch) -> None:
        match.emit(Told(value=match.seed, real=match.roll("luck", 3, stamp=2**32 - 1)))
        match.emit(Told(value=match.tick, real=match.roll("luck", tick=-9)))

    world = run(run(two_matches()), tell)
    seeds = np.array([5, 2**64 - 1], np.uint64)
    assert told(world) == [(0, 5), (0, 1), (1, 2**63 - 1), (1, 1)]
    assert world.events(Told).real[::2].tolist() == roll(seeds, 1, "luck", 3, 2**32 - 1).tolist()
    assert world.events(Told).real[1::2].tolist() == roll(seeds, -9, "luck").tolist()


def test_a_rule_sees_each_event_once_whoever_sends_it_and_wherever():
    @system(writes=[Told])
    def early(world):
        world.emit(Told(match=[1, -1, 0, 1], value=[1, 2, 3, 4]))

    @rule
    def count(match: OneMatch) -> None:
        health = match.player(0, Health)
        health.points = 0
        for each in match.events(Told):
            health.points = 10 * health.points + each.value

    @rule
    def late(match: OneMatch) -> None:
        match.emit(Told(value=5))

    world, schedule = two_matches(), Schedule(early, count, late)
    for expected in ([3, 14], [53, 514], [53, 514]):
        schedule.run(world)
        assert world.get(world.matches.find([0, 1], 2), Health).points.tolist() == expected


SPARK = Prefab(Health(points=7), Ghost())


def test_commands_wait_for_the_end_of_the_tick_and_pass_over_the_dead():
    @rule
    def change(match: OneMatch) -> None:
        match.spawn(Place(xyz=(1, 2, 3)), match.get(2, Health))
        match.spawn(*SPARK)
        match.spawn(Ghost(), ChildOf(parent=2))
        match.despawn(2)
        match.despawn(2)
        match.add(2, Ghost())
        match.despawn(77)
        match.add(4, Place(xyz=4), Health(points=44))
        match.remove(3, Ghost, Place)
        match.emit(Told(value=len(match.query(Health))))

    world = run(two_matches(), change)
    assert told(world) == [(0, 3), (1, 3)]
    ids = world.matches.find(1, [2, 3, 4, 5, 6, 7])
    assert (ids != 0).tolist() == [False, True, True, True, True, False]
    assert world.get(ids[1:5], Health).points.tolist() == [21, 44, 11, 7]
    assert world.has(ids[1:5], Ghost).tolist() == [False, False, False, True]
    assert world.get(ids[2:4], Place).xyz.tolist() == [[4, 4, 4], [1, 2, 3]]


def test_a_view_from_before_a_rules_spawn_is_void():
    @rule
    def more(match: OneMatch) -> None:
        match.spawn(Health())

    world = two_matches()
    (health,) = next(iter(world.query(Health)))
    run(world, more)
    with pytest.raises(RuntimeError, match="before a structural change"):
        _ = health.points


def test_a_rule_watches_what_it_asks_about():
    @rule
    def watch(match: OneMatch) -> None:
        for (member,) in match.query(Member):
            if match.changed(member.serial, Health):
                match.emit(Told(value=10 * member.serial + match.added(member.serial, Health)))
        for serial, last in match.removed(Health):
            match.emit(Told(value=-100 * serial - last.points))

    def in_the_first(match: OneMatch) -> bool:
        return match.seed == 5 or match.tick == 3

    world, schedule = two_matches(), Schedule(watch.when(in_the_first))
    assert watch.watches == {Health}
    schedule.run(world)
    assert told(world) == [(0, 21), (0, 31), (0, 41)]
    schedule.run(world)
    assert told(world) == []
    world.set(world.matches.find(0, 2), Health(points=1))
    world.despawn(world.matches.find(0, 3))
    saved = world.snapshot()
    for _ in range(2):
        world.restore(saved)
        schedule.run(world)
        assert told(world) == [(0, 20), (0, -320)]
    schedule.run(world)
    assert told(world) == [(1, 21), (1, 31), (1, 41)]


def missing(match: OneMatch) -> None:
    match.get(3, Health, Place)


def several(match: OneMatch) -> None:
    match.single(Health)


def no_seat(match: OneMatch) -> None:
    match.player(-1, Health)


def write_scenery(match: OneMatch) -> None:
    wall = match.get(0, Place)
    wall.xyz[0] = 1


def despawn_scenery(match: OneMatch) -> None:
    match.despawn(0)


def too_many(match: OneMatch) -> None:
    _, _ = match.query(Health)


@pytest.mark.parametrize(
    ("function", "builtin", "words"),
    [
        (missing, LookupError, "match 0: no entity with serial 3 has Health, Place"),
        (several, LookupError, "has 3 entities with Health, where one"),
        (no_seat, IndexError, "seat -1 is not among"),
        (write_scenery, LookupError, "match 0, serial 0: this entity is scenery"),
        (despawn_scenery, LookupError, "is scenery"),
        (too_many, ValueError, "numbers of items"),
    ],
)
def test_asking_for_what_is_not_there_raises(function, builtin, words):
    world = two_matches()
    before = world.checksum()
    with pytest.raises(builtin, match=words) as caught:
        run(world, rule(function))
    assert isinstance(caught.value, RuleError)
    assert world.checksum() == before
