"""The client's clock, in ticks. It is stretched so that inputs reach the server just in time.

The server says how early each packet came. Steering by that directly would overshoot, because a
report is a round trip old and does not show the corrections made since. So each report is turned
into an *offset*, which no correction changes: a packet that is sent at local time `t` arrives when
the server's tick is `t * rate + offset`. The clock closes in on a target that is made from the
offset, from one side, and so cannot swing past it. docs/netcode.md has a picture.
"""

from collections import deque
from math import log
from typing import NamedTuple

SAMPLES = 120
"""How many of the latest offsets are kept."""
COVERED = 0.98
"""The share of packets, by their delay, that the lead allows for."""
LATE_SHARE = 0.002
"""The share of inputs that may be late because the packets that held them were all lost."""
SPARE_TICKS = (1.5, 4.0)
"""The least and most ticks of lead that are kept for repeating a lost input."""
MAX_FRAME_TICKS = 12
"""The longest frame that the lead grows to cover."""
SPECTATOR_TICKS = 4
"""How far a spectator stays behind the newest inputs that can have reached it."""
GAIN = 3.0
"""Per second: a clock that is one tick out runs this many ticks a second fast or slow."""
MAX_STRETCH = 0.25
"""The most by which the clock runs fast or slow, as a share of its rate."""
JUMP_AHEAD = 0.2
JUMP_BACK = 0.5
"""Seconds of error beyond which stretching would take too long."""
SHIFT = 0.25
SHIFT_SAMPLES = 20
"""Older offsets are discarded once `SHIFT_SAMPLES` packets in a row are `SHIFT` seconds quicker."""
OUTAGE = 1.0
"""Seconds without a report after which the packets under way are not timed. A WebSocket delivers
those that waited out an outage, and their delay says nothing of the network after it."""
STARTUP_TICKS = 3
STARTUP_SAMPLES = 60
"""The first few offsets may include no slow packet. So the lead starts `STARTUP_TICKS` higher, and
comes down over `STARTUP_SAMPLES` reports."""


class _Sent(NamedTuple):
    time: float
    newest: int
    overdue: float
    """Ticks by which its inputs had waited for a frame to send them."""


class ClientClock:
    def __init__(self, rate: int) -> None:
        self.tick: float | None = None
        """The clock's time in ticks, or None until the server's first report."""
        self.round_trip = 0.0
        self._rate = rate
        self._time = 0.0
        self._sent: dict[int, _Sent] = {}
        self._offsets: deque[float] = deque(maxlen=SAMPLES)
        self._offset: float | None = None
        self._spare = SPARE_TICKS[0]
        self._startup = 1.0
        self._reported_at: float | None = None

    def sent(self, sequence: int, now: float, newest: int, overdue: float) -> None:
        self._sent[sequence] = _Sent(now, newest, min(overdue, MAX_FRAME_TICKS))
        self._sent.pop(sequence - 4 * self._rate, None)

    def report(self, sequence: int, early: float, held: float, loss: float, now: float) -> None:
        """Take the server's report on a packet: ticks early, and seconds until it answered."""
        if self._reported_at is not None and now > self._reported_at + OUTAGE:
            self._sent.clear()
        self._reported_at = now
        sent = self._sent.pop(sequence, None)
        if sent is None:
            return
        trip = max(0.0, now - sent.time - held)
        if self.round_trip:  # Smooth it, and cap a trip that a stall here has made look long.
            trip = self.round_trip + 0.1 * (min(trip, 2 * self.round_trip + 0.05) - self.round_trip)
        self.round_trip = trip

        offsets = self._offsets
        offsets.append(sent.newest - early - sent.time * self._rate + sent.overdue)
        recent = list(offsets)[-SHIFT_SAMPLES:]
        if self._offset is not None and max(recent) < self._offset - SHIFT * self._rate:
            offsets.clear()
            offsets.extend(recent)
        self._offset = sorted(offsets)[int(COVERED * len(offsets))]
        self._startup = max(0.0, self._startup - 1 / STARTUP_SAMPLES)
        repeats = log(LATE_SHARE) / log(min(loss, 0.9)) - 1 if loss else 0
        self._spare = min(max(repeats, SPARE_TICKS[0]), SPARE_TICKS[1])

    def advance(self, now: float, *, spectating: bool = False) -> float | None:
        """Move the clock on to `now`. A spectator's runs behind, and so need not predict."""
        elapsed, self._time = now - self._time, now
        if self._offset is None:
            return None
        target = now * self._rate + self._offset + self._spare
        if spectating:
            target -= self.round_trip * self._rate + 2 * self._spare + SPECTATOR_TICKS
        else:
            target += self._startup * STARTUP_TICKS
        clock = target if self.tick is None else self.tick + elapsed * self._rate
        error, most = target - clock, MAX_STRETCH * elapsed * self._rate
        if -JUMP_BACK < error / self._rate < JUMP_AHEAD:
            error = min(max(error * min(1.0, GAIN * elapsed), -most), most)
        self.tick = clock + error
        return self.tick
