"""Opens ports from a process of its own.

There, no answer of a router can delay a tick or a frame. And it outlives a host that is killed, for
long enough to give the leases back.
"""

import atexit
import signal
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.process import BaseProcess
from typing import Any, ClassVar

from msgspec import json

from net.portmap.outcome import Opening, Outcome

LEASE = 600
"""Seconds for which a mapping is asked, and so the longest that it outlasts a power cut."""


class PortOpener:
    """Asks from the first `poll` until `close`. `hosts` are the addresses that the server bound."""

    _closing: ClassVar[list[BaseProcess]] = []
    """Processes that may still be giving ports back, which a new one must not race."""

    def __init__(self, hosts: Sequence[str], ports: Sequence[int], lease: int = LEASE) -> None:
        self.outcome: Outcome | None = None
        """None until the router has answered, or failed to."""
        context = get_context("spawn")
        self._pipe, self._theirs = context.Pipe()
        self._process = context.Process(target=_run, args=(hosts, ports, lease, self._theirs))

    def poll(self) -> bool:
        """Tell whether `outcome` has changed. It never waits."""
        before = self.outcome
        self._closing[:] = [each for each in self._closing if each.is_alive()]
        if not (self._theirs.closed or self._closing):
            self._process.start()
            self._theirs.close()
            atexit.register(self.close)  # multiprocessing waits for the process at exit.
        try:
            while not self._pipe.closed and self._pipe.poll():
                self.outcome = json.decode(self._pipe.recv_bytes(), type=Outcome)
        except (EOFError, OSError):  # The process has died, and renews nothing more.
            if not self._pipe.closed:  # Another thread may have just called `close`.
                self.outcome = Outcome(Opening("failed"), Opening("failed"))
        return self.outcome != before

    def close(self) -> None:
        """Have the leases given back. It does not wait for that, but this program's exit does."""
        atexit.unregister(self.close)
        self._pipe.close()
        self._theirs.close()
        self._closing.append(self._process)


def _run(hosts: Sequence[str], ports: Sequence[int], lease: int, pipe: Any) -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):  # A server that drains still needs its ports.
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    import asyncio  # Only this process pays for importing the libraries.

    from net.portmap.leases import keep_open

    def report(outcome: Outcome) -> None:
        with suppress(OSError):
            pipe.send_bytes(json.encode(outcome))

    async def until_closed() -> None:
        keeping = asyncio.create_task(keep_open(hosts, ports, lease, report))
        with suppress(OSError):  # On Windows, polling a closed pipe raises.
            while not (keeping.done() or pipe.poll()):
                await asyncio.sleep(0.1)
        keeping.cancel()
        with suppress(asyncio.CancelledError):
            await keeping

    asyncio.run(until_closed())
