"""A bad network on purpose, for bots and for tests."""

from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from random import random, uniform

from net.errors import NetError

MAX_DELAY = 2.0
MIN_RETRANSMIT = 0.02


@dataclass(frozen=True)
class Impairment:
    lag: float = 0.0
    """Seconds added to the round trip, half of them each way."""
    jitter: float = 0.0
    """The most seconds by which a packet is quicker or slower than `lag` has it."""
    loss: float = 0.0
    """The share of packets lost, each way."""

    def __post_init__(self) -> None:
        for name in ("lag", "jitter"):
            if not 0 <= getattr(self, name) <= MAX_DELAY:
                raise NetError(f"{name} must be from 0 to {MAX_DELAY * 1000:.0f} ms")
        if not 0 <= self.loss < 1:
            raise NetError("loss must be a fraction from 0 to below 1, such as 0.05")


class DelayLine:
    """One direction of a bad network. If `ordered`, a loss holds up what follows, as in TCP."""

    def __init__(self, impairment: Impairment, *, ordered: bool) -> None:
        self._impairment, self._ordered = impairment, ordered
        self._packets: list[tuple[float, int, bytes]] = []
        self._numbers = count()
        self._latest = float("-inf")

    def put(self, packet: bytes, now: float) -> None:
        bad = self._impairment
        due = now + max(0.0, bad.lag / 2 + uniform(-bad.jitter, bad.jitter))
        while random() < bad.loss:
            if not self._ordered:
                return
            due += bad.lag + MIN_RETRANSMIT
        if self._ordered:
            due = self._latest = max(due, self._latest)
        heappush(self._packets, (due, next(self._numbers), packet))

    def take(self, now: float) -> list[bytes]:
        arrived = []
        while self._packets and self._packets[0][0] <= now:
            arrived.append(heappop(self._packets)[2])
        return arrived
