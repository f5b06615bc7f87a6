"""Keeps Agones told how the server stands, from threads that read only its `ServerStats`.

An allocation adds one to the `rooms` counter before its player has come, and is *pending* until a
room opens. The counter should be the open rooms plus the pending allocations. So a room that opens
ends the oldest pending one, and one that nobody comes for expires.
"""

import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from time import perf_counter

from net.hosting.sidecar import TIMEOUT, GameServer, RefusedError, Sidecar, UnreachableError
from net.hosting.stats import ServerStats
from net.log import log_event
from net.transport.address import Address

PORT_VARIABLE = "AGONES_SDK_HTTP_PORT"
FINGERPRINT_ANNOTATION = "agones.dev/sdk-fingerprint"
RETIRED_LABEL = "backcourt-retired"
"""What the fleet's `allocationOverflow` puts on a busy server that an upgrade has left behind."""
PERIOD = 0.5
HEALTH_PERIOD = 1.0
ALLOCATION_WAIT = 60.0
"""Seconds that an allocated player has to come, and that an empty server stays allocated."""


class Reconciler:
    """Each `step` compares what is with what should be, so a call that fails needs no retry."""

    def __init__(
        self,
        sidecar: Sidecar,
        fingerprint: str,
        most_rooms: int,
        announce: Callable[[Address], object],
    ) -> None:
        self._sidecar, self._fingerprint = sidecar, fingerprint
        self._most_rooms, self._announce = most_rooms, announce
        self._ready = self._announced = False
        self._published = ""
        self._accepting: bool | None = None
        self._has_counter = True
        self._pending: deque[float] = deque()
        """When each pending allocation expires."""
        self._expected = self._opened = 0
        self._needed_at: float | None = None

    def configure(self, fingerprint: str, most_rooms: int) -> None:
        """After a reload. The next step tells Agones."""
        self._fingerprint, self._most_rooms = fingerprint, most_rooms

    def step(self, stats: ServerStats, now: float) -> None:
        sidecar, fingerprint = self._sidecar, self._fingerprint
        if fingerprint != self._published:  # Whoever allocates the server must find it there.
            sidecar.publish("annotation", "fingerprint", fingerprint)
            self._published, self._announced = fingerprint, False
        if not self._ready:
            sidecar.post("ready")
            self._ready = True
            log_event("agones_ready")
        server = sidecar.game_server()
        if not self._announced and (address := server.status.public_address(self._fingerprint)):
            self._announced = True
            self._announce(address)
        if self._has_counter:
            self._update_counter(stats, now)
        self._update_state(server, stats, now)
        if (accepting := not (stats.draining or stats.overloaded)) != self._accepting:
            sidecar.publish("label", "accepting", str(accepting).lower())
            self._accepting = accepting

    def _update_counter(self, stats: ServerStats, now: float) -> None:
        try:
            counter = self._sidecar.rooms()
        except RefusedError as error:
            self._has_counter = False
            log_event("agones_no_counter", logging.WARNING, cause=error)
            return
        pending, capacity = self._pending, min(counter.capacity, self._most_rooms)
        if counter.count > self._expected:
            pending.extend([now + ALLOCATION_WAIT] * min(counter.count - self._expected, capacity))
            self._needed_at = now
        opened, self._opened = stats.counts.rooms_opened - self._opened, stats.counts.rooms_opened
        while pending and (opened > 0 or pending[0] <= now):
            pending.popleft()
            opened -= 1
        wanted = min(stats.rooms + len(pending), capacity)
        # If the answer is lost, either outcome must not look like a new allocation.
        self._expected = max(counter.count, wanted)
        try:
            if wanted != counter.count:
                self._sidecar.add_rooms(wanted - counter.count)
            self._expected = wanted
            if capacity < counter.capacity:
                self._sidecar.set_capacity(capacity)
        except RefusedError:  # An allocation got in between. The next step reads the new count.
            self._expected = min(self._expected, counter.count)

    def _update_state(self, server: GameServer, stats: ServerStats, now: float) -> None:
        """Be `Allocated` while in use, as Agones scales down only the servers that are not."""
        allocated = server.status.state == "Allocated"
        if stats.guests or (allocated and self._needed_at is None):
            self._needed_at = now
        if stats.guests or self._pending:
            if not allocated:
                self._sidecar.post("allocate")
        elif not allocated:
            self._needed_at = None
        elif self._needed_at is not None and now >= self._needed_at + ALLOCATION_WAIT:
            # A label outlasts a rollback, and a retired server would be ready for nobody.
            retired = RETIRED_LABEL in server.object_meta.labels
            self._sidecar.post("shutdown" if retired else "ready")
            self._needed_at = None


class Agones:
    """Health pings have their own thread, so that a slow call cannot get the server killed."""

    def __init__(
        self, sidecar: Sidecar, reconciler: Reconciler, stats: Callable[[], ServerStats]
    ) -> None:
        self._sidecar, self._reconciler, self._stats = sidecar, reconciler, stats
        self._stopped = Event()
        self._reporter = Thread(target=self._report, name="backcourt agones", daemon=True)
        self._reporter.start()
        Thread(target=self._ping, name="backcourt health", daemon=True).start()

    def close(self) -> None:
        """Have Agones delete the server."""
        self._stopped.set()
        self._reporter.join(2 * TIMEOUT)

    def _ping(self) -> None:
        pinged_for = None
        while not self._stopped.is_set():
            if (taken_at := self._stats().taken_at) != pinged_for:
                pinged_for = taken_at
                with suppress(UnreachableError):
                    self._sidecar.post("health")
            self._stopped.wait(HEALTH_PERIOD)

    def _report(self) -> None:
        answered = True
        while not self._stopped.is_set():
            try:
                self._reconciler.step(self._stats(), perf_counter())
                answered = True
            except UnreachableError as error:
                if answered:
                    log_event("agones_unreachable", logging.WARNING, cause=error)
                answered = False
            self._stopped.wait(PERIOD)
        try:
            self._sidecar.post("shutdown")
        except UnreachableError as error:
            log_event("agones_unreachable", logging.WARNING, cause=error)
