"""Who may change what. Every operation passes these checks before it touches anything."""

from collections.abc import Callable, Collection, Iterable

import numpy as np

from ecs.errors import EcsError, EntityError
from ecs.schema.component import Component, Kind, check_kinds, to_records
from ecs.schema.event import Event
from ecs.schema.fields import Array
from ecs.schema.identity import ENGINE_OWNED, Scenery
from ecs.storage.events import Events
from ecs.storage.storage import Group, Storage, Values
from ecs.storage.table import Table


class Access:
    """The running system's name and declared writes. Between ticks, anything may be written."""

    def __init__(self, storage: Storage, events: Events) -> None:
        self.storage = storage
        self.events = events
        self.system = ""
        self.writes: frozenset[Kind] | None = None
        self.witness: Callable[[Table | Kind, Iterable[Kind], int], None] | None = None
        """During a survey, it is told the source, classes and number of the rows handed out."""

    def note(self, table: Table, kinds: Iterable[Kind]) -> None:
        if self.witness:
            self.witness(table, kinds, table.count)

    def may_write(self, kind: Kind) -> bool:
        return kind not in ENGINE_OWNED and (self.writes is None or kind in self.writes)

    def check_writes(self, kinds: Collection[Kind]) -> None:
        check_kinds(kinds)
        for kind in kinds:
            if not self.may_write(kind):
                _check_ours(kind)
                raise EcsError(
                    f"system {self.system!r} writes {kind.__name__}; add it to the system's writes"
                )

    def check_between_ticks(self, action: str) -> None:
        if self.writes is not None:
            raise EcsError(f"system {self.system!r} may not {action}; do that between ticks")

    def values(self, components: Iterable[Component], count: int) -> Values:
        """Check components given for `count` entities, and turn them into records."""
        if not isinstance(count, (int, np.integer)) or count < 0:
            raise EcsError(f"the number of entities must be a whole number from 0, not {count!r}")
        values: Values = {}
        for component in components:
            records = to_records(component, count)
            kind = type(component)
            _check_ours(kind)
            if issubclass(kind, Event):
                raise EcsError(f"{kind.__name__} is an event; send it with world.emit()")
            if kind in values:
                raise EcsError(f"{kind.__name__} is given twice; an entity has one of each")
            values[kind] = records
        self.storage.register(values)
        return values

    def targets(self, ids: Array, kinds: Iterable[Kind] = ()) -> list[Group]:
        """Locate living entities that are about to change, or to be given `kinds`."""
        groups = self.storage.groups(ids)
        for table, rows, _ in groups:
            if self.witness:
                self.witness(table, (), len(rows))
            if Scenery in table.kinds:
                raise EntityError(
                    f"entity {table.ids[rows[0]]} is scenery, which never changes; "
                    "spawn it in a match instead"
                )
            if table.ordered:
                check_portable(kinds)
        return groups


def _check_ours(kind: Kind) -> None:
    if kind in ENGINE_OWNED:
        raise EcsError(
            f"{kind.__name__} is written by the engine alone; "
            "use world.matches, or spawn with match="
        )


def check_portable(kinds: Iterable[Kind]) -> None:
    """Refuse ids inside a match, where they would differ from one world to the next."""
    for kind in kinds:
        for field in kind._fields.values():
            if field.holds_id:
                raise EcsError(
                    f"{field.label} is an Id, which means nothing in another world; inside a "
                    "match, store Member.serial and look it up with world.matches.find()"
                )


def check_present(groups: list[Group], kinds: Iterable[Kind]) -> None:
    for kind in kinds:
        for table, rows, _ in groups:
            if kind not in table.kinds:
                raise EntityError(
                    f"entity {table.ids[rows[0]]} has no {kind.__name__} (it has: "
                    f"{table.name or 'nothing'}); add it, or filter with world.has()"
                )


def check_distinct(ids: Array) -> None:
    if len(ids) > 1 and not (ids[1:] > ids[:-1]).all():
        ordered = np.sort(ids)
        repeated = ordered[1:][ordered[1:] == ordered[:-1]]
        if len(repeated):
            raise EntityError(f"entity {repeated[0]} is named twice; pass np.unique(ids)")
