"""The server's side of the rollback model: each client's controls in, and all seats' inputs out."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from math import ceil

import numpy as np

from ecs import EMPTY, Array, Game
from net.counts import Counts
from net.errors import WireError
from net.limits import Limits, TokenBucket
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.link import Link
from net.protocol.loss import LossTracker
from net.protocol.models import HostedMatch, TickClock
from net.protocol.state import encode_state
from net.protocol.wire import CHECKSUM_TICKS, DATAGRAM_PAYLOAD, EARLY_STEPS, Confirmed, encode
from net.rollback.deltas import CHECKSUM_BYTES, DeltaCodec
from net.rollback.input_buffer import InputBuffer

QUIET = 0.5
"""Seconds without a packet from a client, after which it gets only one packet in `QUIET_TICKS`."""
QUIET_TICKS = 8
MAX_EARLY = 2**32
"""Ticks. A client can claim any tick, and the report of how early it was must still fit."""


class RollbackServer:
    """A `ServerModel`. It keeps the last few seconds of each room's deltas."""

    away_occupant = EMPTY

    def __init__(
        self, game: Game, layout: InputLayout, limits: Limits, counts: Counts, clock: TickClock
    ) -> None:
        self.limits, self.counts, self.clock = limits, counts, clock
        self.history: dict[HostedMatch, list[bytes]] = {}
        """Each room's deltas up to its tick. The rooms are in the order of `_records`."""
        self._layout = layout
        self._codec = DeltaCodec(layout)
        self._records: Array = np.zeros((0, game.seats), layout.dtype)
        self._ticks_kept = ceil(limits.history * game.tick_rate)

    def open(self, room: HostedMatch) -> None:
        self.history[room] = []
        self._records = np.vstack([self._records, np.zeros(self._layout.seats, self._layout.dtype)])

    def close(self, room: HostedMatch) -> None:
        self._records = np.delete(self._records, self._row(room), axis=0)
        del self.history[room]

    def publish(self, rooms: Sequence[HostedMatch], records: Array) -> None:
        encoded = self._codec.encode(self._records, records)
        self._records, checked = records, []
        for (room, deltas), delta in zip(self.history.items(), encoded, strict=True):
            deltas.append(delta)
            if room.tick % CHECKSUM_TICKS == 0:
                checked.append(room)
                del deltas[: -self._ticks_kept]
        if checked:
            checksums = checked[0].world.matches.checksum([room.match for room in checked])
            for room, checksum in zip(checked, checksums, strict=True):
                self.history[room][-1] += checksum.to_bytes(CHECKSUM_BYTES, "little")

    def new_relay(self, link: Link) -> "RollbackRelay":
        return RollbackRelay(self, link)

    def new_input_buffer(self) -> InputBuffer:
        lead = ceil(self.limits.input_lead * self.clock.rate)
        grace = ceil(self.limits.input_grace * self.clock.rate)
        return InputBuffer(self._layout, lead, grace, self.counts)

    def last_records(self, room: HostedMatch) -> bytes:
        return bytes(self._records[self._row(room)].tobytes())

    def _row(self, room: HostedMatch) -> int:
        return list(self.history).index(room)


class RollbackRelay:
    """A `Relay`. Every packet repeats the deltas that the client has not acknowledged."""

    accepts = (wire.Inputs, wire.Heal)

    def __init__(self, server: RollbackServer, link: Link) -> None:
        self._server, self._link, self._clock = server, link, server.clock
        self._deltas: list[bytes] = []
        self._inputs: InputBuffer | None = None
        self._epoch = self._entry_epoch = 0
        self._ack = self._sequence = 0
        self._losses = LossTracker()
        self._heard_at = 0.0
        # The packet that the next `Confirmed` reports on: its sequence, arrival and ticks to spare.
        self._echo, self._echo_at, self._early = 0, 0.0, 0.0
        self._reported = True
        self._heals = TokenBucket(server.limits.heal_rate, 1)
        self._wants_state = False

    def enter(self, room: HostedMatch, seated: bool, now: float) -> InputBuffer | None:
        self._deltas = self._server.history[room]
        self._inputs = self._server.new_input_buffer() if seated else None
        self._send_state(room, 0)
        self._entry_epoch, self._echo, self._reported = self._epoch, 0, True
        self._echo_at = self._heard_at = now
        return self._inputs

    def receive(self, message: wire.PlayFromClient, room: HostedMatch, now: float) -> None:
        if type(message) is not wire.Inputs:  # It is `Heal`, which `send` answers.
            self._server.counts.desyncs += not self._wants_state
            self._wants_state = True
            return
        if message.epoch < self._entry_epoch:  # It was meant for the client's previous room.
            return
        if message.epoch > self._epoch or message.ack > room.tick:
            raise WireError("an acknowledgement of something that was never sent")
        if message.epoch == self._epoch and message.ack > self._ack:
            self._ack = message.ack
        self._losses.add(message.sequence)
        self._heard_at = now
        # The room stands at its tick plus the part of the next that has passed, at most two.
        passed = 1 - (self._clock.due - now) * self._clock.rate
        early = message.newest - (room.tick + (passed if passed < 2 else 2))
        # Report the slowest packet of each tick. The newest would hide those that it overtook.
        if self._reported or early < self._early:
            self._early = early if early < MAX_EARLY else MAX_EARLY
            self._echo, self._echo_at, self._reported = message.sequence, now, False
        if message.controls:
            if self._inputs is None:
                raise WireError("a spectator has no seat to send inputs for")
            self._inputs.offer(message.newest, message.controls, room.tick)

    def send(self, room: HostedMatch, now: float) -> None:
        """Send the deltas since the client's acknowledgement, or as many of the oldest as fit."""
        count, quiet, deltas = room.tick - self._ack, now - self._heard_at > QUIET, self._deltas
        if quiet and room.tick % QUIET_TICKS:
            return
        if self._wants_state or count > len(deltas):
            if count > len(deltas):  # The client is behind the history, so no delta would help.
                count = 0
            if not quiet and self._heals.spend(now):
                self._send_state(room, count)
                return
        data = b"".join(deltas[: -count - 1 : -1])
        if len(data) > DATAGRAM_PAYLOAD:
            missing = deltas[-count:]
            count = bisect_right(list(accumulate(map(len, missing))), DATAGRAM_PAYLOAD)
            data = b"".join(reversed(missing[:count]))
        inputs = self._inputs
        self._sequence += 1
        self._reported = True
        message = Confirmed(
            self._epoch,
            self._sequence,
            self._ack + count,
            count,
            data,
            inputs.received if inputs else 0,
            self._echo,
            round(self._early * EARLY_STEPS),
            int((now - self._echo_at) * 1000),
            self._losses.lost_percent,
            inputs.late if inputs else 0,
        )
        self._link.send_latest(encode(message))

    def _send_state(self, room: HostedMatch, count: int) -> None:
        """Start an epoch. With the last `count` deltas, the client can find what differed."""
        self._epoch += 1
        self._ack, self._wants_state = room.tick, False
        match = encode_state(room.world.matches.export(room.match))
        deltas = b"".join(reversed(self._deltas[-count:])) if count else b""
        records = self._server.last_records(room)
        self._link.send(encode(wire.State(self._epoch, room.tick, match, records, count, deltas)))
