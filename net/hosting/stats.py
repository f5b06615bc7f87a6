"""A copy of how the server stands. The loop takes it, and other threads read nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from time import perf_counter, process_time

from net.counts import Counts, TickTimes
from net.server.core import ServerCore
from net.server.simulation import Simulation

STALL = 3.0
"""Seconds without new `ServerStats`, after which the loop has stalled."""


@dataclass(frozen=True)
class GameStats:
    rooms: int
    players: int
    """The people who are seated and connected."""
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
    cpu_seconds: float = 0.0
    servers: int | None = None
    """At a front door, how many servers it is linked to."""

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
        games={name: _of_game(core.simulations.get(name)) for name in lobby.games},
        connections=len(core.peers),
        guests=len(lobby.guests),
        counts=replace(counts, refusals=counts.refusals.copy()),
        busy=busy,
        overloaded=core.admission.overloaded,
        draining=core.admission.draining,
        cpu_seconds=process_time(),
    )


def combined(own: ServerStats, others: Sequence[ServerStats]) -> ServerStats:
    """Return `own`, with the figures of other servers added. `busy` becomes that of the busiest."""
    every = [own, *others]
    games = {}
    for name in own.games:
        its = [stats.games[name] for stats in every if name in stats.games]
        ticks = TickTimes(
            [*map(sum, zip(*(each.ticks.buckets for each in its), strict=False))],
            sum(each.ticks.seconds for each in its),
            sum(each.ticks.overruns for each in its),
        )
        rooms, players = sum(each.rooms for each in its), sum(each.players for each in its)
        games[name] = GameStats(rooms, players, sum(each.spectators for each in its), ticks)
    counts = {
        field.name: sum(
            (getattr(stats.counts, field.name) for stats in others), getattr(own.counts, field.name)
        )
        for field in fields(Counts)
    }
    return replace(
        own,
        games=games,
        connections=sum(stats.connections for stats in every),
        guests=sum(stats.guests for stats in every),
        counts=Counts(**counts),
        busy=max(stats.busy for stats in every),
        cpu_seconds=sum(stats.cpu_seconds for stats in every),
    )


def totals_only(stats: ServerStats) -> ServerStats:
    """Return what still counts of a server that has gone."""
    games = {name: GameStats(0, 0, 0, game.ticks) for name, game in stats.games.items()}
    return replace(stats, games=games, connections=0, guests=0, busy=0.0)


def _of_game(simulation: Simulation | None) -> GameStats:
    if simulation is None:
        return GameStats(0, 0, 0, TickTimes())
    seats = [guest.seat for room in simulation.rooms for guest in room.guests if guest.peer]
    watching = seats.count(None)
    ticks = replace(simulation.times, buckets=list(simulation.times.buckets))
    return GameStats(len(simulation.rooms), len(seats) - watching, watching, ticks)
