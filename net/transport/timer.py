"""Waking on time. By default, Windows ends a wait on sockets only at its next 15.6 ms tick."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

RESOLUTION_MS = 1


@contextmanager
def fine_timer() -> Iterator[None]:
    """Let this process's waits end within a millisecond, as they do on other systems."""
    if sys.platform == "win32":
        ctypes.windll.winmm.timeBeginPeriod(RESOLUTION_MS)
    try:
        yield
    finally:
        if sys.platform == "win32":
            ctypes.windll.winmm.timeEndPeriod(RESOLUTION_MS)
