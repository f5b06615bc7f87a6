"""Snapshots: the bytes of every array that decides a world's future, copied into one buffer."""

from itertools import chain, repeat

import numpy as np

from ecs.errors import EcsError
from ecs.storage.events import Batches
from ecs.storage.queue import Command
from ecs.storage.storage import Storage


def _bytes_in_use(storage: Storage) -> list[memoryview]:
    entities = storage.entities
    index = [array[: entities.used] for array in (entities.ids, entities.table, entities.row)]
    parts = [array.view(np.uint8).data for array in (*index, entities.free[: entities.free_count])]
    for table in storage.numbered:
        if table.count:
            parts += table.bytes_in_use()
    return parts


class Snapshot:
    """A world at one moment, for `world.restore()` on that same world. Its contents are private."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._buffer = np.empty(0, np.uint8).data
        self._counts: list[int] = []
        self._slots = (1, 0)
        self._generation = 0
        # Queued commands and sent events never change, so they are shared rather than copied.
        self._events: Batches = {}
        self._commands: list[Command] = []


def check_snapshot(snapshot: object, storage: Storage) -> None:
    if not isinstance(snapshot, Snapshot):
        raise EcsError(f"expected what world.snapshot() returned, but got {snapshot!r:.60}")
    if snapshot._storage is not storage:
        raise EcsError(
            "this snapshot is of another world; to move a match, use world.matches.export()"
        )


def save_snapshot(snapshot: Snapshot, events: Batches, commands: list[Command]) -> None:
    storage = snapshot._storage
    parts = _bytes_in_use(storage)
    size = sum(map(len, parts))
    if size > len(snapshot._buffer):
        snapshot._buffer = np.empty(size + size // 8, np.uint8).data
    buffer, end = snapshot._buffer, 0
    for part in parts:
        start, end = end, end + len(part)
        buffer[start:end] = part
    snapshot._counts = [table.count for table in storage.numbered]
    snapshot._slots = (storage.entities.used, storage.entities.free_count)
    snapshot._generation = storage.entities.generation
    snapshot._events, snapshot._commands = dict(events), list(commands)


def load_snapshot(snapshot: Snapshot) -> tuple[Batches, list[Command]]:
    storage = snapshot._storage
    storage.begin_change()
    storage.entities.reserve(*snapshot._slots)
    storage.entities.used, storage.entities.free_count = snapshot._slots
    storage.entities.generation = snapshot._generation
    counts = chain(snapshot._counts, repeat(0))  # A table made since the snapshot had no rows.
    for table, count in zip(storage.numbered, counts, strict=False):
        table.resize(count)
    buffer, end = snapshot._buffer, 0
    for part in _bytes_in_use(storage):
        start, end = end, end + len(part)
        part[:] = buffer[start:end]
    return dict(snapshot._events), list(snapshot._commands)
