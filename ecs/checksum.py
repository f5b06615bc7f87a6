"""Checksums: 64 bits of BLAKE2b over a canonical form of the data.

The canonical form has no padding bytes, one zero and one NaN, and is little-endian, so equal
values give equal checksums on every machine.
"""

from collections.abc import Iterable, Iterator
from hashlib import blake2b

import numpy as np

from ecs.events import Batches
from ecs.fields import Array
from ecs.identity import Entity, Member, Scenery
from ecs.storage import Storage
from ecs.table import Table


def canonical(count: int, columns: Iterable[Array]) -> Array:
    """Lay columns side by side, as one row of bytes for each of `count` rows."""
    parts = []
    for column in columns:
        plain = column
        if column.dtype.kind == "f":
            plain = np.where(column != column, np.nan, column + 0)  # -0.0 + 0 is 0.0
        little = np.ascontiguousarray(plain, column.dtype.newbyteorder("<"))
        parts.append(little.reshape(count, -1).view(np.uint8))
    return np.concatenate(parts, axis=1) if parts else np.empty((count, 0), np.uint8)


def fields_of(records: Array) -> list[Array]:
    return [records[name] for name in records.dtype.names or ()]


class Digest:
    """A running checksum of labelled arrays."""

    def __init__(self) -> None:
        self._hash = blake2b(digest_size=8)

    def add(self, label: str, data: Array) -> None:
        self._hash.update(f"{label}:{len(data)};".encode())
        self._hash.update(data.tobytes())

    def add_columns(self, label: str, columns: list[Array]) -> None:
        count = len(columns[0]) if columns else 0
        self.add(label, canonical(count, columns if count else ()))

    def value(self) -> int:
        return int.from_bytes(self._hash.digest(), "little")


def _portable(table: Table) -> Array:
    """Return a table's canonical rows, less the ids and match rows that differ between worlds."""
    columns = []
    for kind in table.columns:
        if kind is Member:
            columns.append(table.records(kind)["serial"])
        elif kind is not Entity:
            columns += fields_of(table.records(kind))
    return canonical(table.count, columns)


def flat_events(batches: Batches) -> Iterator[tuple[str, Array, Array]]:
    """Yield the name, senders and records of each class of event, whatever the batching was."""
    for kind in sorted(batches, key=lambda kind: kind.__name__):
        if batches[kind]:
            senders, parts = zip(*batches[kind], strict=True)
            lengths = [len(part) for part in parts]
            yield (
                kind.__name__,
                np.repeat(np.array(senders, np.int32), lengths),
                np.concatenate(parts),
            )


def scenery_checksum(storage: Storage) -> int:
    digest = Digest()
    for table in storage.filled(Scenery):
        digest.add(table.name, _portable(table))
    return digest.value()


def match_checksums(storage: Storage, events: Batches, rows: Array) -> list[int]:
    """Return the checksum of the match at each row: of its entities, and of its events."""
    sections = [
        (table.name, table.records(Member)["match"], _portable(table))
        for table in storage.filled(Member)
    ]
    for name, senders, records in flat_events(events):
        order = np.argsort(records["match"], kind="stable")
        match, *payload = fields_of(records[order])
        sections.append((name, match, canonical(len(order), [senders[order], *payload])))
    digests = [Digest() for _ in rows]
    for label, match, data in sections:
        starts = np.searchsorted(match, rows).tolist()
        ends = np.searchsorted(match, rows, side="right").tolist()
        for digest, start, end in zip(digests, starts, ends, strict=True):
            if end > start:
                digest.add(label, data[start:end])
    return [digest.value() for digest in digests]
