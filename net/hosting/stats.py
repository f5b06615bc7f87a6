"""A copy of how the server stands. The loop takes it, and other threads read nothing else."""

from dataclasses import dataclass, replace
from time import perf_counter

from net.counts import Counts, TickTimes
from net.server.core import ServerCore
from net.server.simulation import Simulation

STALL = 3.0
"""Seconds without a new copy, after which the loop has stalled."""


@dataclass(frozen=True)
class GameStats:
    rooms: int
    players: int
    """Seated and connected."""
    spectators: int
    ticks: TickTimes


@dataclass(frozen=True)
class ServerStats:
    taken_at: float
    games: dict[str, GameStats]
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
        return perf_counter() - self.taken_at > STALL


def collect_stats(core: ServerCore, busy: float, now: float) -> ServerStats:
    lobby, counts = core.lobby, core.counts
    return ServerStats(
        taken_at=now,
        games={name: _of_game(simulation) for name, simulation in core.simulations.items()},
        connections=len(core.peers),
        guests=len(lobby.guests),
        counts=replace(counts, refusals=counts.refusals.copy()),
        busy=busy,
        overloaded=core.admission.overloaded,
        draining=core.admission.draining,
    )


def _of_game(simulation: Simulation) -> GameStats:
    seats = [guest.seat for room in simulation.rooms for guest in room.guests if guest.peer]
    watching = seats.count(None)
    ticks = replace(simulation.times, buckets=list(simulation.times.buckets))
    return GameStats(len(simulation.rooms), len(seats) - watching, watching, ticks)
