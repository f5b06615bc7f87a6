"""Who may change what. Every operation passes these checks before it touches anything."""

from collections.abc import Callable, Collection, Iterable

import numpy as np
from numpy.typing import ArrayLike

from ecs.errors import EcsError, EntityError
from ecs.schema.component import Component, Kind, check_kinds, to_records
from ecs.schema.event import Event
from ecs.schema.fields import Array
from ecs.schema.identity import ENGINE_OWNED, Level, Match, Member
from ecs.storage.events import Events
from ecs.storage.ids import as_ids, is_single
from ecs.storage.storage import Storage, Values
from ecs.storage.table import Table


class Access:
    """The running system's name and declared writes. Between ticks, anything may be written."""

    def __init__(self, storage: Storage, events: Events) -> None:
        self.storage = storage
        self.events = events
        self.system = ""
        self.writes: frozenset[Kind] | None = None
        self.read_tracer: Callable[[Table | Kind, Iterable[Kind], int], None] | None = None
        """A survey's callback, which gets the source, classes and number of rows handed out."""

    def note(self, table: Table, kinds: Iterable[Kind]) -> None:
        if self.read_tracer:
            self.read_tracer(table, kinds, table.count)

    def may_write(self, kind: Kind) -> bool:
        return kind not in ENGINE_OWNED and (self.writes is None or kind in self.writes)

    def check_writes(self, kinds: Collection[Kind]) -> None:
        check_kinds(kinds)
        for kind in kinds:
            if not self.may_write(kind):
                _check_not_engine_owned(kind)
                raise EcsError(
                    f"system {self.system!r} writes {kind.__name__}; add it to the system's writes"
                )

    def check_between_ticks(self, action: str) -> None:
        if self.writes is not None:
            raise EcsError(f"system {self.system!r} may not {action}; do that between ticks")

    def check_settled(self, action: str) -> None:
        """Refuse to go on from, or to copy, a tick that is running or that an error cut short."""
        if self.storage.c.half_tick:
            self.check_between_ticks(action)
            raise EcsError(
                f"cannot {action}: an error has left this world's last tick half done; "
                "restore a snapshot, or make a new world"
            )

    def values(self, components: Iterable[Component], count: int) -> Values:
        """Check components given for `count` entities, and turn them into records."""
        if not isinstance(count, (int, np.integer)) or count < 0:
            raise EcsError(f"the number of entities must be a whole number from 0, not {count!r}")
        values: Values = {}
        for component in components:
            records = to_records(component, count)
            kind = type(component)
            _check_not_engine_owned(kind)
            if issubclass(kind, Event):
                raise EcsError(f"{kind.__name__} is an event; send it with world.emit()")
            if kind in values:
                raise EcsError(f"{kind.__name__} is given twice; an entity has one of each")
            values[kind] = records
        self.storage.kinds.register(values)
        return values

    def note_entities(self, ids: Array, kinds: Iterable[Kind] = ()) -> None:
        if self.read_tracer:
            numbers = self.storage.table_numbers(ids[self.storage.alive(ids)])
            for number, count in zip(*np.unique(numbers, return_counts=True), strict=True):
                self.read_tracer(self.storage.numbered[number], kinds, int(count))


def _check_not_engine_owned(kind: Kind) -> None:
    if kind in ENGINE_OWNED:
        raise EcsError(
            f"{kind.__name__} is written by the engine alone; "
            "use world.matches, or spawn with match="
        )


def match_rows(storage: Storage, ids: Array) -> Array:
    """Return the present row of each match id."""
    storage.read(ids, Match)  # Reading Match refuses an id that is no match's.
    return storage.read(ids, Member)["match"]


def level_of_match(storage: Storage, row: int) -> int | None:
    """Return the number of the level that the match at a row is on, if it has a `Level`."""
    for table in storage.filled(Match, Level):
        for number in table.records(Level)["number"][table.records(Member)["match"] == row]:
            return int(number)
    return None


def match_for_each(matches: ArrayLike, count: int) -> Array:
    """Turn the argument `match=` into a match id for each of `count` new entities."""
    ids = as_ids(matches)
    if np.count_nonzero(ids <= 0):
        raise EntityError("match= takes ids, and not rows; write world.matches.ids[rows]")
    if is_single(matches):
        return ids.repeat(count)
    if len(ids) != count:
        raise EcsError(f"match= has {len(ids)} ids; give one id, or {count} of them")
    return ids
