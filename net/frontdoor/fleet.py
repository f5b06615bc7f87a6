"""The servers of an Agones fleet: a door watches the allocated ones, and allocates more.

It allocates only for a player who has just asked. So with nobody coming, an empty server gives
itself back, and is not taken again.
"""

import logging
from collections.abc import Collection
from concurrent.futures import Future
from math import ceil, inf
from threading import Event, Thread

from net.frontdoor.directory import PoolMember
from net.frontdoor.kubernetes import GameServer, Kubernetes, KubernetesError, TooOldError
from net.frontdoor.pool import Demand, Pool
from net.hosting.agones import FINGERPRINT_ANNOTATION, RETIRED_LABEL
from net.log import log_event
from net.transport.address import Address

HEADROOM = 0.2
"""Another server is allocated when less than this share of one is free."""
RECENT = 2.0
"""Seconds for which a player who has asked is a reason to keep `HEADROOM` free."""
ARRIVAL_TIME = 30.0
"""Seconds for which an allocated server is counted on, while it has yet to report."""
ALLOCATIONS_AT_ONCE = 8
ALLOCATION_PAUSE = 0.5
"""Seconds after an allocation that got no server. Agones serves them in batches this often."""
WATCH_PAUSES = (0.25, 8.0)
"""The least and most seconds between watches. Each failure in a row doubles the pause."""


class Fleet(Pool):
    pack = True
    growth_time = 120.0

    def __init__(self, kubernetes: Kubernetes) -> None:
        super().__init__()
        self.known = False
        self._kubernetes, self._stopped = kubernetes, Event()
        self.store_bans = kubernetes.store_bans
        self._names: dict[Address, str] = {}
        self._capacity: int | None = None
        """How many rooms a server holds, once one has reported."""
        self._allocating: list[Future[str | None]] = []
        self._allocate_at = -inf
        self._arriving: dict[str, float] = {}
        """Until when each allocated server that is not linked yet is counted on, by name."""
        self._failures: dict[str, str] = {}
        """The last error of each kind of call, so that a cause which repeats is logged once."""

    def start(self, port: int) -> None:
        Thread(target=self._watch, name="backcourt fleet", daemon=True).start()

    def advance(self, entries: Collection[PoolMember], demand: Demand, now: float) -> None:
        self._collect(now)
        if not demand.rooms and now > demand.latest + RECENT:
            return
        coming = len(self._allocating) + self._count_arriving(entries, now)
        # While the fleet's image differs from the door's, no further server would be of use.
        if any(entry.difference and not entry.retired for entry in entries):
            return
        wanted = 1
        if self._capacity:
            wanted = ceil((demand.rooms - demand.free_rooms) / self._capacity + HEADROOM)
        if self.known and "list" not in self._failures and now >= self._allocate_at:
            for _ in range(min(wanted - coming, ALLOCATIONS_AT_ONCE - len(self._allocating))):
                future: Future[str | None] = Future()
                self._allocating.append(future)
                Thread(target=self._allocate, args=(future,), daemon=True).start()

    def close(self) -> None:
        self._stopped.set()

    def _collect(self, now: float) -> None:
        for future in [future for future in self._allocating if future.done()]:
            self._allocating.remove(future)
            if name := future.result():
                self._arriving[name] = now + ARRIVAL_TIME
            else:
                self._allocate_at = now + ALLOCATION_PAUSE

    def _count_arriving(self, entries: Collection[PoolMember], now: float) -> int:
        """Count the servers that this door or another has allocated, and that are not linked."""
        arriving = {name: until for name, until in self._arriving.items() if until > now}
        for entry in entries:
            name = self._names.get(entry.address, "")
            if entry.report:
                self._capacity = entry.report.capacity
            if entry.report or entry.retired:
                arriving.pop(name, None)
            else:
                arriving[name] = self._arriving.get(name, now + ARRIVAL_TIME)
        self._arriving = arriving
        return sum(until > now for until in arriving.values())

    def _allocate(self, future: Future[str | None]) -> None:
        name = None
        try:
            if name := self._kubernetes.allocate():
                log_event("server_allocated", name=name)
            self._failures.pop("allocate", None)
        except KubernetesError as error:
            self._failed("allocate", error)
        finally:
            future.set_result(name)

    def _watch(self) -> None:
        """While Kubernetes fails, the servers that were last seen stay in use."""
        servers: dict[str, GameServer] = {}
        version, pause = "", WATCH_PAUSES[0]
        while not self._stopped.is_set():
            try:
                if not version:
                    call = "list"
                    listed = self._kubernetes.list()
                    servers = {each.metadata.name: each for each in listed.items}
                    version = listed.metadata.resource_version
                    self._publish(servers.values())
                    self._failures.pop(call, None)
                call = "watch"
                for change, server in self._kubernetes.watch(version):
                    version, pause = server.metadata.resource_version, WATCH_PAUSES[0]
                    self._apply(servers, change, server)
                self._failures.pop(call, None)
            except KubernetesError as error:
                version, pause = "", min(2 * pause, WATCH_PAUSES[1])
                if not isinstance(error, TooOldError):
                    self._failed(call, error)
            self._stopped.wait(pause)

    def _apply(self, servers: dict[str, GameServer], change: str, server: GameServer) -> None:
        """Most changes are to a counter, and alter nothing here."""
        name = server.metadata.name
        if change == "DELETED":
            servers.pop(name, None)
            self._publish(servers.values())
        elif change != "BOOKMARK":
            old, servers[name] = servers.get(name), server
            if old is None or standing(old) != standing(server):
                self._publish(servers.values())

    def _publish(self, servers: Collection[GameServer]) -> None:
        names, members, reserves = {}, {}, set()
        for server in servers:
            address, allocated, retired = standing(server)
            if address and allocated:
                names[address], members[address] = server.metadata.name, retired
            elif address:
                reserves.add(address)
        self._names, self.reserves, self.servers, self.known = names, reserves, members, True

    def _failed(self, call: str, error: KubernetesError) -> None:
        if self._failures.get(call) != str(error) and not self._stopped.is_set():
            log_event("kubernetes_failed", logging.WARNING, call=call, cause=error)
        self._failures[call] = str(error)


def standing(server: GameServer) -> tuple[Address | None, bool, bool]:
    """Return a server's address if it has one yet, and whether it is allocated, and retired."""
    metadata, status = server.metadata, server.status
    fingerprint = metadata.annotations.get(FINGERPRINT_ANNOTATION)
    retired = RETIRED_LABEL in metadata.labels or metadata.deletion_timestamp is not None
    return status.public_address(fingerprint), status.state == "Allocated", retired
