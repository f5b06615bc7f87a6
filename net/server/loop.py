"""The server: one thread that drains its sockets between ticks."""

import selectors
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from threading import Thread
from typing import Self

from ecs import Game
from net.counts import LoadMeter
from net.errors import NetError
from net.limits import Limits
from net.server.core import ServerCore
from net.server.routes import broadcast_routes
from net.transport.address import DEFAULT_PORT, Address
from net.transport.certificate import Certificate
from net.transport.ports import EVERYWHERE, bind, reachable_at
from net.transport.quic import ACK_WAIT
from net.transport.quic_listener import QuicListener
from net.transport.web_listener import Route, WebListener
from net.transport.websocket import PATH

LAST_READ = 0.005
"""Seconds that a due tick may wait for the packets that are already here."""
BATCH_READ_PEERS, READ_INTERVAL = 32, 0.004
"""With so many peers, it reads only once in so many seconds: waking costs more than a packet."""


class Server:
    """Listens from the moment that it is made. `run` serves here, and `start` in the background.

    with Server([game], hosts=["127.0.0.1"], port=0).start() as server:
        client = Client(game, server.local_address)
    """

    def __init__(
        self,
        games: Iterable[Game],
        *,
        hosts: Sequence[str] = EVERYWHERE,
        port: int = DEFAULT_PORT,
        password: str | None = None,
        certificate: Path | None = None,
        key: Path | None = None,
        limits: Limits | None = None,
        folder: Path | None = None,
    ) -> None:
        games, limits = list(games), limits or Limits()
        names = [game.name for game in games]
        if not names or len(set(names)) < len(names):
            raise NetError(f"a server needs games of different names, not {names}")
        identity = Certificate(certificate, key, folder)
        self._core = core = ServerCore(games, limits, password=password)
        pairs = bind([hosts] if isinstance(hosts, str) else hosts, port)
        self.port: int = pairs[0][0].getsockname()[1]
        self.fingerprint = identity.fingerprint
        self._hosts = [tcp.getsockname()[0] for tcp, _ in pairs]
        self._selector = selector = selectors.DefaultSelector()
        self._routes: dict[str, Route] = {**broadcast_routes(core), PATH: core.accept}
        self._listeners: list[QuicListener | WebListener] = []
        for tcp, udp in pairs:
            self._listeners.append(QuicListener(udp, identity, limits, core.accept, core.counts))
            self._listeners.append(
                WebListener(tcp, selector, identity.tls, limits, self._routes, core.counts)
            )
        for listener in self._listeners:
            selector.register(listener.socket, selectors.EVENT_READ, listener)
        self._load = LoadMeter(time.monotonic())
        self._read_at = 0.0
        self._thread: Thread | None = None
        self._running = self._stopping = False

    @property
    def local_address(self) -> Address:
        """The address for a client on this machine."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self._hosts[0], self._hosts[0])
        return Address(host, self.port, None, self.fingerprint)

    def invites(self) -> list[Address]:
        """Return the addresses to give to others. Behind a router, they are only local ones."""
        hosts = reachable_at(self._hosts)
        return [Address(host, self.port, None, self.fingerprint) for host in hosts]

    def run(self) -> None:
        """Serve until `stop` is called."""
        self._running = True
        due = sweep_at = time.monotonic()
        try:
            while not self._stopping:
                self._read(min(due, sweep_at), due + LAST_READ)
                now = time.monotonic()
                if now >= sweep_at:
                    sweep_at = now + ACK_WAIT
                    for listener in self._listeners:
                        listener.sweep(now)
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
        """Tell the players, and free the port. It may be called from a signal handler."""
        self._stopping = True
        if self._thread:
            self._thread.join()
        elif not self._running:
            self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def _read(self, wait_until: float, read_until: float) -> None:
        started = time.monotonic()
        if len(self._core.peers) >= BATCH_READ_PEERS:
            time.sleep(max(0.0, min(wait_until, self._read_at + READ_INTERVAL) - started))
        ready = self._selector.select(wait_until - time.monotonic())
        now = self._read_at = time.monotonic()
        self._load.rested(now - started, now)
        for key, _ in ready:
            key.data.on_ready(now := time.monotonic())
            if now > read_until:
                break

    def _play(self, now: float) -> float:
        """Play and send the ticks that are due, and return when the next is."""
        ticking = [
            (each, each.due) for each in self._core.lobby.simulations.values() if each.due <= now
        ]
        due = self._core.advance(now)
        self._flush(now)
        for simulation, was_due in ticking:
            simulation.times.add(time.monotonic() - was_due, 1 / simulation.game.tick_rate)
        self._attend(now, ticked=bool(ticking))
        return due

    def _attend(self, now: float, *, ticked: bool) -> None:
        """A subclass's turn, at least once every `ACK_WAIT`."""

    def _flush(self, now: float) -> None:
        for listener in self._listeners:
            listener.flush(now)

    def _close(self) -> None:
        now = time.monotonic()
        self._core.close("the server has stopped", now)
        self._flush(now)
        while self._listeners:
            self._listeners.pop().close(now)
        self._selector.close()
