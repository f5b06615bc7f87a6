"""How a schedule's systems are run: each by itself, or rules and natives fused into one call."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ecs.queries.changes import recall
from ecs.rules.entry import Entry
from ecs.rules.fused import FusedCall, Stage, program_of
from ecs.schedule.conditions import run_where, where_to_run
from ecs.schedule.rule import NativeSystem, Rule, takes_one_match
from ecs.schedule.system import System
from ecs.schema.component import Kind
from ecs.schema.fields import Array
from ecs.state import state_of
from ecs.world import World


class Step(NamedTuple):
    """What a tick calls from Python: a system with its conditions and memory, or a fused call."""

    place: int
    name: str
    writes: frozenset[Kind]
    run: Callable[[World], None]


class Facts(NamedTuple):
    """What a system has declared, or what has been inferred of a rule."""

    writes: frozenset[Kind]
    watches: frozenset[Kind]
    reads: frozenset[Kind] = frozenset()
    creates: frozenset[Kind] = frozenset()


class Plan:
    """How a schedule runs. Making a plan checks the rules, and its first steps compile them."""

    def __init__(self, systems: Sequence[System[Any]]) -> None:
        self._systems = systems
        self._conditions = {
            each: Entry(each, "condition")  # type: ignore[arg-type]
            for system in systems
            for each in filter(takes_one_match, system.conditions)
        }
        entries = [each.entry for each in systems if isinstance(each, Rule)]
        entries += self._conditions.values()
        self.program = program_of(entries) if entries else None
        self.facts = list(map(self._facts, systems))

    def _facts(self, system: System[Any]) -> Facts:
        if not (isinstance(system, Rule) and self.program):
            return Facts(system.writes, system.watches)
        found = self.program.facts[system.entry]
        return Facts(found.writes, found.watches, found.reads, found.creates)

    @cached_property
    def _stages(self) -> list[Stage]:
        stages = []
        for place, each in enumerate(self._systems):
            work = each.make() if isinstance(each, NativeSystem) else getattr(each, "entry", None)
            conditions = tuple(self._conditions[c] for c in each.conditions if takes_one_match(c))
            stages.append(Stage(work, conditions, place, each.name))
        return stages

    @cached_property
    def steps(self) -> list[Step]:
        """A step for each system, for tools that watch the systems one at a time."""
        return [
            Step(stage.place, system.name, facts.writes, self._runner(system, stage))
            for system, stage, facts in zip(self._systems, self._stages, self.facts, strict=True)
        ]

    @cached_property
    def compiled(self) -> frozenset[str]:
        """The names of the systems that run as C."""
        natives = (NativeSystem, Rule) if self.program and self.program.compiled else NativeSystem
        return frozenset(each.name for each in self._systems if isinstance(each, natives))

    @cached_property
    def fused(self) -> list[Step]:
        """The steps of a tick, with each run of compiled systems fused into one step."""

        def fuses(step: Step) -> bool:
            all_c = isinstance(step.run, FusedCall) and step.run.compiled
            return all_c and step.name in self.compiled

        fused: list[Step] = []
        for together, group in groupby(self.steps, fuses):
            steps = list(group)
            if together:
                call = FusedCall(self.program, [self._stages[each.place] for each in steps])
                steps = [steps[0]._replace(run=call)]
            fused += steps
        return fused

    @cached_property
    def whole(self) -> FusedCall | None:
        """The one call that runs a whole tick, if no system needs Python."""
        run = self.fused[0].run if len(self.fused) == 1 else None
        return run if isinstance(run, FusedCall) and run.compiled else None

    def _runner(self, system: System[Any], stage: Stage) -> Callable[[World], None]:
        call = FusedCall(self.program, [stage]) if stage.work or stage.conditions else None
        on_columns: list[Any] = [each for each in system.conditions if not takes_one_match(each)]
        watches = [] if stage.work else sorted(system.watches, key=lambda kind: kind.__name__)
        if not on_columns and call and stage.work:
            return call
        if not system.conditions and not watches:
            return system.run

        def run(world: World) -> None:
            mask = where_to_run(world, on_columns) if system.conditions else None
            if call and mask is not None:
                mask = _through(call, world, mask)
            if mask is None:
                system.run(world)
            elif not stage.work and mask.any():
                run_where(mask, system.run, world)
            for kind in watches:
                recall(state_of(world).access, kind).renew(mask)

        return run


def _through(call: FusedCall, world: World, mask: Array) -> Array:
    """Run a call where a mask from `where_to_run` is true, and return what its conditions leave."""
    narrowed = np.concatenate([mask[-1:], mask[:-2]])
    call(world, narrowed)
    return np.concatenate([narrowed[1:], narrowed[:1], narrowed[:1]])
