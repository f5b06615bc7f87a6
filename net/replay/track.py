"""One block of a replay's track, as states of today's game."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ecs import Array, Event, MatchState, Member
from ecs.internal import Kind, MatchContents, MemoryBudget, SentEvents, Values
from net.replay import blocks, sheets


class _Table(NamedTuple):
    """A sheet's records, tick after tick."""

    values: Values
    starts: Array
    """The first row of each tick, and then the end."""
    added: Values
    """One record of each component that its entities have gained since it was recorded."""


class TrackBlock:
    """`fresh` is a match that today's set-up has just made."""

    def __init__(
        self, chunk: blocks.Chunk[sheets.Sheet], classes: Mapping[str, Kind], fresh: MatchContents
    ) -> None:
        budget = MemoryBudget(blocks.LARGEST_IN_MEMORY)

        def read(sheet: sheets.Sheet) -> _Table:
            return _Table(sheets.read(sheet, classes, budget), np.cumsum([0, *sheet.rows]), {})

        for sheet in chunk.tables:
            if not sheet.components.get(Member.__name__):
                raise ValueError("a table has no members")
        self._tables, self._events = [*map(read, chunk.tables)], [*map(read, chunk.events)]
        self._scenery = fresh.scenery
        _add_new_components(self._tables, fresh.tables, budget)

    def state(self, tick: int) -> MatchState:
        """Return the match after one of the block's ticks, counted from 0."""
        events = [
            SentEvents(kind, 0, records)
            for values in _at(self._events, tick)
            for kind, records in values.items()
            if issubclass(kind, Event)
        ]
        return MatchContents([*_at(self._tables, tick)], events, self._scenery).to_state()


def _at(tables: list[_Table], tick: int) -> Iterator[Values]:
    for values, starts, added in tables:
        start, end = starts[tick : tick + 2].tolist()
        if end > start:
            yield added | {kind: records[start:end] for kind, records in values.items()}


def _add_new_components(tables: list[_Table], fresh: list[Values], budget: MemoryBudget) -> None:
    """Give recorded entities the components that today's set-up adds to them, at their first value.

    A table of the set-up that the recording lacks is taken to have grown from the first recorded
    one that has some of its components and no others, and the same entities.
    """
    recorded = {frozenset(table.values) for table in tables}
    unchanged = {frozenset(values) for values in fresh}
    for today in fresh:
        if frozenset(today) in recorded:
            continue
        for values, starts, added in tables:
            has_grown = values.keys() < today.keys() and frozenset(values) not in unchanged
            if has_grown and not added and _same_entities(values, today):
                for kind in today.keys() - values.keys():
                    budget.spend(kind, int(np.diff(starts).max()))
                    added[kind] = today[kind][:1]
                break


def _same_entities(recorded: Values, today: Values) -> bool:
    serials = np.unique(recorded[Member]["serial"])
    if np.isin(serials, today[Member]["serial"]).all():
        return True
    # Serials shift when set-up spawns more, so equally many with a component in common will do.
    return len(recorded) > 1 and len(serials) == len(today[Member])
