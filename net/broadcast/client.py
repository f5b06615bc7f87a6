"""The client's side of the broadcast model."""

from ecs import Game
from net.broadcast.moves import MoveBuffer
from net.broadcast.playout import PlayoutBuffer
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.link import Connection, LossTracker
from net.protocol.stats import Stats
from net.rollback.timeline import OnTick


class BroadcastClient:
    def __init__(self, game: Game, stats: Stats, on_tick: OnTick) -> None:
        self.layout = InputLayout(game)
        self.timeline = PlayoutBuffer(game, on_tick)
        self.outbox = MoveBuffer(self.layout)
        self.running = False
        self._game, self._stats = game, stats
        self._place: wire.Entered | None = None
        self._losses = LossTracker()
        self._standing = self.layout.rest
        """What the server plays if it hears no more."""
        self._now = self._played_at = self._send_at = float("-inf")

    @property
    def fraction(self) -> float:
        return self.timeline.fraction

    def enter(self, place: wire.Entered) -> None:
        """Wait for the state of a room."""
        self.running, self._place = False, place
        self._losses, self._standing = LossTracker(), self.layout.rest

    def stop(self) -> None:
        """Leave the world as it stands."""
        self.running, self._place = False, None

    def load(self, shown: wire.Shown) -> None:
        if self._place is None or shown.code != self._place.code:
            return
        if self.running:
            self.timeline.receive(shown.tick, shown.message)
        else:
            self.timeline.restart(shown.tick, shown.message)
            self.outbox.take(0)  # What was pressed meanwhile is stale.
            self.running, self._played_at = True, float("inf")
        self._stats.confirmed_ticks += self._losses.note(shown.tick)
        self._stats.loss = self._losses.lost_percent / 100

    def send(self, connection: Connection, now: float) -> None:
        """Send the controls, at most once a tick, and reliably: a lost drag would stay lost."""
        self._now, period = now, 1 / self._game.tick_rate
        if now >= self._send_at and self._place and self._place.seat is not None:
            self._send_at = max(self._send_at, now - period / 2) + period
            controls = self.outbox.take(0)
            if controls != self._standing:
                self._standing = self.layout.held(controls)
                connection.send(wire.encode(wire.Move(controls)))

    def simulate(self) -> None:
        self.timeline.advance(max(self._now - self._played_at, 0) * self._game.tick_rate)
        self._played_at = self._now
