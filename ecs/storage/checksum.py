"""Checksums: 64 bits of BLAKE2b over a canonical form of the data.

The canonical form has no padding bytes, one zero and one NaN, so equal values give equal checksums
on every little-endian machine.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import blake2b
from typing import Any

import numpy as np

from ecs.schema.component import fields_of
from ecs.schema.fields import Array
from ecs.schema.identity import Entity, Member, Scenery
from ecs.storage.events import Batches, joined
from ecs.storage.queue import Command
from ecs.storage.storage import Storage
from ecs.storage.table import Table


@cache
def _layout(dtypes: tuple[np.dtype[Any], ...]) -> tuple[Array, list[tuple[slice, str]]]:
    """For records laid side by side, list the bytes that are no padding, with the floats first.

    Also return where in that list each type of float lies.
    """
    places: dict[str, list[int]] = {"d": [], "f": [], "other": []}
    start = 0
    for dtype in dtypes:
        for field, offset, *_ in dtype.fields.values() if dtype.fields else [(dtype, 0)]:
            found = places.get(field.base.char, places["other"])
            found += range(start + offset, start + offset + field.itemsize)
        start += dtype.itemsize
    doubles, singles, others = places.values()
    spans = [(slice(0, len(doubles)), "d"), (slice(len(doubles), len(doubles + singles)), "f")]
    return np.array(doubles + singles + others), [each for each in spans if places[each[1]]]


def canonical(count: int, columns: Iterable[Array]) -> Array:
    """Turn flat columns, of numbers or of records, into one row of bytes for each of `count`."""
    given = [np.ascontiguousarray(column) for column in columns]
    if not (count and given):
        return np.empty((count, 0), np.uint8)
    places, spans = _layout(tuple([column.dtype for column in given]))
    side_by_side = [column.view(np.uint8).reshape(count, -1) for column in given]
    rows: Array = np.concatenate(side_by_side, axis=1).take(places, axis=1)
    for span, char in spans:
        floats = rows[:, span].view(char)
        floats[floats != floats] = np.nan
        floats += 0  # -0.0 + 0 is 0.0
    return rows


class Digest:
    """A running checksum of labelled arrays."""

    def __init__(self) -> None:
        self._hash = blake2b(digest_size=8)

    def add(self, label: str, data: Array) -> None:
        self._hash.update(f"{label}:{len(data)};".encode())
        self._hash.update(data.tobytes())

    def add_columns(self, label: str, columns: list[Array]) -> None:
        self.add(label, canonical(len(columns[0]) if columns else 0, columns))

    def value(self) -> int:
        return int.from_bytes(self._hash.digest(), "little")


def _portable(table: Table, rows: Array) -> Array:
    """Return canonical rows of a table, less the ids and match rows that differ between worlds."""
    columns = [
        column.take(rows)["serial"] if kind is Member else column.take(rows)
        for kind, column in table.columns.items()
        if kind is not Entity
    ]
    return canonical(len(rows), columns)


def flat_events(batches: Batches) -> Iterator[tuple[str, Array, Array]]:
    """Yield the name, senders and copied records of each class of event, whatever the batching."""
    for kind in sorted(batches, key=lambda kind: kind.__name__):
        if batches[kind]:
            senders, parts = zip(*batches[kind], strict=True)
            lengths = [len(part) for part in parts]
            yield kind.__name__, np.array(senders, np.int32).repeat(lengths), joined(kind, parts)


def scenery_checksum(storage: Storage) -> int:
    digest = Digest()
    for table in storage.filled(Scenery):
        digest.add(table.name, _portable(table, np.arange(table.count)))
    return digest.value()


def _sections(
    storage: Storage, events: Batches, wanted: Array
) -> Iterator[tuple[str, Array, Array]]:
    """Yield a label, sorted match rows and canonical rows for each table and class of event.

    Only what lies in the `wanted` matches is worked out.
    """
    for table in storage.filled(Member):
        match = table.records(Member)["match"]
        (rows,) = wanted.take(match).nonzero()
        yield table.name, match[rows], _portable(table, rows)
    for name, senders, records in flat_events(events):
        (rows,) = wanted.take(records["match"]).nonzero()
        if len(rows):
            rows = rows[records["match"][rows].argsort(kind="stable")]
            match = records["match"][rows]
            records["match"] = 0
            yield name, match, canonical(len(rows), [senders[rows], records.take(rows)])


def match_checksums(storage: Storage, events: Batches, rows: Array) -> list[int]:
    """Return the checksum of the match at each row: of its entities, and of its events."""
    if not len(rows):
        return []
    wanted = np.zeros(storage.match_count() + 2, np.bool_)  # The last two: CLOSED and NO_MATCH.
    wanted[rows] = True
    digests = [Digest() for _ in range(len(rows))]
    for label, match, data in _sections(storage, events, wanted):
        starts, ends = match.searchsorted(rows).tolist(), match.searchsorted(rows, "right").tolist()
        for digest, start, end in zip(digests, starts, ends, strict=True):
            if end > start:
                digest.add(label, data[start:end])
    return [digest.value() for digest in digests]


def world_checksum(storage: Storage, events: Batches, commands: list[Command]) -> int:
    digest, entities = Digest(), storage.entities
    digest.add(f"ids of generation {entities.generation}", entities.ids[: entities.used])
    digest.add("free", entities.free[: entities.free_count])
    for table in storage.filled():
        digest.add_columns(table.name, [table.records(kind) for kind in table.columns])
    for name, senders, records in flat_events(events):
        digest.add_columns(name, [senders, records])
    for verb, ids, values in commands:
        digest.add_columns(verb, [ids])
        for kind, records in values.items():
            digest.add_columns(kind.__name__, [records] if fields_of(kind) else [])
    return digest.value()
