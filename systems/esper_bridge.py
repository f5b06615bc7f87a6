"""Runs existing `esper.Processor`s as a system. It needs esper, which Backcourt does not install.

For each match in turn, rows become objects in an empty esper world, the processors run, and what
they changed is copied back. Nothing stays in esper between ticks, so all of it rolls back.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import esper

from ecs import EcsError, Entity, Member, Scenery, System, World, optional, system
from ecs.internal import Kind, check_kinds

__all__ = ["bridge"]

SCRATCH = "backcourt bridge"
OUTSIDE, SCENERY = -1, -2

Row = dict[Kind, dict[str, Any]]
"""One entity's fields, as Python numbers and lists, by component."""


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
        outside = [OUTSIDE] if OUTSIDE in homes or not matches else []
        for home in [*outside, *range(len(matches))]:
            rows = scenery | homes.get(home, {})
            with _empty_esper_world(processors):
                ids = {
                    esper.create_entity(*_objects(row, classes)): id_ for id_, row in rows.items()
                }
                esper.process(*args)
                esper.clear_dead_entities()
                after = {twin: _row(twin, kinds) for twin in esper.get_entities()}
            for twin, entity in ids.items():
                changes.note(entity, rows[entity], after.pop(twin, None))
            for row in after.values():
                components = (kind(**fields) for kind, fields in row.items())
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
    theirs, handlers = esper.current_world, esper.event_registry
    esper.switch_world(SCRATCH)
    try:
        esper.event_registry.update(handlers)
        for processor in processors:
            esper.add_processor(processor, processor.priority)
        yield
    finally:
        esper.switch_world(theirs)
        esper.delete_world(SCRATCH)


def _objects(row: Row, classes: Mapping[Kind, type[Any]]) -> Iterator[object]:
    for kind, fields in row.items():
        made: object = object.__new__(classes[kind])
        for name, value in fields.items():
            object.__setattr__(made, name, _copied(value))
        yield made


def _copied(value: Any) -> Any:
    return list(map(_copied, value)) if type(value) is list else value


def _row(twin: int, kinds: Mapping[type, Kind]) -> Row:
    row: Row = {}
    objects: tuple[object, ...] = esper.components_for_entity(twin)
    for made in objects:
        kind = kinds.get(type(made))
        if kind is None:
            raise EcsError(f"a processor made a {type(made).__name__}; add it to bridge's classes")
        row[kind] = {name: getattr(made, name) for name in kind._fields}
    return row


class _Changes:
    """Queues structural changes, and gathers new values to write in one call a component."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._values: dict[Kind, dict[int, dict[str, Any]]] = {}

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
                commands.add(entity, kind(**fields))
            elif not all(_same(value, before[kind][name]) for name, value in fields.items()):
                self._values.setdefault(kind, {})[entity] = fields

    def write(self) -> None:
        for kind, rows in self._values.items():
            columns = {name: [fields[name] for fields in rows.values()] for name in kind._fields}
            self._world.set(list(rows), kind(**columns))


def _same(new: Any, old: Any) -> bool:
    if type(old) is list:
        return hasattr(new, "__len__") and len(new) == len(old) and all(map(_same, new, old))
    return not hasattr(new, "__len__") and bool(new == old or (new != new and old != old))
