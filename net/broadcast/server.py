"""The server's side of the broadcast model."""

from itertools import count

from ecs import AWAY, Array, Game
from net.broadcast.messages import MoveDecoder, StateCodec
from net.broadcast.moves import MoveBuffer
from net.limits import Limits
from net.server.rooms import Guest, Room
from net.server.simulation import Entropy, ReplayStore, Simulation
from net.transport.websocket import TextMessage


class BroadcastArena(Simulation):
    def __init__(
        self, game: Game, limits: Limits, entropy: Entropy, record: ReplayStore | None = None
    ) -> None:
        super().__init__(game, limits, entropy, record)
        assert game.broadcast is not None
        self.seat_hold = min(game.broadcast.seat_hold, limits.seat_hold)
        self.moves = MoveDecoder(game)
        self.numbers: dict[Room, int] = {}
        """Each room's `roomId`."""
        self.states: dict[Room, TextMessage] = {}
        """Each room's last tick, encoded once for all who are in it."""
        self._state_codec = StateCodec(game)
        self._counter = count(1)

    def open_room(self, code: str, private: bool, now: float) -> Room:
        room = super().open_room(code, private, now)
        self.numbers[room] = next(self._counter)
        return room

    def close_room(self, room: Room) -> None:
        super().close_room(room)
        del self.numbers[room]
        self.states.pop(room, None)

    def new_inbox(self) -> MoveBuffer:
        return MoveBuffer(self.layout)

    def _gather(self) -> tuple[Array, list[Guest]]:
        records, offenders = super()._gather()
        if self.game.empty_seat == "wait" and not records["occupant"].all():
            for row, seat in zip(*(records["occupant"] == 0).nonzero(), strict=True):
                if self.rooms[row].seats[seat]:
                    records["occupant"][row, seat] = AWAY
        return records, offenders

    def _confirm(self, records: Array) -> None:
        for room in self.rooms:
            room.tick += 1
        self.states = dict(zip(self.rooms, self._state_codec.encode(self.world), strict=True))
