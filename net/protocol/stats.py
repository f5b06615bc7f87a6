"""What a client measures of its connection and its netcode model."""

from dataclasses import dataclass

from net.native import ffi, lib


@dataclass(slots=True)
class Stats:
    """`transport`, `round_trip`, `loss` and `rollback_depth` are current. The rest are totals."""

    transport: str = ""
    """What carries the ticks, once connected: `udp` or `websocket`."""
    round_trip: float = 0.0
    """The round trip to the server, in seconds."""
    loss: float = 0.0
    """The share of the last hundred packets that were lost, in the worse direction."""
    rollback_depth: int = 0
    """Ticks that the last rollback played again."""
    confirmed_ticks: int = 0
    rollbacks: int = 0
    checksums_compared: int = 0
    desyncs: int = 0
    late_inputs: int = 0
    reconnects: int = 0


class LossTracker:
    """Which of the last hundred numbered packets have arrived. Numbers start at 1."""

    def __init__(self) -> None:
        self._c = ffi.new("bn_losses *")

    def add(self, sequence: int) -> bool:
        """Count a packet, and tell whether it is the newest so far."""
        return bool(lib.bn_losses_add(self._c, sequence))

    @property
    def lost_percent(self) -> int:
        return int(lib.bn_losses_percent(self._c))
