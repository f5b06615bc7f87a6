"""How a connection opens: the client says `Hello`, and the server answers `Welcome` or `Bye`."""

from collections.abc import Iterator

from ecs import Game
from ecs.internal import rules_digest
from net.errors import NetError
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.link import Connection

CONNECT_TIMEOUT = 10.0
"""Seconds from dialling until the server's first message."""
SILENCE_TIMEOUT = 4.0
"""Seconds between the server's later messages."""


def password_bytes(password: str | None) -> bytes:
    return (password or "").encode(errors="surrogatepass")


def hello_for(game: Game, name: str, password: str | None) -> wire.Hello:
    """Return the greeting of a newcomer. A client that returns adds its token and attempt."""
    layout, secret = InputLayout(game).hash, password_bytes(password)
    version, digest = game.rules_version, rules_digest(game)
    return wire.Hello(wire.PROTOCOL, game.name, version, layout, digest, name, secret)


def read_hello(data: bytes) -> wire.Hello:
    """Return a client's first message, or raise `NetError` if it is of another protocol."""
    protocol = wire.decode(wire.GREETING, data).protocol
    if protocol != wire.PROTOCOL:
        raise NetError(
            f"the server speaks protocol version {wire.PROTOCOL}, and the client {protocol}"
        )
    return wire.decode(wire.HELLO, data)


def check_same_game(hello: wire.Hello, game: Game, layout: InputLayout) -> None:
    """Raise `NetError` unless the client has the server's version of a game.

    The client of a broadcast game runs no rule, so it may have any.
    """
    name, rules = game.name, game.rules_version
    if hello.rules != rules:
        raise NetError(
            f"the server has rules version {rules} of {name}, and the client {hello.rules}"
        )
    if hello.layout != layout.hash:
        raise NetError(
            f"both sides have rules version {rules} of {name}, but its controls, seats or "
            "tick rate differ"
        )
    if hello.digest != rules_digest(game) and not game.broadcast:
        raise NetError(
            f"both sides have rules version {rules} of {name}, but its rules differ; get the "
            "same version of the game and of Backcourt as the server"
        )


class Handshake:
    """The client's side, on one connection: it greets, and notices if the server falls silent."""

    def __init__(self, connection: Connection, hello: wire.Hello, now: float) -> None:
        self.connection = connection
        self.welcomed = False
        self.deadline = now + CONNECT_TIMEOUT
        """When the server must next have been heard."""
        self._hello: wire.Hello | None = hello

    def receive(self, now: float) -> Iterator[wire.FromServer]:
        """Yield what has arrived. A failure or a silence comes last, as a `Bye` with `retry`."""
        connection = self.connection
        arrived = connection.receive(now)
        if self._hello and connection.ready:
            connection.send(wire.encode(self._hello))
            self._hello = None
        for data in arrived:
            self.deadline = now + SILENCE_TIMEOUT
            message = wire.decode(wire.FROM_SERVER, data)
            if type(message) is wire.Welcome:
                self.welcomed = True
            yield message
            if type(message) is wire.Bye:
                return
        if connection.failure or now > self.deadline:
            yield wire.Bye(connection.failure or "the server does not answer", retry=True)

    def quit(self) -> None:
        """Give up the seat. The connection is about to close, so a lost packet is never resent:
        the message goes both on the stream and as a datagram."""
        if self.welcomed:
            self.connection.send(wire.encode(wire.Quit()))
            self.connection.send_latest(wire.encode(wire.Quit()))
