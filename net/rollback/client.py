"""The client's half of rollback: it keeps a timeline in step with one room."""

from math import floor

from ecs import Game
from ecs.internal import picture
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.link import Connection, LossTracker
from net.protocol.state import StateDecoder
from net.protocol.stats import Stats
from net.rollback.clock import JUMP_BACK, ClientClock
from net.rollback.desync import Desync
from net.rollback.outgoing import OutgoingInputs
from net.rollback.timeline import OnTick, Timeline

MAX_BACKLOG = 6.0
"""Seconds of known but unplayed ticks, beyond which the state is quicker than catching up."""


class RollbackClient:
    def __init__(self, game: Game, stats: Stats, on_tick: OnTick) -> None:
        self.layout = InputLayout(game)
        self.timeline = Timeline(game, self.layout, stats, on_tick)
        self.outbox = OutgoingInputs(self.layout, game.tick_rate)
        self.clock = ClientClock(game.tick_rate)
        self.running = False
        self.fraction = 0.0
        self._game, self._stats = game, stats
        self._states = StateDecoder(game)
        self._place: wire.Entered | None = None
        self._losses = LossTracker()
        self._epoch = self._sequence = self._received = self._late = 0
        self._sent_at = float("-inf")
        self._asked_for_healing = False

    def enter(self, place: wire.Entered) -> None:
        """Wait for the state of a room."""
        self.stop()
        self._place = place
        self.clock, self._losses = ClientClock(self._game.tick_rate), LossTracker()
        self._received = self._late = 0
        self.timeline.sit(place.seat or 0, place.occupant)
        self.outbox.restart()

    def stop(self) -> None:
        """Leave the world as it stands."""
        self.running, self._place = False, None

    def load(self, message: wire.State) -> Desync | None:
        """Start again from the server's state. If that heals a mismatch, return what differed."""
        if self._place is None:
            return None
        state, timeline = self._states.decode(message.match, message.tick), self.timeline
        mismatch, ours = timeline.mismatch, None
        if not self.running:
            self.outbox.forget_clicks()
        elif mismatch is not None:
            timeline.learn(message.tick, message.count, message.deltas)
            if timeline.known == message.tick:
                timeline.settle()
                ours = picture(timeline.world, 0, outside=False)
        timeline.load(state, message.tick, message.inputs)
        self._epoch, self.running, self._asked_for_healing = message.epoch, True, False
        if mismatch is None or ours is None:
            return None
        theirs = picture(timeline.world, 0, outside=False)
        return Desync.between(self._game, self._place.code, mismatch, message.tick, ours, theirs)

    def take(self, message: wire.Confirmed, now: float) -> None:
        if not self.running or message.epoch != self._epoch:
            return
        self.timeline.learn(message.last, message.count, message.deltas)
        if self._losses.note(message.sequence):
            early, held = message.early / wire.EARLY_STEPS, message.held_ms / 1000
            self.clock.report(message.echo, early, held, message.lost_percent / 100, now)
            self._received = message.received
            self.outbox.acknowledge(message.received)
            stats = self._stats
            stats.round_trip = self.clock.round_trip or stats.round_trip
            stats.loss = max(message.lost_percent, self._losses.lost_percent) / 100
            stats.late_inputs += message.late - self._late
            self._late = message.late

    def send(self, connection: Connection, now: float) -> None:
        """Move the clock, and send the controls of the ticks that it has passed."""
        seated = self._place is not None and self._place.seat is not None
        outbox, rate = self.outbox, self._game.tick_rate
        clock, made = self.clock.advance(now, spectating=not seated), []
        if seated and clock is not None and 1 <= clock < 2**61:
            if outbox.newest - clock > JUMP_BACK * rate / 2 and outbox.newest > self._received:
                outbox.restart(max(self._received, floor(clock)))  # The clock has jumped back.
            made = outbox.fill(floor(clock))
        for tick, controls in made:
            self.timeline.expect(tick, controls)
        # With no new controls, a packet still acknowledges, and measures the way.
        if made or (now - self._sent_at) * rate >= (2 if outbox.newest else 1):
            self._sequence += 1
            self._sent_at = now
            known = self.timeline.known
            newest = outbox.newest or known
            overdue = clock - made[0][0] if made and clock else 0.0
            self.clock.sent(self._sequence, now, newest, overdue)
            packet = wire.Inputs(
                self._epoch, self._sequence, known, newest, outbox.unacknowledged()
            )
            connection.send_latest(wire.encode(packet))
        timeline = self.timeline
        hopeless = timeline.known - timeline.confirmed > MAX_BACKLOG * rate
        if (hopeless or timeline.mismatch is not None) and not self._asked_for_healing:
            self._asked_for_healing = True
            connection.send(wire.encode(wire.Heal()))

    def simulate(self) -> None:
        timeline, clock = self.timeline, self.clock.tick
        timeline.advance(timeline.known if clock is None else floor(clock))
        ahead = 1.0 if clock is None else clock - timeline.tick
        self.fraction = min(ahead, 1.0) if ahead >= 0 else 1.0
