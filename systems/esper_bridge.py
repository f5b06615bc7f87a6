"""Runs existing `esper.Processor`s as a system. It needs esper, which Backcourt does not install.

For each match in turn, rows become objects in an empty esper world, the processors run, and what
they changed is copied back. Nothing stays in esper between ticks, so all of it rolls back.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from threading import RLock
from typing import Any

import esper
import numpy as np

from ecs import (
    Component,
    EcsError,
    Entity,
    FieldError,
    Level,
    Member,
    Scenery,
    System,
    World,
    optional,
    system,
)
from ecs.internal import Kind, check_kinds, fields_of

__all__ = ["bridge"]

SCRATCH = "backcourt bridge"
OUTSIDE, SCENERY = -1, -2
"""In place of a match's row: for entities that are in no match, and for scenery."""
_ESPER = RLock()
"""esper's current world is a global, and a server and a client may step on two threads."""

Row = dict[Kind, dict[str, Any]]
"""One entity's fields, as Python numbers and lists, by component."""
Objects = dict[type, object]
"""One entity as esper keeps it: its objects, each under its class or a `type_alias`. This dict is
the entity's identity, since `clear_database` starts esper's numbers again."""


def bridge(
    *processors: esper.Processor,
    classes: Mapping[Kind, type[Any]],
    writes: Iterable[Kind] = (),
    args: Sequence[object] = (),
    name: str | None = None,
) -> System[[]]:
    """Return a system that calls `process(*args)` on the processors, by priority.

    `classes` gives the esper class for each component that they may see. Its objects get an
    attribute for each field.
    """
    if not processors or not all(isinstance(each, esper.Processor) for each in processors):
        raise EcsError("bridge() takes one or more instances of esper.Processor")
    check_kinds(classes)
    kinds = {theirs: ours for ours, theirs in classes.items()}
    if not kinds or len(kinds) < len(classes):
        raise EcsError("bridge() needs at least one component, each with a different esper class")

    @system(writes=writes, name=name or "+".join(type(each).__name__ for each in processors))
    def run(world: World) -> None:
        homes, matches = _rows_by_match(world, classes), world.matches.ids.tolist()
        scenery, changes = homes.pop(SCENERY, {}), _Changes(world)
        levels = {
            piece: number
            for entity, level, _ in world.query(Entity, Level, Scenery)
            for piece, number in zip(entity.id.tolist(), level.number.tolist(), strict=True)
        }
        outside = [OUTSIDE] if OUTSIDE in homes or not matches else []
        for home in [*outside, *range(len(matches))]:
            number = world.matches.level(home)
            rows = {
                piece: row for piece, row in scenery.items() if levels.get(piece, number) == number
            }
            rows |= homes.get(home, {})
            with _empty_esper_world(processors):
                before = [_create(row, classes) for row in rows.values()]
                esper.process(*args)
                _check_world_and_processors(processors)
                esper.clear_dead_entities()
                after = {id(each): _row(each, kinds) for each in esper._entities.values()}
            for (entity, row), objects in zip(rows.items(), before, strict=True):
                changes.note(entity, row, after.pop(id(objects), None))
            for row in after.values():
                components = (_component(kind, fields) for kind, fields in row.items())
                world.commands.spawn(*components, match=None if home == OUTSIDE else matches[home])
        changes.write()

    return run


def _rows_by_match(world: World, kinds: Iterable[Kind]) -> dict[int, dict[int, Row]]:
    """Return each entity that has any of the components, by match row and id, oldest first."""
    found = []
    terms: tuple[Any, ...] = (Entity, optional(Member), optional(Scenery), *map(optional, kinds))
    for entity, member, scenery, *views in world.query(*terms, any_of=kinds):
        ids = entity.id.tolist()
        homes = member.match.tolist() if member else [SCENERY if scenery else OUTSIDE] * len(ids)
        ages = (member or scenery).serial.tolist() if member or scenery else ids
        columns = {
            type(view): {name: column.tolist() for name, column in vars(view).items()}
            for view in filter(None, views)
        }
        for at in range(len(ids)):
            row = {kind: {n: c[at] for n, c in fields.items()} for kind, fields in columns.items()}
            found.append((homes[at], ages[at], ids[at], row))
    by_match: dict[int, dict[int, Row]] = {}
    for home, _, entity_id, row in sorted(found, key=lambda each: each[:2]):
        by_match.setdefault(home, {})[entity_id] = row
    return by_match


