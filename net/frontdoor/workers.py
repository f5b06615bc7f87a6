"""The pool of `serve --workers`: processes on the ports after the door's.

They outlive a door that is killed. The next door finds their ports taken, links to them with the
secret that is kept in the data folder, and so *adopts* them.
"""

import logging
import os
import secrets
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from subprocess import Popen, TimeoutExpired

from ecs.internal import write_whole
from net.errors import NetError
from net.frontdoor.directory import PoolMember
from net.frontdoor.pool import Demand, Pool
from net.log import log_event
from net.transport.address import Address
from net.transport.ports import bind

RESTART_PAUSE = 1.0
"""The fewest seconds between two starts of one worker."""
REFUSED_PAUSE = 15.0
"""The fewest seconds between two starts of a worker whose games differed from the door's."""
HUNG = 60.0
"""Seconds without a report, after which a worker is killed and replaced."""
EXIT_TIME = 5.0
Spawn = Callable[[int, int], Popen[bytes]]
"""Starts the worker of a number on a port."""


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def kept_secret(folder: Path, port: int) -> str:
    """Return the secret of the workers behind a port. With port 0, no later door finds them."""
    secret, path = secrets.token_hex(), folder / f"workers-{port}.secret"
    if port:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if not (path.exists() and path.stat().st_size):
                write_whole(path, secret.encode(), private=True)
            return path.read_text("ascii", "replace")
        except OSError as error:  # A full disk must not keep a server from starting.
            log_event("workers_secret_not_kept", logging.WARNING, file=path, cause=error.strerror)
    return secret


@dataclass(eq=False)
class Slot:
    number: int
    address: Address
    process: Popen[bytes] | None = None
    """The worker's process, or None if it was adopted or has yet to be replaced."""
    started_at: float = -inf
    heard_at: float = -inf
    pause: float = RESTART_PAUSE
    failure: str | None = None
    """Why its last worker ended, or did not start."""


class Workers(Pool):
    """With `any_ports`, each worker takes a free port, as the door has."""

    local = True

    def __init__(self, count: int, hosts: Sequence[str], spawn: Spawn, *, any_ports: bool) -> None:
        super().__init__()
        self.replacing = True
        self.slots: list[Slot] = []
        self._count, self._hosts, self._spawn, self._any_ports = count, hosts, spawn, any_ports

    def start(self, port: int) -> None:
        with ExitStack() as held:
            free = [self._hold(0, held) for _ in range(self._count if self._any_ports else 1)]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(free[0].host, free[0].host)
        following = range(port + 1, port + 1 + self._count)
        ports = [each.port for each in free] if self._any_ports else following
        self.slots = [Slot(number, Address(host, port)) for number, port in enumerate(ports, 1)]
        self.servers = {slot.address: False for slot in self.slots}

    def advance(self, entries: Collection[PoolMember], demand: Demand, now: float) -> None:
        linked = {entry.address.port: entry for entry in entries if entry.report}
        for slot in self.slots:
            if entry := linked.get(slot.address.port):
                slot.heard_at, slot.failure = now, None
                slot.pause = REFUSED_PAUSE if entry.difference else RESTART_PAUSE
            elif slot.process:
                self._check(slot, slot.process, now)
            elif self.replacing and now >= slot.started_at + slot.pause:
                self._replace(slot, now)

    def close(self) -> None:
        """End the workers that this door started, if any are left."""
        running = [slot.process for slot in self.slots if slot.process]
        for process in running:
            process.terminate()
        for process in running:
            with suppress(TimeoutExpired):
                process.wait(EXIT_TIME)
            process.kill()
            process.wait()

    def _check(self, slot: Slot, process: Popen[bytes], now: float) -> None:
        if (status := process.poll()) is not None:
            slot.process, slot.failure = None, f"it ended with status {status}"
            if self.replacing or status:
                log_event("worker_ended", logging.ERROR, worker=slot.number, status=status)
        elif now > slot.heard_at + HUNG:
            process.kill()

    def _replace(self, slot: Slot, now: float) -> None:
        slot.started_at = slot.heard_at = now
        try:
            with ExitStack() as held:
                self._hold(slot.address.port, held)
            slot.process, slot.failure = self._spawn(slot.number, slot.address.port), None
        except NetError as error:  # An earlier door's worker may be there.
            slot.failure = str(error)
        except OSError as error:
            slot.failure = str(error)
            log_event("worker_failed", logging.ERROR, worker=slot.number, cause=error)
        else:
            port, pid = slot.address.port, slot.process.pid
            log_event("worker_started", worker=slot.number, port=port, pid=pid)

    def _hold(self, port: int, held: ExitStack) -> Address:
        sockets = [held.enter_context(each) for pair in bind(self._hosts, port) for each in pair]
        return Address(*sockets[0].getsockname()[:2])
