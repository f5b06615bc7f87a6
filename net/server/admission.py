"""Who is let in. A refusal is counted, logged, and raised as the line that the player reads."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from hmac import compare_digest
from ipaddress import ip_address
from math import ceil

from net.counts import Counts
from net.errors import NetError
from net.limits import TokenBucket, address_group
from net.log import log_event
from net.protocol.handshake import password_bytes
from net.server.config import Network, ServerConfig
from net.server.rooms import Peer, Room

CAUSES = (
    "connections",
    "address",
    "rooms",
    "overload",
    "draining",
    "banned",
    "password",
    "invite",
    "handshakes",
    "descriptors",
    "origin",
)
BANNED = "you are banned from this server"
STOPPING = "the server is about to stop, and starts no new match"
STOPPED = "the server has stopped"
FINISHED = "the match is over, and the server has stopped"
GUESSERS_KEPT = 10_000
OWN_MACHINE = ("127.0.0.1", address_group("::1"))
"""Addresses with no share to keep to, being the host's load test or a proxy that is not listed."""


class Admission:
    def __init__(self, config: ServerConfig, counts: Counts) -> None:
        self.bans = list(config.bans)
        self.door_bans: Sequence[Network] = ()
        """The bans that the server's front door has sent."""
        self.draining = False
        self.overloaded = False
        self.peers: dict[Peer, str] = {}
        """Every open connection, with its address group."""
        self.failed: dict[Peer, Callable[[float], None]] = {}
        """The peers that must go before the next tick, each with the call that ends it."""
        self._limits, self._counts = config.limits, counts
        self.password = password_bytes(config.password)
        self.invite_key = b""
        """If there is one, only `is_neighbour` addresses are let in without it."""
        self.is_neighbour: Callable[[str], bool] = lambda address: False
        self._guesses: dict[str, TokenBucket] = {}
        """The tries left to each address group that has given a wrong password, oldest first."""
        self._connections: Counter[str] = Counter()
        """The number of open connections, by address group."""
        self._openers: dict[str, str] = {}
        """The address group that opened each room, by its code."""
        self._rooms: Counter[str] = Counter()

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
        if self.has_share(
            group, self._connections[group] - 1, limits.connections - len(self.peers) + 1
        ):
            raise self._refusal(
                "address", "your address has its share of this server's connections"
            )

    def leave(self, peer: Peer) -> None:
        group = self.peers.pop(peer)
        self.failed.pop(peer, None)
        self._connections[group] -= 1
        if not self._connections[group]:
            del self._connections[group]

    def hand_over(self, new: Peer, old: Peer) -> None:
        """Count a new peer's connection as that of an old one, whose session resumes on it."""
        self.leave(old)
        self.peers[old] = self.peers.pop(new)

    def is_banned(self, address: str) -> bool:
        with suppress(ValueError):  # A simulated connection has no IP address.
            return any(ip_address(address) in network for network in (*self.bans, *self.door_bans))
        return False

    def check_invite(self, peer: Peer, key: bytes) -> None:
        """A key is 64 random bits, so guesses need no limit of their own."""
        if not self.invite_key or compare_digest(key, self.invite_key):
            return
        if not self.is_neighbour(peer.address):
            what = "a newer invite" if key else "its invite"
            raise self._refusal("invite", f"this game needs {what}; ask its host for one")

    def check_password(
        self, peer: Peer, given: bytes, now: float, room: Room | None = None
    ) -> None:
        """Check the server's password, or a room's. Wrong guesses at any of them count together.

        An address with no tries left is refused even the right one, or it could guess on.
        """
        wanted = room.password if room else self.password
        if not wanted:
            return
        if not given:
            what = f"room {room.code}" if room else "this server"
            raise self._refusal("password", f"{what} needs a password")
        group, limits = address_group(peer.address), self._limits
        tries = self._guesses.get(group) or TokenBucket(limits.password_rate, limits.password_burst)
        if wait := tries.wait(now):
            text = f"too many wrong passwords from this address; try again in {ceil(wait)} s"
            raise self._refusal("password", text)
        if not compare_digest(given, wanted):
            tries.spend(now)
            self._guesses.pop(group, None)
            self._guesses[group] = tries
            if len(self._guesses) > GUESSERS_KEPT:
                del self._guesses[next(iter(self._guesses))]
            raise self._refusal("password", "wrong password")

    def check_bar(self, peer: Peer, room: Room, now: float) -> None:
        if wait := room.bar_left(peer.address, now):
            text = f"the host has removed you from room {room.code}; try again in {ceil(wait)} s"
            raise self._refusal("banned", text)

    def check_new_guest(self) -> None:
        """Refuse while the server is stopping, or needs all its time for the running matches."""
        if self.draining:
            raise self._refusal("draining", STOPPING)
        if self.overloaded:
            raise self._refusal("overload", "the server is overloaded; try again in a moment")

    def check_new_room(self, open_rooms: int, address: str) -> None:
        self.check_new_guest()
        if open_rooms >= self._limits.rooms:
            text = f"the server is full: all {self._limits.rooms} rooms are in use"
            raise self._refusal("rooms", text)
        group = address_group(address)
        if self.has_share(group, self._rooms[group], self._limits.rooms - open_rooms):
            raise self._refusal("address", "your address has its share of this server's rooms")

    def room_opened(self, code: str, address: str) -> None:
        self._openers[code] = group = address_group(address)
        self._rooms[group] += 1

    def room_closed(self, code: str) -> None:
        group = self._openers.pop(code)
        self._rooms[group] -= 1
        if not self._rooms[group]:
            del self._rooms[group]

    def has_share(self, group: str, held: int, free: int) -> bool:
        """Tell whether an address has its share of what others leave, and may take no more."""
        return group not in OWN_MACHINE and held >= self._limits.address_share * (held + free)

    def _refusal(self, cause: str, text: str) -> NetError:
        self._counts.refusals[cause] += 1
        log_event("refused", cause=cause)
        return NetError(text)
