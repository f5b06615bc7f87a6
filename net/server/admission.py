"""Who is let in. A refusal is counted, logged, and raised as the line that the player reads."""

from collections import Counter
from contextlib import suppress
from hmac import compare_digest
from ipaddress import ip_address, ip_network
from math import ceil

from net.counts import Counts
from net.errors import NetError
from net.limits import TokenBucket
from net.log import log_event
from net.protocol.handshake import password_bytes
from net.server.config import ServerConfig
from net.server.rooms import Peer

CAUSES = ("connections", "address", "rooms", "overload", "draining", "banned", "password")
BANNED = "you are banned from this server"
GUESSERS_KEPT = 10_000
IPV6_GROUP_BITS = 64
"""Whoever has one IPv6 address usually has all that share so many leading bits."""


def address_group(address: str) -> str:
    """Return what counts as one address for limits and bans."""
    if ":" not in address:
        return address
    return str(ip_network((address.partition("%")[0], IPV6_GROUP_BITS), strict=False))


class Admission:
    def __init__(self, config: ServerConfig, counts: Counts) -> None:
        self.bans = list(config.bans)
        self.draining = False
        self.overloaded = False
        self.peers: dict[Peer, str] = {}
        """Every open connection, with its address group."""
        self.failed: set[Peer] = set()
        """Those that the core is to drop before the next tick."""
        self._limits, self._counts = config.limits, counts
        self.password = password_bytes(config.password)
        self._guesses: dict[str, TokenBucket] = {}
        """By address group, for those that have given a wrong password. Oldest first."""
        self._connections: Counter[str] = Counter()
        """By address group."""

    def enter(self, peer: Peer) -> None:
        """Count a connection until `leave`, even one that this refuses."""
        limits, group = self._limits, address_group(peer.address)
        self.peers[peer] = group
        self._connections[group] += 1
        if self.is_banned(peer.address):
            raise self._refusal("banned", BANNED)
        if len(self.peers) > limits.connections:
            text = f"the server is full: it takes {limits.connections} connections"
            raise self._refusal("connections", text)
        if self._connections[group] > limits.connections_per_address:
            text = f"the server takes {limits.connections_per_address} connections from one address"
            raise self._refusal("address", text)

    def leave(self, peer: Peer) -> None:
        group = self.peers.pop(peer)
        self._connections[group] -= 1
        if not self._connections[group]:
            del self._connections[group]

    def is_banned(self, address: str) -> bool:
        with suppress(ValueError):  # A simulated link has no IP address.
            return any(ip_address(address) in network for network in self.bans)
        return False

    def check_password(self, peer: Peer, given: bytes, now: float) -> None:
        """An address with no tries left is refused even the right one, or it could guess on."""
        if not self.password:
            return
        if not given:
            raise self._refusal("password", "this server needs a password")
        group, limits = address_group(peer.address), self._limits
        tries = self._guesses.get(group) or TokenBucket(limits.password_rate, limits.password_burst)
        if wait := tries.wait(now):
            text = f"too many wrong passwords from this address; try again in {ceil(wait)} s"
            raise self._refusal("password", text)
        if not compare_digest(given, self.password):
            tries.spend(now)
            self._guesses.pop(group, None)
            self._guesses[group] = tries
            if len(self._guesses) > GUESSERS_KEPT:
                del self._guesses[next(iter(self._guesses))]
            raise self._refusal("password", "wrong password")

    def check_new_guest(self) -> None:
        """Refuse while the server is stopping, or needs all its time for the running matches."""
        if self.draining:
            raise self._refusal("draining", "the server is about to stop, and starts no new match")
        if self.overloaded:
            raise self._refusal("overload", "the server is overloaded; try again in a moment")

    def check_new_room(self, open_rooms: int) -> None:
        self.check_new_guest()
        if open_rooms >= self._limits.rooms:
            text = f"the server is full: all {self._limits.rooms} rooms are in use"
            raise self._refusal("rooms", text)

    def _refusal(self, cause: str, text: str) -> NetError:
        self._counts.refusals[cause] += 1
        log_event("refused", cause=cause)
        return NetError(text)
