"""The server's side of the broadcast model: moves in, and each room's state out."""

from collections.abc import Sequence
from itertools import count

from ecs import AWAY, EMPTY, Array, Game
from net.broadcast.messages import MoveDecoder, StateCodec
from net.broadcast.moves import MoveBuffer
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.link import Link, TextMessage
from net.protocol.models import HostedMatch


class BroadcastServer:
    """A `ServerModel`. It also has what the JSON protocol needs, as browsers use no relay."""

    def __init__(self, game: Game, layout: InputLayout) -> None:
        assert game.broadcast is not None
        self.away_occupant = AWAY if game.empty_seat == "wait" else EMPTY
        self.layout = layout
        self.move_decoder = MoveDecoder(game)
        self.room_ids: dict[HostedMatch, int] = {}
        """The JSON protocol's `roomId`."""
        self.states: dict[HostedMatch, TextMessage] = {}
        """Each room's last tick, encoded once for all who are in it."""
        self._codec = StateCodec(game)
        self._next_id = count(1)

    def open(self, room: HostedMatch) -> None:
        self.room_ids[room] = next(self._next_id)

    def close(self, room: HostedMatch) -> None:
        del self.room_ids[room]
        self.states.pop(room, None)

    def publish(self, rooms: Sequence[HostedMatch], records: Array) -> None:
        self.states = dict(zip(rooms, self._codec.encode(rooms[0].world), strict=True))

    def new_relay(self, link: Link) -> "BroadcastRelay":
        return BroadcastRelay(self, link)


class BroadcastRelay:
    """A `Relay`. It sends nothing on entering a room, as every tick's message is a whole state."""

    accepts = (wire.Move,)

    def __init__(self, server: BroadcastServer, link: Link) -> None:
        self._server, self._link = server, link
        self._moves: MoveBuffer | None = None

    def enter(self, room: HostedMatch, seated: bool, now: float) -> MoveBuffer | None:
        self._moves = MoveBuffer(self._server.layout) if seated else None
        return self._moves

    def receive(self, message: wire.PlayFromClient, room: HostedMatch, now: float) -> None:
        if self._moves and type(message) is wire.Move:
            self._moves.add(message.controls)

    def send(self, room: HostedMatch, now: float) -> None:
        state = self._server.states[room]
        message = wire.encode(wire.Shown(room.code, room.tick, bytes(state)))
        if len(state) <= wire.DATAGRAM_PAYLOAD:
            self._link.send_latest(message)
        else:
            self._link.send(message)
