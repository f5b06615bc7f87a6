"""Queries, which hand out a tuple of views of columns for each table."""

from collections.abc import Iterator
from typing import Any, Generic, TypeVar

from ecs.errors import EcsError
from ecs.queries.views import QueryTerms, is_mask, kind_of, make_views, required, with_masks
from ecs.schema.component import Component, Kind, check_kinds, from_fields
from ecs.schema.event import Event
from ecs.schema.fields import Array
from ecs.schema.identity import Level, Scenery
from ecs.storage.access import Access, level_of_match
from ecs.storage.storage import Storage
from ecs.storage.table import Table

RowT_co = TypeVar("RowT_co", covariant=True)


def _picked(view: Any, rows: Array) -> Any:
    """Copy some rows of a view of scenery, or of a term's mask. An absent component stays None."""
    if not isinstance(view, Component):
        return view if view is None else view[rows]
    columns = {name: column[rows] for name, column in vars(view).items()}
    for column in columns.values():
        column.flags.writeable = False
    return from_fields(type(view), columns)


class Query(Generic[RowT_co]):
    """The entities that have some components and lack others. A kept query stays up to date."""

    def __init__(
        self,
        storage: Storage,
        access: Access,
        terms: QueryTerms,
        without: tuple[Kind, ...],
        any_of: tuple[Kind, ...] = (),
    ) -> None:
        named = list(map(kind_of, terms))
        check_kinds([*named, *without, *any_of])
        if not terms:
            raise EcsError("a query needs a component; use Entity to get every entity")
        for kind in [*named, *without, *any_of]:
            if issubclass(kind, Event):
                raise EcsError(f"{kind.__name__} is an event; read it with world.events()")
        self._storage = storage
        self._access = access
        self._terms = terms
        self._kinds = required(terms)
        self._without = without
        self._any_of = any_of
        self._has_masks = any(map(is_mask, terms))

    def __iter__(self) -> Iterator[RowT_co]:
        """Yield a tuple of views for each table that has rows."""
        storage = self._storage
        key = (self, self._access.writes)
        rows: Any = storage.cache.get(key)
        if rows is None:
            rows = storage.cache[key] = [
                make_views(storage, self._access, table, self._terms, (table.count,))
                for table in self._tables()
                if table.count
            ]
        if self._has_masks:
            filled = [table for table in self._tables() if table.count]
            rows = [
                with_masks(self._access, table, self._terms, views, (table.count,))
                for table, views in zip(filled, rows, strict=True)
            ]
        loop = iter(rows)
        storage.loops.add(loop)
        try:
            yield from loop
        finally:
            storage.loops.discard(loop)

    def on_level(self, row: int = 0) -> Iterator[RowT_co]:
        """Loop as usual, but leave out scenery that is not on the level of the match at a row."""
        level = level_of_match(self._storage, row)
        filled = [table for table in self._tables() if table.count]
        views: Any
        for table, views in zip(filled, self, strict=True):
            if not {Scenery, Level} <= table.kinds:
                yield views
            elif level is not None and (kept := table.records(Level)["number"] == level).any():
                picked: Any = tuple(_picked(each, kept.nonzero()[0]) for each in views)
                yield picked

    def count(self) -> int:
        """Return the number of entities, over all tables."""
        return sum(table.count for table in self._tables())

    def records(self) -> list[dict[Kind, Array]]:
        """Return, for each table, all its columns as read-only structured arrays, to hand to C.

        The arrays are valid until the next structural change. Nothing checks for a later use.
        """
        filled = [table for table in self._tables() if table.count]
        tables = [{kind: table.records(kind) for kind in table.columns} for table in filled]
        for table in filled:
            self._access.note(table, self._kinds)
        for columns in tables:
            for records in columns.values():
                records.flags.writeable = False
        return tables

    def _tables(self) -> list[Table]:
        tables = self._storage.matching(self._kinds, self._without)
        if self._any_of:
            return [table for table in tables if not table.kinds.isdisjoint(self._any_of)]
        return tables
