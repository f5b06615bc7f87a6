"""A client's world: confirmed up to one tick, and predicted from there on.

When a known input is not what was predicted, the world goes back to the snapshot before that tick,
and plays forward again. A predicted tick in which the game raises may never happen, so it is
undone. The world waits there for the server's inputs, or for the news that the match has ended.

The player's own orders are predicted until a known tick holds them, however late that is.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from ecs import Game, MatchState, Snapshot
from ecs.internal import from_records, set_order, undo
from net.errors import WireError
from net.protocol.controls import HEADER, InputLayout
from net.protocol.models import OnTick
from net.protocol.orders import OrderCodec, OutgoingOrders
from net.protocol.stats import Stats
from net.protocol.wire import CHECKSUM_TICKS, PlayedOrder
from net.rollback.deltas import DeltaCodec, TickInputs

PREDICTION_WINDOW = 1.0
"""The most seconds that the world is predicted ahead of the known inputs."""
CATCH_UP_TICKS = 24
"""The most ticks that one call gains, so that no frame is long after a stall."""


class _Prediction(NamedTuple):
    before: Snapshot
    inputs: TickInputs


class Timeline:
    def __init__(
        self, game: Game, layout: InputLayout, stats: Stats, on_tick: OnTick, orders: OutgoingOrders
    ) -> None:
        self.world = game.new_world()
        self.tick, self.confirmed, self.fraction = 0, 0, 0.0
        self.mismatch: int | None = None
        """The first tick since the last state whose checksum was not the server's."""
        self._game, self._layout, self._stats, self._on_tick = game, layout, stats, on_tick
        self._codec = DeltaCodec(layout)
        self._seats = np.zeros((1, game.seats), game.input.dtype)
        self._inputs = from_records(game.input, self._seats)
        """One view for every tick: making it costs more than a compiled tick does."""
        self._window = round(PREDICTION_WINDOW * game.tick_rate)
        self._match = 0
        self._failed_tick = 0
        """The last tick whose prediction raised."""
        self._newest = b""
        self._known: deque[TickInputs] = deque()
        self._predictions: deque[_Prediction] = deque()
        self._free_snapshots: list[Snapshot] = []
        self._own: dict[int, bytes] = {}
        """The player's controls by tick. They outlast their tick, for a partner who lags."""
        self.partners: list[Timeline] = []
        """The timelines of other players at this machine, whose controls need no guessing."""
        self._seat, self._own_header = 0, b""
        self._own_orders, self._order_codec = orders, OrderCodec(game)
        self._last_order = 0
        """The number of the player's last order that a predicted tick holds, or 0."""

    @property
    def known(self) -> int:
        return self.confirmed + len(self._known)

    def take_seat(self, seat: int, occupant: int) -> None:
        self._seat = seat
        self._own_header = occupant.to_bytes(HEADER, "little")
        self._own.clear()

    def load(self, state: MatchState, tick: int, inputs: bytes) -> None:
        """Start again from the server's state. The world stays the same object."""
        if len(inputs) != self._layout.dtype.itemsize * self._game.seats:
            raise WireError("the state's inputs have the wrong size")
        self._codec.check(inputs)
        self._forget_predictions()
        self._known.clear()
        if self._match:
            self.world.matches.close(self._match)
        self._match = self.world.matches.adopt(state)
        self.tick = self.confirmed = self._failed_tick = tick
        self._newest, self.mismatch = inputs, None
        self._own = {when: controls for when, controls in self._own.items() if when > tick}

    def add_deltas(self, last: int, count: int, deltas: bytes) -> None:
        """Take the server's deltas for the `count` ticks up to `last`, if they follow on."""
        if 0 < last - self.known <= count:
            ticks = self._codec.decode(deltas, last, last - self.known, self._newest)
            for order in [o for tick in ticks for o in tick.orders] if self._game.orders else ():
                self._order_codec.decode(order.data)
                if order.seat >= self._game.seats:
                    raise WireError(f"an order from seat {order.seat}, which does not exist")
            self._known += ticks
            self._newest = self._known[-1].records

    def add_own_controls(self, tick: int, controls: bytes) -> None:
        """Predict a tick with the controls that the player has sent for it."""
        if tick > self.confirmed:
            self._own[tick] = controls

    def advance(self, goal: int) -> None:
        """Roll back at most once, and play on toward `goal`. Only an error lowers the tick."""
        goal = max(self.tick, min(goal, self.known + self._window, self.tick + CATCH_UP_TICKS))
        while self._predictions and self._known:
            predicted, known = self._predictions[0].inputs, self._known[0]
            if predicted.records == known.records and predicted.orders == known.orders:
                self._free_snapshots.append(self._predictions.popleft().before)
                self._confirm(predicted.checksum)
            else:
                self._stats.rollbacks += 1
                self._stats.rollback_depth = len(self._predictions)
                self._rewind()
        while self._known and self.tick < goal:
            self._play_known()
        if self.tick < goal:
            repeated = self._layout.repeated(self._newest)
            while self.tick < goal and self.tick + 1 != self._failed_tick:
                self._predict(repeated)

    def settle(self) -> None:
        """Bring the world to the last known tick, with no prediction."""
        self._rewind()
        while self._known:
            self._play_known()

    def _rewind(self) -> None:
        if self._predictions:
            self.world.restore(self._predictions[0].before)
            self.tick = self.confirmed
            self._forget_predictions()

    def _forget_predictions(self) -> None:
        self._free_snapshots += [prediction.before for prediction in self._predictions]
        self._predictions.clear()
        self._last_order = 0

    def _play_known(self) -> None:
        self._confirm(self._step(self._known[0].records, self._known[0].orders))
        self._on_tick(self.world, self.tick, True)

    def _predict(self, records: bytes) -> None:
        for each in (self, *self.partners):
            if (controls := each._own.get(self.tick + 1)) is not None:
                own, start = each._own_header + controls, each._seat * self._layout.dtype.itemsize
                records = records[:start] + own + records[start + len(own) :]
        unplayed = self._own_orders.unplayed
        orders = (
            self._own_orders.due(self._seat, self._last_order, self.tick + 1) if unplayed else ()
        )
        before = self.world.snapshot(self._free_snapshots.pop() if self._free_snapshots else None)
        try:
            checksum = self._step(records, orders)
        except Exception:
            undo(self.world, before)
            self._failed_tick = self.tick + 1
            return
        self._predictions.append(_Prediction(before, TickInputs(records, checksum, orders)))
        if orders:
            self._last_order = orders[0].number
        self._on_tick(self.world, self.tick, False)

    def _step(self, records: bytes, orders: tuple[PlayedOrder, ...]) -> int | None:
        self._seats[0] = np.frombuffer(records, self._layout.dtype)
        inputs = self._inputs[...] if orders else self._inputs
        for order in orders:
            set_order(inputs, 0, order.seat, self._order_codec.decode(order.data))
        self._game.step(self.world, inputs)
        checked = (self.tick + 1) % CHECKSUM_TICKS == 0
        checksum = self.world.matches.checksum(self._match) if checked else None
        self.tick += 1
        return checksum

    def _confirm(self, checksum: int | None) -> None:
        _, theirs, orders = self._known.popleft()
        for order in orders:
            if order.seat == self._seat:
                self._own_orders.acknowledge(order.number)
        self.confirmed += 1
        self._own.pop(self.confirmed - self._window, None)
        self._stats.confirmed_ticks += 1
        if theirs is not None and self.mismatch is None:
            self._stats.checksums_compared += 1
            if checksum != theirs:
                self._stats.desyncs += 1
                self.mismatch = self.confirmed
