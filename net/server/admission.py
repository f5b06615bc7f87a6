"""Who is let in. A refusal is counted, logged, and raised as the line that the player reads."""

from collections import Counter
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network

from net.counts import Counts
from net.errors import NetError
from net.limits import Limits
from net.log import log_event

Network = IPv4Network | IPv6Network
CAUSES = ("connections", "address", "rooms", "overload", "draining", "banned", "password")
BANNED = "you are banned from this server"
IPV6_GROUP_BITS = 64
"""Of an IPv6 address. Whoever has one address usually has all that share these."""


def address_group(address: str) -> str:
    """Return what counts as one address for limits and bans."""
    if ":" not in address:
        return address
    return str(ip_network((address.partition("%")[0], IPV6_GROUP_BITS), strict=False))


class Admission:
    def __init__(self, limits: Limits, counts: Counts) -> None:
        self.bans: list[Network] = []
        self.draining = False
        self.overloaded = False
        self._limits, self._counts = limits, counts
        self._inside: Counter[str] = Counter()
        self._total = 0

    def enter(self, address: str) -> None:
        """Count a connection until `leave`, even one that this refuses."""
        limits, home = self._limits, address_group(address)
        self._total += 1
        self._inside[home] += 1
        if self.is_banned(address):
            raise self.refusal("banned", BANNED)
        if self._total > limits.connections:
            text = f"the server is full: it takes {limits.connections} connections"
            raise self.refusal("connections", text)
        if self._inside[home] > limits.connections_per_address:
            text = f"the server takes {limits.connections_per_address} connections from one address"
            raise self.refusal("address", text)

    def leave(self, address: str) -> None:
        home = address_group(address)
        self._total -= 1
        self._inside[home] -= 1
        if not self._inside[home]:
            del self._inside[home]

    def is_banned(self, address: str) -> bool:
        with suppress(ValueError):  # A simulated link has no IP address.
            return any(ip_address(address) in network for network in self.bans)
        return False

    def check_open(self) -> None:
        """Refuse a new guest or a new room, if the matches that are running must come first."""
        if self.draining:
            raise self.refusal("draining", "the server is about to stop, and starts no new match")
        if self.overloaded:
            raise self.refusal("overload", "the server is overloaded; try again in a moment")

    def refusal(self, cause: str, text: str) -> NetError:
        self._counts.refusals[cause] += 1
        log_event("refused", cause=cause)
        return NetError(text)
