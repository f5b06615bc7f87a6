"""A client's real sockets to one server: a WebSocket at a time, and UDP beside it."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from math import inf
from typing import Any

from net.transport.address import Address
from net.transport.impairment import DelayLine, Impairment
from net.transport.ports import source_toward
from net.transport.web_client import READ_AT_ONCE, Verify, WebClient

PACKET_BYTES = 2048


class ClientSockets:
    """A `Transport`. An error on the UDP socket is a lost datagram, as a network may recover."""

    def __init__(self, address: Address, verify: Verify, impairment: Impairment) -> None:
        self.address, self._verify, self._impairment = address, verify, impairment
        self.udp: socket.socket | None = None
        self._up, self._down = (DelayLine(impairment, ordered=False) for _ in range(2))
        self.reached = ""
        """The IP address at which a WebSocket was last welcomed."""
        self._server: tuple[int, Any] | None = None
        """The family and socket address to which datagrams go."""
        self._source: str | None = None
        """The address from which this machine last reached the server."""

    def dial(self, first: Sequence[bytes], now: float) -> WebClient:
        self.stream = WebClient(
            self.address, self._verify, self._impairment, first, fallback=self.reached
        )
        return self.stream

    def settle(self, datagram_port: int | None) -> None:
        assert self.stream.peer is not None
        family, (self.reached, port, *scope) = self.stream.peer
        server = family, (self.reached, datagram_port or port, *scope)
        if server != self._server or not self.udp:
            self._server, self._source, self._sealing = server, None, datagram_port is not None
        self.follow_address()

    def follow_address(self) -> bool:
        if self._server is None or (source := source_toward(*self._server)) == self._source:
            return False
        self._source = source
        self.close()
        if source and self._sealing:
            with suppress(OSError):
                self.udp = socket.socket(self._server[0], socket.SOCK_DGRAM)
                self.udp.setblocking(False)
                self.udp.connect(self._server[1])
        return True

    def send_datagrams(self, packets: list[bytes], now: float) -> None:
        for packet in packets:
            self._up.put(packet, now)
        for packet in self._up.take(now):
            if self.udp:
                with suppress(OSError):
                    self.udp.send(packet)

    def receive_datagrams(self, now: float) -> list[bytes]:
        with suppress(OSError):
            for _ in range(READ_AT_ONCE):
                if self.udp is None:
                    break
                self._down.put(self.udp.recv(PACKET_BYTES), now)
        return self._down.take(now)

    def close(self) -> None:
        self.send_datagrams([], inf)
        if self.udp:
            self.udp.close()
            self.udp = None
