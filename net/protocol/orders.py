"""Orders as bytes, and the two ends that bring each of a player's to the server once, in order.

A *sitting* is one player's stay in one seat of one match, and outlasts their connections. Its
orders are numbered from 1. The client repeats those that it has not seen played, and the server
takes each number once, so no state but the two counts has to survive a reconnect.
"""

from collections import deque
from math import ceil, inf
from zlib import crc32

import numpy as np

from ecs import EcsError, Game, Order
from ecs.internal import ORDERS_WAITING, checked_order, payload_of
from net.errors import NetError, WireError
from net.limits import Limits
from net.protocol import wire
from net.protocol.controls import wire_type
from net.protocol.models import Channel, Place
from net.protocol.wire import PlayedOrder

RESEND_INTERVAL = 1 / 30
ENTRY_BYTES = 13
"""The most that an order's tick and MessagePack's framing add to it in `Orders`."""
RATE_BYTES = 64
"""Against `Limits.order_rate`, an order counts once for each so many bytes, or part of them."""
WARNING_INTERVAL = 5.0


class OrderCodec:
    """An order is its class's place in the game's list, as a byte, and then its fields.

    They are little-endian, with no padding. Zeros at the end are left out.
    """

    def __init__(self, game: Game) -> None:
        self._kinds = game.orders
        self._records = [
            np.dtype([(field.name, wire_type(field), field.shape) for field in payload_of(kind)])
            for kind in game.orders
        ]

    def encode(self, order: Order) -> bytes:
        """Raise `EcsError` for an order that the game does not take."""
        order = checked_order(self._kinds, order)
        place = self._kinds.index(type(order))
        fields = tuple(getattr(order, name) for name in self._records[place].names or ())
        return bytes([place]) + np.array(fields, self._records[place]).tobytes().rstrip(b"\0")

    def decode(self, data: bytes) -> Order:
        """Return an order with every field in its range, or raise `WireError`."""
        if not data or data[0] >= len(self._kinds):
            raise WireError("an order of a class that the game does not have")
        kind, dtype = self._kinds[data[0]], self._records[data[0]]
        if len(data) > 1 + dtype.itemsize:
            raise WireError(f"a {kind.__name__} is over its {dtype.itemsize} bytes")
        record = np.ndarray((), dtype, data[1:].ljust(dtype.itemsize, b"\0"))
        try:
            return checked_order(self._kinds, kind(**{n: record[n] for n in dtype.names or ()}))
        except EcsError as error:
            raise WireError(f"an order is out of range: {error!s:.200}") from None


class OutgoingOrders:
    """A client's orders, from their sending until it hears that the server has played them."""

    def __init__(self) -> None:
        self.played = 0
        self.unplayed: deque[bytes] = deque()
        self._ticks: deque[int] = deque()
        """The tick that each of the oldest `unplayed` is meant for. Newer ones have none yet."""
        self._sitting: int | None = None
        self._newest_sent, self._sent_at = 0, -inf

    def add(self, data: bytes) -> None:
        if len(self.unplayed) == ORDERS_WAITING:
            raise NetError(f"{ORDERS_WAITING} orders are yet to be played; wait before the next")
        self.unplayed.append(data)

    def sit(self, sitting: int | None) -> None:
        """Begin a sitting, or go on with it. Those sent outside any are for the next."""
        if not sitting or self._sitting not in (None, sitting):
            self.unplayed.clear()
            self._ticks.clear()
            self.played = self._newest_sent = 0
        self._sitting = sitting

    def acknowledge(self, number: int) -> None:
        while self.played < number and self._ticks:
            self.played += 1
            del self.unplayed[0], self._ticks[0]

    def receive(self, message: wire.Played) -> None:
        if message.sitting == self._sitting:
            self.acknowledge(message.number)

    def due(self, seat: int, after: int, tick: int) -> tuple[PlayedOrder, ...]:
        """Return the order that follows number `after`, if it is meant for a tick or earlier."""
        place = max(after - self.played, 0)
        if place >= len(self._ticks) or self._ticks[place] > tick:
            return ()
        return (PlayedOrder(seat, self.played + 1 + place, self.unplayed[place]),)

    def send(self, channel: Channel, tick: int, now: float) -> None:
        """Mean the new orders for a tick, and send as many of the oldest as fit in a datagram."""
        if not (self.unplayed and self._sitting):
            return
        self._ticks += [tick] * (len(self.unplayed) - len(self._ticks))
        orders, space = [], wire.DATAGRAM_PAYLOAD
        for entry in zip(self._ticks, self.unplayed, strict=True):
            if (space := space - ENTRY_BYTES - len(entry[1])) < 0:
                break
            orders.append(entry)
        newest = self.played + len(orders)
        if newest > self._newest_sent or now >= self._sent_at + RESEND_INTERVAL:
            self._newest_sent, self._sent_at = newest, now
            channel.send_latest(wire.encode(wire.Orders(self._sitting, self.played + 1, orders)))


