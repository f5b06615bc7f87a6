"""What a listening socket does when it runs short of handshakes or of descriptors."""

import socket
import sys
from collections import Counter
from collections.abc import Mapping
from math import inf
from typing import TypeVar

from net.counts import Counts
from net.log import log_event

REFUSAL_LOG_INTERVAL = 1.0
RESERVED_DESCRIPTORS = 64
"""Descriptors kept for files and for refusals, half each; but at most a quarter of the limit."""

T = TypeVar("T")


def next_to_end(unfinished: Mapping[T, str]) -> T:
    """Given handshakes and their addresses, oldest first, pick one of the address with the most."""
    ((crowded, _),) = Counter(unfinished.values()).most_common(1)
    return next(each for each, address in unfinished.items() if address == crowded)


def reserve_used(tcp: socket.socket) -> float:
    """Return how far a new socket is into the reserve of descriptors: 0 outside it, and up to 1.

    POSIX gives out the lowest free number, so a socket's own shows how many are taken.
    """
    if sys.platform == "win32":
        return 0.0
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    reserve = min(RESERVED_DESCRIPTORS, limit / 4)
    return max(0.0, 1 - (limit - tcp.fileno() - 1) / reserve) if limit > 0 else 0.0


def renumbered(tcp: socket.socket) -> socket.socket:
    """Move a socket to the lowest free descriptor, which may be outside the reserve."""
    try:
        moved = tcp.dup()
    except OSError:
        return tcp
    tcp.close()
    return moved


class RefusalLog:
    """Counts a listener's refusals. They cost a stranger nothing, so only some are logged."""

    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        self._logged_at: dict[str, float] = {}

    def add(self, cause: str, address: str, now: float, **fields: str) -> None:
        self._counts.refusals[cause] += 1
        if now >= self._logged_at.get(cause, -inf) + REFUSAL_LOG_INTERVAL:
            self._logged_at[cause] = now
            log_event("refused", cause=cause, address=address, **fields)
