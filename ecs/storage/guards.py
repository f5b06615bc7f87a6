"""Guards keep a second thread, or a signal's handler, out of a world that is in use.

cffi lets go of the interpreter's lock for every call, and a long rule lets signal handlers run. So
each call into a world's C is made inside a guard. A guard never waits: it raises.
"""

from collections.abc import Callable
from typing import NamedTuple

from ecs.extension import guard_functions


class Guard:
    """A context manager. Its functions lie in slots, which spares `with` binding two methods."""

    __slots__ = ("__enter__", "__exit__")

    def __init__(self, enter: Callable[[], None], leave: Callable[..., None]) -> None:
        self.__enter__, self.__exit__ = enter, leave


class Guards(NamedTuple):
    """While a thread is inside any of a world's guards, another thread can enter none."""

    reading: Guard
    """The guard for a call into C that only reads the world."""
    holding: Guard
    """The guard for Python that makes several calls, with no other change in between."""
    sealed: Guard
    """The guard for a call into C that writes. Inside it, its thread can enter only `reading`."""
    usage: bytearray
    """The guards' state, for C."""


def new_guards() -> Guards:
    usage, read, hold, seal, leave, unseal = guard_functions()
    return Guards(Guard(read, leave), Guard(hold, leave), Guard(seal, unseal), usage)
