"""Snapshots: all that decides a world's future. Scenery is shared, and the rest is one buffer."""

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
        storage = self._storage
        with storage.sealed:
            storage.scenery.in_snapshot = True
            size = lib.ecs_snapshot(storage.c, self._buffer, self._capacity)
            if size < 0:
                storage.refuse(size)
            if size > self._capacity:
                buffer = np.empty(size + size // 8, np.uint8)
                self._buffer, self._capacity = ffi.from_buffer(buffer), len(buffer)
                lib.ecs_snapshot(storage.c, self._buffer, self._capacity)
            self._scenery = storage.scenery


def _check(snapshot: object, storage: Storage) -> None:
    if not isinstance(snapshot, Snapshot):
        raise EcsError(f"expected what world.snapshot() returned, but got {snapshot!r:.60}")
    if snapshot._storage is not storage:
        raise EcsError(
            "this snapshot is of another world; to move a match, use world.matches.export()"
        )


def take_snapshot(storage: Storage, into: Snapshot | None = None) -> Snapshot:
    """Take a snapshot, even in the middle of a tick, where `World.snapshot` refuses."""
    if into is None:
        return Snapshot(storage)
    _check(into, storage)
    into._save()
    return into


def restore_snapshot(storage: Storage, snapshot: Snapshot) -> None:
    _check(snapshot, storage)
    with storage.sealed:
        if snapshot._scenery is storage.scenery:
            lib.ecs_restore(storage.c, snapshot._buffer, ffi.NULL)
        else:
            storage.retire_scenery()
            lib.ecs_restore(storage.c, snapshot._buffer, snapshot._scenery.copy)
            storage.scenery = snapshot._scenery
        storage.sync()
