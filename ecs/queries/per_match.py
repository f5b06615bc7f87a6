"""`world.per_match` and `world.grid`: one tuple of views whose first axis is the match.

With such views, a column system relates a match's ball to its players by plain broadcasting.
"""

from typing import Any, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from ecs.errors import EcsError, EntityError
from ecs.queries.terms import Term
from ecs.queries.views import (
    A,
    Ask,
    B,
    C,
    D,
    E,
    F,
    QueryTerms,
    blank,
    is_mask,
    make_views,
    required,
    with_masks,
)
from ecs.schema.component import Kind
from ecs.schema.fields import Array, extremes
from ecs.schema.identity import Member
from ecs.storage.access import Access
from ecs.storage.storage import Storage
from ecs.storage.table import Table


class PerMatchViews:
    """`world.per_match` or `world.grid`: views of entities that every match has equally many of.

    The entities must all lie in one table. Because its rows are sorted by match and serial, folding
    them into (matches,) or (matches, count) copies nothing.
    """

    def __init__(self, storage: Storage, access: Access, *, single: bool) -> None:
        self._storage = storage
        self._access = access
        self._single = single
        self._folds: dict[Table, tuple[tuple[int, int], int]] = {}
        """For each table, its version and the number of matches, and then its rows per match."""

    # fmt: off
    @overload
    def __call__(self, a: Ask[A], /) -> tuple[A]: ...
    @overload
    def __call__(self, a: Ask[A], b: Ask[B], /) -> tuple[A, B]: ...
    @overload
    def __call__(self, a: Ask[A], b: Ask[B], c: Ask[C], /) -> tuple[A, B, C]: ...
    @overload
    def __call__(self, a: Ask[A], b: Ask[B], c: Ask[C], d: Ask[D], /) -> tuple[A, B, C, D]: ...
    @overload
    def __call__(self, a: Ask[A], b: Ask[B], c: Ask[C], d: Ask[D], e: Ask[E], /
                 ) -> tuple[A, B, C, D, E]: ...
    @overload
    def __call__(self, a: Ask[A], b: Ask[B], c: Ask[C], d: Ask[D], e: Ask[E], f: Ask[F], /
                 ) -> tuple[A, B, C, D, E, F]: ...
    @overload
    def __call__(self, *kinds: Ask[Any]) -> tuple[Any, ...]: ...
    # fmt: on

    def __call__(self, *kinds: Ask[Any]) -> tuple[Any, ...]:
        key = (self, kinds, self._access.writes)
        views: tuple[Any, ...] | None = self._storage.cache.get(key)
        return self._look_up(kinds, key) if views is None else views

    def locate(self, kind: Kind, rows: ArrayLike, serials: ArrayLike) -> tuple[Array, ...]:
        """Return the index, into views of `kind`, of entities given by match row and serial.

        runner.points[world.grid.locate(Runner, hits.match, hits.a)] += 1
        """
        _, member = self(kind, Member)
        match = np.atleast_1d(rows).astype(np.intp)
        first, last = extremes(match) if len(match) else (0, -1)
        if first < 0 or last >= len(member.serial):
            raise EntityError("locate() takes the rows of open matches, such as an event's match")
        candidates = member.serial[:, None] if self._single else member.serial
        found, place = np.nonzero(candidates[match] == np.atleast_1d(serials)[:, None])
        if len(found) != len(match):
            raise EntityError(f"some of these serials are not those of a {kind.__name__}")
        return (match,) if self._single else (match, place)

    def _look_up(self, terms: QueryTerms, key: object) -> tuple[Any, ...]:
        storage, access = self._storage, self._access
        plain = Term not in map(type, terms)
        table, shape = self._fold(cast("tuple[Kind, ...]", terms) if plain else required(terms))
        if table is None:
            return tuple(blank(term, shape) for term in terms)
        if plain or not any(map(is_mask, terms)):
            views = storage.cache[key] = make_views(storage, access, table, terms, shape)
            return views
        if (key, Term) not in storage.cache:
            storage.cache[key, Term] = make_views(storage, access, table, terms, shape)
        return with_masks(access, table, terms, storage.cache[key, Term], shape)

    def _fold(self, kinds: tuple[Kind, ...]) -> tuple[Table | None, tuple[int, ...]]:
        """Return the table that has `kinds`, or None if no match is open, and its folded shape."""
        storage = self._storage
        matches, tables = storage.match_count(), storage.filled(Member, *kinds)
        if not matches:
            return None, (0,) if self._single else (0, 0)
        each = self._rows_per_match(tables[0], matches) if len(tables) == 1 else 0
        if not each or (self._single and each != 1):
            found = ", ".join(f"{table.count} in {table.name}" for table in tables) or "none"
            raise EcsError(
                f"each of the {matches} matches needs "
                f"{'one entity' if self._single else 'equally many entities'} with "
                f"{', '.join(kind.__name__ for kind in kinds)}, all in one table, but there are "
                f"{found}; for entities that come and go, use world.query() with Member"
            )
        return tables[0], (matches,) if self._single else (matches, each)

    def _rows_per_match(self, table: Table, matches: int) -> int:
        """Return how many rows every match has in a table, or 0 if the matches differ."""
        counted_at, each = self._folds.get(table, (None, 0))
        if counted_at != (table.version, matches):
            counts = np.bincount(table.records(Member)["match"], minlength=matches)
            fewest, most = extremes(counts)
            each = most if fewest == most else 0
            self._folds[table] = (table.version, matches), each
        return each
