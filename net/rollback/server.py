"""The server's side of the rollback model: each client's controls in, and all seats' inputs out.

Clients are rows in C, in `net/native/c/relays.c`. What is here happens once a tick, or seldom.
"""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from ecs import Array, Game
from net.backlog import Backlog
from net.counts import Counts
from net.errors import WireError
from net.limits import Limits
from net.native import ffi, lib
from net.native.batch import Batch, check_memory, new_table
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.models import (
    HostedMatch,
    Place,
    RoomOrders,
    Subscriber,
    TickClock,
    check_state_size,
)
from net.protocol.state import encode_state
from net.rollback.deltas import DeltaCodec
from net.sealed.sessions import Sessions

LONGEST_WINDOW = 2**16
"""The most ticks that a limit on early inputs, late inputs or history can stand for."""
_FAULTS = {
    lib.BN_NEVER_SENT: "an acknowledgement of something that was never sent",
    lib.BN_NO_SEAT: "a spectator has no seat to send inputs for",
    lib.BN_WRONG_SIZE: "inputs of the wrong size",
}


class RollbackServer:
    """A rollback game's `ServerModel`. It keeps the last few seconds of each room's deltas."""

    def __init__(
        self,
        game: Game,
        layout: InputLayout,
        limits: Limits,
        counts: Counts,
        clock: TickClock,
        sessions: Sessions,
        backlog: Backlog,
    ) -> None:
        self.limits, self.counts, self.clock = limits, counts, clock
        self.rooms: list[HostedMatch] = []
        self.records: Array = np.zeros((0, game.seats), layout.dtype)
        """The inputs of each room's last tick."""
        self.relays: dict[int, RollbackRelay] = {}
        """The clients' relays, by their rows in C."""
        self.owed_state: set[RollbackRelay] = set()
        """The relays whose state waits until their earlier messages have left."""
        self._encoded: tuple[HostedMatch, bytes] | None = None
        self._layout, self._sessions, self._backlog = layout, sessions, backlog
        self._codec = DeltaCodec(layout)
        self._offenders, self._unsealed, self._due_state = Batch(), Batch(), Batch()
        self._orders = Batch()
        self.c = c = new_table("bn_relays", lib.bn_relays_free)
        c.layout, c.sessions, c.rate = self._codec.c_layout[0], sessions.c, clock.rate
        c.ticks_kept = self.ticks(limits.history)

    def ticks(self, seconds: float) -> int:
        return ceil(min(seconds * self.clock.rate, LONGEST_WINDOW))

    def open(self, room: HostedMatch) -> None:
        check_memory(lib.bn_room_open(self.c, room.tick))
        self.rooms.append(room)
        self.records = np.vstack([self.records, np.zeros(self._layout.seats, self._layout.dtype)])

    def close(self, room: HostedMatch) -> None:
        row = self.rooms.index(room)
        lib.bn_room_close(self.c, row)
        self.records = np.delete(self.records, row, axis=0)
        del self.rooms[row]
        self._encoded = None

    def hold_seats(self, room: HostedMatch, seats: Sequence[int]) -> None:
        """A held seat is as good as empty, so a bot plays it."""

    def encoded(self, room: HostedMatch) -> bytes:
        """Return a room's match as bytes. All who enter it before the next tick share the work."""
        if self._encoded is None or self._encoded[0] is not room:
            self._encoded = room, encode_state(room.world.matches.export(room.match))
        check_state_size(room, len(self._encoded[1]))
        return self._encoded[1]

    check_size = encoded

    def new_relay(self, peer: Subscriber, session: int) -> "RollbackRelay":
        row = lib.bn_relay_open(self.c, session)
        check_memory(row >= 0)
        self.c.rows[row].heals = self.limits.heal_rate, 1, 1, -np.inf
        self.relays[row] = RollbackRelay(self, row, peer)
        return self.relays[row]

    def receive(self, messages: Batch, now: float) -> None:
        self.c.message_bytes = min(self.limits.message_bytes, lib.BN_LARGEST)
        lib.bn_relays_receive(self.c, messages.c, self.clock.due, now)

    def gather(self) -> Array:
        records = np.zeros(self.records.shape, self.records.dtype)
        self._offenders.clear()
        lib.bn_relays_gather(self.c, ffi.from_buffer(records), self._offenders.c)
        self.counts.late_inputs += self.c.late_inputs
        self.c.late_inputs = 0
        return records

    def publish(self, rooms: Sequence[HostedMatch], records: Array, orders: RoomOrders) -> None:
        checked = [room.match for room in rooms if room.tick % wire.CHECKSUM_TICKS == 0]
        checksums = rooms[0].world.matches.checksum(checked) if checked else []
        before, after = ffi.from_buffer(self.records), ffi.from_buffer(records)
        self._orders.clear()
        for row, played in orders.items():
            self._orders.add(row, wire.encode(played))
        check_memory(lib.bn_relays_publish(self.c, before, after, checksums, self._orders.c))
        self.records, self._encoded = records, None

    def send(self, now: float) -> None:
        relays, sealed = self.relays, self._sessions.outgoing
        lib.bn_relays_send(self.c, now, sealed.c, self._unsealed.c, self._due_state.c)
        for row, message in self._unsealed.take():
            try:
                relays[row].peer.send_latest(message)
            except Exception as error:
                relays[row].peer.fail(error)
        for row, _ in self._due_state.take():
            self.owed_state.add(relays[row])
        for relay in [relay for relay in self.owed_state if not relay.peer.congested]:
            self.owed_state.remove(relay)
            self._backlog.add(relay.send_owed_state)
        for row, _ in self._offenders.take():
            if row in relays:  # A fault in the tick may have ended the offender's room.
                relays[row].peer.drop("an input is out of range", now)


