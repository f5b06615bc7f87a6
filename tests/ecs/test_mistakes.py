"""Each mistake raises an error that says what to do, and changes nothing."""

from copy import deepcopy
from types import SimpleNamespace

import numpy as np
import pytest

from ecs import (
    Component,
    EcsError,
    Entity,
    EntityError,
    Event,
    FieldError,
    Id,
    Match,
    Member,
    Schedule,
    StructureError,
    World,
)
from ecs.internal import state_of
from tests.ecs.tiny import Frozen, Health, Ping, Position, Target, Velocity, Wall


class Pointed(Event):
    at: Id


@pytest.fixture
def scene():
    """A world with something of everything. The test must leave it as it was."""
    world = World()
    (wall,) = world.matches.add_scenery(1, Wall(), Health())
    match = world.matches.open(1)
    member = world.spawn(Health(), match=match)
    good = world.spawn(Health(points=1), Position())
    bare = world.spawn(Position())
    dead = world.spawn(Health())
    world.despawn(dead)
    heir = world.spawn(Health(points=2))
    saved, state = world.snapshot(), world.matches.export(match)
    before = world.checksum()
    yield SimpleNamespace(**locals())
    world.validate()
    assert world.checksum() == before


ON_IDS = {
    "get": lambda world, ids: world.get(ids, Health),
    "has": lambda world, ids: world.has(ids, Health),
    "set": lambda world, ids: world.set(ids, Health(points=9)),
    "add": lambda world, ids: world.add(ids, Frozen()),
    "remove": lambda world, ids: world.remove(ids, Health),
    "despawn": lambda world, ids: world.despawn(ids),
}
QUEUED = {
    "queue set": lambda world, ids: world.commands.set(ids, Health(points=9)),
    "queue add": lambda world, ids: world.commands.add(ids, Frozen()),
    "queue remove": lambda world, ids: world.commands.remove(ids, Health),
    "queue despawn": lambda world, ids: world.commands.despawn(ids),
}
VERBS = ON_IDS | QUEUED
CHANGES = ["set", "add", "remove", "despawn"]


@pytest.mark.parametrize("verb", ON_IDS)
def test_a_dead_id_whose_slot_has_a_new_owner(scene, verb):
    for ids in (scene.dead, [scene.good, scene.dead]):
        with pytest.raises(EntityError, match=rf"{scene.dead} has been despawned.*world\.alive"):
            VERBS[verb](scene.world, ids)


@pytest.mark.parametrize("verb", VERBS)
def test_an_id_that_was_never_given_out(scene, verb):
    for unknown in (0, -1, 999, scene.good + 2**40, ~scene.dead):
        for ids in (unknown, [scene.good, unknown]):
            with pytest.raises(EntityError, match=f"{unknown} was never given out"):
                VERBS[verb](scene.world, ids)


@pytest.mark.parametrize("verb", VERBS)
def test_something_that_is_no_id(scene, verb):
    for ids in (None, 1.0, "1", [True, False], [[scene.good]]):
        with pytest.raises(EntityError, match="expected an entity id"):
            VERBS[verb](scene.world, ids)


@pytest.mark.parametrize("verb", ["get", "set", "remove"])
def test_a_missing_component(scene, verb):
    with pytest.raises(EntityError, match=rf"{scene.bare} has no Health \(it has: Position\)"):
        VERBS[verb](scene.world, [scene.good, scene.bare])


@pytest.mark.parametrize("verb", CHANGES)
def test_an_id_named_twice(scene, verb):
    with pytest.raises(EntityError, match=r"named twice; pass np\.unique"):
        VERBS[verb](scene.world, [scene.good, scene.heir, scene.good])


@pytest.mark.parametrize("verb", CHANGES + list(QUEUED))
def test_changing_scenery(scene, verb):
    with pytest.raises(EntityError, match="scenery, which never changes"):
        VERBS[verb](scene.world, [scene.good, scene.wall])


