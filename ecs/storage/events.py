"""Events: rows of data that systems send to each other and to the view.

Every system sees every event exactly once. Those after the sender see it in the same tick; the
sender and those before it see it in the next. Between ticks, the last tick's events can be read.
No reader keeps a cursor, so there is none for a rollback to leave behind.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ecs.schema.component import from_records
from ecs.schema.event import CLOSED, NO_MATCH, Event, EventT
from ecs.schema.fields import Array

BETWEEN_TICKS = 2**31 - 1


class Batch(NamedTuple):
    """Records that never change, and the place in the schedule of the system that sent them."""

    sender: int
    records: Array


Batches = dict[type[Event], tuple[Batch, ...]]
"""Batches by event class, each match's oldest first. Snapshots share them without a copy."""


def joined(kind: type[Event], parts: Sequence[Array]) -> Array:
    """Copy records end to end, as bytes, which spares numpy comparing their fields."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(kind.dtype)


class Events:
    def __init__(self) -> None:
        self.current: Batches = {}
        self.previous: Batches = {}
        self.place = BETWEEN_TICKS
        self._none: dict[type[Event], Event] = {}

    def begin_tick(self) -> None:
        self.previous, self.current = self.current, {}

    def end_tick(self) -> None:
        self.previous = {}
        self.place = BETWEEN_TICKS

    def add(self, kind: type[Event], batch: Batch) -> None:
        if len(batch.records):
            self.current[kind] = (*self.current.get(kind, ()), batch)

    def mark(self) -> Batches:
        """Return how far sending has come in this tick, for `keep_where`."""
        return dict(self.current)

    def keep_where(self, mask: Array, mark: Batches) -> None:
        """Of the events sent since `mark`, drop those in whose match row `mask` is false."""
        for kind, batches in self.current.items():
            earlier = mark.get(kind, ())
            if batches is not earlier:
                new = [Batch(at, each[mask[each["match"]]]) for at, each in batches[len(earlier) :]]
                self.current[kind] = (*earlier, *(batch for batch in new if len(batch.records)))

    def read(self, kind: type[EventT], closed: bool) -> EventT:
        """Return what the running system has not yet seen, oldest first."""
        place = self.place
        parts = [records for sender, records in self.previous.get(kind, ()) if sender >= place]
        parts += [
            records
            for sender, records in self.current.get(kind, ())
            if sender < place or place == BETWEEN_TICKS
        ]
        if not parts:
            if kind not in self._none:
                self._none[kind] = kind.blank(0)
            return self._none[kind]  # type: ignore[return-value]
        records = parts[0] if len(parts) == 1 else joined(kind, parts)
        if kind.outlives_match and not closed and place != BETWEEN_TICKS:
            # A rule that indexed its columns with CLOSED would reach into another match.
            records = records[records["match"] != CLOSED]
        records.setflags(write=False)
        return from_records(kind, records)

    def renumber(self, new_rows: Array) -> None:
        """Follow matches to their new rows. A match that has closed has the new row CLOSED."""
        # Indexed from the end, the two extra entries map CLOSED and NO_MATCH to themselves.
        lookup = np.concatenate([new_rows, [CLOSED, NO_MATCH]])
        for batches in (self.previous, self.current):
            for kind, old in list(batches.items()):
                kept = []
                for sender, records in old:
                    moved = records.copy()
                    moved["match"] = lookup[records["match"]]
                    moved = moved if kind.outlives_match else moved[moved["match"] != CLOSED]
                    if len(moved):
                        kept.append(Batch(sender, moved))
                batches[kind] = tuple(kept)
