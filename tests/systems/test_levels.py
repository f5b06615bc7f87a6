"""Scenery with a `Level` exists only for the matches that are on that level."""

import numpy as np
import pytest

from ecs import (
    F32,
    I64,
    Component,
    EntityError,
    Level,
    Member,
    OneMatch,
    Scenery,
    Schedule,
    World,
    load_world,
    optional,
    rule,
    save_world,
)
from systems import Position, Velocity
from systems.bodies import Mover, move_characters
from systems.collision import (
    Collider,
    Hit,
    OverlapBegin,
    OverlapEnd,
    Shape,
    Space,
    cast_ray,
    collide,
    overlap_shape,
)
from systems.collision.events import Overlapping
from tests.systems.bodies.scenes import DOWN, DT, FALLING, SOLID, spawn

LEVELS = [0, 7, None, 2, 500, 7]
"""Of each match. Level 500 has no scenery."""


class Label(Component):
    number: I64


class Sight(Component):
    before: F32
    after: F32
    touches: I64
    present: I64


def floors(*levels):
    """Return a world with a match on each level. Level n has a floor whose top is at y = -n."""
    world, numbers = World(), np.arange(3)
    slabs = Position(xyz=np.outer(-numbers - 0.5, (0, 1, 0))), Shape.box((9, 0.5, 9)), SOLID
    world.matches.add_scenery(3, *slabs, Label(number=numbers), Level(number=numbers))
    return world, world.matches.open(np.arange(len(levels)), Level(number=levels))


def clutter(each, only=...):
    """Return a world with scenery on three levels and on none, or with what `only` has of it."""
    luck, world = np.random.default_rng(0), World()

    def solids(count):
        return luck.uniform(-4, 4, (count, 3)), luck.uniform(0.1, 1, (count, 3))

    for numbers in ([None] * 5, luck.choice([0, 2, 7], 3 * each)):
        at, size = solids(len(numbers))
        kept = np.flatnonzero([only is ... or n in (None, only) for n in numbers])
        level = [Level(number=numbers)] if only is ... and numbers[0] is not None else []
        parts = Position(xyz=at[kept]), Shape.box(size[kept]), SOLID
        world.matches.add_scenery(len(kept), *parts, *level)
    at, size = solids(20)
    for number in LEVELS if only is ... else [None]:
        match = world.matches.open(0, *[Level(number=number or 0)] * (number is not None))
        world.spawn_batch(20, Position(xyz=at), Shape.box(size), SOLID, match=match)
    Schedule(collide).run(world)
    return world


@pytest.mark.parametrize("each", [10, 300])
def test_a_match_meets_what_a_world_of_its_level_alone_has(each):
    luck, world = np.random.default_rng(1), clutter(each)
    origins, ways = luck.uniform(-9, 9, (40, 3)), luck.normal(size=(40, 3))

    def seen(world, row):
        space, hits = Space.of(world), world.events(Hit)
        return [
            hits.depth[hits.match == row].tolist(),
            space.sweep(origins, ways, 20, 0.2, match=row)["distance"].tolist(),
            space.raycast_all(origins, ways, 20, match=row)["distance"].tolist(),
            space.overlaps(Shape.sphere(2), origins, match=row)["depth"].tolist(),
        ]

    for row, number in enumerate(LEVELS):
        assert seen(world, row) == seen(clutter(each, number), 0)
    assert seen(world, 0) != seen(world, 1) != seen(world, 2)
    assert seen(world, -1) == seen(clutter(each, None), -1)


def test_a_change_of_level_ends_and_begins_overlaps_and_rolls_back_and_is_saved(tmp_path):
    world = World()
    zone = Position(), Shape.sphere(1), Collider(channel=1)
    world.matches.add_scenery(2, *zone, Level(number=[0, 1]))
    match, ticks = world.matches.open(0, Level()), Schedule(collide)
    world.spawn(Position(), Shape.sphere(1), Collider(overlap=1), match=match)

    def tick(world):
        ticks.run(world)
        return world.events(OverlapEnd).a.tolist(), world.events(OverlapBegin).a.tolist()

    assert tick(world) == ([], [0])
    before = world.snapshot()
    world.set(match, Level(number=1))
    save_world(world, tmp_path / "world")
    assert tick(world) == ([0], [1])
    classes = Position, Shape, Collider, OverlapBegin, Overlapping
    assert tick(load_world(tmp_path / "world", *classes)) == ([0], [1])
    world.restore(before)
    assert (tick(world), world.matches.level()) == (([], []), 0)
    world.remove(match, Level)
    assert (tick(world), world.matches.level()) == (([0], []), None)


