"""Change detection: what a watched component is now, against what its system last saw.

Rules write to bare numpy arrays, so no write can be noticed as it happens. Instead, a system that
watches a component ends each run by sending itself an event with that component's rows. Being an
event, this *memory* rolls back, is exported, saved and summed, and goes when its match closes.
"""

from dataclasses import dataclass
from types import GenericAlias
from typing import Annotated, Any, Generic

import numpy as np

from ecs.errors import EcsError
from ecs.schema.component import ComponentT, Kind, fields_of, from_fields
from ecs.schema.event import NO_MATCH, Event
from ecs.schema.fields import I64, Array, Column, Options
from ecs.schema.identity import Member, Scenery
from ecs.storage.access import Access
from ecs.storage.events import Events, joined
from ecs.storage.storage import Storage
from ecs.storage.table import Table, member_keys

_LOWEST = np.iinfo(np.int64).min


class Seen(Event):
    """Base of memories. Outside matches, `serial` holds the entity's id."""

    serial: I64


_MEMORIES: dict[Kind, type[Seen]] = {}


def seen(kind: Kind) -> type[Seen]:
    """Return the class of the memories of a component. It has `last_x` for each field `x`."""
    if kind in _MEMORIES:
        return _MEMORIES[kind]
    hints: dict[str, Any] = {}
    defaults = {}
    for name, field in fields_of(kind).items():
        hint: Any = GenericAlias(Column, field.dtype.type)
        if field.shape:
            hint = Annotated[hint, field.shape]
        hints[f"last_{name}"], defaults[f"last_{name}"] = hint, Options(field.default)
    memory = type(f"Seen({kind.__name__})", (Seen,), {"__annotations__": hints, **defaults})
    return _MEMORIES.setdefault(kind, memory)


@dataclass(frozen=True)
class Removed(Generic[ComponentT]):
    """Entities that have lost a component, or died with it.

    `world.matches.find(match, serial)` gives the ids of those that live.
    """

    match: Array
    """The row of each one's match, or -1."""
    serial: Array
    """Each one's serial; or, outside matches, its id."""
    last: ComponentT
    """The component as the system last saw it."""

    def __len__(self) -> int:
        return len(self.match)


def _watched(storage: Storage, kind: Kind) -> list[Table]:
    return [table for table in storage.matching((kind,), (Scenery,)) if table.count]


def _keys(table: Table) -> Array:
    """Return a number for each row that no other entity in the world has."""
    return table.keys() if table.ordered else table.ids + _LOWEST


class Memory:
    """What the running system last saw of a component."""

    def __init__(self, storage: Storage, events: Events, kind: Kind) -> None:
        self._storage, self._events, self._kind = storage, events, kind
        self._class = seen(kind)
        self._records = events.own(self._class)

    def _remembered_keys(self) -> Array:
        match, serial = self._records["match"], self._records["serial"]
        return np.where(match == NO_MATCH, serial + _LOWEST, member_keys(match, serial))

    def mask(self, table: Table, *, values: bool) -> Array:
        """Tell which rows of a table are new; or, with `values`, new or different."""
        if Scenery in table.kinds or not len(self._records):
            return np.full(table.count, Scenery not in table.kinds)
        keys, remembered = _keys(table), self._remembered_keys()
        start = int((remembered == keys[0]).argmax())
        if np.array_equal(remembered[start : start + table.count], keys):  # No row has moved.
            last, mask = self._records[start : start + table.count], np.zeros(table.count, np.bool_)
        else:
            order = remembered.argsort(kind="stable")
            places = order.take(remembered.take(order).searchsorted(keys), mode="clip")
            last, mask = self._records.take(places), remembered.take(places) != keys
        for name, field in fields_of(self._kind).items() if values else ():
            now, then = table.records(self._kind)[name], last[f"last_{name}"]
            for part in np.ndindex(field.shape):  # numpy is slow to reduce along a short axis.
                new, old = now[:, *part], then[:, *part]
                mask |= (new != old) & ((new == new) | (old == old))  # NaN to NaN is no change.
        return mask

    def removed(self) -> Removed[Any]:
        tables, remembered = _watched(self._storage, self._kind), self._remembered_keys()
        present = np.concatenate([remembered[:0], *map(_keys, tables)])
        if np.array_equal(present, remembered):
            gone = self._records[:0].copy()
        else:
            gone = self._records[~np.isin(remembered, present)]
        gone.setflags(write=False)
        last = {name: gone[f"last_{name}"] for name in fields_of(self._kind)}
        return Removed(gone["match"], gone["serial"], from_fields(self._kind, last))

    def renew(self, ran: Array | None) -> None:
        """Remember the present. `ran` tells, by match row, where the system ran, if not in all."""
        tables = _watched(self._storage, self._kind)
        records = np.zeros(sum(table.count for table in tables), self._class.dtype)
        end = 0
        for table in tables:
            rows, end = records[end : end + table.count], end + table.count
            rows["match"] = table.records(Member)["match"] if table.ordered else NO_MATCH
            rows["serial"] = table.records(Member)["serial"] if table.ordered else table.ids
            for name in fields_of(self._kind):
                rows[f"last_{name}"] = table.records(self._kind)[name]
        if ran is not None:
            old = self._records
            fresh, kept = ran[records["match"]].nonzero()[0], (~ran[old["match"]]).nonzero()[0]
            records = joined(self._class, [records.take(fresh), old.take(kept)])
        self._events.add(self._class, records)


def recall(access: Access, kind: Kind) -> Memory:
    """Return what the running system last saw of a component that it watches."""
    if seen(kind) not in (access.writes or ()):
        raise EcsError(
            f"only a system that watches {kind.__name__} can ask how it has changed; "
            f"declare @system(watches=[{kind.__name__}])"
        )
    return Memory(access.storage, access.events, kind)
