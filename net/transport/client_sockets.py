"""A client's real sockets to one server: a WebSocket at a time, and UDP beside it."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from math import inf
from typing import Any

from net.errors import NetError
from net.transport.address import Address
from net.transport.impairment import DelayLine, Impairment
from net.transport.ports import source_toward
from net.transport.web_client import READ_AT_ONCE, Verify, WebClient

PACKET_BYTES = 2048


class Race:
    """A `Stream` to whichever of a server's addresses first shows the right certificate.

    A local address in an invite may be another machine in the guest's home, so a connection alone
    wins nothing. Only the winner is sent a message.
    """

    def __init__(self, calls: list[WebClient]) -> None:
        self._calls = calls
        self.leader = calls[0]
        """The winner; or until there is one, the call that has lasted longest."""
        self.failure: str | None = None
        self.heard_at = -inf

    @property
    def congested(self) -> bool:
        return self.leader.congested

    def receive(self, now: float) -> list[bytes]:
        messages = self.leader.receive(now) if self.leader.fingerprint else self._run(now)
        self.failure, self.heard_at = self.leader.failure, self.leader.heard_at
        if self.failure and not self.leader.peer:
            self.failure = "none of the invite's addresses answers"
        return messages

    def _run(self, now: float) -> list[bytes]:
        for call in [each for each in self._calls if not each.failure]:
            try:
                messages = call.receive(now)
            except NetError:
                messages, call.failure = [], "another server answers at the invite's address"
            if call.fingerprint:
                self._calls.remove(call)
                self.close(now)
                self._calls, self.leader = [call], call
                return messages
        self.leader = next((each for each in self._calls if not each.failure), self.leader)
        return []

    def send(self, message: bytes) -> None:
        self.leader.send(message)

    def check(self) -> None:
        self.leader.check()

    def flush(self, now: float) -> None:
        for call in self._calls:
            call.flush(now)

    def close(self, now: float) -> None:
        for call in self._calls:
            call.close(now)


class ClientSockets:
    """A `Transport`. An error on the UDP socket is a lost datagram, as a network may recover."""

    def __init__(self, address: Address, verify: Verify, impairment: Impairment) -> None:
        self.address, self._verify, self._impairment = address, verify, impairment
        self.udp: socket.socket | None = None
        self._up, self._down = (DelayLine(impairment, ordered=False) for _ in range(2))
        self.reached = ""
        """The IP address at which a WebSocket was last welcomed."""
        self.calls: list[WebClient] = []
        """The last dial's calls, one for each of the address's endpoints."""
        self._server: tuple[int, Any] | None = None
        """The family and socket address to which datagrams go."""
        self._source: str | None = None
        """The address from which this machine last reached the server."""

    def dial(self, first: Sequence[bytes], now: float) -> WebClient | Race:
        self.calls = [
            WebClient(Address(*each), self._verify, self._impairment, first, fallback=self.reached)
            for each in self.address.endpoints
        ]
        return Race([*self.calls]) if self.address.others else self.calls[0]

    def settle(self, datagram_port: int | None) -> None:
        peer = next(call.peer for call in self.calls if call.fingerprint)
        assert peer is not None
        family, (self.reached, port, *scope) = peer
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
