"""The client's side of the broadcast model: it sends moves, and shows the states that come."""

from math import inf

from ecs import Game, World
from net.broadcast.moves import MoveBuffer
from net.broadcast.playout import PlayoutBuffer
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.link import Connection
from net.protocol.loss import LossTracker
from net.protocol.models import OnTick
from net.protocol.stats import Stats


class BroadcastClient:
    """A `ClientModel`."""

    sends_every_tick = False

    def __init__(self, game: Game, layout: InputLayout, stats: Stats, on_tick: OnTick) -> None:
        self.running = False
        self._game, self._layout, self._stats = game, layout, stats
        self._playout = PlayoutBuffer(game, on_tick)
        self._moves = MoveBuffer(layout)
        self._entered: wire.Entered | None = None
        self._losses = LossTracker()
        self._held_on_server = layout.rest
        """The controls that the server goes on playing if it hears no more."""
        self._now = self._played_at = self._send_at = -inf

    @property
    def world(self) -> World:
        return self._playout.world

    @property
    def tick(self) -> int:
        return self._playout.tick

    confirmed_tick = tick

    @property
    def fraction(self) -> float:
        return self._playout.fraction

    def enter(self, entered: wire.Entered) -> None:
        self.running, self._entered = False, entered
        self._losses, self._held_on_server = LossTracker(), self._layout.rest

    def stop(self) -> None:
        self.running, self._entered = False, None

    def feed(self, controls: bytes) -> None:
        self._moves.add(controls)

    def receive(self, message: wire.PlayFromServer, now: float) -> None:
        entered = self._entered
        if type(message) is not wire.Shown or entered is None or message.code != entered.code:
            return
        if self.running:
            self._playout.receive(message.tick, message.message)
        else:
            self._playout.restart(message.tick, message.message)
            self._moves.take()  # Discard what was pressed before the room showed.
            self.running, self._played_at = True, inf
        self._stats.confirmed_ticks += self._losses.add(message.tick)
        self._stats.loss = self._losses.lost_percent / 100

    def send(self, connection: Connection, now: float) -> None:
        """Send at most one move a tick. It goes reliably, because no later move repeats it."""
        self._now, period = now, 1 / self._game.tick_rate
        if now >= self._send_at and self._entered and self._entered.seat is not None:
            self._send_at = max(self._send_at, now - period / 2) + period
            controls = self._moves.take()
            if controls != self._held_on_server:
                self._held_on_server = self._layout.held(controls)
                connection.send(wire.encode(wire.Move(controls)))

    def simulate(self) -> None:
        self._playout.advance(max(self._now - self._played_at, 0) * self._game.tick_rate)
        self._played_at = self._now
