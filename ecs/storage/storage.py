"""All of a world's tables, and the moves of entities between them.

A *structural change* is anything that can move a row: a spawn, despawn, add, remove or restore.
The methods here carry changes out; `access` has decided beforehand that they are allowed.
"""

from bisect import insort
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ecs.errors import EcsError, StructureError
from ecs.schema.component import Component, Kind, check_kinds
from ecs.schema.event import NO_MATCH
from ecs.schema.fields import Array
from ecs.schema.identity import ChildOf, Entity, Match, Member, Scenery
from ecs.storage.entities import Entities
from ecs.storage.table import Table, member_keys, opaque

Values = dict[Kind, Array]
"""Records by component: a single record for all rows, or one for each row."""


class Group(NamedTuple):
    """Those of some ids that lie in one table: their rows there, and their places in the ids."""

    table: Table
    rows: Array
    places: Array | slice


def pick(values: Values, places: Array | slice) -> Values:
    """Narrow values to some of their rows."""
    return {kind: each if len(each) == 1 else each[places] for kind, each in values.items()}


class Storage:
    def __init__(self) -> None:
        self.entities = Entities()
        self.numbered: list[Table] = []
        # Sorted by name, so that neither queries nor checksums tell which table was made first.
        self.tables: list[Table] = []
        self._by_kinds: dict[frozenset[Kind], Table] = {}
        self._matching: dict[object, list[Table]] = {}
        self.registered: dict[str, Kind] = {}
        self.has_children = False
        self.loops: set[object] = set()
        """A token for each query loop that is running. While there is one, no row may move."""
        self.cache: dict[object, Any] = {}
        """Whatever has been worked out from the present rows. A structural change empties it."""
        self.views: list[Component] = []

    def register(self, kinds: Iterable[Kind]) -> None:
        """Refuse a second component of one name: checksums and exports go by name."""
        for kind in kinds:
            known = self.registered.setdefault(kind.__name__, kind)
            if known is not kind:
                raise EcsError(
                    f"this world already has a component named {kind.__name__}, from "
                    f"{known.__module__}; rename the one from {kind.__module__}"
                )

    def table(self, kinds: frozenset[Kind]) -> Table:
        table = self._by_kinds.get(kinds)
        if table is None:
            table = self._by_kinds[kinds] = Table(len(self.numbered), kinds)
            self.numbered.append(table)
            insort(self.tables, table, key=lambda each: each.name)
            self._matching.clear()
            self.has_children |= ChildOf in kinds
        return table

    def matching(self, kinds: tuple[Kind, ...], without: tuple[Kind, ...] = ()) -> list[Table]:
        """Return the tables, empty ones too, that have all of `kinds` and none of `without`."""
        tables = self._matching.get((kinds, without))
        if tables is None:
            check_kinds(kinds + without)
            tables = self._matching[kinds, without] = [
                table
                for table in self.tables
                if table.kinds.issuperset(kinds) and table.kinds.isdisjoint(without)
            ]
        return tables

    def filled(self, *kinds: Kind) -> list[Table]:
        """Return the tables that have rows, and all of these components."""
        return [table for table in self.matching(kinds) if table.count]

    def match_count(self) -> int:
        if Match not in self.cache:
            self.cache[Match] = sum(table.count for table in self.filled(Match))
        count: int = self.cache[Match]
        return count

    def groups(self, ids: Array) -> list[Group]:
        """Split living ids by table."""
        numbers, rows = self.entities.locate(ids)
        if not len(ids):
            return []
        if len(ids) == 1 or not np.count_nonzero(numbers != numbers[0]):
            return [Group(self.numbered[numbers.item(0)], rows, slice(None))]
        order = np.argsort(numbers, kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)
        groups = [Group(self.numbered[numbers[part[0]]], rows[part], part) for part in parts]
        return sorted(groups, key=lambda group: group.table.name)

    def addresses(self, ids: Array) -> tuple[Array, Array]:
        """Return the match row and serial of living ids; or, outside matches, -1 and the id."""
        matches, serials = np.full(len(ids), NO_MATCH), ids.copy()
        for table, rows, places in self.groups(ids):
            if table.ordered:
                members = table.columns[Member].take(rows)
                matches[places], serials[places] = members["match"], members["serial"]
        return matches, serials

    def find(self, rows: ArrayLike, serials: ArrayLike) -> Array:
        match, serial = np.broadcast_arrays(
            np.asarray(rows, np.int64), np.asarray(serials, np.int64)
        )
        ids = np.zeros(match.shape, np.int64)
        wanted = member_keys(match, serial)
        for table in self.filled(Member) + self.filled(Scenery):
            keys = table.keys() if table.ordered else table.records(Scenery)["serial"]
            key = wanted if table.ordered else serial
            place = np.minimum(np.searchsorted(keys, key), table.count - 1)
            ids = np.where(keys[place] == key, table.ids[place], ids)
        own = np.where(self.entities.alive(serial), serial, 0)
        return np.where(match == NO_MATCH, own, ids)

    def check_unlocked(self) -> None:
        if self.loops:
            raise StructureError(
                "a structural change inside a query loop, or in a system with a run condition, "
                "would move rows that are in use; queue it with world.commands, or make it after "
                "the loop"
            )

    def begin_change(self) -> None:
        """Void every view that has been handed out, because rows are about to move."""
        self.check_unlocked()
        for view in self.views:
            view.__dict__.clear()
        self.views.clear()
        self.cache.clear()

    def spawn(self, count: int, values: Values) -> Array:
        self.begin_change()
        table = self.table(frozenset((Entity, *values)))
        ids = self.entities.allocate(int(count))
        self._append(table, ids, values)
        return ids

    def load_rows(self, values: Values) -> None:
        """Fill a table from a file. `values` has `Entity`, with ids from `entities.load`."""
        others = {kind: records for kind, records in values.items() if kind is not Entity}
        self._append(self.table(frozenset(values)), values[Entity]["id"], others)

    def despawn(self, groups: list[Group]) -> None:
        self.begin_change()
        for table, rows, _ in groups:
            self.entities.release(table.ids.take(rows))
            self._reindex(table, table.remove(rows))

    def write(self, groups: list[Group], values: Values) -> None:
        """Overwrite the components that the entities have. No row moves."""
        for table, rows, places in groups:
            for kind, records in pick(values, places).items():
                if kind in table.kinds:
                    table.write(kind, rows, records)

    def read(self, groups: list[Group], kind: Kind, count: int) -> Array:
        """Copy a component of `count` entities, in the order of the ids that were grouped."""
        if len(groups) == 1:
            return groups[0].table.columns[kind].take(groups[0].rows)
        records = np.empty(count, kind.dtype)
        for table, rows, places in groups:
            records.view(opaque(kind))[places] = table.columns[kind].view(opaque(kind)).take(rows)
        return records

    def change(self, groups: list[Group], added: Values, removed: frozenset[Kind]) -> None:
        """Move entities to the tables with `added` and without `removed`."""
        self.begin_change()
        targets = []
        for group in groups:
            table, rows, places = group
            target = self.table(table.kinds.union(added) - removed)
            if target is table:
                self.write([group], added)
                continue
            first = target.count
            target.resize(first + len(rows))
            target.copy_rows(first, table, rows, table.columns.keys() - removed - added.keys())
            self._settle(target, first, pick(added, places))
            self._reindex(table, table.remove(rows))
            targets.append(target)
        # Sorting moves rows, so it waits until no group's are needed any more.
        for target in targets:
            self._sort(target)

    def _append(self, table: Table, ids: Array, values: Values) -> None:
        first = table.count
        table.resize(first + len(ids))
        table.ids[first:] = ids
        self._settle(table, first, values)
        self._sort(table)

    def _settle(self, table: Table, first: int, values: Values) -> None:
        """Complete the new rows from `first` on, which already hold their ids."""
        for kind, records in values.items():
            table.write(kind, slice(first, table.count), records)
        rows = np.arange(first, table.count, dtype=np.int32)
        self.entities.place(table.ids[first:], table.number, rows)

    def _sort(self, table: Table) -> None:
        if table.ordered:
            self._reindex(table, table.sort())

    def _reindex(self, table: Table, rows: Array) -> None:
        if len(rows):
            self.entities.place(table.ids.take(rows), None, rows)
