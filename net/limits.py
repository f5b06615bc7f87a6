"""Every limit that a server puts on its peers, and the bucket that enforces a rate."""

from dataclasses import dataclass, fields
from ipaddress import ip_network
from typing import Protocol

from net.errors import NetError

IPV6_GROUP_BITS = 64
"""Whoever has one IPv6 address usually has all that share so many leading bits."""


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Times are in seconds, rates are per second, and a burst is how many may come at once."""

    rooms: int = 500
    spectators: int = 16
    """The most spectators in one room."""
    connections: int = 2500
    """The most connections: four for each room, and more to watch, browse or connect again."""
    connections_per_address: int = 512
    """The most connections from an IPv4 address or an IPv6 /64, such as a LAN party's router."""
    address_share: float = 0.5
    """The share that one address may take of the rooms and connections that others leave."""
    busy: float = 0.85
    """The share of its time that `backcourt serve` may work before it refuses newcomers."""
    handshakes: int = 128
    """The most unfinished handshakes on a socket. The address with the most then loses one."""
    handshake_rate: float = 200
    """TLS handshakes a second from one address. Any more wait for the next second."""
    handshake_time: float = 10
    silence: float = 5
    """A peer that sends nothing for this long has dropped."""
    idle: float = 600
    """How long a connection may stay in no room."""
    seat_hold: float = 60
    """How long a dropped player's seat waits for their token."""
    message_bytes: int = 2048
    message_rate: float = 200
    message_burst: int = 500
    request_rate: float = 2
    """Lobby requests a second. Each can cost the server a whole state."""
    request_burst: int = 10
    chat_rate: float = 1
    chat_burst: int = 5
    password_rate: float = 0.1
    """Wrong passwords a second from one address."""
    password_burst: int = 10
    heal_rate: float = 1
    order_rate: float = 20
    """Orders a second from one player. Each counts once for every 64 bytes. Any more wait."""
    order_burst: int = 60
    input_lead: float = 0.5
    """An input for a tick further ahead than this is not kept."""
    input_grace: float = 0.5
    """An input that is late by less than this acts on the next tick."""
    history: float = 8
    """How long confirmed inputs are kept. A client that is further behind gets the state."""
    queue_bytes: int = 256 * 1024
    """Unsent bytes for one peer, besides the largest message among them, such as a state."""
    match_time: float = 0.05
    """CPU time that one match's rules may take in a tick. Its bots may take as much again."""
    match_entities: int = 100_000
    """The most entities in one match."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if not getattr(self, field.name) > 0:
                raise NetError(f"the limit {field.name} must be above 0")


def address_group(address: str) -> str:
    """Return what counts as one address for limits and bans."""
    if ":" not in address:
        return address
    return str(ip_network((address.partition("%")[0], IPV6_GROUP_BITS), strict=False))


def update_limits(held: Limits, new: Limits) -> None:
    """Change a running server's own copy in place, since every part of that server refers to it."""
    for field in fields(Limits):
        object.__setattr__(held, field.name, getattr(new, field.name))


class Rate(Protocol):
    def spend(self, now: float) -> bool:
        """Take one token, and tell whether there was one."""


class TokenBucket:
    """A `Rate`, which starts full."""

    __slots__ = ("_burst", "_left", "_rate", "_time")

    def __init__(self, rate: float, burst: float) -> None:
        self._rate = rate
        self._burst = self._left = burst
        self._time = float("-inf")

    def spend(self, now: float) -> bool:
        left = self._left + (now - self._time) * self._rate
        if left > self._burst:  # On the path of every packet, `min` would double the cost.
            left = self._burst
        self._time = now
        self._left = left - 1 if left >= 1 else left
        return left >= 1

    def wait(self, now: float) -> float:
        """Return the seconds until there is a token, which is 0 if there is one."""
        return max(0.0, (1 - self._left) / self._rate - (now - self._time))
