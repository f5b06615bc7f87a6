"""The index of a match's colliders stays right, however a rule changes them between its queries."""

import math
from functools import cache

import numpy as np
import pytest

from ecs import (
    F32,
    I64,
    Array,
    Component,
    Event,
    Member,
    OneMatch,
    RuleError,
    Schedule,
    Vec3,
    World,
    rule,
)
from ecs.rules.program import Program
from systems import Position, Rotation, Velocity
from systems.bodies import Mover, move_and_slide, move_characters
from systems.collision import Collider, Shape, Space, cast_ray, overlap_shape

SOLID, PROBE = Collider(channel=1, block=1), Shape.sphere(1.5)
EDITS, DT = 12, 1 / 60


class Edit(Component):
    """One change to one collider, and where to look afterwards."""

    verb: I64
    serial: I64
    xyz: Vec3
    look: Vec3
    way: Vec3


class Seen(Event):
    serial: I64
    amount: F32


def shift(xyz: Array, by: float) -> None:
    xyz[1] += by


def apply(match: OneMatch, edit: Edit) -> None:
    at, shape, collider = match.get(edit.serial, Position, Shape, Collider)
    if edit.verb == 0:
        at.xyz = edit.xyz
    elif edit.verb == 1:
        at.xyz[0] += 0.25
    elif edit.verb == 2:
        shift(at.xyz, 1)
    elif edit.verb == 3:
        at.xyz[::-2] = edit.xyz[0]
    elif edit.verb == 4:
        shape.size = abs(edit.xyz) / 4
    elif edit.verb == 5:
        shape.kind = (shape.kind + 1) % 3
    elif edit.verb == 6:
        collider.disabled = not collider.disabled
    elif edit.verb == 7:
        collider.channel ^= 5
    elif edit.verb == 8:
        collider.offset = edit.xyz
    elif edit.verb == 9 and match.has(edit.serial, Rotation):
        match.get(edit.serial, Rotation).xyzw = (edit.xyz[0], edit.xyz[1], edit.xyz[2], 1)
    elif edit.verb == 10:
        place = at.xyz
        place[2] = edit.look[2]
    elif edit.verb == 11:  # More writes than the journal holds.
        for each, _ in match.query(Position, Collider):
            each.xyz[0] += 0.125
            each.xyz[2] -= 0.125


def ask(match: OneMatch, edit: Edit) -> None:
    hit = cast_ray(match, edit.look, edit.way, 30, block=3)
    if hit is not None:
        match.emit(Seen(serial=hit.serial, amount=hit.distance))
    for touch in overlap_shape(match, PROBE, edit.look, block=4 if edit.verb == 7 else 0):
        match.emit(Seen(serial=touch.serial, amount=touch.depth))


@rule
def edit_and_ask(match: OneMatch, edit: Edit) -> None:
    apply(match, edit)
    ask(match, edit)


@rule
def one_edit(match: OneMatch) -> None:
    """In tick n, make the nth edit and then ask, which reads all the colliders afresh."""
    for place, (edit,) in enumerate(match.query(Edit)):
        if place == match.tick:
            apply(match, edit)
            ask(match, edit)


def scattered(luck, count):
    return luck.uniform(-6, 6, (count, 3)), luck.uniform(-6, 6, (count, 3))


def from_one_point(luck, count):
    return np.zeros((count, 3)), luck.uniform(-6, 6, (count, 3))


def into_a_line(luck, count):
    return luck.uniform(-6, 6, (count, 3)), np.arange(count)[:, None] * (0.2, 0, 0) + 7


def arena(seeds, layout, count, edits=300):
    """Return a world with `count` colliders in three tables, and `edits` edits, in each match."""
    world = World()
    world.matches.add_scenery(1, Position(xyz=(0, -8, 0)), Shape.box((9, 1, 9)), SOLID)
    for seed, match in zip(seeds, world.matches.open(seeds), strict=True):
        luck = np.random.default_rng(seed)
        starts, goals = layout(luck, edits)
        for place, extra in enumerate(([], [Rotation()], [Velocity()])):
            at = starts[place:count:3]
            shape = Shape(kind=luck.integers(0, 3, len(at)), size=luck.uniform(0.2, 1, at.shape))
            collider = Collider(channel=luck.integers(1, 3, len(at)))
            world.spawn_batch(len(at), Position(xyz=at), shape, collider, *extra, match=match)
        verbs = luck.choice(EDITS, edits, p=[0.49, *[0.05] * 10, 0.01])
        script = Edit(
            verb=verbs,
            serial=2 + luck.integers(0, count, edits),
            xyz=goals,
            look=np.where(luck.random((edits, 1)) < 0.5, goals, luck.uniform(-6, 6, (edits, 3))),
            way=luck.normal(size=(edits, 3)),
        )
        world.spawn_batch(edits, script, match=match)
    return world


def seen(world, row):
    events = world.events(Seen)
    own = events.match == row
    return list(zip(events.serial[own].tolist(), events.amount[own].tolist(), strict=True))


@cache
def seen_afresh(layout, count):
    world, schedule, found = arena([7], layout, count), Schedule(one_edit), []
    for _ in range(300):
        schedule.run(world)
        found += seen(world, 0)
    return found


