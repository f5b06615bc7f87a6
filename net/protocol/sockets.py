"""What the protocol needs of the network. Real sockets and a simulated network both offer it."""

from collections.abc import Sequence
from typing import Protocol


class TextMessage(bytes):
    """A message that a WebSocket sends as text. Any other is binary."""

    __slots__ = ()


class Receiver(Protocol):
    """Whatever speaks a protocol on one of the server's connections."""

    def received(self, message: bytes, now: float) -> None: ...

    def disconnected(self, reason: str, now: float) -> None:
        """The connection has failed, or its other end has closed it."""

    def drop(self, reason: str, now: float, *, retry: bool = False) -> None:
        """The peer has broken a limit: tell it why, and close the connection."""


class Connection(Protocol):
    """The server's end of one WebSocket. No method calls `receiver` back."""

    address: str
    receiver: Receiver | None
    datagram_port: int
    """The server's UDP port if the peer came through a proxy. 0 means the port that it dialled."""

    @property
    def congested(self) -> bool:
        """Whether earlier messages wait to leave."""

    def send(self, message: bytes) -> None: ...

    def close(self) -> None:
        """Deliver what has been sent, and end. The receiver hears nothing more."""


class Stream(Protocol):
    """The client's end of one WebSocket, from the moment that it is dialled."""

    failure: str | None
    heard_at: float
    """When bytes last came, even part of a message."""

    @property
    def congested(self) -> bool:
        """Whether earlier messages wait to leave."""

    def receive(self, now: float) -> list[bytes]:
        """Return what has arrived. `NetError` means that dialling again would not help."""

    def send(self, message: bytes) -> None: ...

    def check(self) -> None:
        """Ask the server for a sign of life, and fail if none comes."""

    def flush(self, now: float) -> None: ...

    def close(self, now: float) -> None: ...


class Transport(Protocol):
    """A client's sockets to one server."""

    def dial(self, first: Sequence[bytes], now: float) -> Stream:
        """Open a WebSocket. The `first` messages go with its request, which saves a round trip."""

    def settle(self, datagram_port: int | None) -> None:
        """Keep to the IP address that the last dial reached, and send datagrams to a port there."""

    def follow_address(self) -> bool:
        """Tell whether this machine's address has changed, and send datagrams from the new one."""

    def send_datagrams(self, packets: list[bytes], now: float) -> None: ...

    def receive_datagrams(self, now: float) -> list[bytes]: ...

    def close(self) -> None: ...
