"""The server's one thread: it reads its sockets between ticks, and gives the core the time."""

import selectors
import time
from collections.abc import Callable, Sequence
from math import inf
from threading import Thread, current_thread
from typing import Self

from net.counts import LoadMeter
from net.discovery import Announcer, Beacon
from net.server.admission import STOPPED
from net.server.core import ServerCore
from net.server.routes import web_routes
from net.transport.address import Address
from net.transport.certificate import Certificate
from net.transport.datagrams import DatagramListener, send_all
from net.transport.ports import bind, reachable_at
from net.transport.timer import fine_timer
from net.transport.web_access import WebAccess
from net.transport.web_listener import WebListener

TIMER_INTERVAL = 0.05
"""Seconds between looks for connections that have run out of time."""
READ_GRACE = 0.005
"""Seconds that a due tick may wait while packets that have already arrived are read."""
BATCH_READ_PEERS = 32
READ_INTERVAL = 0.004
"""With `BATCH_READ_PEERS` or more, the loop reads only once in so many seconds, because waking up
costs more than a packet does."""
WORK_SLICE = 0.002
"""Seconds for which the backlog is worked on before the sockets are read again."""
FAREWELL_TIME = 0.25
"""Seconds that a stopping server waits for its peers to read why. A reset could lose that."""
WORK_MARGIN = 0.001
"""Seconds before a tick in which no job starts."""


