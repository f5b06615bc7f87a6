"""A server with all that its host needs around it."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from ipaddress import ip_network
from queue import SimpleQueue
from threading import Event, Lock, Thread
from typing import Any

from ecs import Component, Game
from net.errors import NetError
from net.hosting.admin import AdminServer
from net.hosting.agones import Agones, Reconciler
from net.hosting.archive import Archive
from net.hosting.bans import BANS_FILE, BanList
from net.hosting.crashes import save_crash
from net.hosting.drain import Drain
from net.hosting.http_server import HttpServer
from net.hosting.metrics import Metrics
from net.hosting.moderation import Commands, Moderation
from net.hosting.settings import Settings
from net.hosting.sidecar import Sidecar
from net.hosting.stats import STALL, ServerStats, collect_stats
from net.hosting.watchdog import Watchdog
from net.limits import update_limits
from net.log import describe_error, log_event
from net.protocol.handshake import password_bytes
from net.server.config import ServerConfig
from net.server.core import ServerCore
from net.server.loop import ServerLoop
from net.stored import data_folder
from net.transport.address import Address
from net.transport.certificate import Certificate
from net.transport.web_access import WebAccess

STATS_INTERVAL = 0.25
WATCH_INTERVAL = 0.25
"""Seconds between looks at the file of bans, and for a request to reload."""
EXPIRY_CHECK_INTERVAL = 86400.0
RECOVERED = 0.95
"""The share of the limit `busy` to which the load must fall before newcomers are let in again."""


class Host:
    """Run or start `server`, and all the rest ends when that stops.

    Only the server's loop touches the lobby. Other threads read `stats`, or queue a call for it.
    `reread` returns the settings as they now stand, for a reload. A front door, or a server behind
    one, is a host with more parts, which add to `commands`, `each_turn`, `watchers` and `services`.
    """

    def __init__(
        self,
        games: Iterable[Game],
        settings: Settings,
        game_settings: Mapping[str, Component] | None = None,
        reread: Callable[[], Settings] | None = None,
        *,
        plays: bool = True,
        admin: bool = True,
    ) -> None:
        self.settings, folder = settings, data_folder(settings.data)
        self._reread = reread or (lambda: settings)
        self.certificate = Certificate(settings.certificate, settings.key, folder)
        self._archive: Archive | None = None
        if settings.record:
            self._archive = Archive(settings.record, settings.keep_replays, settings.keep_bytes)
        self.services = ExitStack()
        disk = self.services.enter_context(ThreadPoolExecutor(1, "backcourt disk"))
        config = ServerConfig(
            limits=replace(settings.limits),  # A reload changes this copy.
            password=settings.password,
            game_settings=game_settings or {},
            replays=self._archive,
            disk_jobs=disk.submit,
            on_failure=partial(save_crash, folder / "crashes", disk_jobs=disk.submit),
        )
        self.core = core = ServerCore(games, config, plays=plays)
        self.stats = collect_stats(core, 0, time.perf_counter())
        self.metrics_port: int | None = None
        self.drain_asked = self._reload_asked = False
        self._reloading = Lock()
        self._drain: Drain | None = None
        self._reconciler: Reconciler | None = None
        enforce = partial(setattr, core.admission, "bans")
        self.bans = BanList(folder / BANS_FILE, enforce)
        self.commands: Commands = {
            "ping": lambda _: self.server.fingerprint,
            "metrics": lambda _: self._metrics.text().decode(),
            "reload": lambda _: self.reload(),
            **Moderation(core, self.bans, self.on_loop).commands,
        }
        self.each_turn: list[Callable[[float], object]] = []
        """Called with the time, on the loop's thread."""
        self.watchers: list[Callable[[], object]] = [self.bans.refresh]
        """Called a few times a second, on a thread that may wait for the disk."""
        self.finish: Callable[[float], bool] = self._finish_matches
        """Takes a step of the drain, and tells whether the server can stop."""
        self.measure: Callable[[float], ServerStats] = lambda now: collect_stats(
            core, self.server.busy, now
        )
        self._calls: SimpleQueue[tuple[Callable[[float], Any], Future[Any]]] = SimpleQueue()
        self._metrics = Metrics(lambda: self.stats)
        self.web_access = WebAccess([*map(ip_network, settings.trusted_proxies)], settings.origins)
        self.watchdog = Watchdog()
        self.services.callback(self.watchdog.close)
        self.server = ServerLoop(
            core,
            self.certificate,
            settings.hosts,
            settings.port,
            web_access=self.web_access,
            after_turn=self._after_turn,
            after_close=self.services.close,
        )
        self.ports = [self.server.port]
        """The ports that players must be able to reach."""
        with self.starting():
            self._serve_metrics()
            if admin:
                self._serve_admin()
        stopped = Event()
        self.services.callback(stopped.set)
        Thread(target=self._watch, args=(stopped,), name="backcourt watch", daemon=True).start()

    @contextmanager
    def starting(self) -> Iterator[None]:
        """Free the port and end every service, if adding a part to the host raises."""
        try:
            yield
        except BaseException:
            self.server.stop()
            raise

    def drain(self) -> None:
        """Let the matches finish, and then stop. It may be called from a signal handler."""
        self.drain_asked = True

    def ask_reload(self) -> None:
        """Reload in a moment. It may be called from a signal handler."""
        self._reload_asked = True

    def reload(self) -> dict[str, Any]:
        """Take up the files again, or raise `NetError` and change nothing. Not for the loop."""
        with self._reloading:
            try:
                settings, left = self.settings.after_reload(self._reread())
                certificate = Certificate(settings.certificate, settings.key, settings.data)
                self.bans.read()
                self.on_loop(lambda now: self._take_up(settings, certificate))
            except Exception as error:  # No file may end the thread that watches them.
                cause = str(error) if isinstance(error, NetError) else describe_error(error)
                log_event("reload_failed", logging.ERROR, cause=cause)
                raise NetError(f"nothing was reloaded: {cause}") from None
            if self._archive:
                self._archive.set_limits(settings.keep_replays, settings.keep_bytes)
        answer = {"password": bool(settings.password), "fingerprint": certificate.fingerprint}
        log_event("reloaded", **answer)
        if left:
            log_event("restart_needed", logging.WARNING, keys=", ".join(left))
        return answer | {"restart_needed": left, "warning": self._check_expiry()}

    def report_to_agones(self, port: int, announce: Callable[[Address], object]) -> None:
        """`announce` is given the server's public address, on another thread."""
        sidecar, rooms = Sidecar(port), self.settings.limits.rooms
        self._reconciler = Reconciler(sidecar, self.server.fingerprint, rooms, announce)
        self.services.callback(Agones(sidecar, self._reconciler, lambda: self.stats).close)

    def _serve_metrics(self) -> None:
        settings = self.settings
        if settings.metrics_port is not None:
            http = HttpServer(settings.metrics_host, settings.metrics_port, self._metrics.answer)
            self.services.callback(http.close)
            self.metrics_port = http.port

    def _serve_admin(self) -> None:
        folder, server = data_folder(self.settings.data), self.server
        try:
            admin = AdminServer(folder, server.port, server.fingerprint, self.run_command)
        except OSError as error:  # A full disk must not keep a server from starting.
            log_event("admin_unavailable", logging.WARNING, cause=error)
        else:
            self.services.callback(admin.close)

    def run_command(self, name: str, target: str = "") -> Any:
        """Answer one of the admin's commands, on any thread but the loop's."""
        if name not in self.commands:
            raise NetError(f"there is no command {name!r}")
        return self.commands[name](target)

    def on_loop(self, call: Callable[[float], Any]) -> Any:
        """Have the loop call a function with the time, and wait for its result."""
        answer: Future[Any] = Future()
        self._calls.put((call, answer))
        try:
            return answer.result(2 * STALL)
        except TimeoutError:
            if answer.cancel():
                raise NetError("the server's loop has stalled, and nothing was done") from None
            return answer.result()

    def _take_up(self, settings: Settings, certificate: Certificate) -> None:
        self.settings, self.certificate = settings, certificate
        self.core.admission.password = password_bytes(settings.password)
        self.web_access.trusted_proxies = [*map(ip_network, settings.trusted_proxies)]
        self.web_access.origins = settings.origins
        update_limits(self.core.limits, settings.limits)
        self.server.configure(certificate)
        if self._reconciler:
            self._reconciler.configure(certificate.fingerprint, settings.limits.rooms)

    def _watch(self, stopped: Event) -> None:
        """On a thread of its own, so that no tick waits for a file."""
        expiry_check_at = 0.0
        while not stopped.wait(WATCH_INTERVAL):
            if self._reload_asked:
                self._reload_asked = False
                with suppress(NetError):  # `reload` has logged the error.
                    self.run_command("reload")
            for watcher in self.watchers:
                watcher()
            if (now := time.perf_counter()) >= expiry_check_at:
                expiry_check_at = now + EXPIRY_CHECK_INTERVAL
                self._check_expiry()

    def _check_expiry(self) -> str | None:
        if warning := self.certificate.warning():
            log_event("certificate_dates", logging.WARNING, cause=warning)
        return warning

    def _after_turn(self, now: float, ticked: bool) -> None:
        self.watchdog.turned()
        self._run_calls(now)
        stats_due = now >= self.stats.taken_at + STATS_INTERVAL
        drain_due = self.drain_asked and (ticked or stats_due or not self.core.admission.draining)
        if drain_due and self.finish(now):
            self.server.stop()
        if stats_due:
            if self.core.simulations:  # A front door has no match to protect from newcomers.
                self._check_overload()
            self.stats = self.measure(now)
        for step in self.each_turn:
            step(now)

    def _finish_matches(self, now: float) -> bool:
        self._drain = self._drain or Drain(self.core, self.settings.drain_seconds, now)
        return self._drain.advance(now)

    def _run_calls(self, now: float) -> None:
        while not self._calls.empty():
            call, answer = self._calls.get()
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(call(now))
                except NetError as error:
                    answer.set_exception(error)
                except Exception as error:
                    answer.set_exception(NetError(f"the command failed: {describe_error(error)}"))

    def _check_overload(self) -> None:
        admission, busy = self.core.admission, self.server.busy
        overloaded = busy > self.settings.limits.busy * (RECOVERED if admission.overloaded else 1)
        if overloaded != admission.overloaded:
            admission.overloaded = overloaded
            level = logging.WARNING if overloaded else logging.INFO
            log_event("overloaded" if overloaded else "recovered", level, busy=round(busy, 2))
