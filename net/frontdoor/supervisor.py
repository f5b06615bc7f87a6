"""The door of `serve --workers`, which starts, reloads, drains and stops its servers as well."""

import time
from collections.abc import Callable
from dataclasses import replace
from subprocess import Popen

from net.errors import NetError
from net.frontdoor.door import Door
from net.frontdoor.worker import encode_settings
from net.frontdoor.workers import EXIT_TIME, Workers, core_count, kept_secret
from net.hosting.host import Host
from net.hosting.settings import Settings
from net.log import log_event
from net.server.admission import STOPPED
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


class Supervisor:
    """Makes a host a door to workers of its own, which are ready once this returns."""

    def __init__(self, host: Host, launch: Launch) -> None:
        settings, self._host, self._launch = host.settings, host, launch
        self._secret = settings.door_secret or kept_secret(
            data_folder(settings.data), settings.port
        )
        self._workers = Workers(
            worker_count(settings), settings.hosts, self._spawn, any_ports=not settings.port
        )
        self._door = door = Door(host, self._workers, self._secret)
        self._servers = door.servers
        door.servers.on_link.append(self._linked)
        door.moderation.reload_argument = self._reload_argument
        host.ports += [slot.address.port for slot in self._workers.slots]
        host.finish = self._finish
        self._await_workers()
        host.stats = host.measure(time.perf_counter())
        host.services.callback(self._stop_workers)

    def _spawn(self, number: int, port: int) -> Popen[bytes]:
        return self._launch(number, self._settings_of(number, port))

    def _settings_of(self, number: int, port: int) -> str:
        """Each worker records in a folder of its own, and keeps its part of the replays."""
        settings, count = self._host.settings, len(self._workers.slots)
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
        return self._settings_of(self._host.ports.index(server.port), server.port)

    def _await_workers(self) -> None:
        """Wait for every worker. A failed one ends the start, unless an adopted one has matches."""
        started, slots = time.perf_counter(), self._workers.slots
        while not self._servers.all_linked:
            time.sleep(POLL_INTERVAL)
            self._door.advance(now := time.perf_counter())
            failed = [slot for slot in slots if slot.failure]
            if failed and now > started + ADOPTION_TIME:
                if any(slot.address in self._servers.linked for slot in slots if not slot.process):
                    return
                raise NetError(f"worker {failed[0].number} did not start: {failed[0].failure}")

    def _linked(self, server: Address) -> None:
        """Bring a worker up to date: it may have been adopted, or have missed a reload or a drain.

        One whose games differ from the door's finishes its matches, and is replaced.
        """
        self._servers.ask("configure", self._reload_argument, [server])
        if self._host.drain_asked or self._servers.entries[server].difference:
            self._servers.ask("drain", "", [server])

    def _finish(self, now: float) -> bool:
        """Have the workers drain, and tell whether all have ended. Each keeps its own deadline."""
        if self._workers.replacing:
            host, lobby = self._host, self._host.core.lobby
            self._workers.replacing, lobby.admission.draining = False, True
            self._servers.ask("drain")
            log_event("draining", rooms=host.stats.rooms, seconds=host.settings.drain_seconds)
            for guest in list(lobby.guests.values()):
                lobby.expel(guest, STOPPED, now)
        return not (self._servers.linked or any(slot.process for slot in self._workers.slots))

    def _stop_workers(self) -> None:
        self._workers.replacing = False
        self._servers.ask("stop")
        deadline = time.perf_counter() + EXIT_TIME
        while self._servers.linked and (now := time.perf_counter()) < deadline:
            self._servers.advance(now)
            time.sleep(POLL_INTERVAL)