STRUCTURAL = {
    "spawn": lambda s: s.world.spawn(Health()),
    "spawn in a match": lambda s: s.world.spawn(Health(), match=s.match),
    "despawn": lambda s: s.world.despawn(s.good),
    "add": lambda s: s.world.add(s.good, Frozen()),
    "remove": lambda s: s.world.remove(s.good, Health),
    "restore": lambda s: s.world.restore(s.saved),
    "open": lambda s: s.world.matches.open(2),
    "close": lambda s: s.world.matches.close(s.match),
    "adopt": lambda s: s.world.matches.adopt(s.state),
}


@pytest.mark.parametrize("change", [*STRUCTURAL, "tick"])
def test_a_structural_change_inside_a_query_loop(scene, change):
    act = STRUCTURAL.get(change, lambda s: Schedule().run(s.world))
    for (pos,) in scene.world.query(Position):
        with pytest.raises(StructureError, match=r"queue it with world\.commands"):
            act(scene)
        assert len(pos.xyz) == 1


@pytest.mark.parametrize("change", STRUCTURAL)
def test_rows_used_after_a_structural_change(scene, change):
    world = scene.world
    views = [next(iter(world.query(Health, Position)))[0], *world.per_match(Health)]
    STRUCTURAL[change](scene)
    for view in views:
        with pytest.raises(StructureError, match="run the query again"):
            view.points += 1
        with pytest.raises(StructureError, match="run the query again"):
            view.points = 1
        with pytest.raises(StructureError, match="run the query again"):
            world.spawn(view)
    world.restore(scene.saved)


def write(scene, kind, name, value):
    for (view,) in scene.world.query(kind):
        setattr(view, name, value)


def another(name):
    return type(name, (Component,), {})


