"""The door of `serve --workers`, which starts, reloads, drains and stops its servers as well."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from subprocess import Popen

from ecs import Component, Game
from net.errors import NetError
from net.frontdoor.door import Door
from net.frontdoor.worker import encode_settings
from net.frontdoor.workers import EXIT_TIME, Workers, core_count, kept_secret
from net.hosting.drain import STOPPED
from net.hosting.settings import Settings
from net.log import log_event
from net.stored import data_folder
from net.transport.address import Address

ADOPTION_TIME = 5.0
"""Seconds in which a worker's port, if it is taken at the start, must prove to be a worker's."""
POLL_INTERVAL = 0.02
Launch = Callable[[int, str], Popen[bytes]]
"""Starts a process that runs a `Worker`, with a number and with encoded settings."""


def worker_count(settings: Settings) -> int:
    count = core_count() if settings.workers == "auto" else settings.workers or 0
    if settings.port + count > 65535:
        raise NetError(f"{count} workers take the ports after {settings.port}, and there are fewer")
    return count


class Supervisor(Door):
    """Once it is made, its workers are ready."""

    def __init__(
        self,
        games: Iterable[Game],
        settings: Settings,
        game_settings: Mapping[str, Component] | None = None,
        reread: Callable[[], Settings] | None = None,
        *,
        launch: Launch,
    ) -> None:
        secret = settings.door_secret or kept_secret(data_folder(settings.data), settings.port)
        self._secret, self._launch = secret, launch
        self._workers = pool = Workers(
            worker_count(settings), settings.hosts, self._spawn, any_ports=not settings.port
        )
        super().__init__(games, settings, game_settings, reread, pool=pool, secret=secret)
        self._services.callback(self._stop_workers)

    @property
    def worker_ports(self) -> list[int]:
        return [slot.address.port for slot in self._workers.slots]

    def _spawn(self, number: int, port: int) -> Popen[bytes]:
        return self._launch(number, self._settings_of(number, port))

    def _settings_of(self, number: int, port: int) -> str:
        """Each worker records in a folder of its own, and keeps its part of the replays."""
        settings, count = self._settings, len(self._workers.slots)
        own = replace(
            settings,
            port=port,
            workers=None,
            door_secret=self._secret,
            metrics_port=None,
            record=settings.record and settings.record / f"worker-{number}",
            keep_replays=max(1, settings.keep_replays // count),
            keep_bytes=max(1, settings.keep_bytes // count),
        )
        return encode_settings(own)

    def _reload_argument(self, server: Address) -> str:
        return self._settings_of(self.worker_ports.index(server.port) + 1, server.port)

    def _await_servers(self) -> None:
        """With any worker adopted, matches need this door, so no other's failure ends the start."""
        started, slots = time.perf_counter(), self._workers.slots
        while not self._servers.all_linked:
            time.sleep(POLL_INTERVAL)
            self._advance(now := time.perf_counter())
            failed = [slot for slot in slots if slot.failure]
            if failed and now > started + ADOPTION_TIME:
                if any(slot.address in self._servers.linked for slot in slots if not slot.process):
                    return
                raise NetError(f"worker {failed[0].number} did not start: {failed[0].failure}")

    def _linked(self, server: Address) -> None:
        """It may have been adopted, or have missed a reload or a drain.

        One whose games differ from the door's finishes its matches, and is replaced.
        """
        self._servers.ask("configure", self._reload_argument, [server])
        if self.drain_asked or self._servers.entries[server].difference:
            self._servers.ask("drain", "", [server])

    def _advance_drain(self, now: float) -> bool:
        """Each worker keeps to `drain_seconds` by itself."""
        if self._workers.replacing:
            self._workers.replacing, self._core.admission.draining = False, True
            self._servers.ask("drain")
            log_event("draining", rooms=self.stats.rooms, seconds=self._settings.drain_seconds)
            for guest in list(self._lobby.guests.values()):
                self._lobby.expel(guest, STOPPED, now)
        return not (self._servers.linked or any(slot.process for slot in self._workers.slots))

    def _stop_workers(self) -> None:
        self._workers.replacing = False
        self._servers.ask("stop")
        deadline = time.perf_counter() + EXIT_TIME
        while self._servers.linked and (now := time.perf_counter()) < deadline:
            self._servers.advance(now)
            time.sleep(POLL_INTERVAL)
