"""The invariants of a world's storage, checked one by one."""

import numpy as np

from ecs.errors import EcsError
from ecs.schema.event import CLOSED
from ecs.schema.identity import Match, Member
from ecs.storage.entities import SLOT_MASK
from ecs.storage.events import Batches
from ecs.storage.storage import Storage


def _require(holds: object, invariant: str) -> None:
    if not holds:
        raise EcsError(f"the world is corrupt; this no longer holds: {invariant}")


def validate_index(storage: Storage) -> None:
    entities = storage.entities
    for table in storage.tables:
        slots = table.ids & SLOT_MASK
        _require(entities.alive(table.ids).all(), f"every row of {table.name} is alive")
        _require(
            (entities.table[slots] == table.number).all()
            and (entities.row[slots] == np.arange(table.count)).all(),
            f"the index points at each row of {table.name}",
        )
        _require(
            all(len(column) >= table.count for column in table.columns.values()),
            f"every column of {table.name} has all its rows",
        )
    ids = entities.ids[: entities.used]
    _require(
        (ids > 0).sum() == sum(table.count for table in storage.tables),
        "every living id has a row",
    )
    reusable = np.flatnonzero(ids < -1)
    _require(
        np.array_equal(np.sort(entities.free[: entities.free_count]), reusable),
        "every dead slot is on the free list once",
    )


def validate_matches(storage: Storage, events: Batches) -> None:
    count = storage.match_count()
    next_serial = np.zeros(count, np.int64)
    for table in storage.filled(Member):
        rows = table.records(Member)["match"]
        _require(((rows >= 0) & (rows < count)).all(), f"{table.name} names open matches")
        _require((np.diff(table.keys()) > 0).all(), f"{table.name} is sorted by match and serial")
        if Match in table.kinds:
            next_serial[rows] = table.records(Match)["next_serial"]
    _require(next_serial.all(), "every match row has a match")
    keys = [np.empty(0, np.int64)]
    for table in storage.filled(Member):
        members = table.records(Member)
        _require(
            (members["serial"] < next_serial[members["match"]]).all(),
            f"the serials of {table.name} have been given out",
        )
        keys.append(table.keys())
    _require(np.diff(np.sort(np.concatenate(keys))).all(), "no serial is used twice in a match")
    for kind, batches in events.items():
        for _, records in batches:
            _require(
                ((records["match"] >= CLOSED) & (records["match"] < count)).all(),
                f"{kind.__name__} events name open matches",
            )
