"""The schedule, which runs systems in a stated order once a tick."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from ecs.errors import EcsError, FieldError
from ecs.extension import ffi, lib
from ecs.queries.changes import Seen
from ecs.rules.runtime import runtime_of
from ecs.schedule.pickling import Declared, Recipe
from ecs.schedule.plan import Plan, Step
from ecs.schedule.system import System
from ecs.schema.component import Kind
from ecs.state import WorldState, state_of
from ecs.world import World


def _names(kinds: Iterable[Kind]) -> str:
    return ", ".join(sorted(kind.__name__ for kind in kinds if not issubclass(kind, Seen)))


class Schedule(Declared):
    """Systems in the order in which they run."""

    def __init__(self, *systems: System[Any]) -> None:
        for each in systems:
            if not isinstance(each, System):
                raise EcsError(
                    f"{each!r} is not a system; decorate it with @system(writes=[...]) or @rule"
                )
        for name, count in Counter(each.name for each in systems).items():
            if count > 1:
                raise EcsError(
                    f"two systems are named {name!r}; give one @system(name=...) or @rule(name=...)"
                )
        self.systems = systems

    @cached_property
    def _plan(self) -> Plan:
        return Plan(self.systems)

    def _recipe(self) -> Recipe:
        return type(self), self.systems

    def __str__(self) -> str:
        """List the systems and what they declare. `Survey.describe` adds what they read."""
        return describe(self, {})

    def run(self, world: World) -> None:
        """Run one tick: every system, then the queued commands. Then each match's tick counts up.

        If a system raises, the tick stays half done, and the world is refused until a restore.
        """
        run_tick(self, world, state_of(world), ffi.NULL, ffi.NULL)


def plan_of(schedule: Schedule) -> Plan:
    return schedule._plan


def run_tick(schedule: Schedule, world: World, state: WorldState, seats: Any, inputs: Any) -> bool:
    """Take inputs, if there are `seats`, and run a tick. Return False if the inputs are refused."""
    if state.observer:
        return state.observer(schedule, seats, inputs)
    plan = schedule._plan
    if whole := plan.whole:
        return whole.tick(world, state, seats, inputs)
    with state.storage.holding:
        if taken := take_inputs(state, seats, inputs):
            run_steps(world, plan.fused)
            state.finish_tick()
    return taken


def take_inputs(state: WorldState, seats: Any, inputs: Any) -> bool:
    """Begin a tick that Python runs system by system. Return False if the inputs are refused."""
    state.check_ready()
    return not (seats and lib.rule_take_inputs(runtime_of(state).run, seats, inputs))


def describe(schedule: Schedule, reads: Mapping[str, frozenset[Kind]]) -> str:
    lines, plan = [], schedule._plan
    for place, (each, known) in enumerate(zip(schedule.systems, plan.facts, strict=True), 1):
        facts = {
            "when": ", ".join(getattr(c, "__name__", "a condition") for c in each.conditions),
            "watches": _names(known.watches),
            "reads": _names(known.reads.union(reads.get(each.name, ())) - known.writes),
            "writes": _names(known.writes),
        }
        lines.append(f"{place:2} {each.name}{' (compiled)' * (each.name in plan.compiled)}")
        lines += (f"     {label:<8}{text}" for label, text in facts.items() if text)
    return "\n".join(lines)


def run_steps(world: World, steps: Sequence[Step]) -> None:
    """Run the systems' part of a tick. `WorldState.finish_tick` then applies the commands."""
    state = state_of(world)
    access, c, loops = state.access, state.c, state.storage.loops
    state.begin_tick()
    try:
        for c.place, access.system, access.writes, run in steps:
            run(world)
            loops.clear()  # A loop that a system has left unfinished ends with the system.
    except ValueError as error:
        if "read-only" not in str(error):
            raise
        writes = _names(access.writes or ()) or "nothing"
        raise FieldError(
            f"system {access.system!r} wrote to a read-only array. It declares that it writes "
            f"{writes}; add the component to its writes. An array from before a structural change, "
            "scenery, events and the copies from world.get() can never be written"
        ) from error
    finally:
        state.end_tick()
