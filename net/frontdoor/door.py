"""The front door: a host whose lobby sends every player on to a server of its pool."""

import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from ipaddress import ip_network
from math import inf
from typing import Any

from ecs import Component, Game
from net.frontdoor.directory import Directory
from net.frontdoor.links import Links
from net.frontdoor.lobby import DoorLobby
from net.frontdoor.messages import Bans
from net.frontdoor.moderation import DoorModeration
from net.frontdoor.pool import Pool
from net.frontdoor.servers import Servers
from net.hosting.bans import BANS_FILE
from net.hosting.host import Host
from net.hosting.settings import Settings
from net.hosting.stats import ServerStats, combined
from net.log import log_event
from net.server.config import ServerConfig
from net.server.core import ServerCore
from net.stored import data_folder
from net.transport.address import Address

ADVANCE_INTERVAL = 0.05
"""Seconds between looks at the reports, the pool and those who wait. So a crowd at the door, whose
every packet turns the loop, is not charged for the number of servers."""


class Door(Host):
    """The servers of its pool go on when it stops."""

    def __init__(
        self,
        games: Iterable[Game],
        settings: Settings,
        game_settings: Mapping[str, Component] | None = None,
        reread: Callable[[], Settings] | None = None,
        *,
        pool: Pool,
        secret: str,
    ) -> None:
        games, self._links = list(games), Links(secret.encode())
        self._advance_at = -inf
        seats = {game.name: game.seats for game in games}
        directory = Directory(seats, secret.encode(), pack=pool.pack)
        self._servers = Servers(pool, directory, self._links, games, self._linked)
        try:
            super().__init__(games, settings, game_settings, reread)
        except BaseException:
            self._links.close()
            raise
        self._admin = DoorModeration(
            self._moderation, self._servers, self._on_loop, self._share_bans
        )
        self._saver = ThreadPoolExecutor(1, "backcourt bans")
        self._saving: Future[object] | None = None
        self._own_bans = self._core.admission.bans
        with suppress(OSError):
            changed_at = (data_folder(settings.data) / BANS_FILE).stat().st_mtime
            self._servers.bans = Bans(changed_at, [*map(str, self._own_bans)])
        self._shared_bans = self._servers.bans
        for close in (self._saver.shutdown, self._links.close, pool.close):
            self._services.callback(close)
        try:
            pool.start(self.server.port)
            self._await_servers()
            self.stats = self._collect_stats(time.perf_counter())
        except BaseException:
            self.server.stop()
            raise

    def reload(self) -> dict[str, Any]:
        """Then have each server reload too."""
        answer = super().reload()
        self._on_loop(lambda now: self._share_bans())
        return answer | self._admin.ask("reload", self._reload_argument)[1]

    def _reload_argument(self, server: Address) -> str:
        """Each reads its own files."""
        return ""

    def _await_servers(self) -> None:
        """A player who comes before the links are up waits for them."""

    def _linked(self, server: Address) -> None:
        """A server has made its first report on a new link."""

    def _make_core(self, games: Iterable[Game], config: ServerConfig) -> ServerCore:
        core = ServerCore(games, config, partial(DoorLobby, self._servers))
        assert isinstance(core.lobby, DoorLobby)
        self._lobby = core.lobby
        return core

    def _moderate(self, command: str, target: str) -> object:
        return self._admin.run(command, target)

    def _after_turn(self, now: float, ticked: bool) -> None:
        if now >= self._advance_at:
            self._advance_at = now + ADVANCE_INTERVAL
            self._advance(now)
            self._share_bans()
        super()._after_turn(now, ticked)

    def _advance(self, now: float) -> None:
        servers = self._servers
        servers.advance(now)
        self._lobby.serve_waiting(now)
        servers.pool.advance(servers.entries.values(), self._lobby.demand(), now)

    def _advance_drain(self, now: float) -> bool:
        """Have those in the lobby call again, since another door may answer."""
        log_event("draining", rooms=0, seconds=0)
        for peer in list(self._core.peers):
            peer.drop("the front door has stopped", now, retry=True)
        return True

    def _check_overload(self) -> None:
        """A door has no match to protect, so it serves newcomers as fast as it can."""

    def _collect_stats(self, now: float) -> ServerStats:
        servers = self._servers
        reports = [entry.report for entry in servers.entries.values() if entry.report]
        return replace(
            combined(super()._collect_stats(now), servers.stats()),
            overloaded=bool(reports) and not any(report.accepting for report in reports),
            servers=len(reports),
        )

    def _share_bans(self) -> None:
        """Send on a change to the door's own bans, or save a newer list that a server has."""
        if self._saving and not self._saving.done():
            return
        servers, own = self._servers, self._core.admission.bans
        if own is not self._own_bans and own != self._own_bans:
            networks = [*map(str, own)]
            if set(networks) != set(self._shared_bans.networks):
                self._shared_bans = Bans(
                    max(time.time(), servers.bans.changed_at + 0.001), networks
                )
                servers.spread_bans(self._shared_bans)
        self._own_bans = own
        if servers.bans is not self._shared_bans:
            self._shared_bans = servers.bans
            learned = [*map(ip_network, servers.bans.networks)]
            if set(learned) != set(own):
                self._saving = self._saver.submit(self._bans.replace, learned)
