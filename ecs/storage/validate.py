"""The invariants of a world's storage, checked one by one."""

import numpy as np

from ecs.errors import EcsError
from ecs.extension import lib
from ecs.schema.event import CLOSED
from ecs.schema.identity import Match, Member
from ecs.storage.events import Events
from ecs.storage.ids import LAST_SERIAL, SLOT_MASK
from ecs.storage.queue import CommandQueue
from ecs.storage.storage import Storage


def _require(holds: object, invariant: str) -> None:
    if not holds:
        raise EcsError(f"the world is corrupt; this no longer holds: {invariant}")


def validate_index(storage: Storage) -> None:
    index, free, _ = storage.index()
    for table in storage.tables:
        slots = table.ids & SLOT_MASK
        _require(storage.alive(table.ids).all(), f"every row of {table.name} is alive")
        _require(
            (index["table"][slots] == table.number).all()
            and (index["row"][slots] == np.arange(table.count)).all(),
            f"the index points at each row of {table.name}",
        )
        _require(
            all(len(column) >= table.count for column in table.columns.values()),
            f"every column of {table.name} has all its rows",
        )
    ids = index["id"]
    _require(
        (ids > 0).sum() == sum(table.count for table in storage.tables),
        "every living id has a row",
    )
    reusable = np.flatnonzero(ids < -1)
    _require(
        np.array_equal(np.sort(free), reusable),
        "every dead slot is on the free list once",
    )


def validate_matches(storage: Storage, events: Events) -> None:
    count = storage.match_count()
    next_serial = np.zeros(count, np.int64)
    for table in storage.filled(Member):
        rows = table.records(Member)["match"]
        _require(((rows >= 0) & (rows < count)).all(), f"{table.name} names open matches")
        _require((np.diff(table.keys()) > 0).all(), f"{table.name} is sorted by match and serial")
        if Match in table.kinds:
            next_serial[rows] = table.records(Match)["next_serial"]
    _require(next_serial.all(), "every match row has a match")
    for _, ids, _, serial in CommandQueue(storage).commands():
        if serial == lib.ECS_SPAWNED_EARLY and storage.alive(ids).all():
            next_serial[storage.addresses(ids)[0]] = LAST_SERIAL + 1  # Stale until the flush.
    keys = [np.empty(0, np.int64)]
    for table in storage.filled(Member):
        members = table.records(Member)
        _require(
            (members["serial"] < next_serial[members["match"]]).all(),
            f"the serials of {table.name} have been given out",
        )
        keys.append(table.keys())
    _require(np.diff(np.sort(np.concatenate(keys))).all(), "no serial is used twice in a match")
    for kind, _, records in events.sent():
        _require(
            ((records["match"] >= CLOSED) & (records["match"] < count)).all(),
            f"{kind.__name__} events name open matches",
        )
