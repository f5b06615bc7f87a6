"""Packet loss, measured from the gaps in a sequence of numbers."""

from net.native import ffi, lib


class LossTracker:
    """Which of the last hundred numbered packets have arrived. Numbers start at 1."""

    __slots__ = ("_c",)

    def __init__(self) -> None:
        self._c = ffi.new("bn_losses *")

    def add(self, sequence: int) -> bool:
        """Count a packet, and tell whether it is the newest so far."""
        return bool(lib.bn_losses_add(self._c, sequence))

    @property
    def newest(self) -> int:
        return int(self._c.newest)

    @property
    def lost_percent(self) -> int:
        return int(lib.bn_losses_percent(self._c))
