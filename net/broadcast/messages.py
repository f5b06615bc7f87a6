"""The JSON messages of a broadcast game. Each is an object with an `action` and a `payload`."""

from collections.abc import Iterator, Mapping
from itertools import repeat
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import DecodeError, Meta, Struct, defstruct, json

from ecs import Array, Game, World
from ecs.internal import Field, controls_of
from net.errors import WireError
from net.protocol.sockets import TextMessage

Tree = Mapping[str, Any]
_encode = json.Encoder().encode
_MALFORMED = (DecodeError, UnicodeDecodeError, RecursionError)


class Message(Struct):
    action: str
    payload: Any


def encode(action: str, **payload: Any) -> TextMessage:
    return TextMessage(_encode(Message(action, payload)))


class StateCodec:
    """Turns the columns that a game broadcasts into `game:setState` messages, and back."""

    def __init__(self, game: Game) -> None:
        assert game.broadcast is not None
        self._state = game.broadcast.state
        self._structs: dict[tuple[str, ...], type[Struct]] = {}

    def encode(self, world: World) -> list[TextMessage]:
        """Return a message for each match. The loop over matches runs in C, inside `map`."""
        messages = map(Message, repeat("game:setState"), self._rows(self._state(world)))
        return list(map(TextMessage, map(_encode, messages)))

    def decode(self, world: World, message: bytes) -> list[Array]:
        """Return a message's values, checked against a world of one match, for `show`."""
        try:
            payload = json.decode(message, type=Message).payload
            return [
                np.array(value, column.dtype).reshape(column.shape)
                for column, value in _paired(self._state(world), payload)
            ]
        except (*_MALFORMED, LookupError, TypeError, ValueError, OverflowError) as error:
            raise WireError(f"malformed state: {error!r:.100}") from None

    def show(self, world: World, values: list[Array]) -> None:
        for column, value in zip(_columns(self._state(world)), values, strict=True):
            if column.flags.writeable:  # The engine's own, such as `Match.tick`, are not.
                column[...] = value

    def _rows(self, node: Any) -> Iterator[Any]:
        if isinstance(node, np.ndarray):
            values: list[Any] = node.tolist()
            return iter(values)
        if isinstance(node, tuple):
            column, words = node
            return map(words.__getitem__, column.tolist())
        keys = tuple(node)
        if keys not in self._structs:
            names = {f"field{place}": key for place, key in enumerate(keys)}
            self._structs[keys] = defstruct("Payload", list(names), rename=names, gc=False)
        return map(self._structs[keys], *map(self._rows, node.values()))


def _columns(tree: Tree) -> Iterator[Array]:
    for node in tree.values():
        if isinstance(node, Mapping):
            yield from _columns(node)
        else:
            yield node[0] if isinstance(node, tuple) else node


def _paired(tree: Tree, payload: Any) -> Iterator[tuple[Array, Any]]:
    for key, node in tree.items():
        if isinstance(node, Mapping):
            yield from _paired(node, payload[key])
        elif isinstance(node, tuple):
            yield node[0], node[1].index(payload[key])
        else:
            yield node, payload[key]


class Request(Struct, tag_field="action"):
    """A message from a client."""

    session: str = msgspec.field(name="sessionId")


class Move(Request, tag="player:move"):
    payload: Any


class Leave(Request, tag="player:leave"):
    """Gives up the seat and the connection."""


class Next(Request, tag="player:next"):
    """Asks for a seat in another public room."""


class Name(Struct):
    name: str


class Rename(Request, tag="player:name"):
    payload: Name


class RequestDecoder:
    """The payload of a `Move` must hold each of the game's controls, within range."""

    def __init__(self, game: Game) -> None:
        controls = [(field.name, _json_type(field)) for field in controls_of(game.input)]
        move = defstruct("Move", [("payload", defstruct("Controls", controls))], bases=(Move,))
        self._decoder: json.Decoder[Request] = json.Decoder(move | Leave | Next | Rename)

    def decode(self, message: bytes) -> Request:
        """Return the request, or raise `WireError`."""
        if not isinstance(message, TextMessage):
            raise WireError("send JSON in text frames, not binary ones")
        try:
            return self._decoder.decode(message)
        except _MALFORMED as error:
            raise WireError(f"not a valid player:move: {error!s:.120}") from None


def _json_type(field: Field) -> Any:
    low, high = field.within or (0, 0)
    number = float if field.dtype.kind == "f" else int
    return Annotated[number, Meta(ge=number(low), le=number(high))]
