"""One seat's controls in a broadcast game, where they name no tick and act on the next."""

from collections.abc import Sequence
from struct import Struct

from net.errors import WireError
from net.protocol.controls import InputLayout, wire_type

_WIDE = {"l": "q", "L": "Q"}
"""numpy's letters for 64-bit integers mean 32 bits to `struct`."""


class MoveBuffer:
    """Merges a tick's moves. A sum is limited only when it is taken, so their order is free."""

    def __init__(self, layout: InputLayout) -> None:
        self._layout, self._last = layout, layout.rest
        types = [wire_type(field) for field in layout.controls]
        letters = (_WIDE.get(t.char, t.char) if t.itemsize == 8 else t.char for t in types)
        self._record = Struct("<" + "".join(letters))
        self._modes = [field.mode for field in layout.controls]
        self._ranges = [field.within or (0, 0) for field in layout.controls]
        self._values: Sequence[float] | None = None

    def add(self, controls: bytes) -> None:
        values = self._record.unpack(controls)
        if self._limited(values) != list(values):
            raise WireError("an input is out of range")
        self.put(values)

    def put(self, values: Sequence[float]) -> None:
        """Merge in one value for each control, already known to be within its range."""
        if self._values is not None:
            values = [
                old + new if mode == "summed" else (old or new) if mode == "one-shot" else new
                for mode, old, new in zip(self._modes, self._values, values, strict=True)
            ]
        self._values = values

    def take(self) -> bytes:
        """Return the controls to play in the next tick, whether or not any arrived."""
        values, self._values = self._values, None
        if values is None:
            return self._last
        controls = self._record.pack(*self._limited(values))
        self._last = self._layout.held(controls)
        return controls

    def _limited(self, values: Sequence[float]) -> list[float]:
        """NaN becomes the low end of its range."""
        return [
            (value if value <= high else high) if value >= low else low
            for value, (low, high) in zip(values, self._ranges, strict=True)
        ]
