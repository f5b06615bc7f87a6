"""A door's link to one server. It proves the secret, and dials again whenever it is lost."""

import logging
from hmac import compare_digest
from math import inf

from net.errors import NetError
from net.frontdoor import messages
from net.hosting.stats import STALL
from net.log import log_event
from net.protocol import wire
from net.transport.address import Address
from net.transport.impairment import Impairment
from net.transport.web_client import WebClient

REDIAL_PAUSES = (0.1, 2.0)
"""The first and longest pause between dials, in seconds. Each is a tenth longer than the last."""
QUIET_START = 10.0
"""Seconds for which a new server may refuse connections without a warning."""


class ServerLink:
    """Only the door's loop calls a link's methods, and none of them waits."""

    def __init__(self, server: Address, secret: bytes, now: float) -> None:
        self._server, self._secret = server, secret
        self._stream: WebClient | None = None
        self._greeted = self._proven = False
        self._dial_at = self._heard_at = -inf
        self._pause, self._warned_of, self._quiet_until = REDIAL_PAUSES[0], "", now + QUIET_START

    def receive(self, now: float) -> list[messages.FromServer | None]:
        """Return what has arrived. None means that the link has been lost."""
        if self._stream is None and now >= self._dial_at:
            self._heard_at = now
            self._stream = WebClient(self._server, self._verify, Impairment(), path=messages.PATH)
        arrived: list[messages.FromServer | None] = []
        try:
            if stream := self._stream:
                for data in stream.receive(now):
                    if self._proven:
                        arrived.append(wire.decode(messages.FROM_SERVER, data))
                    elif compare_digest(
                        data, messages.proof("server", self._secret, stream.fingerprint)
                    ):
                        self._proven = True
                if stream.open and not self._greeted:
                    self._greeted = True
                    stream.send(messages.proof("door", self._secret, stream.fingerprint))
                stream.flush(now)
                if stream.failure or now > max(self._heard_at, stream.heard_at) + STALL:
                    raise NetError(stream.failure or "it does not answer")
        except NetError as error:
            arrived += [None] * self._proven
            self._lose(str(error), now)
        return arrived

    def send(self, order: messages.FromDoor) -> None:
        """An order is lost while the link is down."""
        if self._stream and self._proven:
            self._stream.send(wire.encode(order))
            self._stream.flush(self._stream.heard_at)

    def close(self) -> None:
        if self._stream:
            self._stream.close(self._stream.heard_at)
        self._stream, self._greeted, self._proven = None, False, False

    def _verify(self, fingerprint: str, trusted: bool) -> None:
        """Without a fingerprint in the address, the server's proof vouches for its certificate."""
        if self._server.fingerprint not in (None, fingerprint):
            raise NetError(f"its certificate is {fingerprint}, and not the one in its address")

    def _lose(self, cause: str, now: float) -> None:
        """Warn once of each cause in a row."""
        starting = cause.startswith("cannot") and now < self._quiet_until
        if self._greeted:
            cause = "it has another door_secret, or a proxy ends its TLS"
        elif cause.endswith("HTTP 404"):
            cause = "it takes no front door; give it the door_secret"
        if self._proven:
            self._pause, self._warned_of, self._quiet_until = (
                REDIAL_PAUSES[0],
                "",
                now + QUIET_START,
            )
        elif not starting and cause != self._warned_of:
            self._warned_of, where = cause, self._server.endpoint
            log_event("server_unreachable", logging.WARNING, server=where, cause=cause)
        self.close()
        self._dial_at, self._pause = now + self._pause, min(self._pause * 1.1, REDIAL_PAUSES[1])
