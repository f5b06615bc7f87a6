"""The server's side of the broadcast model: moves in, and each room's state out."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from ecs import AWAY, EMPTY, Array, Game
from net.broadcast.messages import StateCodec
from net.errors import WireError
from net.native.batch import Batch
from net.protocol import wire
from net.protocol.control_queue import ControlQueue
from net.protocol.controls import HEADER, InputLayout
from net.protocol.models import (
    Follower,
    HostedMatch,
    Place,
    RoomOrders,
    Subscriber,
    check_state_size,
)
from net.protocol.sockets import TextMessage


class Viewer(NamedTuple):
    """A client in a room, in whichever protocol."""

    room: HostedMatch
    place: Place | None
    moves: ControlQueue
    show: Callable[[HostedMatch, TextMessage, float], object]
    """Takes the room, its state and the time, after each tick."""


class BroadcastServer:
    """The `ServerModel` of a broadcast game. Browsers join `viewers` with no relay."""

    def __init__(self, game: Game, layout: InputLayout) -> None:
        assert game.broadcast is not None
        self.layout = layout
        self.room_ids: dict[HostedMatch, int] = {}
        """The JSON protocol's `roomId`. The rooms are in the order of the world's matches."""
        self.states: dict[HostedMatch, TextMessage] = {}
        """Each room's last tick, encoded once for all who are in it."""
        self.viewers: dict[Follower, Viewer] = {}
        self._held: dict[HostedMatch, Sequence[int]] = {}
        self._away_occupant = AWAY if game.empty_seat == "wait" else EMPTY
        self._codec = StateCodec(game)
        self._next_id = count(1)

    def open(self, room: HostedMatch) -> None:
        self.room_ids[room] = next(self._next_id)

    def close(self, room: HostedMatch) -> None:
        del self.room_ids[room]
        self.states.pop(room, None)
        self._held.pop(room, None)

    def hold_seats(self, room: HostedMatch, seats: Sequence[int]) -> None:
        self._held[room] = seats

    def check_size(self, room: HostedMatch) -> None:
        check_state_size(room, len(self.states.get(room, b"")))

    def new_relay(self, peer: Subscriber, session: int) -> "BroadcastRelay":
        return BroadcastRelay(self, peer)

    def receive(self, messages: Batch, now: float) -> None:
        """Each move is handled in Python, by its relay."""

    def gather(self) -> Array:
        layout, size = self.layout, self.layout.dtype.itemsize
        starts = {room: row * layout.seats * size for row, room in enumerate(self.room_ids)}
        data = bytearray(len(starts) * layout.seats * size)
        for room, seats in self._held.items():
            for seat in seats:
                start = starts[room] + seat * size
                data[start : start + HEADER] = self._away_occupant.to_bytes(HEADER, "little")
        for peer, (room, place, moves, _) in self.viewers.items():
            if place:
                start = starts[room] + place.seat * size
                header = place.occupant.to_bytes(HEADER, "little")  # The stamp is left at 0.
                try:
                    data[start : start + size] = header + moves.take()
                except Exception as error:
                    peer.fail(error)
        return np.frombuffer(data, layout.dtype).reshape(-1, layout.seats)

    def publish(self, rooms: Sequence[HostedMatch], records: Array, orders: RoomOrders) -> None:
        self.states = dict(zip(rooms, self._codec.encode(rooms[0].world), strict=True))

    def send(self, now: float) -> None:
        for peer, (room, _, _, show) in self.viewers.items():
            try:
                show(room, self.states[room], now)
            except Exception as error:
                peer.fail(error)


class BroadcastRelay:
    """A broadcast game's `Relay`. Entering sends nothing: each tick brings a whole state."""

    accepts = (wire.Move,)

    def __init__(self, server: BroadcastServer, peer: Subscriber) -> None:
        self._server, self._peer = server, peer
        self._received = 0
        """The number of the client's newest move."""

    def enter(self, room: HostedMatch, place: Place | None, now: float) -> None:
        moves = ControlQueue(self._server.layout)
        self._server.viewers[self._peer] = Viewer(room, place, moves, self._show)

    def receive(self, message: wire.PlayFromClient, now: float) -> None:
        viewer = self._server.viewers[self._peer]
        if viewer.place and type(message) is wire.Move and message.newest > self._received:
            size, controls = self._server.layout.size, message.controls
            if not size or len(controls) % size:
                raise WireError("a move of the wrong size")
            fresh = min((message.newest - self._received) * size, len(controls))
            self._received = message.newest
            for start in range(len(controls) - fresh, len(controls), size):
                viewer.moves.add_from_peer(controls[start : start + size])

    def leave(self) -> None:
        self._server.viewers.pop(self._peer, None)

    close = leave

    def _show(self, room: HostedMatch, state: TextMessage, now: float) -> None:
        check_state_size(room, len(state))
        shown = wire.Shown(room.code, room.tick, bytes(state), self._received)
        self._peer.send_latest(wire.encode(shown))
