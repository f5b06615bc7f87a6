"""Packet loss, measured from the gaps in a sequence of numbers."""


class LossTracker:
    """Which of the last hundred numbered packets have arrived. Numbers start at 1."""

    __slots__ = ("_missing", "newest")
    _WINDOW = 100
    _MASK = (1 << _WINDOW) - 1
    _IN_FLIGHT = 3
    """The newest so many do not count as lost, as they may only be out of order."""

    def __init__(self) -> None:
        self.newest = 0
        self._missing = 0

    def add(self, sequence: int) -> bool:
        """Count a packet, and tell whether it is the newest so far."""
        ahead = sequence - self.newest
        if ahead <= 0:
            if ahead > -self._WINDOW:
                self._missing &= ~(1 << -ahead)
            return False
        if ahead > 1 or self._missing:
            shift = min(ahead, self._WINDOW) if self.newest else 1
            self._missing = (self._missing << shift | (1 << shift) - 2) & self._MASK
        self.newest = sequence
        return True

    @property
    def lost_percent(self) -> int:
        return (self._missing >> self._IN_FLIGHT).bit_count()
