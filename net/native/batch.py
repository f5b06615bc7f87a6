"""Many datagrams or messages in one buffer, so that one call into C handles them all."""

from collections.abc import Iterator
from struct import Struct
from typing import Any

from net.native import ffi, lib

_SPAN = Struct("iII")


def new_table(kind: str, free: Any) -> Any:
    """Return an empty C structure, whose contents are freed along with it."""
    return ffi.gc(ffi.new(f"{kind} *"), free)


def check_memory(allocated: object) -> None:
    """Take the result of a C function that answers 0 when it cannot allocate."""
    if not allocated:
        raise MemoryError


class Batch:
    """Each item has bytes, the row that it is from or for, and perhaps a network address."""

    __slots__ = ("c",)

    def __init__(self) -> None:
        self.c = new_table("bn_batch", lib.bn_batch_free)

    def __len__(self) -> int:
        count: int = self.c.count
        return count

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        """Yield each item's row and bytes, as they were when this was called."""
        data, spans = ffi.buffer(self.c.data, self.c.size)[:], self.c.count * _SPAN.size
        items = _SPAN.iter_unpack(ffi.buffer(self.c.spans, spans)[:])
        return ((row, data[start:end]) for row, start, end in items)

    def add(self, row: int, data: bytes, address: Any = ffi.NULL) -> None:
        check_memory(lib.bn_batch_add(self.c, row, data, len(data), address))

    def take(self) -> list[tuple[int, bytes]]:
        """Return each item's row and bytes, and leave the batch empty."""
        items = list(self) if self.c.count else []
        self.clear()
        return items

    def clear(self) -> None:
        self.c.count = self.c.size = 0
