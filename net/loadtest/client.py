"""Light clients: they speak the real protocol over QUIC, but simulate nothing.

Each sends one packet a tick at its own moment in that tick, as players' machines do, with controls
that change about as often as a person's. It decodes no state, so it can find no desync.
"""

from collections import deque
from dataclasses import dataclass
from itertools import cycle
from math import ceil, floor
from random import Random
from typing import Any

import numpy as np

from ecs import Array, Game
from net.client.session import DIAL_TIME, SILENCE
from net.protocol import wire
from net.protocol.controls import HEADER, InputLayout
from net.rollback.outgoing import KEPT
from net.server.lobby import password_bytes
from net.transport.connections import QuicClient
from net.transport.dialer import QUIC_RETRIES
from net.transport.impairment import Impairment
from net.transport.quic import PACKET_BYTES

EARLY_TICKS = 3
"""How long before its tick an input should arrive."""
STEERING = 0.02
CLOCK_WINDOW = 0.5
SCRIPT_TICKS = 400
CHANGES_A_SECOND, ACTIONS_A_SECOND = 3, 0.3
"""Of each held or summed control, and of each one-shot one."""


@dataclass(frozen=True)
class Target:
    family: int
    place: Any
    fingerprint: str
    password: str | None


def script(game: Game, random: Random) -> list[bytes]:
    """Return some seconds of one seat's controls."""
    layout, rng = InputLayout(game), np.random.default_rng(random.getrandbits(32))
    records = np.zeros(SCRIPT_TICKS, layout.dtype)
    values: Array
    for field in layout.controls:
        low, high = field.within or (0, 0)
        if field.dtype.kind == "f":
            values = (low + high) / 2 + rng.uniform(-0.4, 0.4, SCRIPT_TICKS) * (high - low)
        else:
            values = rng.integers(ceil(low), floor(high), SCRIPT_TICKS, endpoint=True)
        rate = ACTIONS_A_SECOND * 2 if field.mode == "one-shot" else CHANGES_A_SECOND
        moments = rng.random(SCRIPT_TICKS) < rate / game.tick_rate
        held = values[moments.cumsum() % SCRIPT_TICKS]
        records[field.name] = np.where(moments, values, 0) if field.mode == "one-shot" else held
    return [record.tobytes()[HEADER:] for record in records]


class LightClient(QuicClient):
    """With a `leader` it joins that client's room, and otherwise it creates one."""

    def __init__(
        self,
        game: Game,
        target: Target,
        controls: list[bytes],
        leader: "LightClient | None",
        now: float,
    ) -> None:
        super().__init__(target.family, target.place, Impairment(), now)
        self.room: str | None = None
        self.playing = False
        self.inputs = self.late = self.ticks = 0
        self._game, self._target, self._leader = game, target, leader
        self._controls = cycle(controls)
        self._unacknowledged: deque[bytes] = deque(maxlen=round(KEPT * game.tick_rate))
        self._greeted = self._welcomed = self._asked = False
        self._deadline, self._retries = now + DIAL_TIME, QUIC_RETRIES
        self._epoch = self._sequence = self._ack = self._newest = 0
        self._offset = self._best = self._renew_at = float("-inf")
        self._lead = EARLY_TICKS + 1.0

    def turn(self, now: float) -> None:
        """Read what has come, and send this tick's packet. `failure` says if it has ended."""
        while not self.failure:
            try:
                packet = self._socket.recv(PACKET_BYTES)
            except OSError as error:
                self._refused(error)
                break
            self.answered = True
            for data in self.read(packet, self._place, now):
                self._deadline = now + SILENCE
                self._handle(wire.decode(wire.FROM_SERVER, data), now)
        if now > self._deadline:
            self.failure = self.failure or "the server does not answer over UDP"
        if not self.failure:
            self._speak(now)
            self._transmit([packet for packet, _ in self.packets(now)])
        if self.failure and self.answered and not self.ready and self._retries:
            self._retries -= 1
            self.close(now)
            super().__init__(self._target.family, self._target.place, Impairment(), now)

    def quit(self, now: float) -> None:
        if self._welcomed and not self.failure:
            self.send(wire.encode(wire.Quit()))
        self.close(now)

    def _handle(self, message: wire.FromServer, now: float) -> None:
        if type(message) is wire.Confirmed and message.epoch == self._epoch:
            self._confirm(message.last, now)
            self.late = message.late
            while len(self._unacknowledged) > max(0, self._newest - message.received):
                self._unacknowledged.popleft()
            if message.echo:
                lead = self._lead + STEERING * (EARLY_TICKS - message.early / wire.EARLY_STEPS)
                self._lead = min(max(lead, EARLY_TICKS), self._game.tick_rate)
            return
        match message:
            case wire.Shown():
                self._confirm(message.tick, now)
            case wire.State():
                self._epoch, self._ack = message.epoch, message.tick
                self._confirm(message.tick, now)
            case wire.Welcome():
                self._welcomed = True
            case wire.Entered():
                self.room = message.code
            case wire.Bye() | wire.Refused():
                self.failure = message.reason

    def _confirm(self, tick: int, now: float) -> None:
        """The quickest packets show the server's clock best, so go by the last second's."""
        self.ticks += max(0, tick - self._ack) if self.playing else 0
        self.playing, self._ack = True, max(self._ack, tick)
        offset = tick - now * self._game.tick_rate
        self._offset, self._best = max(self._offset, offset), max(self._best, offset)
        if now >= self._renew_at:
            self._offset, self._best, self._renew_at = self._best, offset, now + CLOCK_WINDOW

    def _speak(self, now: float) -> None:
        if self.playing and self._game.broadcast:
            self.inputs += 1
            self.send(wire.encode(wire.Move(next(self._controls))))
        elif self.playing:
            self._send_inputs(floor(now * self._game.tick_rate + self._offset + self._lead))
        elif self.ready and not self._greeted:
            self._greet()
        elif self._welcomed and not self._asked:
            leader = self._leader
            if leader is None or leader.room:
                self._asked = True
                self.send(wire.encode(wire.Join(leader.room or "") if leader else wire.Create()))
            self.failure = leader.failure if leader and not leader.room else None

    def _greet(self) -> None:
        self._greeted, game = True, self._game
        if self.fingerprint != self._target.fingerprint:
            self.failure = "the server's certificate has changed"
            return
        password, layout = password_bytes(self._target.password), InputLayout(game).hash
        hello = wire.Hello(wire.PROTOCOL, game.name, game.rules_version, layout, "Load", password)
        self.send(wire.encode(hello))

    def _send_inputs(self, newest: int) -> None:
        fresh = max(0, newest - self._newest) if self._newest else 1
        for _ in range(min(fresh, self._game.tick_rate)):
            self._unacknowledged.append(next(self._controls))
        self.inputs += fresh
        self._sequence, self._newest = self._sequence + 1, max(newest, self._newest)
        controls = b"".join(self._unacknowledged)
        while len(controls) > wire.DATAGRAM_PAYLOAD:
            controls = controls[len(self._unacknowledged.popleft()) :]
        packet = wire.Inputs(self._epoch, self._sequence, self._ack, self._newest, controls)
        self.send_latest(wire.encode(packet))
