"""Watches the server's loop from another thread, as no budget can stop Python that never returns.

Time is counted in the watchdog's own looks, so a machine that was paused has not stalled.
"""

import faulthandler
import logging
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread, get_ident
from traceback import walk_stack

from net.hosting.stats import STALL
from net.log import log_event

LOOK_INTERVAL = 0.5
HUNG = 30.0
"""Seconds of a stall after which the process is to be replaced: the unit's `WatchdogSec`."""
LOCKED = 10.0
"""Seconds for which no thread can run Python, after which every stack goes to standard error."""
_STANDARD_ERROR = 2


class Watchdog:
    """Watching starts with the loop's first turn. `on_hung` is called on the watchdog's thread."""

    def __init__(self) -> None:
        self.on_hung: Callable[[], object] = lambda: None
        self._stopped = Event()
        self._turns = 0
        self._owns_process = False
        self._systemd: str | None = None

    def guard_process(self, systemd: str | None = None) -> None:
        """Also watch for a call that keeps the GIL, and report to systemd's `NOTIFY_SOCKET`."""
        self._owns_process, self._systemd = True, systemd

    def turned(self) -> None:
        """Call this on the loop's thread, after each turn."""
        if not self._turns:
            watch = Thread(target=self._watch, args=(get_ident(),), name="backcourt watchdog")
            watch.daemon = True
            watch.start()
        self._turns += 1

    def close(self) -> None:
        self._stopped.set()

    def _watch(self, loop: int) -> None:
        self._notify(b"READY=1")
        seen, stalled, logged = 0, 0.0, False
        while not self._stopped.wait(LOOK_INTERVAL):
            if self._owns_process:  # faulthandler's timer runs in C, and so needs no GIL.
                faulthandler.dump_traceback_later(LOCKED, file=_STANDARD_ERROR)
            if seen != self._turns:
                seen, stalled, logged = self._turns, 0.0, False
                self._notify(b"WATCHDOG=1")
                continue
            stalled += LOOK_INTERVAL
            if stalled >= STALL and not logged:
                logged = True
                log_event("stalled", logging.ERROR, seconds=stalled, stack=_stack_of(loop))
            if stalled >= HUNG:
                self.on_hung()
        if self._owns_process:
            faulthandler.cancel_dump_traceback_later()

    def _notify(self, state: bytes) -> None:
        if address := self._systemd:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as caller:
                caller.sendto(state, "\0" + address[1:] if address[0] == "@" else address)


def _stack_of(thread: int) -> str:
    """Return a thread's calls, innermost first."""
    frame = sys._current_frames().get(thread)
    calls = walk_stack(frame) if frame else ()
    return " < ".join(f"{f.f_code.co_filename}:{line} {f.f_code.co_name}" for f, line in calls)
