"""A copy of how the server stands. The loop takes it, and other threads read nothing else."""

from dataclasses import dataclass, replace
from time import monotonic

from net.counts import Counts, TickTimes
from net.server.core import Hub
from net.server.simulation import Arena

STALL = 3.0
"""Seconds without a new census, after which the loop has stalled."""


@dataclass(frozen=True)
class GameCensus:
    rooms: int
    players: int
    """Seated and connected."""
    spectators: int
    ticks: TickTimes


@dataclass(frozen=True)
class Census:
    taken_at: float
    games: dict[str, GameCensus]
    connections: int
    guests: int
    counts: Counts
    busy: float
    overloaded: bool
    draining: bool

    @property
    def rooms(self) -> int:
        return sum(game.rooms for game in self.games.values())

    @property
    def stalled(self) -> bool:
        return monotonic() - self.taken_at > STALL


def take_census(hub: Hub, busy: float, now: float) -> Census:
    lobby, counts = hub.lobby, hub.counts
    return Census(
        taken_at=now,
        games={name: _of_game(arena) for name, arena in lobby.arenas.items()},
        connections=len(hub.peers),
        guests=len(lobby.guests),
        counts=replace(counts, refusals=counts.refusals.copy()),
        busy=busy,
        overloaded=lobby.door.overloaded,
        draining=lobby.door.draining,
    )


def _of_game(arena: Arena) -> GameCensus:
    seats = [guest.seat for room in arena.rooms for guest in room.guests if guest.peer]
    watching = seats.count(None)
    ticks = replace(arena.times, buckets=list(arena.times.buckets))
    return GameCensus(len(arena.rooms), len(seats) - watching, watching, ticks)
