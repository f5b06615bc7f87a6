"""Where a QUIC client's packets go, when a router or a change of network gives it a new address.

qh3 remembers four addresses for a connection, ignores any more, and never goes back to an earlier
one. So it is only ever told the first, and the real one is kept here.
"""

from typing import Any

AMPLIFICATION = 3
"""The most bytes that an unproven IP address is sent for each that came from it (RFC 9000, 8)."""
MAX_WITHHELD = 16


class ReturnPath:
    """Follows the latest packet that was authentic and no replay.

    The handshake proves the first IP address, whatever the port. Nothing in QUIC proves a later
    one, as a client can forge both its source and its acknowledgements. Sealed datagrams do.
    """

    def __init__(self, source: Any) -> None:
        self.first = self.current = source
        self._proven_host = source[0]
        self._credit = self._withheld = 0

    @property
    def too_narrow(self) -> bool:
        """Whether the client needs more than it may be sent, and so must prove its address."""
        return self._withheld > MAX_WITHHELD

    def follow(self, source: Any, received_bytes: int) -> None:
        if source[0] != self.current[0]:
            self._credit = self._withheld = 0
        self.current = source
        self._credit += AMPLIFICATION * received_bytes

    def prove(self, source: Any) -> None:
        self.current, self._proven_host, self._withheld = source, source[0], 0

    def route(self, packets: list[tuple[bytes, Any]]) -> list[tuple[bytes, Any]]:
        """Readdress qh3's packets, and leave out those that an unproven address has not earned."""
        if self.current[0] == self._proven_host:
            return [(packet, self.current) for packet, _ in packets]
        allowed = []
        for packet, _ in packets:
            if len(packet) <= self._credit:
                self._credit -= len(packet)
                allowed.append((packet, self.current))
            else:
                self._withheld += 1
        return allowed
