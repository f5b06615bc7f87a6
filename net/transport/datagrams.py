"""Reads and sends whole batches of datagrams, with one call into C for each."""

from typing import Any

from net.native import ffi, lib
from net.native.batch import Batch

_HOST_BYTES = 46
"""INET6_ADDRSTRLEN."""


class Reader:
    """Reads non-blocking UDP sockets, by their descriptors. It skips those that are negative."""

    def __init__(self, sockets: list[int]) -> None:
        self.datagrams = Batch()
        """The row of each is the index of its socket."""
        self.watch(sockets)

    def watch(self, sockets: list[int]) -> None:
        self._sockets = ffi.new("int64_t[]", sockets)

    def read(self, most: int) -> int:
        """Replace `datagrams` with up to `most` from each socket, and return their bytes."""
        self.datagrams.clear()
        size: int = lib.bn_receive(self._sockets, len(self._sockets), most, self.datagrams.c)
        return size


def socket_address(address: Any) -> Any:
    """Return a `bn_address` as the `socket` module writes it."""
    text, scope = ffi.new("char[]", _HOST_BYTES), ffi.new("int64_t *")
    port, host = lib.bn_host(address, text, _HOST_BYTES, scope), ffi.string(text).decode()
    return (host, port) if scope[0] < 0 else (host, port, 0, scope[0])


def sources(datagrams: Batch) -> list[tuple[bytes, Any]]:
    """Return each datagram with its sender's address, as `socket.recvfrom` does."""
    if not len(datagrams):
        return []
    addresses = datagrams.c.addresses
    return [(packet, socket_address(addresses + i)) for i, (_, packet) in enumerate(datagrams)]


def send_all(datagrams: Batch) -> tuple[int, int]:
    """Send and empty a batch. Return the bytes sent, and the number of datagrams that were not."""
    if not len(datagrams):
        return 0, 0
    failed = ffi.new("uint32_t *")
    return lib.bn_send(datagrams.c, failed), failed[0]
