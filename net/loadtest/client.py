"""Light clients: they speak the real protocol over QUIC, but simulate nothing.

Each sends one packet a tick at its own moment in that tick, as players' machines do, with controls
that change about as often as a person's. It decodes no state, so it can find no desync.
"""

from collections import deque
from itertools import cycle
from math import ceil, floor, inf
from random import Random

import numpy as np

from ecs import Array, Game
from net.errors import NetError
from net.loadtest.target import NAME, Target
from net.protocol import wire
from net.protocol.controls import HEADER, InputLayout
from net.protocol.handshake import Handshake, hello_for
from net.rollback.outgoing import RESEND_TIME

EARLY_TICKS = 3
"""How long before its tick an input should arrive."""
LEAD_GAIN = 0.02
"""The share of the lead's error that each of the server's reports corrects."""
CLOCK_WINDOW = 0.5
"""Seconds. The server's clock is judged by the quickest packet of the last two such windows."""
SCRIPT_TICKS = 400
CHANGES_A_SECOND, ACTIONS_A_SECOND = 3, 0.3
"""Of each held or summed control, and of each one-shot one."""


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


class LightClient:
    """With a `leader` it joins that client's room, and otherwise it creates one."""

    def __init__(
        self,
        game: Game,
        target: Target,
        controls: list[bytes],
        leader: "LightClient | None",
        now: float,
    ) -> None:
        self.connection = target.dial(now)
        self.failure: str | None = None
        """Why it has stopped. It never connects again."""
        self.room: str | None = None
        self.playing = False
        self.inputs = self.late = self.ticks = 0
        self._game, self._leader = game, leader
        self._handshake = Handshake(self.connection, hello_for(game, NAME, target.password), now)
        self._asked_for_room = False
        self._controls = cycle(controls)
        self._unacknowledged: deque[bytes] = deque(maxlen=round(RESEND_TIME * game.tick_rate))
        self._epoch = self._sequence = self._ack = self._newest = 0
        self._offset = self._window_offset = self._window_end = -inf
        self._lead = EARLY_TICKS + 1.0

    def turn(self, now: float) -> None:
        """Read what has come, and send this tick's packet."""
        if self.failure:
            return
        try:
            for message in self._handshake.receive(now):
                self._handle(message, now)
        except NetError as error:
            self.failure = str(error)
        if not self.failure:
            self._send(now)
            self.connection.flush(now)

    def quit(self, now: float) -> None:
        if not self.failure:
            self._handshake.quit()
        self.connection.close(now)

    def _handle(self, message: wire.FromServer, now: float) -> None:
        match message:
            case wire.Confirmed() if message.epoch == self._epoch:
                self._reach(message.last, now)
                self.late = message.late
                while len(self._unacknowledged) > max(0, self._newest - message.received):
                    self._unacknowledged.popleft()
                if message.echo:
                    lead = self._lead + LEAD_GAIN * (EARLY_TICKS - message.early / wire.EARLY_STEPS)
                    self._lead = min(max(lead, EARLY_TICKS), self._game.tick_rate)
            case wire.Shown():
                self._reach(message.tick, now)
            case wire.State():
                self._epoch, self._ack = message.epoch, message.tick
                self._reach(message.tick, now)
            case wire.Entered():
                self.room = message.code
            case wire.Bye() | wire.Refused():
                self.failure = self.failure or message.reason

    def _reach(self, tick: int, now: float) -> None:
        """Take the news that the server has played a tick, and set the clock's offset by it."""
        self.ticks += max(0, tick - self._ack) if self.playing else 0
        self.playing, self._ack = True, max(self._ack, tick)
        offset = tick - now * self._game.tick_rate
        self._offset = max(self._offset, offset)
        self._window_offset = max(self._window_offset, offset)
        if now >= self._window_end:
            self._offset, self._window_offset = self._window_offset, offset
            self._window_end = now + CLOCK_WINDOW

    def _send(self, now: float) -> None:
        if self.playing and self._game.broadcast:
            self.inputs += 1
            self.connection.send(wire.encode(wire.Move(next(self._controls))))
        elif self.playing:
            self._send_inputs(floor(now * self._game.tick_rate + self._offset + self._lead))
        elif self._handshake.welcomed and not self._asked_for_room:
            self._ask_for_room()

    def _ask_for_room(self) -> None:
        leader = self._leader
        if leader and not leader.room:
            self.failure = leader.failure
            return
        self._asked_for_room = True
        request = wire.Join(leader.room) if leader and leader.room else wire.Create()
        self.connection.send(wire.encode(request))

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
        self.connection.send_latest(wire.encode(packet))
