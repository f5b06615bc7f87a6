"""What the protocol logic needs of a transport. Sockets and simulated networks both offer it."""

from collections.abc import Callable
from typing import Protocol

LINGER = 1.0
"""Seconds that a closed link is kept, so that its last messages can arrive."""


class Link(Protocol):
    """The server's end of one connection. None of these methods calls its receiver back."""

    address: str

    def send(self, message: bytes) -> None:
        """Send reliably and in order. A link whose queue is full is lost instead."""

    def send_latest(self, message: bytes) -> None:
        """Send what the next such message makes needless: it may be lost, and is never queued."""

    def close(self) -> None:
        """Deliver what has been sent, and end. The receiver hears nothing more."""


class Receiver(Protocol):
    """Whatever speaks a protocol on a link."""

    def received(self, message: bytes, now: float) -> None: ...

    def drop(self, reason: str, now: float, *, retry: bool = False) -> None:
        """The link has failed or its peer has misbehaved: tell it why if possible, and close it."""


Accept = Callable[[Link, float], Receiver]


class Connection(Protocol):
    """The client's end of one connection, from the moment that it is dialled."""

    transport: str
    ready: bool
    failure: str | None

    def receive(self, now: float) -> list[bytes]:
        """Return what has arrived. `NetError` means that dialling again would be in vain."""

    def send(self, message: bytes) -> None: ...

    def send_latest(self, message: bytes) -> None: ...

    def flush(self, now: float) -> None: ...

    def close(self, now: float) -> None: ...


class LossTracker:
    """Which of the last hundred numbered packets have arrived. Numbers start at 1."""

    __slots__ = ("_missing", "newest")
    _WINDOW = 100
    _MASK = (1 << _WINDOW) - 1
    _IN_FLIGHT = 3
    """So many of the newest may only have been overtaken."""

    def __init__(self) -> None:
        self.newest = 0
        self._missing = 0

    def note(self, sequence: int) -> bool:
        """Count a packet, and tell whether it is the newest so far."""
        ahead = sequence - self.newest
        if ahead <= 0:
            if ahead > -self._WINDOW:
                self._missing &= ~(1 << -ahead)
            return False
        if ahead > 1 or self._missing:
            shift = min(ahead, self._WINDOW) if self.newest else 1
            self._missing = (self._missing << shift | (1 << shift) - 2) & self._MASK
        self.newest = sequence
        return True

    @property
    def lost_percent(self) -> int:
        return (self._missing >> self._IN_FLIGHT).bit_count()