class ServerLoop:
    """Listens from the moment that it is made. Both hooks run on the loop's own thread.

    `after_turn` gets the time and whether a tick was played, at least once every `TIMER_INTERVAL`.
    `after_close` is called once the players have been told and the port is free.
    """

    def __init__(
        self,
        core: ServerCore,
        certificate: Certificate,
        hosts: Sequence[str],
        port: int,
        *,
        web_access: WebAccess | None = None,
        after_turn: Callable[[float, bool], object] = lambda now, ticked: None,
        after_close: Callable[[], object] = lambda: None,
    ) -> None:
        self._core, self._after_turn, self._after_close = core, after_turn, after_close
        self.routes = web_routes(core)
        """The paths of the TCP port. A host may add its own."""
        limits, counts, backlog = core.limits, core.counts, core.backlog
        access = web_access or WebAccess()
        pairs = bind(hosts, port)
        self.port: int = pairs[0][0].getsockname()[1]
        self.fingerprint = certificate.fingerprint
        self.hosts = [tcp.getsockname()[0] for tcp, _ in pairs]
        self._selector = selector = selectors.DefaultSelector()
        self._udp = [DatagramListener(udp, counts, core.receive_datagrams) for _, udp in pairs]
        self._web = [
            WebListener(
                tcp, selector, certificate.tls, limits, self.routes, counts, access, backlog
            )
            for tcp, _ in pairs
        ]
        for udp, web in zip(self._udp, self._web, strict=True):
            selector.register(udp.socket, selectors.EVENT_READ, udp)
            selector.register(web.socket, selectors.EVENT_READ, web)
        self._load = LoadMeter(time.perf_counter())
        self._read_at = self._work_until = 0.0
        backlog.has_time = lambda: time.perf_counter() < self._work_until
        self._thread: Thread | None = None
        self._running = self._stopping = False
        self._announcer: Announcer | None = None

    @property
    def local_address(self) -> Address:
        """The address for a client on this machine."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.hosts[0], self.hosts[0])
        return Address(host, self.port, None, self.fingerprint)

    @property
    def busy(self) -> float:
        """The share of the last second in which the loop was working."""
        return self._load.busy

    @property
    def guests(self) -> int:
        """How many people are connected, or have a seat held."""
        return len(self._core.lobby.guests)

    def announce(self, name: str, *, hosted: bool = False) -> None:
        """Appear in the menus of the local network, until the server stops.

        A `hosted` server is a player's own: it shows their room, where every quick match goes.
        """
        lobby = self._core.lobby
        lobby.hosted = hosted

        def describe() -> Beacon:
            room = lobby.hosts_room
            games = [guest.game.name for guest in room.guests[:1]] if room else [*lobby.games]
            locked = bool(lobby.admission.password or (room and room.password))
            return Beacon(name, self.port, games, locked, hosted)

        self._announcer = Announcer(self.hosts, describe)

    def invites(self) -> list[Address]:
        """Return the addresses to give to others. Behind a router, they are only local ones."""
        hosts = reachable_at(self.hosts)
        return [Address(host, self.port, None, self.fingerprint) for host in hosts]

    def invite_only(self, key: bytes, is_neighbour: Callable[[str], bool]) -> None:
        """Ask an invite's key of every IP address but a neighbour's. The test must not wait."""
        self._core.admission.is_neighbour, self._core.admission.invite_key = is_neighbour, key

    def configure(self, certificate: Certificate) -> None:
        """On the loop's thread: give new connections this certificate."""
        self.fingerprint = certificate.fingerprint
        for listener in self._web:
            listener.tls = certificate.tls

    @fine_timer()
    def run(self) -> None:
        """Serve until `stop` is called."""
        self._running = True
        due = timers_due = time.perf_counter()
        try:
            while not self._stopping:
                self._read(min(due, timers_due), due + READ_GRACE)
                now = time.perf_counter()
                if now >= timers_due:
                    timers_due = now + TIMER_INTERVAL
                    for udp, web in zip(self._udp, self._web, strict=True):
                        udp.count_overflow()
                        web.check_timers(now)
                due = self._play(now)
        finally:
            self._close()

    def start(self) -> Self:
        """Serve on a thread of its own."""
        self._running = True
        self._thread = Thread(target=self.run, name="backcourt server", daemon=True)
        self._thread.start()
        return self

    def stop(self) -> None:
        """Tell the players, and free the port. It may be called from a signal handler or a hook."""
        self._stopping = True
        if not self._running:
            self._close()
        elif self._thread and self._thread is not current_thread():
            self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def _read(self, wait_until: float, read_until: float) -> None:
        started = time.perf_counter()
        if self._core.backlog and started < self._last_start():
            wait_until = started
        if len(self._core.peers) >= BATCH_READ_PEERS:
            time.sleep(max(0.0, min(wait_until, self._read_at + READ_INTERVAL) - started))
        ready = self._selector.select(wait_until - time.perf_counter())
        now = self._read_at = time.perf_counter()
        self._load.add_wait(now - started, now)
        self._work_until = min(now + WORK_SLICE, self._last_start())
        # Most of what has come for the next tick is on the UDP sockets, so they go first.
        ready.sort(key=lambda each: not isinstance(each[0].data, DatagramListener))
        for key, _ in ready:
            while key.data.on_ready(now) and (now := time.perf_counter()) < read_until:
                pass
            if (now := time.perf_counter()) > read_until:
                break

    def _last_start(self) -> float:
        """Return the latest time at which a job of the backlog may start."""
        ticks = (each.clock.due for each in self._core.simulations.values())
        return min(ticks, default=inf) - WORK_MARGIN

    def _play(self, now: float) -> float:
        """Play and send the ticks that are due, and return when the next is."""
        simulations = self._core.simulations.values()
        ticking = [(each, each.clock.due) for each in simulations if each.clock.due <= now]
        self._work_until = 0.0
        due = self._core.advance(now)
        self._flush(now)
        for simulation, was_due in ticking:
            simulation.times.add(time.perf_counter() - was_due, 1 / simulation.game.tick_rate)
        for simulation, _ in ticking:
            simulation.write_replays()
        if self._core.backlog:
            due = min(due, self._work(at_least=len(ticking)))
        self._after_turn(now, bool(ticking))
        return due

    def _work(self, at_least: int) -> float:
        """Work on the backlog, which no load may stop altogether. Return when a tick is due."""
        now = time.perf_counter()
        self._work_until = min(now + WORK_SLICE, self._last_start())
        self._core.backlog.work(now, at_least)
        self._flush(now)
        return self._last_start() + WORK_MARGIN

    def _flush(self, now: float) -> None:
        sent, failed = send_all(self._core.sealed.seal())
        self._core.counts.bytes_out += sent
        self._core.counts.dropped_datagrams += failed
        for listener in self._web:
            listener.flush(now)

    def _close(self) -> None:
        now = time.perf_counter()
        if self._announcer:
            self._announcer.close()
        try:
            self._core.close(STOPPED, now)
            self._flush(now)
            self._core.admission.draining, until = True, now + FAREWELL_TIME
            while any(web.lingering for web in self._web) and (now := time.perf_counter()) < until:
                self._read(until, until)
                self._flush(now)
            while self._web:
                self._web.pop().close()
                self._udp.pop().socket.close()
            self._selector.close()
        finally:
            self._after_close()
