"""Checksums: 64 bits of BLAKE2b over the canonical bytes that `c/checksum.c` writes."""

from collections.abc import Callable
from hashlib import blake2b

from ecs.extension import ffi, lib
from ecs.storage.storage import Storage


def _checksum(storage: Storage, write: Callable[..., int], *arguments: int) -> int:
    with storage.sealed:
        output = lib.ecs_output(storage.c)
        if status := write(storage.c, *arguments, output):
            storage.refuse(status)
        data = ffi.buffer(output.data, output.size)
        return int.from_bytes(blake2b(data, digest_size=8).digest(), "little")


def scenery_checksum(storage: Storage) -> int:
    """Return the scenery's checksum, which is worked out once for as long as the scenery stands."""
    with storage.holding:
        if storage.scenery.checksum is None:
            storage.scenery.checksum = _checksum(storage, lib.ecs_scenery_bytes)
        return storage.scenery.checksum


def match_checksums(storage: Storage, ids: list[int]) -> list[int]:
    """Return the checksum of each match: of its entities, and of its events."""
    return [_checksum(storage, lib.ecs_match_bytes, each) for each in ids]


def world_checksum(storage: Storage) -> int:
    return _checksum(storage, lib.ecs_world_bytes)
