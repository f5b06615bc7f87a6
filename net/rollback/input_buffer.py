"""One seat's controls on the server, from their arrival to the tick that they are for."""

from net.counts import Counts
from net.errors import WireError
from net.protocol.controls import InputLayout


class InputBuffer:
    """An `InputSource`. Each tick's controls are taken once, however often the client sends them.

    It keeps those up to `lead` ticks early. Those up to `grace` ticks late act on the next tick.
    """

    def __init__(self, layout: InputLayout, lead: int, grace: int, counts: Counts) -> None:
        self._counts = counts
        self._layout = layout
        self._lead = lead
        self._grace = grace
        self._waiting: dict[int, bytes] = {}
        self._overdue: bytes | None = None
        self._last = layout.rest
        self._first = 0
        self.received = 0
        """The newest tick whose controls have arrived."""
        self.late = 0
        """Ticks that were played without their controls, counted from the first that was sent."""

    def offer(self, newest: int, controls: bytes, played: int) -> None:
        """Take the controls for the ticks up to `newest`, in a room that stands at `played`."""
        size = self._layout.size
        if not size or len(controls) % size:
            raise WireError("inputs of the wrong size")
        if newest - 1 == self.received and self._first and played < newest <= played + self._lead:
            # Nearly every packet is on time, and brings exactly one new tick.
            self._waiting[newest], self.received = controls[-size:], newest
            return
        first = newest - len(controls) // size + 1
        start = max(first, self.received + 1, played - self._grace + 1)
        for tick in range(start, min(newest, played + self._lead) + 1):
            record = controls[(tick - first) * size : (tick - first + 1) * size]
            if not self._first:
                self._first = tick
                self._count_late(max(0, played - tick + 1))
            if tick > played:
                self._waiting[tick] = record
            else:
                self._add_overdue(record)
            self.received = tick

    def _add_overdue(self, controls: bytes) -> None:
        """Have controls act on the next tick, together with whatever else arrives for it."""
        self._overdue = (
            controls if self._overdue is None else self._layout.merged(self._overdue, controls)
        )

    def take(self, tick: int) -> bytes:
        """Return a tick's controls. If none came, the held ones go on, and no action repeats."""
        controls = self._waiting.pop(tick, None)
        if controls is None and 0 < self._first <= tick:
            self._count_late(1)
        if self._overdue is not None:
            overdue, self._overdue = self._overdue, None
            controls = overdue if controls is None else self._layout.merged(overdue, controls)
        self._last = self._layout.held(self._last) if controls is None else controls
        return self._last

    def _count_late(self, ticks: int) -> None:
        self.late += ticks
        self._counts.late_inputs += ticks
