"""A server with all that its host needs around it."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from queue import SimpleQueue

from ecs import Component, Game
from net.errors import NetError
from net.hosting.admin import AdminServer
from net.hosting.agones import Agones, Reconciler
from net.hosting.archive import Archive
from net.hosting.crashes import save_crash
from net.hosting.drain import Drain
from net.hosting.http_server import HttpServer
from net.hosting.metrics import Metrics
from net.hosting.moderation import Moderation, read_bans
from net.hosting.settings import Settings
from net.hosting.sidecar import Sidecar
from net.hosting.stats import STALL, collect_stats
from net.log import describe_error, log_event
from net.server.config import ServerConfig
from net.server.core import ServerCore
from net.server.loop import ServerLoop
from net.stored import data_folder
from net.transport.address import Address
from net.transport.certificate import Certificate

STATS_INTERVAL = 0.25
RECOVERED = 0.95
"""The share of the limit `busy` to which the load must fall before newcomers are let in again."""


class Host:
    """Run or start `server`, and all the rest ends when that stops.

    Only the server's loop touches the lobby. Other threads read `stats`, or queue a command for it.
    """

    def __init__(
        self,
        games: Iterable[Game],
        settings: Settings,
        game_settings: Mapping[str, Component] | None = None,
    ) -> None:
        self._settings, folder = settings, data_folder(settings.data)
        certificate = Certificate(settings.certificate, settings.key, folder)
        config = ServerConfig(
            limits=settings.limits,
            password=settings.password,
            bans=read_bans(folder / "bans.json"),
            game_settings=game_settings or {},
            replays=Archive(settings.record, settings.keep_replays) if settings.record else None,
            on_failure=partial(save_crash, folder / "crashes"),
        )
        self._core = core = ServerCore(games, config)
        self.stats = collect_stats(core, 0, time.perf_counter())
        self.metrics_port: int | None = None
        self.drain_asked = False
        self._drain: Drain | None = None
        self._moderation = Moderation(core, folder / "bans.json")
        self._commands: SimpleQueue[tuple[str, str, Future[object]]] = SimpleQueue()
        self._metrics = Metrics(lambda: self.stats)
        self._services = ExitStack()
        self.server = ServerLoop(
            core,
            certificate,
            settings.hosts,
            settings.port,
            after_turn=self._after_turn,
            after_close=self._services.close,
        )
        try:
            self._serve_metrics()
            self._serve_admin()
        except BaseException:
            self.server.stop()
            raise

    def drain(self) -> None:
        """Let the matches finish, and then stop. It may be called from a signal handler."""
        self.drain_asked = True

    def report_to_agones(self, port: int, announce: Callable[[Address], object]) -> None:
        """`announce` is given the server's public address, on another thread."""
        sidecar, rooms = Sidecar(port), self._settings.limits.rooms
        reconciler = Reconciler(sidecar, self.server.fingerprint, rooms, announce)
        self._services.callback(Agones(sidecar, reconciler, lambda: self.stats).close)

    def _serve_metrics(self) -> None:
        settings = self._settings
        if settings.metrics_port is not None:
            http = HttpServer(settings.metrics_host, settings.metrics_port, self._metrics.answer)
            self._services.callback(http.close)
            self.metrics_port = http.port

    def _serve_admin(self) -> None:
        folder, server = data_folder(self._settings.data), self.server
        try:
            admin = AdminServer(folder, server.port, server.fingerprint, self._submit)
        except OSError as error:  # A full disk must not keep a server from starting.
            log_event("admin_unavailable", logging.WARNING, cause=error)
        else:
            self._services.callback(admin.close)

    def _submit(self, command: str, target: str) -> object:
        """On the admin's thread: answer a command, waiting for the loop if it needs the lobby."""
        if command == "ping":
            return True
        if command == "metrics":
            return self._metrics.text().decode()
        answer: Future[object] = Future()
        self._commands.put((command, target, answer))
        try:
            return answer.result(2 * STALL)
        except TimeoutError:
            if answer.cancel():
                raise NetError("the server's loop has stalled, and nothing was done") from None
            return answer.result()

    def _after_turn(self, now: float, ticked: bool) -> None:
        self._run_commands(now)
        stats_due = now >= self.stats.taken_at + STATS_INTERVAL
        if self.drain_asked and (ticked or stats_due or not self._drain):
            self._drain = self._drain or Drain(self._core, self._settings.drain_seconds, now)
            if self._drain.advance(now):
                self.server.stop()
        if stats_due:
            self._check_overload()
            self.stats = collect_stats(self._core, self.server.busy, now)

    def _run_commands(self, now: float) -> None:
        while not self._commands.empty():
            command, target, answer = self._commands.get()
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(self._moderation.run(command, target, now))
                except NetError as error:
                    answer.set_exception(error)
                except Exception as error:
                    answer.set_exception(NetError(f"{command} failed: {describe_error(error)}"))

    def _check_overload(self) -> None:
        admission, busy = self._core.admission, self.server.busy
        overloaded = busy > self._settings.limits.busy * (RECOVERED if admission.overloaded else 1)
        if overloaded != admission.overloaded:
            admission.overloaded = overloaded
            level = logging.WARNING if overloaded else logging.INFO
            log_event("overloaded" if overloaded else "recovered", level, busy=round(busy, 2))
