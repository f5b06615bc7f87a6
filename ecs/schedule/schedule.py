"""The schedule, which runs systems in a stated order once a tick."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ecs.errors import EcsError, FieldError
from ecs.queries.changes import Seen, recall
from ecs.schedule.conditions import run_where, where_to_run
from ecs.schedule.system import System
from ecs.schema.component import Kind
from ecs.state import state_of
from ecs.world import World


class Step(NamedTuple):
    """A system as a schedule runs it: with its conditions and its memory, if it has any."""

    name: str
    writes: frozenset[Kind]
    run: Callable[[World], None]


def _step(each: System[Any]) -> Step:
    watches = sorted(each.watches, key=lambda kind: kind.__name__)

    def run(world: World) -> None:
        mask = where_to_run(world, each.conditions) if each.conditions else None
        if mask is None:
            each.run(world)
        elif mask.any():
            run_where(mask, each.run, world)
        for kind in watches:
            recall(state_of(world).access, kind).renew(mask)

    return Step(each.name, each.writes, run if each.conditions or watches else each.run)


def _names(kinds: Iterable[Kind]) -> str:
    return ", ".join(sorted(kind.__name__ for kind in kinds if not issubclass(kind, Seen)))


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
        self._steps = [_step(each) for each in systems]

    def __str__(self) -> str:
        """List the systems and what they declare. `Survey.describe` adds what they read."""
        return describe(self, {})

    def run(self, world: World) -> None:
        """Run one tick: every system, then the queued commands. Then each match's tick counts up.

        If a system raises, the tick stays half done: restore a snapshot before going on.
        """
        state = state_of(world)
        if state.observer:
            state.observer(self)
        else:
            run_steps(world, self._steps)
            state.finish_tick()


def steps_of(schedule: Schedule) -> Sequence[Step]:
    return schedule._steps


def describe(schedule: Schedule, reads: Mapping[str, frozenset[Kind]]) -> str:
    lines = []
    for place, each in enumerate(schedule.systems, 1):
        facts = {
            "when": ", ".join(getattr(c, "__name__", "a condition") for c in each.conditions),
            "watches": _names(each.watches),
            "reads": _names(reads.get(each.name, frozenset()) - each.writes),
            "writes": _names(each.writes),
        }
        lines.append(f"{place:2} {each.name}")
        lines += (f"     {label:<8}{text}" for label, text in facts.items() if text)
    return "\n".join(lines)


def run_steps(world: World, steps: Sequence[Step]) -> None:
    """Run the systems' part of a tick. `WorldState.finish_tick` does the rest."""
    state = state_of(world)
    access, events, loops = state.access, state.events, state.storage.loops
    state.begin_tick()
    try:
        for events.place, (access.system, access.writes, run) in enumerate(steps):
            run(world)
            loops.clear()  # A loop that a system has left unfinished ends with it.
    except ValueError as error:
        if "read-only" not in str(error):
            raise
        writes = _names(access.writes or ()) or "nothing"
        raise FieldError(
            f"system {access.system!r} wrote to a read-only array. It declares that it writes "
            f"{writes}; add the component to its writes. Scenery, events and the copies from "
            "world.get() can never be written"
        ) from error
    finally:
        state.end_tick()
