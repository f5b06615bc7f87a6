"""Systems, and the schedule that runs them in a stated order once a tick."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Concatenate, Generic, ParamSpec, cast

from ecs.component import Kind, check_kinds
from ecs.errors import EcsError, FieldError
from ecs.world import World

Tuning = ParamSpec("Tuning")


@dataclass(frozen=True)
class System(Generic[Tuning]):
    """A named function of the world, with the components and events that it writes."""

    name: str
    run: Callable[Concatenate[World, Tuning], None]
    writes: frozenset[Kind]

    def using(self, *args: Tuning.args, **kwargs: Tuning.kwargs) -> "System[[]]":
        """Return the system with its further arguments filled in, ready for a schedule."""
        run = self.run
        return cast("System[[]]", replace(self, run=lambda world: run(world, *args, **kwargs)))  # type: ignore[arg-type]


def system(
    *, writes: Iterable[Kind] = (), name: str | None = None
) -> Callable[[Callable[Concatenate[World, Tuning], None]], System[Tuning]]:
    """Make a function a system. While it runs, every other component is read-only.

    @system(writes=[Position])
    def move(world: World) -> None: ...
    """
    kinds = frozenset(writes)
    check_kinds(kinds)

    def declare(run: Callable[Concatenate[World, Tuning], None]) -> System[Tuning]:
        return System(name or run.__name__, run, kinds)

    return declare


class Schedule:
    """Systems in the order in which they run."""

    def __init__(self, *systems: System[Any]) -> None:
        for each in systems:
            if not isinstance(each, System):
                raise EcsError(f"{each!r} is not a system; decorate it with @system(writes=[...])")
        for name, count in Counter(each.name for each in systems).items():
            if count > 1:
                raise EcsError(f"two systems are named {name!r}; give one @system(name=...)")
        self.systems = systems

    def run(self, world: World) -> None:
        """Run one tick: every system, then the queued commands. Then each match's tick counts up.

        If a system raises, the tick stays half done: restore a snapshot before going on.
        """
        access, events = world._access, world._events
        access.check_between_ticks("run a schedule")
        world._storage.check_unlocked()
        events.begin_tick()
        try:
            for events.place, each in enumerate(self.systems):
                access.system, access.writes = each.name, each.writes
                each.run(world)
        except ValueError as error:
            if "read-only" not in str(error):
                raise
            writes = ", ".join(sorted(kind.__name__ for kind in access.writes or ())) or "nothing"
            raise FieldError(
                f"system {access.system!r} wrote to a read-only array. It declares that it writes "
                f"{writes}; add the component to its writes. Scenery, events and the copies from "
                "world.get() can never be written"
            ) from error
        finally:
            access.writes = None
            events.end_tick()
        world.flush()
        world.matches._advance()
