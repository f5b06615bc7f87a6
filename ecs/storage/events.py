"""Events: rows of data that systems send to each other and to the view.

Every system sees every event exactly once. Systems after the sender see it in the same tick; the
sender and earlier systems see it in the next. Between ticks, the last tick's events can be read.
C keeps the events, and this module hands out copies.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ecs.extension import ffi, lib
from ecs.schema.component import from_records
from ecs.schema.event import Event, EventT
from ecs.schema.fields import Array
from ecs.storage.storage import Storage

BETWEEN_TICKS: int = lib.ECS_BETWEEN_TICKS


class Batch(NamedTuple):
    """Records, and the place in the schedule of the system that sent them."""

    sender: int
    records: Array


class Sent(NamedTuple):
    """This tick's events of one class, in the order of their sending."""

    kind: type[Event]
    senders: Array
    records: Array

    def batches(self, wanted: Array | slice = slice(None)) -> Iterator[Batch]:
        """Yield the wanted events, split wherever their sender changes."""
        senders, records = self.senders[wanted], self.records[wanted]
        starts = np.flatnonzero(np.diff(senders, prepend=-1)).tolist()
        for start, end in zip(starts, [*starts[1:], len(senders)], strict=False):
            yield Batch(senders.item(start), records[start:end])


class Events:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._c, self._kinds = storage, storage.c, storage.kinds
        self._none: dict[type[Event], Event] = {}

    def add(self, kind: type[Event], records: Array, sender: int | None = None) -> None:
        """Send events from a place in the schedule; by default, the running system's."""
        number, place = self._kinds.number(kind), self._c.place if sender is None else sender
        if len(records):
            with self._storage.sealed:
                status = lib.ecs_send(
                    self._c, number, place, ffi.from_buffer(records), len(records)
                )
            self._storage.check(status)

    def sent(self) -> Iterator[Sent]:
        """Yield this tick's events, class by class in order of name."""
        c = self._c
        for number in ffi.unpack(c.event_kinds, c.event_kind_count) if c.event_kind_count else ():
            kind, events = self._kinds.listed[number], c.kinds[number].current
            if events.count:
                assert issubclass(kind, Event)
                senders = ffi.buffer(events.senders, 4 * events.count)[:]
                records = ffi.unpack(events.records, events.count * kind.dtype.itemsize)
                yield Sent(
                    kind, np.frombuffer(senders, np.int32), np.frombuffer(records, kind.dtype)
                )

    def mark(self) -> list[int]:
        """Return how many events of each class this tick has sent, for `keep_where`."""
        return [self._c.kinds[number].current.count for number in range(self._c.kind_count)]

    def keep_where(self, mask: Array, mark: list[int]) -> None:
        """Drop each event that was sent since `mark`, if `mask` is false at its match row."""
        for kind, _, records in self.sent():
            number = self._kinds.numbers[kind]
            first = mark[number] if number < len(mark) else 0
            keep = mask[records["match"][first:]]
            lib.ecs_keep_events(self._c, number, first, ffi.from_buffer("bool[]", keep))

    def take(self, kind: type[EventT], mark: list[int]) -> EventT:
        """Remove and return the events of a class that were sent since `mark`."""
        number = self._kinds.number(kind)
        first, events = mark[number] if number < len(mark) else 0, self._c.kinds[number].current
        records = np.empty(events.count - first, kind.dtype)
        if len(records):
            ffi.memmove(records, events.records + first * records.itemsize, records.nbytes)
            lib.ecs_keep_events(self._c, number, first, ffi.new("bool[]", len(records)))
        return from_records(kind, records)

    def read(self, kind: type[EventT], closed: bool) -> EventT:
        """Return the events that the running system has not yet seen, oldest first."""
        number = self._kinds.numbers.get(kind)
        with self._storage.reading:
            if number and (count := lib.ecs_unseen_events(self._c, number, bool(closed), ffi.NULL)):
                records = np.empty(count, kind.dtype)
                lib.ecs_unseen_events(self._c, number, bool(closed), ffi.from_buffer(records))
                records.setflags(write=False)
                return from_records(kind, records)
        if kind not in self._none:
            self._none[kind] = kind.blank(0)
        return self._none[kind]  # type: ignore[return-value]
