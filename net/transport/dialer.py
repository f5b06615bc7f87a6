"""Reaches a server by whichever way works: QUIC first, then WebSocket if UDP is blocked."""

import socket
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from threading import Thread
from typing import Any

from net.errors import NetError
from net.protocol.wire import Keys, Redirect
from net.transport.address import Address, server_name
from net.transport.connections import Endpoint, QuicClient, WebSocketClient
from net.transport.impairment import Impairment

HEAD_START = 1.5
"""Seconds that QUIC has to itself, while no packet comes back."""
ANSWERED_HEAD_START = 5.0
"""The same, once one has."""
QUIC_RETRIES = 2
"""If a handshake's first packets are lost, a bare probe may be the first that the server sees, and
qh3 then closes. Its answer shows that UDP works, so that is no reason to fall back."""
SHORT_LIFE = 10.0
"""Some networks pass a QUIC handshake and nothing more. So if a QUIC connection falls silent within
so many seconds, the next is made over WebSocket."""
ADDRESSES_TRIED = 4


class Dialer:
    """Call it for a connection. `verify` takes a fingerprint and a chain, and may raise `NetError`.

    With `quic_only`, it dials that endpoint alone: it looks up no name, and tries no WebSocket.
    """

    def __init__(
        self,
        address: Address,
        verify: Callable[[str, Sequence[bytes]], None],
        impairment: Impairment,
        *,
        quic_only: Endpoint | None = None,
    ) -> None:
        self.address, self.verify, self.impairment = address, verify, impairment
        self.quic_only = quic_only is not None
        self.skip_quic = False
        """For the next connection alone."""
        self.last_transport = ""
        self.endpoints = [quic_only] if quic_only else []
        """Those of the last lookup that worked, in case a later one fails."""

    def __call__(self, now: float) -> "RacingConnection":
        return RacingConnection(self, now)

    def onward(self, redirect: Redirect) -> "Dialer":
        """Return the dialer of the server to which this one, a front door, has sent the client."""
        address = Address(redirect.host or self.address.host, redirect.port)

        def vouched_for(fingerprint: str, chain: Sequence[bytes]) -> None:
            if fingerprint == redirect.fingerprint:
                return
            if redirect.host:
                raise NetError(f"{address.endpoint} is not the server that the front door named")
            self.verify(fingerprint, chain)  # After a reload, a worker may be ahead of its door.

        dialer = Dialer(address, vouched_for, self.impairment)
        dialer.skip_quic = self.last_transport == "websocket"
        return dialer


class RacingConnection:
    """A `Connection` that is a race among endpoints and transports, and then its winner."""

    def __init__(self, dialer: Dialer, now: float) -> None:
        self.transport = ""
        self.ready = False
        self.failure: str | None = None
        self._dialer = dialer
        self._skip_quic, dialer.skip_quic = dialer.skip_quic, False
        self._started = self._heard_at = now
        self._lookup: Future[list[Any]] | None = None
        self._racers: list[QuicClient | WebSocketClient] = []
        self._udp_works = self._fell_back = False
        self._retries = QUIC_RETRIES
        self._last_failure = "no route"
        if dialer.quic_only:
            self._add_racers(quic=True, now=now)
        else:
            self._lookup = Future()
            Thread(target=_look_up, args=(dialer.address, self._lookup), daemon=True).start()

    @property
    def endpoint(self) -> Endpoint:
        """The winner's, once `ready`."""
        return self._racers[0].endpoint

    @property
    def winner(self) -> QuicClient | WebSocketClient:
        """Once `ready`."""
        return self._racers[0]

    @property
    def fingerprint(self) -> str:
        """The winner's, once `ready`."""
        return self._racers[0].fingerprint

    def receive(self, now: float) -> list[bytes]:
        if not self.ready:
            return self._race(now)
        (winner,) = self._racers
        messages = winner.receive(now)
        self.failure = winner.failure
        if messages:
            self._heard_at = now
        return messages

    def send(self, message: bytes) -> None:
        self._racers[0].send(message)

    def send_latest(self, message: bytes) -> None:
        self._racers[0].send_latest(message)

    def seal(self, keys: Keys) -> None:
        self._racers[0].seal(keys)

    def flush(self, now: float) -> None:
        for racer in self._racers:
            racer.flush(now)

    def close(self, now: float) -> None:
        brief = self._heard_at - self._started < SHORT_LIFE
        self._dialer.skip_quic = self.transport == "quic" and brief and now > self._heard_at
        while self._racers:
            self._racers.pop().close(now)

    def _race(self, now: float) -> list[bytes]:
        if self._lookup:
            if not self._lookup.done():
                return []
            self._start(self._lookup, now)
        for racer in list(self._racers):
            messages = racer.receive(now)
            self._udp_works |= isinstance(racer, QuicClient) and racer.answered
            if racer.ready:
                self._dialer.verify(racer.fingerprint, racer.chain)
                for loser in self._racers:
                    if loser is not racer:
                        loser.close(now)
                self._racers, self.transport, self.ready = [racer], racer.transport, True
                self._dialer.last_transport = racer.transport
                return messages
            if racer.failure:
                self._last_failure = racer.failure
                self._racers.remove(racer)
                racer.close(now)
        self._try_more(now)
        if not self._racers:
            self.failure = f"cannot reach {self._dialer.address.endpoint}: {self._last_failure}"
        return []

    def _try_more(self, now: float) -> None:
        """Start QUIC again if it was answered, and WebSocket once QUIC has had its head start."""
        if self._fell_back:
            return
        if not self._racers and self._udp_works and self._retries:
            self._retries -= 1
            self._add_racers(quic=True, now=now)
        head_start = ANSWERED_HEAD_START if self._udp_works else HEAD_START
        waited = now - self._started > head_start + 2 * self._dialer.impairment.lag
        if (waited or not self._racers) and not self._dialer.quic_only:
            self._fell_back = True
            self._add_racers(quic=False, now=now)

    def _start(self, lookup: Future[list[Any]], now: float) -> None:
        self._lookup, self._started, dialer = None, now, self._dialer
        if (error := lookup.exception()) is None:
            name = server_name(dialer.address.host)
            found = [Endpoint(family, sockaddr, name) for family, *_, sockaddr in lookup.result()]
            dialer.endpoints = found[:ADDRESSES_TRIED]
        elif not dialer.endpoints:
            cause = getattr(error, "strerror", None) or error
            raise NetError(f"cannot find {dialer.address.host}: {cause}")
        if not self._skip_quic:
            self._add_racers(quic=True, now=now)

    def _add_racers(self, *, quic: bool, now: float) -> None:
        impairment = self._dialer.impairment
        for endpoint in self._dialer.endpoints:
            try:
                if quic:
                    self._racers.append(QuicClient(endpoint, impairment, now))
                else:
                    self._racers.append(WebSocketClient(endpoint, impairment))
            except OSError as error:
                self._last_failure = str(error.strerror)


def _look_up(address: Address, result: Future[list[Any]]) -> None:
    try:
        result.set_result(socket.getaddrinfo(address.host, address.port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError) as error:
        result.set_exception(error)
