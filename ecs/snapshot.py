"""Snapshots: the bytes of every array that decides a world's future, copied into one buffer."""

from collections.abc import Iterator

import numpy as np

from ecs.commands import Command
from ecs.errors import EcsError
from ecs.events import Batches
from ecs.fields import Array
from ecs.storage import Storage


def _bytes_in_use(storage: Storage) -> Iterator[Array]:
    entities = storage.entities
    for array in (entities.ids, entities.table, entities.row):
        yield array[: entities.used].view(np.uint8)
    yield entities.free[: entities.free_count].view(np.uint8)
    for table in storage.numbered:
        if table.count:
            for column in table.columns.values():
                yield column[: table.count].view(np.uint8)


class Snapshot:
    """A world at one moment, for `world.restore()` on that same world. Its contents are private."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._buffer: Array = np.empty(0, np.uint8)
        self._counts: list[int] = []
        self._slots = (1, 0)
        self._generation = 0
        # Queued commands and sent events never change, so they are shared rather than copied.
        self._events: Batches = {}
        self._commands: list[Command] = []

    def _check_owner(self, storage: Storage) -> None:
        if storage is not self._storage:
            raise EcsError(
                "this snapshot is of another world; to move a match, use world.matches.export()"
            )

    def _save(self, events: Batches, commands: list[Command]) -> None:
        storage = self._storage
        parts = list(_bytes_in_use(storage))
        size = sum(map(len, parts))
        if size > len(self._buffer):
            self._buffer = np.empty(size + size // 8, np.uint8)
        np.concatenate(parts, out=self._buffer[:size])
        self._counts = [table.count for table in storage.numbered]
        self._slots = (storage.entities.used, storage.entities.free_count)
        self._generation = storage.entities.generation
        self._events, self._commands = dict(events), list(commands)

    def _load(self) -> tuple[Batches, list[Command]]:
        storage = self._storage
        storage.begin_change()
        storage.entities.reserve(*self._slots)
        storage.entities.used, storage.entities.free_count = self._slots
        storage.entities.generation = self._generation
        for number, table in enumerate(storage.numbered):
            table.resize(self._counts[number] if number < len(self._counts) else 0)
        start = 0
        for part in _bytes_in_use(storage):
            part[:] = self._buffer[start : start + len(part)]
            start += len(part)
        return dict(self._events), list(self._commands)
