"""Optional, any-of, added and changed terms, and what was removed."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ecs import (
    EcsError,
    Entity,
    FieldError,
    Match,
    Schedule,
    World,
    added,
    changed,
    optional,
    system,
)
from tests.ecs.tiny import Frozen, Health, Ping, Position, Velocity


def watcher(kind, name="watch"):
    """Return a system, and a list that gets the (added, changed, removed) of each of its runs."""
    log = []

    @system(watches=[kind], name=name)
    def watch(world):
        rows = list(world.query(Entity, added(kind), changed(kind)))
        new = [id_ for entity, mask, _ in rows for id_ in entity.id[mask]]
        different = [id_ for entity, _, mask in rows for id_ in entity.id[mask]]
        log.append((new, different, world.removed(kind).serial.tolist()))

    return watch, log


def test_an_optional_term_is_a_writable_view_or_none():
    world = World()
    plain, fast = world.spawn(Position()), world.spawn(Position(), Velocity())
    found = {}
    for entity, _, velocity in world.query(Entity, Position, optional(Velocity)):
        found[entity.id.item()] = velocity is not None
        if velocity:
            velocity.xyz += 1
    assert found == {plain: False, fast: True}
    assert world.get(fast, Velocity).xyz.tolist() == [1, 1, 1]


def test_an_optional_term_respects_declared_writes():
    @system()
    def sneak(world):
        for (health,) in world.query(optional(Health)):
            health.points = 1

    world = World()
    world.spawn(Health())
    with pytest.raises(FieldError, match="read-only"):
        Schedule(sneak).run(world)


def test_any_of_takes_each_entity_once_and_finds_later_tables():
    world = World()
    query = world.query(Entity, any_of=[Health, Velocity], without=[Frozen])
    for components in [(Health(),), (Health(), Velocity()), (Position(),), (Health(), Frozen())]:
        world.spawn(*components)
    assert [entity.id.tolist() for (entity,) in query] == [[1], [2]]
    assert query.count() == 2


def test_layouts_take_terms_and_keep_no_stale_mask():
    world, masks = World(), []
    assert world.grid(changed(Health))[0].shape == (0, 0)
    matches = world.matches.open([1, 2])
    ids = world.spawn_batch(4, Health(), match=matches.repeat(2))
    assert world.grid(Health, optional(Position))[1] is None
    watch = system(watches=[Health])(lambda world: masks.append(world.grid(changed(Health))[0]))
    for points in ([0, 0, 0, 0], [0, 0, 1, 0], [0, 0, 1, 0]):
        world.set(ids, Health(points=points))
        Schedule(watch).run(world)
    assert [mask.tolist() for mask in masks] == [[[1, 1]] * 2, [[0, 0], [1, 0]], [[0, 0]] * 2]


def test_each_system_sees_a_change_once_and_never_its_own():
    (before, early), (after, late), own = watcher(Health, "early"), watcher(Health, "late"), []

    @system(writes=[Health], watches=[Health])
    def heal(world):
        for health, different in world.query(Health, changed(Health)):
            own.append(different.tolist())
            health.points[0] = 5

    world = World()
    first, second = world.spawn_batch(2, Health())
    for _ in range(3):
        Schedule(before, heal, after).run(world)
    assert [different for _, different, _ in early] == [[first, second], [first], []]
    assert [different for _, different, _ in late] == [[first, second], [], []]
    assert own == [[True, True], [False, False], [False, False]]


def test_a_change_is_one_of_value_in_any_part_of_a_vector():
    world, (watch, log) = World(), watcher(Position)
    ids = world.spawn_batch(4, Position(xyz=[(0, 0, 0), (np.nan, 0, 0), (0, 0, 0), (0, 0, 0)]))
    Schedule(watch).run(world)
    world.set(ids, Position(xyz=[(-0.0, 0, 0), (np.nan, 0, 0), (0, 0, 1), (0, np.nan, 0)]))
    world.add(ids[0], Frozen())
    Schedule(watch).run(world)
    assert sorted(log[1][1]) == ids[2:].tolist()


def test_a_tag_is_watched_and_a_reused_slot_is_a_new_entity():
    world, (watch, log) = World(), watcher(Frozen)
    old = world.spawn(Frozen())
    Schedule(watch).run(world)
    world.despawn(old)
    new = world.spawn(Frozen())
    Schedule(watch).run(world)
    assert log[1] == ([new], [new], [old])


def test_scenery_and_a_closed_match_are_no_change():
    world, (watch, log) = World(), watcher(Health)
    world.matches.add_scenery(1, Health())
    matches = world.matches.open([1, 2], Health())
    Schedule(watch).run(world)
    world.matches.close(matches[0])
    Schedule(watch).run(world)
    assert log == [([*matches], [*matches], []), ([], [], [])]


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda world: list(world.query(changed(Health))), r"watches=\[Health\]"),
        (lambda world: world.removed(Health), r"watches=\[Health\]"),
        (lambda world: world.query(Health, any_of=Frozen), r"any_of=\[Frozen\]"),
        (lambda world: world.query(optional(Ping)), "is an event"),
        (lambda world: optional(Health()), "component class"),
        (lambda world: system(watches=[Ping]), "cannot be watched"),
        (lambda world: system(watches=[Match]), "cannot be watched"),
    ],
)
def test_a_mistake_says_what_to_do(mistake, advice):
    world = World()
    world.spawn(Health())
    with pytest.raises(EcsError, match=advice):
        mistake(world)


TYPED = """
from ecs import World, changed, optional
from systems import Position, Velocity

for at, velocity, moved in World().query(Position, optional(Velocity), changed(Position)):
    at.xyz[moved] = 0
    velocity.xyz += 1
    at.xzy
"""


def test_mypy_knows_what_each_term_yields(tmp_path):
    (tmp_path / "rule.py").write_text(TYPED)
    pytest.importorskip("mypy", reason="types are checked on Linux, so Wine has no mypy")
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(tmp_path / "rule.py")]
    ran = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[3])
    errors = [line.split("rule.py:")[1] for line in ran.stdout.splitlines() if ": error" in line]
    assert [error[0] for error in errors] == ["7", "8"]
    assert "Velocity | None" in errors[0]