def below(match):
    hit = cast_ray(match, (0, 1, 0), (0, -1, 0), 99)
    return hit.distance if hit else -1


@rule
def descend(match: OneMatch, sight: Sight) -> None:
    sight.before = below(match)
    match.resource(Level).number += 1
    sight.after = below(match)
    sight.touches = len(overlap_shape(match, Shape.sphere(9), (0, 0, 0)))
    sight.present = sum(1 << match.get(n, Label).number for n in range(3) if match.has(n))


@rule
def peek(match: OneMatch) -> None:
    match.get(0, Label).number  # noqa: B018


def test_a_rule_sees_a_new_level_at_once(rules_mode):
    world, matches = floors(0, 1, 2)
    sights = world.spawn_batch(3, Sight(), match=matches)
    Schedule(descend).run(world)
    assert [each.tolist() for each in vars(world.get(sights, Sight)).values()] == [
        [1, 2, 3], [2, 3, -1], [1, 1, 0], [2, 4, 0]
    ]  # fmt: skip
    with pytest.raises(EntityError, match="serial 0"):
        Schedule(peek).run(world)


def test_find_and_a_query_keep_to_a_matchs_level():
    world, _ = floors(2, 0, 9)
    assert (world.matches.find([0, 0, 1, 1], [0, 2, 0, 2]) != 0).tolist() == [0, 1, 1, 0]
    labels = world.query(Label, Scenery, optional(Member))
    for row, numbers in enumerate([[[2]], [[0]], []]):
        assert [label.number.tolist() for label, _, _ in labels.on_level(row)] == numbers


def test_characters_and_sleeping_bodies_fall_to_the_next_levels_floor():
    world, matches = floors(0, 1)
    bodies = spawn(world, [(0, 0.5, 0)] * 2, match=matches)
    walker = Position(xyz=(3, 0.6, 0)), Velocity(), Shape.sphere(0.5), SOLID, Mover()
    walkers = world.spawn_batch(2, *walker, match=matches)
    ticks = Schedule(move_characters.using(dt=DT, gravity=DOWN), *FALLING.systems)

    def heights():
        for _ in range(150):
            ticks.run(world)
        return world.get([*bodies, *walkers], Position).xyz[:, 1]

    assert heights() == pytest.approx([0.5, -0.5] * 2, abs=0.02)
    assert not world.get(bodies, Velocity).xyz.any()
    world.set(matches[0], Level(number=2))
    assert heights() == pytest.approx([-1.5, -0.5] * 2, abs=0.02)


def test_a_fast_body_is_stopped_by_its_own_levels_floor_alone():
    world, matches = floors(2, 0, 9)
    bodies = spawn(world, [(0, 2, 0)] * 3, Velocity(xyz=(0, -900, 0)), match=matches)
    for _ in range(30):
        FALLING.run(world)
    *stopped, falling = world.get(bodies, Position).xyz[:, 1]
    assert (stopped, falling < -9) == (pytest.approx([-1.5, 0.5], abs=0.05), True)


def test_a_game_may_have_a_component_of_its_own_named_level(tmp_path):
    own = type("Level", (Component,), {"__annotations__": {"depth": F32}})
    world = World()
    world.matches.add_scenery(1, Position(), Shape.sphere(1), SOLID, own(depth=3))
    world.spawn(Position(), Shape.sphere(1), SOLID, match=world.matches.open(0, own(depth=5)))
    save_world(world, tmp_path / "world")
    world = load_world(tmp_path / "world", own, Position, Shape, Collider)
    Schedule(collide).run(world)
    assert len(world.events(Hit)) == 1
