"""How a connection opens: the client says `Hello`, and the server answers `Welcome` or `Bye`."""

from ecs import Game
from ecs.internal import rules_digest
from net.errors import NetError
from net.protocol import wire
from net.protocol.controls import InputLayout

CONNECT_TIMEOUT = 10.0
"""Seconds from dialling until the server's first message."""
SILENCE_TIMEOUT = 4.0
"""Seconds of silence from the server after which a client gives up its session."""
ROOM_PASSWORD_LENGTH = 100


def password_bytes(password: str | None) -> bytes:
    return (password or "").encode(errors="surrogatepass")


def room_password(password: str | None) -> bytes:
    if len(password or "") > ROOM_PASSWORD_LENGTH:
        raise NetError(f"a room's password has at most {ROOM_PASSWORD_LENGTH} characters")
    return password_bytes(password)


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
            f"both sides have rules version {rules} of {name}, but its orders, controls, seats "
            "or tick rate differ"
        )
    if hello.digest != rules_digest(game) and not game.broadcast:
        raise NetError(
            f"both sides have rules version {rules} of {name}, but its rules differ; get the "
            "same version of the game and of Backcourt as the server"
        )
