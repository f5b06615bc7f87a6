"""Matches: many separate games in one world, stepped by the same systems at once.

A match is named by the *id* of its own entity, which holds `Match`. Its *row* is its place among
the open matches, oldest first: the index into `world.per_match()` and `world.grid()`. Every entity
in it has a `Member` with that row and a *serial*.
"""

from collections.abc import Sized
from dataclasses import dataclass
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from ecs.errors import EcsError, EntityError
from ecs.matches.hierarchy import Hierarchy
from ecs.schema.component import Component, to_records
from ecs.schema.event import CLOSED, NO_MATCH, Event
from ecs.schema.fields import Array, extremes
from ecs.schema.identity import Entity, Match, Member, Scenery
from ecs.storage.access import Access, check_distinct, check_portable, check_present
from ecs.storage.checksum import match_checksums, scenery_checksum
from ecs.storage.entities import as_ids, is_single
from ecs.storage.events import Batch, Events
from ecs.storage.storage import Group, Storage, Values
from ecs.storage.table import member_keys

LAST_SERIAL = 2**31 - 2


@dataclass(frozen=True)
class MatchState:
    """A copy of one match that belongs to no world. Its contents are private."""

    _tables: list[Values]
    _events: list[tuple[type[Event], Batch]]
    _scenery: int