class IncomingOrders:
    """A guest's orders on the server, from their arrival to the tick that plays each."""

    __slots__ = (
        "_free_at",
        "_opening",
        "_waiting",
        "_warned_at",
        "_where",
        "brought",
        "played",
        "sitting",
    )

    def __init__(self) -> None:
        self.brought = b""
        """The order that the guest brings to each sitting, if any."""
        self.sitting = self.played = 0
        self._where: tuple[int, Place] | None = None
        self._opening = b""
        self._waiting: list[tuple[int, bytes]] = []
        self._free_at = self._warned_at = -inf
        """When the rate next allows an order, and when the guest was last told of the rate."""

    def sit(self, seed: int, place: Place) -> None:
        """Begin a sitting in the match with a seed, or go on with it over a new connection.

        A sitting's name differs from the last one's, and from any that another server gave.
        """
        if (seed, place) != self._where:
            self._where, self.played, self._opening = (seed, place), 0, self.brought
            self.sitting = 1 + crc32(repr((self._where, self.sitting)).encode())
        self._waiting.clear()  # The client sends them again.

    def count_afresh(self, brought: bytes) -> None:
        """Go on with the sitting for a client that has started again, and numbers from 1."""
        self.brought, self.played = brought, 0

    def offer(self, message: wire.Orders, codec: OrderCodec, last_tick: int) -> None:
        """Keep the orders that are new. None waits for a tick after `last_tick`."""
        if message.sitting != self.sitting:
            return
        known = self.played + len(self._waiting) + 1 - message.first
        if known < 0:
            raise WireError("an order's number has been skipped")
        fresh = message.orders[known:]
        if len(self._waiting) + len(fresh) > ORDERS_WAITING:
            raise WireError(f"more than {ORDERS_WAITING} orders are waiting")
        for _, data in fresh:
            codec.decode(data)
        self._waiting += [(min(tick, last_tick), data) for tick, data in fresh]

    def take(self, seat: int, tick: int, limits: Limits, now: float) -> PlayedOrder | None:
        """Return the order to play in a tick, if one is due and the rate allows it."""
        if self._opening:
            order, self._opening = PlayedOrder(seat, 0, self._opening), b""
            return order
        if not self._waiting or self._waiting[0][0] > tick or now < self._free_at:
            return None
        _, data = self._waiting.pop(0)
        saved_since = now - (limits.order_burst - 1) / limits.order_rate
        cost = ceil(len(data) / RATE_BYTES) / limits.order_rate
        self.played, self._free_at = self.played + 1, max(self._free_at, saved_since) + cost
        return PlayedOrder(seat, self.played, data)

    def needs_warning(self, now: float) -> bool:
        """Tell, once in a while, that the rate is holding orders back."""
        if held := bool(self._waiting) and self._warned_at + WARNING_INTERVAL < now < self._free_at:
            self._warned_at = now
        return held
