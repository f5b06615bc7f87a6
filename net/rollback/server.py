"""The server's half of rollback, for one client: their inputs in, the confirmed inputs out."""

from bisect import bisect_right
from itertools import accumulate

from net.errors import WireError
from net.limits import Limits, TokenBucket
from net.protocol.link import Link, LossTracker
from net.protocol.state import encode_state
from net.protocol.wire import DATAGRAM_PAYLOAD, EARLY_STEPS, Confirmed, Inputs, State, encode
from net.server.rooms import Guest, Room

QUIET = 0.5
"""Seconds without a packet from a client, after which it gets only one packet in `QUIET_TICKS`."""
QUIET_TICKS = 8


class Relay:
    """Each state sent starts an *epoch*. An acknowledgement counts only within its own."""

    def __init__(self, link: Link, guest: Guest, limits: Limits) -> None:
        self._link = link
        self._guest = guest
        self._epoch = self._entry_epoch = 0
        self._ack = self._sequence = 0
        self._losses = LossTracker()
        self._echo, self._reported = 0, True
        self._early = self._echo_at = self._heard_at = 0.0
        self._heals = TokenBucket(limits.heal_rate, 1)
        self.wants_healing = False

    def start(self, room: Room, now: float) -> None:
        self._send_state(room, 0)
        self._entry_epoch, self._echo, self._reported = self._epoch, 0, True
        self._echo_at = self._heard_at = now

    def take(self, message: Inputs, room: Room, now: float) -> None:
        if message.epoch < self._entry_epoch:  # It was meant for the room before.
            return
        if message.epoch > self._epoch or message.ack > room.tick:
            raise WireError("an acknowledgement of something that was never sent")
        if message.epoch == self._epoch and message.ack > self._ack:
            self._ack = message.ack
        guest = self._guest
        self._losses.note(message.sequence)
        self._heard_at = now
        # Report the slowest packet of each tick. The newest would hide those that it overtook.
        early = message.newest - guest.simulation.position(room, now)
        if self._reported or early < self._early:
            self._early = early if early < 2**32 else 2**32
            self._echo, self._echo_at, self._reported = message.sequence, now, False
        if message.controls:
            if guest.inbox is None:
                raise WireError("a spectator has no seat to send inputs for")
            guest.inbox.offer(message.newest, message.controls, room.tick)

    def send(self, room: Room, now: float) -> None:
        """Send the deltas since the client's acknowledgement, or as many of the oldest as fit."""
        count, quiet = room.tick - self._ack, now - self._heard_at > QUIET
        if quiet and room.tick % QUIET_TICKS:
            return
        if self.wants_healing or count > len(room.deltas):
            if not quiet and self._heals.spend(now):
                self._send_state(room, count if count <= len(room.deltas) else 0)
                return
            if count > len(room.deltas):
                count = 0
        data = b"".join(room.deltas[: -count - 1 : -1])
        if len(data) > DATAGRAM_PAYLOAD:
            deltas = room.deltas[-count:]
            count = bisect_right(list(accumulate(map(len, deltas))), DATAGRAM_PAYLOAD)
            data = b"".join(reversed(deltas[:count]))
        inbox = self._guest.inbox
        self._sequence += 1
        self._reported = True
        message = Confirmed(
            self._epoch,
            self._sequence,
            self._ack + count,
            count,
            data,
            inbox.received if inbox else 0,
            self._echo,
            round(self._early * EARLY_STEPS),
            int((now - self._echo_at) * 1000),
            self._losses.lost_percent,
            inbox.late if inbox else 0,
        )
        self._link.send_latest(encode(message))

    def _send_state(self, room: Room, count: int) -> None:
        simulation = self._guest.simulation
        self._epoch += 1
        self._ack, self.wants_healing = room.tick, False
        match = encode_state(simulation.world.matches.export(room.match))
        deltas = b"".join(reversed(room.deltas[-count:])) if count else b""
        state = State(self._epoch, room.tick, match, simulation.last_inputs(room), count, deltas)
        self._link.send(encode(state))