class Matches:
    """`world.matches`: opens, closes, sums and exports matches."""

    def __init__(self, storage: Storage, access: Access, events: Events) -> None:
        self._storage = storage
        self._access = access
        self._events = events
        self._commands: Sized = ()
        self._hierarchy = Hierarchy(storage, access, self.find)

    def __len__(self) -> int:
        return self._storage.match_count()

    @property
    def ids(self) -> Array:
        """The id of the match at each row."""
        ids = np.empty(len(self), np.int64)
        for table in self._storage.filled(Match):
            ids[table.records(Member)["match"]] = table.ids
        return ids

    def rows(self, matches: ArrayLike) -> Array:
        """Return the present row of each match id."""
        ids = as_ids(matches)
        groups = self._storage.groups(ids)
        check_present(groups, [Match])
        return self._storage.read(groups, Member, len(ids))["match"]

    def add_scenery(self, count: int, *components: Component) -> Array:
        """Spawn entities that every match shares and none can change. No match may be open."""
        values = self._access.values(components, count)
        check_portable(values)
        if len(self):
            raise EcsError("scenery must be complete before the first match opens")
        values[Scenery] = to_records(Scenery(serial=self._scenery_count() + np.arange(count)))
        return self._storage.spawn(count, values)

    @overload
    def open(self, seeds: int, *components: Component) -> int: ...
    @overload
    def open(self, seeds: ArrayLike, *components: Component) -> Array: ...

    def open(self, seeds: ArrayLike, *components: Component) -> int | Array:
        """Open a match for each seed, and return its id. The components go on its own entity."""
        self._access.check_between_ticks("open a match")
        first, count = self._scenery_count(), np.size(seeds)
        match = to_records(Match(seed=seeds, next_serial=first + 1), count)
        values = self._access.values(components, count)
        check_portable(values)
        values[Match] = match
        values[Member] = to_records(Member(match=len(self) + np.arange(count), serial=first))
        ids = self._storage.spawn(count, values)
        return ids if np.ndim(seeds) else int(ids[0])

    def close(self, matches: ArrayLike) -> None:
        """Despawn matches with their entities and events. Later matches move to lower rows."""
        ids = as_ids(matches)
        check_distinct(ids)
        groups = self._storage.groups(ids)
        check_present(groups, [Match])
        self._despawn(groups)

    def find(self, rows: ArrayLike, serials: ArrayLike) -> Array:
        """Return the id with each serial in the match at each row, or 0 where there is none.

        Outside matches, at row -1, an entity goes by its id, and that is returned if it is alive.
        """
        match, serial = np.broadcast_arrays(
            np.asarray(rows, np.int64), np.asarray(serials, np.int64)
        )
        ids = np.zeros(match.shape, np.int64)
        wanted = member_keys(match, serial)
        for table in self._storage.filled(Member) + self._storage.filled(Scenery):
            keys = table.keys() if table.ordered else table.records(Scenery)["serial"]
            key = wanted if table.ordered else serial
            place = np.minimum(np.searchsorted(keys, key), table.count - 1)
            ids = np.where(keys[place] == key, table.ids[place], ids)
        own = np.where(self._storage.entities.alive(serial), serial, 0)
        return np.where(match == NO_MATCH, own, ids)

    @overload
    def checksum(self, matches: int) -> int: ...
    @overload
    def checksum(self, matches: ArrayLike) -> list[int]: ...

    def checksum(self, matches: ArrayLike) -> int | list[int]:
        """Return each match's checksum, which is the same whatever else its world holds."""
        self._check_settled("sum a match")
        sums = match_checksums(self._storage, self._events.current, self.rows(matches))
        return sums[0] if is_single(matches) else sums

    def export(self, match: int) -> MatchState:
        """Copy a match out, for `adopt` in any world with the same scenery."""
        self._check_settled("export a match")
        if not is_single(match):
            raise EcsError("export() takes the id of one match; call it once for each")
        (row,) = self.rows(match)
        tables = []
        for table in self._storage.filled(Member):
            start, end = np.searchsorted(table.records(Member)["match"], [row, row + 1])
            if end > start:
                values: Values = {kind: np.zeros(1, kind.dtype) for kind in table.kinds}
                values |= {kind: column[start:end].copy() for kind, column in table.columns.items()}
                del values[Entity]
                tables.append(values)
        events = [
            (kind, Batch(sender, records[records["match"] == row]))
            for kind, batches in self._events.current.items()
            for sender, records in batches
        ]
        return MatchState(tables, events, scenery_checksum(self._storage))

    def adopt(self, state: MatchState) -> int:
        """Open a copy of an exported match, and return its id."""
        self._access.check_between_ticks("adopt a match")
        if not isinstance(state, MatchState):
            raise EcsError(f"expected what world.matches.export() returned, but got {state!r:.60}")
        if state._scenery != scenery_checksum(self._storage):
            raise EcsError(
                "this match was played among other scenery; adopt it in a world of the same game"
            )
        self._storage.register(kind for values in state._tables for kind in values)
        self._storage.register(kind for kind, _ in state._events)
        row = len(self)
        for values in state._tables:
            members = _at_row(values[Member], row)
            self._storage.spawn(len(members), values | {Member: members})
        for kind, (sender, records) in state._events:
            self._events.add(kind, Batch(sender, _at_row(records, row)))
        return int(self.ids[row])

    def _check_settled(self, action: str) -> None:
        self._access.check_between_ticks(action)
        if len(self._commands):
            raise EcsError(f"cannot {action} while commands are queued; call world.flush() first")

    def _scenery_count(self) -> int:
        return sum(table.count for table in self._storage.filled(Scenery))

    def _spread(self, matches: ArrayLike, count: int) -> Array:
        ids = as_ids(matches)
        if np.count_nonzero(ids <= 0):
            raise EntityError("match= takes ids, and not rows; write world.matches.ids[rows]")
        if is_single(matches):
            return ids.repeat(count)
        if len(ids) != count:
            raise EcsError(f"match= has {len(ids)} ids; give one id, or {count} of them")
        return ids

    def _spawn(self, homes: Array, values: Values) -> Array:
        """Spawn one entity in each of `homes`, counting serials up within each match."""
        storage, rows = self._storage, self.rows(homes)
        clocks = [
            (table.records(Match)["next_serial"], table.records(Member)["match"])
            for table in storage.filled(Match)
        ]
        counts = np.bincount(rows, minlength=len(self))
        after = counts.copy()
        for next_serial, own_rows in clocks:
            after[own_rows] += next_serial
        if len(rows) and extremes(after)[1] > LAST_SERIAL + 1:
            raise EntityError(f"a match has used its {LAST_SERIAL:,} serials; open a new one")
        order = rows.argsort(kind="stable")
        members = np.empty(len(rows), Member.dtype)
        members["match"] = rows
        members["serial"][order] = np.arange(len(rows)) + (after - counts.cumsum())[rows[order]]
        ids = storage.spawn(len(rows), values | {Member: members})
        for next_serial, own_rows in clocks:
            next_serial[:] = after[own_rows]
        return ids

    def _despawn(self, groups: list[Group]) -> None:
        """Despawn entities with their descendants. A match's own entity takes the whole match."""
        storage = self._storage
        if storage.has_children and groups:
            ids = np.concatenate([table.ids[rows] for table, rows, _ in groups])
            groups = storage.groups(np.concatenate([ids, self._hierarchy.descendants(ids)]))
        closing = [
            table.records(Member)["match"][rows]
            for table, rows, _ in groups
            if Match in table.kinds
        ]
        if not closing:
            storage.despawn(groups)
            return
        stays = np.ones(len(self), np.bool_)
        stays[np.concatenate(closing)] = False
        storage.despawn(groups)
        new_rows = np.where(stays, stays.cumsum() - 1, CLOSED)
        for table in storage.filled(Member):
            gone = np.flatnonzero(~stays[table.records(Member)["match"]])
            if len(gone):
                storage.despawn([Group(table, gone, slice(None))])
            members = table.records(Member)
            members["match"] = new_rows[members["match"]]
        self._events.renumber(new_rows)

    def _advance(self) -> None:
        for table in self._storage.filled(Match):
            table.arrays(Match, True, (table.count,))["tick"] += 1


def _at_row(records: Array, row: int) -> Array:
    moved = records.copy()
    moved["match"] = row
    return moved
