"""Queries, which hand out views of table columns.

`Query` gives a tuple of views for each table. `Layout` gives a single tuple whose first axis is
the match, so that a rule can relate a match's ball to its players by plain broadcasting.
"""

from collections.abc import Iterator
from typing import Any, Generic, TypeVar, overload

import numpy as np

from ecs.access import Access
from ecs.component import Component, Kind, check_kinds, from_fields
from ecs.errors import EcsError
from ecs.events import Event
from ecs.fields import Array, extremes
from ecs.identity import Member, Scenery
from ecs.storage import Storage
from ecs.table import Table

RowT_co = TypeVar("RowT_co", covariant=True)
A = TypeVar("A", bound=Component)
B = TypeVar("B", bound=Component)
C = TypeVar("C", bound=Component)
D = TypeVar("D", bound=Component)
E = TypeVar("E", bound=Component)
F = TypeVar("F", bound=Component)


def _views(
    storage: Storage, access: Access, table: Table, kinds: tuple[Kind, ...], shape: tuple[int, ...]
) -> tuple[Component, ...]:
    changeable = Scenery not in table.kinds
    views = [
        from_fields(kind, table.arrays(kind, changeable and access.may_write(kind), shape))
        for kind in kinds
    ]
    storage.views += views
    return tuple(views)


class Query(Generic[RowT_co]):
    """The entities that have some components and lack others. Keep it, and loop at any time."""

    def __init__(
        self, storage: Storage, access: Access, kinds: tuple[Kind, ...], without: tuple[Kind, ...]
    ) -> None:
        check_kinds(kinds + without)
        if not kinds:
            raise EcsError("a query needs a component; use Entity to get every entity")
        for kind in kinds + without:
            if issubclass(kind, Event):
                raise EcsError(f"{kind.__name__} is an event; read it with world.events()")
        self._storage = storage
        self._access = access
        self._kinds = kinds
        self._without = without

    def __iter__(self) -> Iterator[RowT_co]:
        """Yield a tuple of views for each table that has rows."""
        storage = self._storage
        key = (self, self._access.writes)
        rows = storage.cache.get(key)
        if rows is None:
            rows = storage.cache[key] = [
                _views(storage, self._access, table, self._kinds, (table.count,))
                for table in self._tables()
                if table.count
            ]
        storage.running_loops += 1
        try:
            yield from rows
        finally:
            storage.running_loops -= 1

    def count(self) -> int:
        """Return the number of entities, over all tables."""
        return sum(table.count for table in self._tables())

    def records(self) -> list[dict[Kind, Array]]:
        """Return, for each table, all its columns as read-only structured arrays, to hand to C.

        They are valid until the next structural change, and nothing checks that.
        """
        tables = [
            {kind: table.records(kind) for kind in table.columns}
            for table in self._tables()
            if table.count
        ]
        for columns in tables:
            for records in columns.values():
                records.flags.writeable = False
        return tables

    def _tables(self) -> list[Table]:
        return self._storage.matching(self._kinds, self._without)


class Layout:
    """`world.per_match` or `world.grid`: views of entities that every match has equally many of.

    They must all lie in one table. Because its rows are sorted by match and serial, folding them
    into (matches,) or (matches, count) copies nothing.
    """

    def __init__(self, storage: Storage, access: Access, *, single: bool) -> None:
        self._storage = storage
        self._access = access
        self._single = single

    # fmt: off
    @overload
    def __call__(self, a: type[A], /) -> tuple[A]: ...
    @overload
    def __call__(self, a: type[A], b: type[B], /) -> tuple[A, B]: ...
    @overload
    def __call__(self, a: type[A], b: type[B], c: type[C], /) -> tuple[A, B, C]: ...
    @overload
    def __call__(self, a: type[A], b: type[B], c: type[C], d: type[D], /) -> tuple[A, B, C, D]: ...
    @overload
    def __call__(self, a: type[A], b: type[B], c: type[C], d: type[D], e: type[E], /
                 ) -> tuple[A, B, C, D, E]: ...
    @overload
    def __call__(self, a: type[A], b: type[B], c: type[C], d: type[D], e: type[E], f: type[F], /
                 ) -> tuple[A, B, C, D, E, F]: ...
    @overload
    def __call__(self, *kinds: Kind) -> tuple[Any, ...]: ...
    # fmt: on

    def __call__(self, *kinds: Kind) -> tuple[Any, ...]:
        key = (self, kinds, self._access.writes)
        views: tuple[Any, ...] | None = self._storage.cache.get(key)
        if views is None:
            views = self._storage.cache[key] = self._fold(kinds)
        return views

    def _fold(self, kinds: tuple[Kind, ...]) -> tuple[Component, ...]:
        storage = self._storage
        matches, tables = storage.match_count(), storage.filled(Member, *kinds)
        if not matches:
            return tuple(kind.blank(*((0,) if self._single else (0, 0))) for kind in kinds)
        each = self._rows_per_match(tables[0], matches) if len(tables) == 1 else 0
        if not each or (self._single and each != 1):
            found = ", ".join(f"{table.count} in {table.name}" for table in tables) or "none"
            raise EcsError(
                f"each of the {matches} matches needs "
                f"{'one entity' if self._single else 'equally many entities'} with "
                f"{', '.join(kind.__name__ for kind in kinds)}, all in one table, but there are "
                f"{found}; for entities that come and go, use world.query() with Member"
            )
        shape = (matches,) if self._single else (matches, each)
        return _views(storage, self._access, tables[0], kinds, shape)

    def _rows_per_match(self, table: Table, matches: int) -> int:
        """Return how many rows every match has in a table, or 0 if they differ."""
        if table not in self._storage.cache:
            counts = np.bincount(table.records(Member)["match"], minlength=matches)
            fewest, most = extremes(counts)
            self._storage.cache[table] = most if fewest == most else 0
        each: int = self._storage.cache[table]
        return each
