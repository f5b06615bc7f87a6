"""The client's side of the rollback model: it keeps a timeline in step with one room."""

from collections.abc import Callable, Sequence
from math import floor, inf

from ecs import Game
from ecs.internal import picture
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.models import Channel, ClientModel, OnTick
from net.protocol.orders import OutgoingOrders
from net.protocol.state import StateDecoder
from net.protocol.stats import LossTracker, Stats
from net.rollback.clock import JUMP_BACK, ClientClock
from net.rollback.desync import Desync
from net.rollback.outgoing import OutgoingInputs
from net.rollback.timeline import Timeline

MAX_BACKLOG = 6.0
"""Seconds of known but unplayed ticks, beyond which the state is quicker than catching up."""
MAX_TICK = 2**61
"""A server can steer the clock anywhere, and the ticks that are sent must still fit the wire."""


class RollbackClient:
    """A rollback game's `ClientModel`. `on_desync` hears what differed in each healed mismatch."""

    sends_every_tick = True

    def __init__(
        self,
        game: Game,
        layout: InputLayout,
        stats: Stats,
        on_tick: OnTick,
        orders: OutgoingOrders,
        on_desync: Callable[[Desync], object],
    ) -> None:
        self.timeline = Timeline(game, layout, stats, on_tick, orders)
        self._orders = orders
        self.clock = ClientClock(game.tick_rate)
        self.running = False
        self._game, self._stats, self._on_desync = game, stats, on_desync
        self._outgoing = OutgoingInputs(layout)
        self._states = StateDecoder(game)
        self._entered: wire.Entered | None = None
        self._losses = LossTracker()
        self._epoch = self._sequence = 0
        self._received = self._late = 0
        """The server's latest `Confirmed.received` and `Confirmed.late`."""
        self._sent_at = -inf
        self._asked_for_state = False
        self._asked_at = self._load_time = 0.0
        """When the last state was asked for, and the seconds that it took to arrive."""

    @property
    def _seated(self) -> bool:
        return self.running and self._entered is not None and self._entered.seat is not None

    def enter(self, entered: wire.Entered, now: float) -> None:
        self._asked_at = now
        self.running, self._entered = False, entered
        self.clock, self._losses = ClientClock(self._game.tick_rate), LossTracker()
        self._received = self._late = 0
        self.timeline.take_seat(entered.seat or 0, entered.occupant)
        self._outgoing.restart()

    def stop(self) -> None:
        self.running, self._entered = False, None

    def feed(self, controls: bytes) -> None:
        self._outgoing.waiting.add(controls)

    def receive(self, message: wire.PlayFromServer, now: float) -> None:
        if type(message) is wire.Confirmed and self.running and message.epoch == self._epoch:
            self._confirm(message, now)
        elif type(message) is wire.State and self._entered:
            asked = self._asked_for_state or not self.running
            self._load_time = now - self._asked_at if asked else self._load_time
            self._load(message, self._entered.code)

    def send(self, channel: Channel, now: float) -> None:
        """Move the clock, and send the controls of the ticks that it has passed."""
        seated = self._seated
        outgoing, timeline, rate = self._outgoing, self.timeline, self._game.tick_rate
        clock = self.clock.advance(now, spectating=not seated)
        filled = self._fill(clock) if seated and clock and 1 <= clock < MAX_TICK else []
        # With no new controls, a packet still carries the acknowledgement and measures the delay.
        if filled or (now - self._sent_at) * rate >= (2 if outgoing.newest else 1):
            self._sequence += 1
            self._sent_at = now
            newest = outgoing.newest or timeline.known
            overdue = clock - filled[0] if filled and clock else 0.0
            self.clock.sent(self._sequence, now, newest, overdue)
            packet = wire.Inputs(
                self._epoch, self._sequence, timeline.known, newest, outgoing.unacknowledged()
            )
            channel.send_latest(wire.encode(packet))
        if filled and self._orders.unplayed:
            self._orders.send(channel, filled[-1], now)
        far_behind = timeline.known - timeline.confirmed > (MAX_BACKLOG + self._load_time) * rate
        if (far_behind or timeline.mismatch is not None) and not self._asked_for_state:
            self._asked_for_state, self._asked_at = True, now
            channel.send(wire.encode(wire.Heal(timeline.mismatch)))

    def simulate(self, partners: Sequence[ClientModel]) -> None:
        """With partners, go as far as everyone here has given controls, and predict with all."""
        timeline, clock = self.timeline, self.clock.tick
        seated = [each for each in partners if type(each) is RollbackClient and each._seated]
        timeline.partners = [each.timeline for each in seated]
        if seated:
            clocks = (each.clock.tick for each in (self, *seated) if each._seated)
            clock = min(filter(None, clocks), default=clock)
        timeline.advance(timeline.known if clock is None else floor(clock))
        ahead = 1.0 if clock is None else clock - timeline.tick
        timeline.fraction = min(ahead, 1.0) if ahead >= 0 else 1.0

    def _fill(self, clock: float) -> list[int]:
        """Give the player's controls to the ticks that the clock has passed, and return those."""
        outgoing = self._outgoing
        jumped_back = outgoing.newest - clock > JUMP_BACK * self._game.tick_rate / 2
        if jumped_back and outgoing.newest > self._received:
            outgoing.restart(max(self._received, floor(clock)))
        filled = outgoing.fill(floor(clock))
        for tick, controls in filled:
            self.timeline.add_own_controls(tick, controls)
        return [tick for tick, _ in filled]

    def _confirm(self, message: wire.Confirmed, now: float) -> None:
        self.timeline.add_deltas(message.last, message.count, message.deltas)
        if self._losses.add(message.sequence):  # An older packet's reports are out of date.
            early, held = message.early / wire.EARLY_STEPS, message.held_ms / 1000
            self.clock.report(message.echo, early, held, message.lost_percent / 100, now)
            self._received = message.received
            self._outgoing.acknowledge(message.received)
            stats = self._stats
            stats.round_trip = self.clock.round_trip or stats.round_trip
            stats.loss = max(message.lost_percent, self._losses.lost_percent) / 100
            stats.late_inputs += message.late - self._late
            self._late = message.late

    def _load(self, message: wire.State, room: str) -> None:
        """Start again from the server's state. If that heals a mismatch, report what differed."""
        state, timeline = self._states.decode(message.match, message.tick), self.timeline
        mismatch, ours = timeline.mismatch, None
        if not self.running:
            self._outgoing.waiting.keep_held()
        elif mismatch is not None:
            timeline.add_deltas(message.tick, message.count, message.deltas)
            if timeline.known == message.tick:
                timeline.settle()
                ours = picture(timeline.world, 0, outside=False)
        timeline.load(state, message.tick, message.inputs)
        self._orders.acknowledge(message.orders_played)
        self._epoch, self.running, self._asked_for_state = message.epoch, True, False
        if mismatch is not None and ours is not None:
            theirs = picture(timeline.world, 0, outside=False)
            self._on_desync(Desync.between(self._game, room, mismatch, message.tick, ours, theirs))