@pytest.mark.usefixtures("rules_mode")
@pytest.mark.parametrize("count", [5, 17, 90])
@pytest.mark.parametrize("layout", [scattered, from_one_point, into_a_line])
def test_queries_between_edits_see_what_a_fresh_read_would(layout, count):
    expected, schedule = seen_afresh(layout, count), Schedule(edit_and_ask)
    assert len(expected) > 50
    world = arena([3, 7, 4], layout, count)
    start = world.snapshot()
    for _ in range(2):
        schedule.run(world)
        assert seen(world, 1) == expected
        world.restore(start)


def test_a_rule_that_teleports_everything_many_times_over_still_finds_each():
    @rule
    def wander(match: OneMatch) -> None:
        for turn in range(20):
            for me, at in match.query(Member, Position):
                at.xyz = (3 * ((me.serial * 37 + turn * 101) % 503), 5 * turn, 0)
                touches = overlap_shape(match, Shape.sphere(0.1), at.xyz)
                assert len(touches) == 1
                assert touches[0].serial == me.serial
        match.emit(Seen())

    world = World()
    world.spawn_batch(500, Position(), Shape.sphere(1), SOLID, match=world.matches.open(0))
    Schedule(wander).run(world)
    assert len(world.events(Seen)) == 1


@pytest.mark.usefixtures("rules_mode")
def test_a_collider_that_a_rule_spoils_after_many_queries_is_named():
    @rule
    def spoil(match: OneMatch, me: Member, at: Position) -> None:
        if me.serial == 30:
            at.xyz[1] = math.nan
        cast_ray(match, (0, 9, 0), (0, -1, 0), 20)

    world = World()
    at = Position(xyz=np.arange(40)[:, None] * (3, 0, 0))
    world.spawn_batch(40, at, Shape.sphere(1), SOLID, match=world.matches.open(0))
    with pytest.raises(RuleError, match="position of serial 30 is NaN"):
        Schedule(spoil).run(world)


def test_only_a_rule_that_both_writes_and_asks_keeps_a_journal():
    @rule
    def only_edit(match: OneMatch, edit: Edit) -> None:
        apply(match, edit)

    @rule
    def only_ask(match: OneMatch, edit: Edit) -> None:
        ask(match, edit)

    assert "rule_note_write" not in Program([only_edit.entry, only_ask.entry]).c_file.text
    assert "rule_note_write" in Program([edit_and_ask.entry]).c_file.text


def throng(count=60):
    """Return characters that converge on one spot, and so block each other."""
    world, at = World(), np.random.default_rng(0).uniform(-8, 8, (count, 3)) * (1, 0, 1)
    parts = Position(xyz=at), Velocity(xyz=-at * 20), Shape.sphere(0.4), SOLID, Mover()
    return world, world.spawn_batch(count, *parts, match=world.matches.open(0))


@pytest.mark.usefixtures("rules_mode")
def test_movers_in_a_throng_go_where_they_would_one_tick_each():
    @rule
    def all_at_once(match: OneMatch, me: Member, velocity: Velocity) -> None:
        move_and_slide(match, me.serial, velocity.xyz, DT)

    @rule
    def one_a_tick(match: OneMatch) -> None:
        move_and_slide(match, match.tick + 1, match.get(match.tick + 1, Velocity).xyz, DT)

    results = []
    for step, ticks in ((one_a_tick, 60), (all_at_once, 1), (move_characters.using(DT), 1)):
        (world, ids), schedule = throng(), Schedule(step)
        for _ in range(ticks):
            schedule.run(world)
        assert (world.get(ids, Mover).wall >= 0).sum() > 10
        results.append(world.get(ids, Position).xyz.tobytes())
    assert results[0] == results[1] == results[2]


def test_a_space_and_a_rule_follow_scenery_that_is_added_and_rolled_back():
    @rule
    def look(match: OneMatch) -> None:
        hit = cast_ray(match, (0, 0, 0), (1, 0, 0), 99)
        match.emit(Seen(amount=-1 if hit is None else hit.distance))

    def distance():
        match = world.matches.open(0)
        schedule.run(world)
        (by_rule,) = world.events(Seen).amount
        (hit,) = Space.of(world).raycast((0, 0, 0), (1, 0, 0), 99, match=0)
        assert by_rule == (hit["distance"] if hit["entity"] else -1)
        assert not hit["entity"] or world.get(hit["entity"], Position).xyz[0] == by_rule + 1
        world.matches.close(match)
        return by_rule

    world, schedule = World(), Schedule(look)
    assert distance() == -1
    bare = world.snapshot()
    for x in (9, 5):
        world.matches.add_scenery(1, Position(xyz=(x, 0, 0)), Shape.sphere(1), SOLID)
        assert distance() == x - 1
    world.restore(bare)
    assert distance() == -1
    world.matches.add_scenery(2, Position(xyz=[(7, 0, 0), (8, 0, 0)]), Shape.sphere(1), SOLID)
    assert distance() == 6


def test_a_space_stays_as_it_was_read_while_the_world_moves_on():
    world, ids = throng()
    space, above = Space.of(world), np.add(world.get(ids, Position).xyz, (0, 5, 0))
    before = space.raycast(above, (0, -1, 0), 9, match=0)
    Schedule(move_characters.using(DT)).run(world)
    world.despawn(ids[::2])
    world.spawn_batch(500, Position(), Shape.sphere(1), SOLID, match=world.matches.ids[0])
    assert space.raycast(above, (0, -1, 0), 9, match=0).tobytes() == before.tobytes()
    del world
    assert set(space.raycast(above, (0, -1, 0), 9, match=0)["entity"]) <= set(ids)