# fmt: off
OTHERS = [
    (lambda s: write(s, Position, "xzy", 1), FieldError, "no field 'xzy'; it has: xyz"),
    (lambda s: s.world.get(s.good, Position).xzy, FieldError, "no field 'xzy'; it has: xyz"),
    (lambda s: write(s, Position, "xyz", (1, 2)), FieldError, r"float32 of shape \(1, 3\)"),
    (lambda s: write(s, Position, "xyz", {}), FieldError, "Position.xyz holds float32"),
    (lambda s: write(s, Entity, "id", 1), FieldError, "read-only"),
    (lambda s: write(s, Member, "serial", 1), FieldError, "read-only"),
    (lambda s: write(s, Match, "tick", 1), FieldError, "read-only"),
    (lambda s: write(s, Wall, "x", 1), FieldError, "read-only"),
    (lambda s: setattr(s.world.get(s.good, Health), "points", 1), FieldError, r"world\.set"),
    (lambda s: s.world.spawn_batch(2, Health(points=[1, 2, 3])), FieldError, "or 2 of them"),
    (lambda s: s.world.spawn_batch(2, Health(points=[1])), FieldError, "or 2 of them"),
    (lambda s: s.world.spawn(Health(points=np.ones((1, 1)))), FieldError, "or 1 of them"),
    (lambda s: s.world.set(s.good, Health(points=5), Position(xyz=np.ones((2, 3)))),
     FieldError, "Position.xyz has shape"),
    (lambda s: s.world.set(s.good, Health(points=5), Velocity()), EntityError, "has no Velocity"),
    (lambda s: s.world.spawn_batch(-1), EcsError, "whole number from 0"),
    (lambda s: s.world.spawn_batch(Health()), EcsError, "whole number from 0"),
    (lambda s: s.world.spawn_batch(2**27), EntityError, "run out of ids"),
    (lambda s: s.world.spawn(Health), EcsError, "component value, such as"),
    (lambda s: s.world.spawn(Health(), Health()), EcsError, "given twice"),
    (lambda s: s.world.spawn(another("Health")()), EcsError, "already has a component named"),
    (lambda s: s.world.spawn(Ping()), EcsError, r"world\.emit"),
    (lambda s: s.world.spawn(Member()), EcsError, "engine alone"),
    (lambda s: s.world.remove(s.member, Member), EcsError, "engine alone"),
    (lambda s: s.world.remove(s.good, Health()), EcsError, "component class, such as"),
    (lambda s: s.world.get(s.good, Health()), EcsError, "component class, such as"),
    (lambda s: s.world.query(Health()), EcsError, "component class, such as"),
    (lambda s: s.world.query([Health, Position]), EcsError, "component class, such as"),
    (lambda s: s.world.grid(Health()), EcsError, "component class, such as"),
    (lambda s: s.world.query(), EcsError, "use Entity"),
    (lambda s: s.world.query(Ping), EcsError, r"world\.events"),
    (lambda s: s.world.query(Health, without=Frozen), EcsError, r"without=\[Frozen\]"),
    (lambda s: s.world.emit(Health()), EcsError, "Event subclass"),
    (lambda s: s.world.events(Health), EcsError, "Event subclass"),
    (lambda s: s.world.emit(Ping(match=[0, 1])), EcsError, r"world\.matches\.rows"),
    (lambda s: s.world.emit(Ping(match=-2)), EcsError, r"world\.matches\.rows"),
    (lambda s: s.world.emit(Ping(match=[0, 0], value=[1, 2, 3])), FieldError, "or 2 of them"),
    (lambda s: s.world.emit(Pointed(match=0)), EcsError, r"store Member\.serial"),
    (lambda s: s.world.spawn(Target(), match=s.match), EcsError, r"store Member\.serial"),
    (lambda s: s.world.add([s.good, s.member], Target()), EcsError, r"store Member\.serial"),
    (lambda s: s.world.commands.add(s.member, Target()), EcsError, r"store Member\.serial"),
    (lambda s: s.world.spawn(Health(), match=s.good), EntityError, "has no Match"),
    (lambda s: s.world.commands.spawn(Health(), match=s.good), EntityError, "has no Match"),
    (lambda s: s.world.spawn_batch(3, match=[s.match] * 2), EcsError, "or 3 of them"),
    (lambda s: s.world.matches.close([s.match, s.member]), EntityError, "has no Match"),
    (lambda s: s.world.matches.open(-1), FieldError, "Match.seed takes 0 to"),
    (lambda s: s.world.matches.add_scenery(1, Wall()), EcsError, "before the first match"),
    (lambda s: s.world.matches.export([s.match] * 2), EcsError, "one match"),
    (lambda s: s.world.matches.adopt(s.saved), EcsError, r"matches\.export\(\) returned"),
    (lambda s: s.world.per_match(Velocity), EcsError, "needs one entity with Velocity"),
    (lambda s: s.world.restore(s.state), EcsError, r"snapshot\(\) returned"),
    (lambda s: s.world.restore(World().snapshot()), EcsError, "of another world"),
    (lambda s: s.world.snapshot(World().snapshot()), EcsError, "of another world"),
    (lambda s: deepcopy(s.world), EcsError, "cannot be copied"),
]
# fmt: on


@pytest.mark.parametrize(("mistake", "error", "message"), OTHERS, ids=[row[2] for row in OTHERS])
def test_a_wrong_field_shape_or_argument(scene, mistake, error, message):
    with pytest.raises(error, match=message):
        mistake(scene)


def test_a_match_that_has_used_all_its_serials(scene):
    (table,) = state_of(scene.world).storage.filled(Match)
    table.records(Match)["next_serial"] = 2**31 - 2
    scene.world.spawn(match=scene.match)
    full = scene.world.checksum()
    with pytest.raises(EntityError, match="serials; open a new one"):
        scene.world.spawn(match=scene.match)
    assert scene.world.checksum() == full
    scene.world.restore(scene.saved)


@pytest.mark.parametrize(
    ("damage", "invariant"),
    [
        (lambda storage: setattr(storage.c.slots[3], "row", 3), "the index points"),
        (lambda storage: setattr(storage.c.slots[3], "id", -1), "is alive"),
        (lambda storage: storage.filled(Match)[0].records(Member)["match"].fill(4), "open matches"),
        (lambda storage: storage.filled(Match)[0].records(Member)["serial"].fill(2), "used twice"),
    ],
)
def test_validate_names_the_invariant_that_is_broken(scene, damage, invariant):
    damage(state_of(scene.world).storage)
    with pytest.raises(EcsError, match=invariant):
        scene.world.validate()
    scene.world.restore(scene.saved)
