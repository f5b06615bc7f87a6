"""Snapshots: all that decides a world's future, copied into one buffer."""

import numpy as np

from ecs.errors import EcsError
from ecs.extension import ffi, lib
from ecs.storage.storage import Storage


class Snapshot:
    """A world at one moment, for `world.restore()` on that same world. Its contents are private."""

    def __init__(self, storage: Storage) -> None:
        self._storage, self._buffer, self._capacity = storage, ffi.NULL, 0
        self._save()

    def _save(self) -> None:
        with self._storage.sealed:
            size = lib.ecs_snapshot(self._storage.c, self._buffer, self._capacity)
            if size > self._capacity:
                buffer = np.empty(size + size // 8, np.uint8)
                self._buffer, self._capacity = ffi.from_buffer(buffer), len(buffer)
                lib.ecs_snapshot(self._storage.c, self._buffer, self._capacity)


def _check(snapshot: object, storage: Storage) -> None:
    if not isinstance(snapshot, Snapshot):
        raise EcsError(f"expected what world.snapshot() returned, but got {snapshot!r:.60}")
    if snapshot._storage is not storage:
        raise EcsError(
            "this snapshot is of another world; to move a match, use world.matches.export()"
        )


def take_snapshot(storage: Storage, into: Snapshot | None = None) -> Snapshot:
    """Unlike `World.snapshot`, this is allowed in the middle of a tick."""
    if into is None:
        return Snapshot(storage)
    _check(into, storage)
    into._save()
    return into


def restore_snapshot(storage: Storage, snapshot: Snapshot) -> None:
    _check(snapshot, storage)
    with storage.sealed:
        lib.ecs_restore(storage.c, snapshot._buffer)
        storage.sync()
