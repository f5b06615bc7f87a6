"""All that a world holds. `World` is its public face, and the engine's parts share it."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from ecs.extension import lib
from ecs.storage.access import Access
from ecs.storage.events import Events
from ecs.storage.queue import CommandQueue
from ecs.storage.storage import Storage

T = TypeVar("T")


class Timer(Protocol):
    """Returns `work(*arguments)`, and may note how long that took under `name`."""

    def __call__(self, name: str, work: Callable[..., T], /, *arguments: Any) -> T: ...


def untimed(name: str, work: Callable[..., T], /, *arguments: Any) -> T:
    return work(*arguments)


class WorldState:
    def __init__(self) -> None:
        self.storage = Storage()
        self.c = self.storage.c
        self.events = Events(self.storage)
        self.access = Access(self.storage, self.events)
        self.queue = CommandQueue(self.storage)
        self.runtime: Any = None
        """The `Runtime` in which this world's rules run, once `runtime_of` has made it."""
        self.seats: tuple[object, Any, Any] = (None, None, None)
        """The game that last stepped this world, its `rule_seats`, and the buffers under them."""
        self.last_tick: tuple[object, Any] = (None, None)
        """The fused call that last ran a whole tick here, and its arguments for C."""
        self.last_call: tuple[object, Any] = (None, (None, None, None))
        """The fused call that last ran stages here, such as bots, and what it is bound to."""
        self.observer: Callable[[Any, Any, Any], bool] | None = None
        """If set, it takes the place of `run_tick`, and is given the schedule, seats and inputs."""
        self.timer: Timer = untimed
        """What runs each snapshot, restore and checksum, so that a profiler can time them."""

    def check_ready(self) -> None:
        """Refuse a tick inside another tick, after a half-done tick, or inside a query loop."""
        with self.storage.holding:
            self.access.check_settled("run a schedule")
            self.storage.check_unlocked()

    def begin_tick(self) -> None:
        self.storage.sync()
        lib.ecs_begin_tick(self.c)

    def end_tick(self) -> None:
        """Leave the systems' part of a tick, also after a system has raised."""
        self.access.writes = None
        lib.ecs_end_tick(self.c)
        # A traceback keeps a system's generators suspended, and so their query loops open.
        self.storage.loops.clear()

    def finish_tick(self) -> None:
        """Apply the queued commands, and count each match's tick up."""
        with self.storage.sealed:
            self._after(lib.ecs_finish_tick(self.c))

    def flush(self) -> None:
        if len(self.queue):
            with self.storage.sealed:
                self.storage.check_unlocked()
                self._after(lib.ecs_flush(self.c))

    def _after(self, status: int) -> None:
        self.storage.sync()
        self.storage.check(status)


class BaseWorld:
    """The base of `World`, for the parts of `ecs` that take a world and may not import it."""

    def __init__(self) -> None:
        self._state = WorldState()


def state_of(world: BaseWorld) -> WorldState:
    return world._state
