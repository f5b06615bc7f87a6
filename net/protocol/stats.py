"""What a client measures of its connection and its netcode model."""

from dataclasses import dataclass


@dataclass(slots=True)
class Stats:
    """The first four are the latest values. The counts run over the client's whole life."""

    transport: str = ""
    """`quic` or `websocket`, once connected."""
    round_trip: float = 0.0
    """Seconds."""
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
