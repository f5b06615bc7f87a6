"""Reaches a server by whichever way works: QUIC first, then WebSocket if UDP is blocked."""

import socket
from concurrent.futures import Future
from threading import Thread
from typing import Any

from net.errors import NetError
from net.transport.address import Address
from net.transport.connections import QuicClient, WebSocketClient
from net.transport.impairment import Impairment
from net.transport.pins import CertificatePin

HEAD_START = 1.5
"""Seconds that QUIC has to itself, while no packet comes back."""
ANSWERED_HEAD_START = 5.0
QUIC_RETRIES = 2
"""If a handshake's first packets are lost, a bare probe may be the first that the server sees, and
qh3 then closes. Its answer shows that UDP works, so that is no reason to fall back."""
SHORT_LIFE = 10.0
"""Some networks pass a QUIC handshake and nothing more. After so short a life, WebSocket leads."""
ADDRESSES_TRIED = 4


class Dialer:
    def __init__(self, address: Address, pin: CertificatePin, impairment: Impairment) -> None:
        self.address, self.pin, self.impairment = address, pin, impairment
        self.skip_quic = False
        self.places: list[tuple[int, Any]] = []

    def __call__(self, now: float) -> "RacingConnection":
        return RacingConnection(self, now)


class RacingConnection:
    """A `Connection` that is a race at first, and then its winner."""

    def __init__(self, dialer: Dialer, now: float) -> None:
        self.transport = ""
        self.ready = False
        self.failure: str | None = None
        self._dialer = dialer
        self._skip_quic, dialer.skip_quic = dialer.skip_quic, False
        self._started = self._heard_at = now
        self._lookup: Future[list[Any]] | None = Future()
        self._racers: list[QuicClient | WebSocketClient] = []
        self._answered = self._fell_back = False
        self._retries = QUIC_RETRIES
        self._last_failure = "no route"
        Thread(target=_look_up, args=(dialer.address, self._lookup), daemon=True).start()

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
            self._answered |= isinstance(racer, QuicClient) and racer.answered
            if racer.ready:
                self._dialer.pin.check(racer.fingerprint)
                for loser in self._racers:
                    if loser is not racer:
                        loser.close(now)
                self._racers, self.transport, self.ready = [racer], racer.transport, True
                return messages
            if racer.failure:
                self._last_failure = racer.failure
                self._racers.remove(racer)
                racer.close(now)
        if not self._racers and self._answered and self._retries and not self._fell_back:
            self._retries -= 1
            self._add_racers(quic=True, now=now)
        head_start = ANSWERED_HEAD_START if self._answered else HEAD_START
        wait = head_start + 2 * self._dialer.impairment.lag
        if not self._fell_back and (not self._racers or now - self._started > wait):
            self._fell_back = True
            self._add_racers(quic=False, now=now)
        if not self._racers:
            self.failure = f"cannot reach {self._dialer.address.endpoint}: {self._last_failure}"
        return []

    def _start(self, lookup: Future[list[Any]], now: float) -> None:
        self._lookup, self._started, dialer = None, now, self._dialer
        if (error := lookup.exception()) is None:
            found = [(family, place) for family, _, _, _, place in lookup.result()]
            dialer.places = found[:ADDRESSES_TRIED]
        elif not dialer.places:
            cause = getattr(error, "strerror", None) or error
            raise NetError(f"cannot find {dialer.address.host}: {cause}")
        if not self._skip_quic:
            self._add_racers(quic=True, now=now)

    def _add_racers(self, *, quic: bool, now: float) -> None:
        bad = self._dialer.impairment
        for family, place in self._dialer.places:
            try:
                self._racers.append(
                    QuicClient(family, place, bad, now)
                    if quic
                    else WebSocketClient(family, place, bad)
                )
            except OSError as error:
                self._last_failure = str(error.strerror)


def _look_up(address: Address, result: Future[list[Any]]) -> None:
    try:
        result.set_result(socket.getaddrinfo(address.host, address.port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError) as error:
        result.set_exception(error)
