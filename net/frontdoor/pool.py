"""Where a door's servers come from. This base is itself the simplest pool, a fixed list."""

from collections.abc import Callable, Collection, Mapping, Set
from typing import NamedTuple

from net.frontdoor.directory import PoolMember
from net.frontdoor.messages import BanHistory
from net.transport.address import Address


class Demand(NamedTuple):
    rooms: float
    """The rooms that the waiting players would fill."""
    free_rooms: int
    latest: float
    """When a player last asked for a quick match or a new room."""


class Pool:
    """A pool's methods run on the door's loop, and only `close` may wait."""

    local = False
    """Whether the servers share the door's host name and settings, and end with the door."""
    pack = False
    """Whether to fill the fullest server first, so that the others can be scaled away."""
    growth_time = 0.0
    """Seconds for which a player may wait when every server is full."""
    store_bans: Callable[[BanHistory], BanHistory] | None = None
    """Merges bans into a store that outlasts every door, and returns all of them. It may wait."""

    def __init__(self, servers: Collection[Address] = ()) -> None:
        self.servers: Mapping[Address, bool] = dict.fromkeys(servers, False)
        """Whether each server is retired. A change replaces the mapping."""
        self.reserves: Set[Address] = frozenset()
        """Servers that run, and that the pool may take later."""
        self.known = True
        """False until the pool has found out which servers it has."""

    def start(self, port: int) -> None:
        """The door listens, on this port."""

    def advance(self, entries: Collection[PoolMember], demand: Demand, now: float) -> None:
        """Grow or mend the pool."""

    def close(self) -> None:
        """The door has stopped."""
