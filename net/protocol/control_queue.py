"""One seat's controls, from the frames or packets that bring them to the ticks that play them.

`net/native/c/input_buffer.c` does the same for the rollback model's server.
"""

from collections import deque
from collections.abc import Sequence
from struct import Struct

from net.errors import WireError
from net.protocol.controls import InputLayout, storable_range, wire_type

MOST_PRESSES = 32
"""The most presses that wait. One more, as from a key that is sent while held, replaces them."""
_WIDE = {"l": "q", "L": "Q"}
"""numpy's letters for 64-bit integers mean 32 bits to `struct`."""


class ControlQueue:
    """Merges controls up to a *press*, which has a one-shot. Later ones wait for the next tick.

    So a press acts once, with the controls that it came with. A sum is limited only when it is
    taken, so the order of its parts is free.
    """

    def __init__(self, layout: InputLayout) -> None:
        self._layout, self._last = layout, layout.rest
        types = [wire_type(field) for field in layout.controls]
        letters = (_WIDE.get(t.char, t.char) if t.itemsize == 8 else t.char for t in types)
        self._record = Struct("<" + "".join(letters))
        self._summed = [n for n, field in enumerate(layout.controls) if field.mode == "summed"]
        self._one_shots = [n for n, field in enumerate(layout.controls) if field.mode == "one-shot"]
        self._ranges = [*map(storable_range, layout.controls)]
        self._presses: deque[Sequence[float]] = deque()
        self._latest: Sequence[float] | None = None
        """What has come since the last press."""

    @property
    def presses(self) -> int:
        return len(self._presses)

    def add(self, controls: bytes) -> None:
        """Take controls that are known to be within their ranges."""
        if controls != self._last or self._presses or self._latest is not None:
            self.put(self._record.unpack(controls))

    def add_from_peer(self, controls: bytes) -> None:
        values = self._record.unpack(controls)
        if self._limited(values) != list(values):
            raise WireError("an input is out of range")
        self.put(values)

    def put(self, values: Sequence[float]) -> None:
        """Take one value for each control, already known to be within its range."""
        if self._latest is not None and self._summed:
            values = [*values]
            for place in self._summed:
                values[place] += self._latest[place]
        self._latest = values
        if any(map(values.__getitem__, self._one_shots)):
            if len(self._presses) == MOST_PRESSES:
                self._presses.clear()
            self._presses.append(values)
            self._latest = None

    def take(self) -> bytes:
        """Return the controls to play in the next tick, whether or not any arrived."""
        if self._presses:
            values = self._presses.popleft()
        elif self._latest is None:
            return self._last
        else:
            values, self._latest = self._latest, None
        controls = self._record.pack(*self._limited(values) if self._summed else values)
        self._last = self._layout.held(controls)
        return controls

    def keep_held(self) -> None:
        """Forget the presses and sums that wait."""
        while self._presses or self._latest is not None:
            self.take()

    def _limited(self, values: Sequence[float]) -> list[float]:
        """NaN becomes the low end of its range."""
        return [
            (value if value <= high else high) if value >= low else low
            for value, (low, high) in zip(values, self._ranges, strict=True)
        ]
