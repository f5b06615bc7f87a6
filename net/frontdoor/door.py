"""The front door: the part of a host that sends every player on to a server of its pool."""

from dataclasses import replace
from math import inf

from net.frontdoor.bans import SharedBans
from net.frontdoor.directory import Directory
from net.frontdoor.moderation import DoorModeration
from net.frontdoor.pool import Pool
from net.frontdoor.redirects import Redirects
from net.frontdoor.servers import Servers
from net.hosting.host import Host
from net.hosting.stats import ServerStats, collect_stats, combined
from net.log import log_event

ADVANCE_INTERVAL = 0.05
"""Seconds between looks at the reports, the pool and those who wait. So a crowd at the door, whose
every packet turns the loop, is not charged for the number of servers."""


class Door:
    """The host must be one that `plays` no game. The servers of the pool go on when it stops."""

    def __init__(self, host: Host, pool: Pool, secret: str) -> None:
        self._host, self._advance_at, lobby = host, -inf, host.core.lobby
        host.services.callback(pool.close)
        seats = {name: game.seats for name, game in lobby.games.items()}
        directory = Directory(seats, secret.encode(), pack=pool.pack)
        self.servers = Servers(pool, directory, secret.encode(), lobby.digests)
        host.services.callback(self.servers.close)
        self.redirects = Redirects(lobby, self.servers)
        self.moderation = DoorModeration(host, self.servers, SharedBans(host, self.servers))
        lobby.door, lobby.share = self.redirects, 0
        host.each_turn.append(self.advance)
        host.finish, host.measure = self._finish, self._measure
        host.stats = self._measure(host.stats.taken_at)
        pool.start(host.server.port)

    def advance(self, now: float) -> None:
        if now >= self._advance_at:
            self._advance_at, servers = now + ADVANCE_INTERVAL, self.servers
            servers.advance(now)
            self.redirects.serve_waiting(now)
            servers.pool.advance(servers.entries.values(), self.redirects.demand(), now)

    def _finish(self, now: float) -> bool:
        """Have the players in the lobby call again, since another door may answer."""
        log_event("draining", rooms=0, seconds=0)
        for peer in list(self._host.core.peers):
            peer.drop("the front door has stopped", now, retry=True)
        return True

    def _measure(self, now: float) -> ServerStats:
        own = collect_stats(self._host.core, self._host.server.busy, now)
        reports = [entry.report for entry in self.servers.entries.values() if entry.report]
        return replace(
            combined(own, self.servers.stats()),
            overloaded=bool(reports) and not any(report.accepting for report in reports),
            servers=len(reports),
        )
