"""The client's side of the broadcast model: it sends moves, and shows the states that come."""

from collections import deque
from collections.abc import Sequence
from math import inf

from ecs import Game
from net.broadcast.playout import PlayoutBuffer
from net.protocol import wire
from net.protocol.control_queue import ControlQueue
from net.protocol.controls import InputLayout
from net.protocol.models import Channel, ClientModel, OnTick
from net.protocol.orders import OutgoingOrders
from net.protocol.stats import LossTracker, Stats


class BroadcastClient:
    """The `ClientModel` of a broadcast game."""

    sends_every_tick = False

    def __init__(
        self, game: Game, layout: InputLayout, stats: Stats, on_tick: OnTick, orders: OutgoingOrders
    ) -> None:
        self.running = False
        self._game, self._layout, self._stats = game, layout, stats
        self.timeline = PlayoutBuffer(game, on_tick)
        self._moves, self._orders = ControlQueue(layout), orders
        self._entered: wire.Entered | None = None
        self._losses = LossTracker()
        self._held_on_server = layout.rest
        """The controls that the server goes on playing if it hears no more."""
        self._newest = 0
        self._unacknowledged: deque[bytes] = deque(maxlen=layout.most_resent)
        """The moves up to number `_newest` that every packet repeats."""
        self._now = self._played_at = self._send_at = -inf

    def enter(self, entered: wire.Entered, now: float) -> None:
        self._unacknowledged.clear()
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
        while self._unacknowledged and len(self._unacknowledged) > self._newest - message.received:
            self._unacknowledged.popleft()
        if self.running:
            self.timeline.receive(message.tick, message.message)
        else:
            self.timeline.restart(message.tick, message.message)
            self._moves.keep_held()  # Discard what was pressed before the room showed.
            self.running, self._played_at = True, inf
        self._stats.confirmed_ticks += self._losses.add(message.tick)
        self._stats.loss = self._losses.lost_percent / 100

    def send(self, channel: Channel, now: float) -> None:
        """Send at most one packet a tick, and none while the server has every move."""
        self._now, period = now, 1 / self._game.tick_rate
        if now >= self._send_at and self._entered and self._entered.seat is not None:
            self._send_at = max(self._send_at, now - period / 2) + period
            controls = self._moves.take()
            if controls != self._held_on_server:
                self._held_on_server = self._layout.held(controls)
                self._newest += 1
                self._unacknowledged.append(controls)
            if moves := b"".join(self._unacknowledged):
                channel.send_latest(wire.encode(wire.Move(self._newest, moves)))
            self._orders.send(channel, 0, now)

    def simulate(self, partners: Sequence[ClientModel]) -> None:
        self.timeline.advance(max(self._now - self._played_at, 0) * self._game.tick_rate)
        self._played_at = self._now
