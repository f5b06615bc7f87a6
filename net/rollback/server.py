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
from net.protocol.link import Link
from net.protocol.models import Follower, HostedMatch, Place, TickClock
from net.protocol.state import encode_state
from net.rollback.deltas import DeltaCodec
from net.sealed.sessions import Sessions

LONGEST_WINDOW = 2**16
"""Ticks. No limit on early inputs, late ones or history counts for more."""
_FAULTS = {
    lib.BN_NEVER_SENT: "an acknowledgement of something that was never sent",
    lib.BN_NO_SEAT: "a spectator has no seat to send inputs for",
    lib.BN_WRONG_SIZE: "inputs of the wrong size",
}


class RollbackServer:
    """A `ServerModel`. It keeps the last few seconds of each room's deltas."""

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
        """Those of each room's last tick."""
        self.relays: dict[int, RollbackRelay] = {}
        """By row."""
        self._layout, self._sessions, self._backlog = layout, sessions, backlog
        self._codec = DeltaCodec(layout)
        self._offenders, self._unsealed, self._due_state = Batch(), Batch(), Batch()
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

    def hold_seats(self, room: HostedMatch, seats: Sequence[int]) -> None:
        """A held seat is as good as empty, so a bot plays it."""

    def new_relay(self, peer: Follower, link: Link, session: int | None) -> "RollbackRelay":
        row = lib.bn_relay_open(self.c, -1 if session is None else session)
        check_memory(row >= 0)
        self.c.rows[row].heals = self.limits.heal_rate, 1, 1, -np.inf
        self.relays[row] = RollbackRelay(self, row, peer, link)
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

    def publish(self, rooms: Sequence[HostedMatch], records: Array) -> None:
        checked = [room.match for room in rooms if room.tick % wire.CHECKSUM_TICKS == 0]
        checksums = rooms[0].world.matches.checksum(checked) if checked else []
        before, after = ffi.from_buffer(self.records), ffi.from_buffer(records)
        check_memory(lib.bn_relays_publish(self.c, before, after, checksums))
        self.records = records

    def send(self, now: float) -> None:
        relays, sealed = self.relays, self._sessions.outgoing
        lib.bn_relays_send(self.c, now, sealed.c, self._unsealed.c, self._due_state.c)
        for row, message in self._unsealed.take():
            try:
                relays[row].link.send_latest(message)
            except Exception as error:
                relays[row].peer.fail(error)
        for row, _ in self._due_state.take():
            self._backlog.add(relays[row].heal)
        for row, _ in self._offenders.take():
            if row in relays:  # A fault in the tick may have ended the offender's room.
                relays[row].peer.drop("an input is out of range", now)


class RollbackRelay:
    """A `Relay`: the face of one row."""

    accepts = (wire.Inputs, wire.Heal)

    def __init__(self, server: RollbackServer, row: int, peer: Follower, link: Link) -> None:
        self.peer, self.link = peer, link
        self._server, self._row = server, row

    @property
    def c(self) -> Any:
        """The rows move when there come to be more, so this must not be kept."""
        return self._server.c.rows[self._row]

    def enter(self, room: HostedMatch, place: Place | None, now: float) -> None:
        server, limits = self._server, self._server.limits
        lib.bn_relay_enter(server.c, self._row, server.rooms.index(room), now)
        if place:
            lead, grace = server.ticks(limits.input_lead), server.ticks(limits.input_grace)
            check_memory(lib.bn_relay_seat(server.c, self._row, *place, lead, grace))
        self._send_state()

    def receive(self, message: wire.PlayFromClient, now: float) -> None:
        server = self._server
        if type(message) is not wire.Inputs:  # It is `Heal`, which a later tick answers.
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

    def heal(self, now: float) -> None:
        """Send the state, unless the client has left or got one since it was found to need it."""
        if self._server.relays.get(self._row) is self and self.c.state_queued:
            try:
                self._send_state()
            except Exception as error:
                self.peer.fail(error)

    def _send_state(self) -> None:
        """Start an epoch. With the deltas that it lacks, the client can find what differed."""
        server, relay, missing = self._server, self.c, Batch()
        room, records = server.rooms[relay.room], server.records[relay.room].tobytes()
        check_memory(lib.bn_relay_missing(server.c, self._row, missing.c))
        ((count, deltas),) = missing
        match = encode_state(room.world.matches.export(room.match))
        relay.epoch += 1
        relay.ack, relay.wants_state, relay.state_queued = room.tick, False, False
        state = wire.State(relay.epoch, room.tick, match, records, count, deltas)
        self.link.send(wire.encode(state))
