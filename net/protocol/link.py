"""What the protocol logic needs of a transport. Sockets and simulated networks both offer it."""

from collections.abc import Callable
from typing import Any, Protocol, runtime_checkable

from net.protocol.wire import Keys

LINGER = 1.0
"""Seconds that a closed link is kept, so that its last messages can arrive."""


class TextMessage(bytes):
    """A message that a WebSocket sends as text. Any other is binary."""

    __slots__ = ()


class Link(Protocol):
    """The server's end of one connection. None of these methods calls its receiver back."""

    address: str

    def send(self, message: bytes) -> None:
        """Send reliably and in order. A link whose queue is full is lost instead."""

    def send_latest(self, message: bytes) -> None:
        """Send unreliably, for a message that the next one replaces. It is never queued."""

    def close(self) -> None:
        """Deliver what has been sent, and end. The receiver hears nothing more."""


@runtime_checkable
class UdpLink(Link, Protocol):
    """An encrypted link over UDP, so that sealed datagrams can go beside it."""

    def move_to(self, address: Any) -> None:
        """Send to a `bn_address` from now on, at which the client has proved to be."""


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
        """Return what has arrived. `NetError` means that dialling again would not help."""

    def send(self, message: bytes) -> None: ...

    def send_latest(self, message: bytes) -> None: ...

    def seal(self, keys: Keys) -> None:
        """From now on, use sealed datagrams for `send_latest` whenever they get through."""

    def flush(self, now: float) -> None: ...

    def close(self, now: float) -> None: ...
