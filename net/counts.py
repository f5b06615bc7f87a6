"""What a server counts as it runs, and how busy its loop is."""

from bisect import bisect_left
from collections import Counter, deque
from dataclasses import dataclass, field
from itertools import accumulate

_EDGES_MS = (0.5, 1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 18, 20, 22, 25, 30, 40, 50, 100, 250, 1000)
TICK_EDGES = tuple(edge / 1000 for edge in _EDGES_MS)
LOAD_WINDOW = 0.25
LOAD_WINDOWS = 4


@dataclass(slots=True)
class Counts:
    """Totals since the server started."""

    rooms_opened: int = 0
    late_inputs: int = 0
    desyncs: int = 0
    bytes_in: int = 0
    bytes_out: int = 0
    dropped_datagrams: int = 0
    rules_errors: int = 0
    recording_errors: int = 0
    peer_errors: int = 0
    refusals: Counter[str] = field(default_factory=Counter)
    """The number of refusals, by cause."""


@dataclass(slots=True)
class TickTimes:
    """How long one game's ticks took, from when each was due until its packets had left."""

    buckets: list[int] = field(default_factory=lambda: [0] * (len(TICK_EDGES) + 1))
    """A histogram whose upper bounds are `TICK_EDGES`, with one more bucket for longer ticks."""
    seconds: float = 0.0
    overruns: int = 0

    def add(self, seconds: float, allowed: float) -> None:
        self.buckets[bisect_left(TICK_EDGES, seconds)] += 1
        self.seconds += seconds
        self.overruns += seconds > allowed

    def since(self, earlier: "TickTimes") -> "TickTimes":
        buckets = [new - old for new, old in zip(self.buckets, earlier.buckets, strict=True)]
        return TickTimes(buckets, self.seconds - earlier.seconds, self.overruns - earlier.overruns)

    def quantile(self, share: float) -> float:
        """Return the seconds within which a share of the ticks ended, interpolated in a bucket."""
        totals = list(accumulate(self.buckets))
        if not totals[-1]:
            return 0.0
        place = bisect_left(totals, rank := share * totals[-1])
        low, high = (0.0, *TICK_EDGES)[place], (*TICK_EDGES, TICK_EDGES[-1])[place]
        return high - (high - low) * (totals[place] - rank) / self.buckets[place]


class LoadMeter:
    """The share of the last second in which the loop was not waiting for anything.

    It goes by the wall clock, so another process that takes the core counts too. It is the mean of
    a few windows, and one long stall fills only one of them, so that is not taken for overload.
    """

    def __init__(self, now: float) -> None:
        self.busy = 0.0
        self._started, self._waited = now, 0.0
        self._windows = deque([0.0] * LOAD_WINDOWS, LOAD_WINDOWS)

    def add_wait(self, seconds: float, now: float) -> None:
        """Count a wait that has just ended."""
        self._waited += seconds
        if (length := now - self._started) >= LOAD_WINDOW:
            self._windows.append(1 - self._waited / length)
            self._started, self._waited = now, 0.0
            self.busy = sum(self._windows) / LOAD_WINDOWS
