"""Matches: many separate games in one world, stepped by the same systems at once.

A match is named by the *id* of its own entity, which holds `Match`. Its *row* is its place among
the open matches, oldest first: the index into `world.per_match()` and `world.grid()`. Every entity
in it has a `Member` with that row and a *serial*.
"""

from dataclasses import dataclass
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from ecs.errors import EcsError
from ecs.schema.component import Component, to_records
from ecs.schema.event import Event
from ecs.schema.fields import Array
from ecs.schema.identity import Entity, Match, Member, Scenery
from ecs.state import WorldState
from ecs.storage.access import level_of_match, match_rows
from ecs.storage.checksum import match_checksums, scenery_checksum
from ecs.storage.events import Batch
from ecs.storage.ids import LAST_ID, as_ids, is_single
from ecs.storage.storage import Values, check_portable


@dataclass(frozen=True)
class MatchState:
    """A copy of one match that belongs to no world. Its contents are private."""

    _tables: list[Values]
    _events: list[tuple[type[Event], Batch]]
    _scenery: int


def parts_of(state: MatchState) -> tuple[list[Values], list[tuple[type[Event], Batch]], int]:
    """Return an exported match's tables, its events, and the checksum of its scenery."""
    return state._tables, state._events, state._scenery


class Matches:
    """`world.matches`: opens, closes, checksums and exports matches."""

    def __init__(self, state: WorldState) -> None:
        self._state = state
        self._storage, self._access, self._events = state.storage, state.access, state.events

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
        return match_rows(self._storage, as_ids(matches))

    def level(self, row: int = 0) -> int | None:
        """Return the number of the level that the match at a row is on, if it has a `Level`."""
        return level_of_match(self._storage, row)

    def add_scenery(self, count: int, *components: Component) -> Array:
        """Spawn entities that matches share and none can change. No match may be open.

        With a `Level` among the components, they exist only for matches that are on that level.
        """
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
        """Open a match for each seed, with the components on its own entity. Return the ids."""
        with self._storage.holding:
            self._access.check_between_ticks("open a match")
            count = np.size(seeds)
            words = to_records(Match(seed=seeds), count)["seed"]
            values = self._access.values(components, count)
            check_portable(values)
            ids = self._storage.open_matches(np.resize(words, count), values)
        return ids if np.ndim(seeds) else int(ids[0])

    def close(self, matches: ArrayLike) -> None:
        """Despawn matches with their entities and events. Later matches move to lower rows."""
        ids = as_ids(matches)
        match_rows(self._storage, ids)
        self._storage.apply("despawn", ids, {})

    def find(self, rows: ArrayLike, serials: ArrayLike) -> Array:
        """Return the id with each serial in the match at each row, or 0 where there is none.

        Outside matches, at row -1, an entity goes by its id, which is returned if the entity lives.
        """
        return self._storage.find(rows, serials)

    @overload
    def checksum(self, matches: int) -> int: ...
    @overload
    def checksum(self, matches: ArrayLike) -> list[int]: ...

    def checksum(self, matches: ArrayLike) -> int | list[int]:
        """Return each match's checksum, which is the same whatever else its world holds."""
        self._check_nothing_pending("sum a match")
        plain = isinstance(matches, int) and 0 < matches <= LAST_ID
        ids = [matches] if plain else as_ids(matches).tolist()
        sums = self._state.timer("match checksum", match_checksums, self._storage, ids)
        return sums[0] if is_single(matches) else sums

    def export(self, match: int) -> MatchState:
        """Copy a match out, for `adopt` in any world with the same scenery."""
        with self._storage.holding:
            self._check_nothing_pending("export a match")
            self._access.check_settled("export a match")
            if not is_single(match):
                raise EcsError("export() takes the id of one match; call it once for each")
            (row,) = self.rows(match)
            tables = []
            for table in self._storage.filled(Member):
                start, end = np.searchsorted(table.records(Member)["match"], [row, row + 1])
                if end > start:
                    values: Values = {kind: np.zeros(1, kind.dtype) for kind in table.kinds}
                    values |= {
                        kind: column[start:end].copy() for kind, column in table.columns.items()
                    }
                    del values[Entity]
                    tables.append(values)
            events = [
                (sent.kind, batch)
                for sent in self._events.sent()
                for batch in sent.batches(sent.records["match"] == row)
            ]
            return MatchState(tables, events, scenery_checksum(self._storage))

    def adopt(self, state: MatchState) -> int:
        """Open a copy of an exported match, and return its id."""
        with self._storage.holding:
            self._access.check_between_ticks("adopt a match")
            if not isinstance(state, MatchState):
                raise EcsError(
                    f"expected what world.matches.export() returned, but got {state!r:.60}"
                )
            tables, events, scenery = parts_of(state)
            if scenery != scenery_checksum(self._storage):
                raise EcsError(
                    "this match was played among other scenery; adopt it in a world of its own game"
                )
            self._storage.kinds.register(kind for values in tables for kind in values)
            self._storage.kinds.register(kind for kind, _ in events)
            row = len(self)
            for values in tables:
                members = _at_row(values[Member], row)
                self._storage.spawn(len(members), values | {Member: members})
            for kind, (sender, records) in events:
                self._events.add(kind, _at_row(records, row), sender)
            return int(self.ids[row])

    def _check_nothing_pending(self, action: str) -> None:
        self._access.check_between_ticks(action)
        if len(self._state.queue):
            raise EcsError(f"cannot {action} while commands are queued; call world.flush() first")

    def _scenery_count(self) -> int:
        return sum(table.count for table in self._storage.filled(Scenery))


def _at_row(records: Array, row: int) -> Array:
    moved = records.copy()
    moved["match"] = row
    return moved
