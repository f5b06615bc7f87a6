"""Reads and sends whole batches of datagrams, with one call into C for each."""

import socket
import sys
from collections.abc import Callable
from contextlib import suppress

from net.counts import Counts
from net.native import ffi, lib
from net.native.batch import Batch
from net.transport.ports import EVERYWHERE

RECEIVE_BUFFER = 4 * 1024 * 1024
READ_AT_ONCE = 512
"""Datagrams that a server reads in one call, so that a flood cannot delay the next tick."""
SO_MEMINFO = 55
"""A Linux socket option with nine 32-bit counters. The last is of packets lost to a full buffer."""


class Reader:
    """Reads non-blocking UDP sockets, by their descriptors. It skips those that are negative."""

    def __init__(self, sockets: list[int]) -> None:
        self.datagrams = Batch()
        """The row of each datagram is the index of its socket."""
        self.watch(sockets)

    def watch(self, sockets: list[int]) -> None:
        self._sockets = ffi.new("int64_t[]", sockets)

    def read(self, most: int) -> int:
        """Replace `datagrams` with up to `most` from each socket, and return their bytes."""
        self.datagrams.clear()
        size: int = lib.bn_receive(self._sockets, len(self._sockets), most, self.datagrams.c)
        return size


def send_all(datagrams: Batch) -> tuple[int, int]:
    """Send and empty a batch. Return the bytes sent, and the number of datagrams that were not."""
    if not len(datagrams):
        return 0, 0
    failed = ffi.new("uint32_t *")
    return lib.bn_send(datagrams.c, failed), failed[0]


class DatagramListener:
    """One of the server's UDP sockets. `take` is given what has come, and the time."""

    def __init__(
        self, udp: socket.socket, counts: Counts, take: Callable[[Batch, float], object]
    ) -> None:
        self.socket, self._counts, self._take = udp, counts, take
        self._reader, self._overflowed = Reader([udp.fileno()]), 0
        with suppress(OSError):  # Linux caps the size, and other systems refuse it.
            udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER)
        if udp.getsockname()[0] in EVERYWHERE:
            lib.bn_report_called(udp.fileno(), udp.family == socket.AF_INET6)

    def on_ready(self, now: float) -> bool:
        """Read some datagrams, and tell whether more may wait."""
        self._counts.bytes_in += self._reader.read(READ_AT_ONCE)
        more = len(self._reader.datagrams) == READ_AT_ONCE
        self._take(self._reader.datagrams, now)
        return more

    def count_overflow(self) -> None:
        """Count the datagrams that Linux has dropped because the socket's buffer was full."""
        if sys.platform == "linux":
            with suppress(OSError):
                figures = self.socket.getsockopt(socket.SOL_SOCKET, SO_MEMINFO, 36)
                overflowed = int.from_bytes(figures[32:], sys.byteorder)
                self._counts.dropped_datagrams += (overflowed - self._overflowed) % 2**32
                self._overflowed = overflowed
