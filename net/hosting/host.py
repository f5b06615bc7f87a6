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
from net.hosting.moderation import Moderation
from net.hosting.settings import Settings
from net.hosting.sidecar import Sidecar
from net.hosting.stats import STALL, collect_stats
from net.log import log_event
from net.server.loop import Server
from net.stored import data_folder
from net.transport.address import Address

STATS_INTERVAL = 0.25
RECOVERED = 0.95
"""The share of the limit `busy` to which the load must fall before newcomers are let in again."""


class Host(Server):
    """Only the loop touches the lobby. Other threads read `stats`, or queue an order for it."""

    def __init__(
        self,
        games: Iterable[Game],
        settings: Settings,
        of_games: Mapping[str, Component] | None = None,
    ) -> None:
        folder = data_folder(settings.data)
        super().__init__(
            games,
            hosts=settings.hosts,
            port=settings.port,
            password=settings.password,
            certificate=settings.certificate,
            key=settings.key,
            limits=settings.limits,
            folder=folder,
        )
        self.stats = collect_stats(self._core, 0, time.monotonic())
        self.metrics_port: int | None = None
        self.drain_asked = False
        self._settings = settings
        self._drain: Drain | None = None
        self._orders: SimpleQueue[tuple[str, str, Future[object]]] = SimpleQueue()
        self._metrics = Metrics(lambda: self.stats)
        self._around = ExitStack()
        try:
            self._moderation = Moderation(self._core, folder / "bans.json")
            record, counts = settings.record, self._core.counts
            archive = Archive(record, settings.keep_replays, counts) if record else None
            for name, simulation in self._core.lobby.simulations.items():
                simulation.settings = (of_games or {}).get(name)
                simulation.on_failure = partial(save_crash, folder / "crashes")
                simulation.record_to(archive)
            self._open_side_doors()
        except BaseException:
            self._close()
            raise

    def drain(self) -> None:
        """Let the matches finish, and then stop. It may be called from a signal handler."""
        self.drain_asked = True

    def report_to_agones(self, port: int, announce: Callable[[Address], object]) -> None:
        """`announce` is given the server's public address, on another thread."""
        sidecar = Sidecar(port)
        agent = Reconciler(sidecar, self.fingerprint, self._settings.limits.rooms, announce)
        self._around.callback(Agones(sidecar, agent, lambda: self.stats).close)

    def _open_side_doors(self) -> None:
        settings = self._settings
        if settings.metrics_port is not None:
            pages = HttpServer(settings.metrics_host, settings.metrics_port, self._metrics.answer)
            self._around.callback(pages.close)
            self.metrics_port = pages.port
        try:
            control = AdminServer(
                data_folder(settings.data), self.port, self.fingerprint, self._obey
            )
        except OSError as error:  # A full disk must not keep a server from starting.
            log_event("admin_unavailable", logging.WARNING, cause=error)
        else:
            self._around.callback(control.close)

    def _obey(self, command: str, target: str) -> object:
        if command == "ping":
            return True
        if command == "metrics":
            return self._metrics.text().decode()
        answer: Future[object] = Future()
        self._orders.put((command, target, answer))
        try:
            return answer.result(2 * STALL)
        except TimeoutError:
            if answer.cancel():
                raise NetError("the server's loop has stalled, and nothing was done") from None
            return answer.result()

    def _attend(self, now: float, *, ticked: bool) -> None:
        while not self._orders.empty():
            command, target, answer = self._orders.get()
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(self._moderation.obey(command, target, now))
                except NetError as error:
                    answer.set_exception(error)
        counting = now >= self.stats.taken_at + STATS_INTERVAL
        if self.drain_asked and (ticked or counting or not self._drain):
            self._drain = self._drain or Drain(self._core, self._settings.drain_seconds, now)
            if self._drain.advance(now):
                self._stopping = True
        if counting:
            self._weigh_load()
            self.stats = collect_stats(self._core, self._load.busy, now)

    def _weigh_load(self) -> None:
        admission, busy = self._core.lobby.admission, self._load.busy
        overloaded = busy > self._core.limits.busy * (RECOVERED if admission.overloaded else 1)
        if overloaded != admission.overloaded:
            admission.overloaded = overloaded
            level = logging.WARNING if overloaded else logging.INFO
            log_event("overloaded" if overloaded else "recovered", level, busy=round(busy, 2))

    def _close(self) -> None:
        with self._around:
            super()._close()