class RollbackRelay:
    """A rollback game's `Relay`: the Python side of one client's row in C."""

    accepts = (wire.Inputs, wire.Heal)

    def __init__(self, server: RollbackServer, row: int, peer: Subscriber) -> None:
        self.peer, self._server, self._row = peer, server, row

    @property
    def c(self) -> Any:
        """The client's row in C. Do not keep it: the rows move when there come to be more."""
        return self._server.c.rows[self._row]

    def enter(self, room: HostedMatch, place: Place | None, now: float) -> None:
        server, limits = self._server, self._server.limits
        lib.bn_relay_enter(server.c, self._row, server.rooms.index(room), now)
        if place:
            lead, grace = server.ticks(limits.input_lead), server.ticks(limits.input_grace)
            check_memory(lib.bn_relay_seat(server.c, self._row, *place, lead, grace))
        self.c.state_queued = True
        self.send_owed_state(now)

    def receive(self, message: wire.PlayFromClient, now: float) -> None:
        server = self._server
        if type(message) is not wire.Inputs:  # A later tick answers a `Heal`.
            server.counts.desyncs += not self.c.wants_state
            self.c.wants_state = True
            return
        controls = ffi.from_buffer(message.controls)
        inputs = ffi.new(
            "bn_inputs *",
            (message.epoch, message.sequence, message.ack, message.newest, controls, len(controls)),
        )
        if fault := lib.bn_relay_receive(server.c, self._row, inputs, server.clock.due, now):
            raise WireError(_FAULTS[fault])

    def leave(self) -> None:
        lib.bn_relay_leave(self._server.c, self._row)

    def close(self) -> None:
        lib.bn_relay_close(self._server.c, self._row)
        del self._server.relays[self._row]
        self._server.owed_state.discard(self)

    def send_owed_state(self, now: float) -> None:
        """Send the state, unless the client has left or got one since it was found to need it."""
        if self._server.relays.get(self._row) is not self or not self.c.state_queued:
            return
        try:
            if self.peer.congested:
                self._server.owed_state.add(self)
            else:
                self._send_state()
        except Exception as error:
            self.peer.fail(error)

    def _send_state(self) -> None:
        """Start an epoch. With the deltas that it lacks, the client can find what differed."""
        server, relay, missing = self._server, self.c, Batch()
        room, records = server.rooms[relay.room], server.records[relay.room].tobytes()
        check_memory(lib.bn_relay_missing(server.c, self._row, missing.c))
        ((count, deltas),) = missing
        match = server.encoded(room)
        relay.epoch, relay.catching_up = relay.epoch + 1, True
        relay.ack, relay.wants_state, relay.state_queued = room.tick, False, False
        played = self.peer.orders_played
        state = wire.State(relay.epoch, room.tick, match, records, count, deltas, played)
        self.peer.send(wire.encode(state))