@contextmanager
def _empty_esper_world(processors: Iterable[esper.Processor]) -> Iterator[None]:
    """Switch to a new esper world that has these processors and the current one's handlers."""
    with _ESPER:
        theirs, handlers = esper.current_world, esper.event_registry
        if theirs == SCRATCH:
            raise EcsError("a bridged processor cannot run another bridge")
        esper.switch_world(SCRATCH)
        try:
            esper.event_registry = handlers
            for processor in processors:
                esper.add_processor(processor, processor.priority)
            yield
        finally:
            esper.switch_world(theirs)
            esper.delete_world(SCRATCH)


def _check_world_and_processors(processors: Iterable[esper.Processor]) -> None:
    """Refuse a change of esper's world or processors, which no component could carry on."""
    if esper.current_world != SCRATCH:
        raise EcsError(
            f"a processor switched to the esper world {esper.current_world!r}; "
            "switch back before it returns"
        )
    if sorted(map(id, esper._processors)) != sorted(map(id, processors)):
        raise EcsError(
            "a processor added or removed a processor, which a rollback could not undo; "
            "give them all to bridge(), and switch one off by a component or with when()"
        )


def _create(row: Row, classes: Mapping[Kind, type[Any]]) -> Objects:
    objects = [_object(classes[kind], fields) for kind, fields in row.items()]
    return esper._entities[esper.create_entity(*objects)]


def _object(cls: type, fields: dict[str, Any]) -> object:
    made: object = object.__new__(cls)
    for name, value in fields.items():
        object.__setattr__(made, name, _copied(value))
    return made


def _attributes(made: object) -> set[str]:
    """Return the names in an object's dict and slots."""
    state: Any = object.__getstate__(made)
    return {name for part in (state if type(state) is tuple else [state]) for name in part or ()}


def _check_nothing_is_lost(made: object, kind: Kind, fields: dict[str, Any]) -> None:
    cls = type(made)
    if others := _attributes(made) - fields.keys():
        # A property may store its field under another name, and a cached_property is recomputed.
        for name in sorted(others - _attributes(_object(cls, fields))):
            if not isinstance(getattr(cls, name, None), cached_property):
                raise EcsError(
                    f"a processor left {cls.__name__}.{name}, which would be lost; give "
                    f"{kind.__name__} that field, or delete the attribute before returning"
                )


def _copied(value: Any) -> Any:
    return list(map(_copied, value)) if type(value) is list else value


def _row(objects: Objects, kinds: Mapping[type, Kind]) -> Row:
    row: Row = {}
    for alias, made in objects.items():
        name = type(made).__name__
        if alias is not type(made):
            raise EcsError(
                f"a processor added a {name} with type_alias={alias.__name__}, but a component "
                f"does not remember its object's class; add a {alias.__name__}, or drop the alias"
            )
        kind = kinds.get(alias)
        if kind is None:
            raise EcsError(f"a processor made a {name}; add it to bridge's classes")
        try:
            row[kind] = {field: getattr(made, field) for field in fields_of(kind)}
        except AttributeError as error:
            raise EcsError(f"a {name} needs each field of {kind.__name__}: {error}") from None
        _check_nothing_is_lost(made, kind, row[kind])
    return row


def _component(kind: Kind, fields: dict[str, Any]) -> Component:
    """Convert one entity's values alone: in a column, other matches' values could set the type."""
    component = kind(**fields)
    for name, value in vars(component).items():
        if value.shape != kind.dtype[name].shape:
            raise FieldError(
                f"a processor set {kind.__name__}.{name} to {fields[name]!r:.60}; "
                f"it needs shape {kind.dtype[name].shape}"
            )
    return component


class _Changes:
    """Queues structural changes, and gathers new values to write with one call for each kind."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._values: dict[Kind, dict[int, Component]] = {}

    def note(self, entity: int, before: Row, after: Row | None) -> None:
        commands = self._world.commands
        if after is None:
            commands.despawn(entity)
            return
        for kind in before:
            if kind not in after:
                commands.remove(entity, kind)
        for kind, fields in after.items():
            if kind not in before:
                commands.add(entity, _component(kind, fields))
            elif not all(_same(value, before[kind][name]) for name, value in fields.items()):
                self._values.setdefault(kind, {})[entity] = _component(kind, fields)

    def write(self) -> None:
        for kind, rows in self._values.items():
            columns = {
                name: np.array([getattr(each, name) for each in rows.values()])
                for name in fields_of(kind)
            }
            self._world.set(list(rows), kind(**columns))


def _same(new: Any, old: Any) -> bool:
    if type(old) is list:
        return hasattr(new, "__len__") and len(new) == len(old) and all(map(_same, new, old))
    return not hasattr(new, "__len__") and bool(new == old or (new != new and old != old))
