"""Lets a session go on over a new WebSocket, with no reliable message lost or repeated."""

from collections import deque

from net.protocol import wire

LARGEST_KEPT = 1024
"""Bytes of the largest message that is kept. A session that loses a larger one starts afresh."""
_UNCOUNTED = frozenset(bytes([kind.__struct_config__.tag]) for kind in wire.UNCOUNTED)  # type: ignore[list-item]


class ResendLog:
    """One end's count of the reliable messages each way, and the latest that it has sent."""

    __slots__ = ("_latest", "_sent", "received")

    def __init__(self, kept: int = 64) -> None:
        self.received = self._sent = 0
        self._latest: deque[bytes] = deque(maxlen=kept)

    def note_received(self, message: bytes) -> None:
        self.received += message[1:2] not in _UNCOUNTED  # A message's second byte is its tag.

    def note_sent(self, message: bytes) -> None:
        self._sent += 1
        if len(message) > LARGEST_KEPT:
            self._latest.clear()
        else:
            self._latest.append(message)

    def after(self, received: int) -> list[bytes] | None:
        """Return what a peer that has received so many lacks, or None if some of it is gone."""
        start = len(self._latest) - (self._sent - received)
        return list(self._latest)[start:] if 0 <= start <= len(self._latest) else None
