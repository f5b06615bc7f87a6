"""A game's functions that are written for one match, and are compiled as rules are.

Each class makes such a function into its column form, which works on a whole world.
"""

from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ecs.extension import ffi
from ecs.matches.results import Results
from ecs.rules.entry import Entry, EntryFacts, ResultsLayout, Role
from ecs.rules.fused import FusedCall, Stage, program_of
from ecs.rules.memo import memoised
from ecs.rules.runtime import runtime_of
from ecs.schedule.rule import takes_one_match
from ecs.schema.fields import Array
from ecs.schema.inputs import Input
from ecs.state import state_of
from ecs.world import World

if TYPE_CHECKING:
    from ecs.rules.program import Program


class RuleFunction:
    role: ClassVar[Role]

    def __init__(self, function: Any, owner: type[Input] | None = None) -> None:
        self.__wrapped__ = function
        self._entry = Entry(function, self.role, owner=owner)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.__wrapped__, self._entry.owner)

    @cached_property
    def program(self) -> "Program":
        return program_of([self._entry])

    @cached_property
    def call(self) -> FusedCall:
        return FusedCall(self.program, [Stage(self._entry)])

    @property
    def _facts(self) -> EntryFacts:
        return self.program.facts[self._entry]

    def _run(self, world: World, records: Any, seat: int, stride: int = 1) -> None:
        """Run the function in every match, on every `stride`th of some records in turn."""
        call, run = self.call, runtime_of(state_of(world)).run
        run.seat, run.seats, run.inputs = seat, stride, records
        call(world)

    def _rows(self, world: World, shape: tuple[int, ...], dtype: type, seat: int = 0) -> Array:
        state = state_of(world)
        with state.storage.holding:
            rows: Array = np.empty((state.c.match_count, *shape), dtype)
            self._run(world, ffi.from_buffer(rows), seat)
        return rows


class RuleSetup(RuleFunction):
    role = "setup"

    def __call__(self, world: World, matches: Array) -> None:
        """What it spawns and adds is there when this returns."""
        with state_of(world).storage.holding:
            mask = np.zeros(len(world.matches) + 1, np.bool_)
            mask[world.matches.rows(matches) + 1] = True
            self.call(world, mask)
            world.flush()


class RuleResults(RuleFunction):
    role = "results"

    @cached_property
    def layout(self) -> ResultsLayout:
        assert self._facts.layout
        return self._facts.layout

    def __call__(self, world: World) -> Results:
        layout = self.layout
        whole = self._rows(world, (len(layout.real),), np.int64)
        words = whole, whole.view(np.float64)
        first_stat = 2 + layout.sides
        stats = {
            name: words[layout.real[place]][:, place]
            for place, name in enumerate(layout.stats, first_stat)
        }
        return Results(words[layout.real[2]][:, 2:first_stat], whole[:, 0] != 0, whole[:, 1], stats)


class RuleReward(RuleFunction):
    role = "reward"

    def __call__(self, world: World, seat: int) -> Array:
        return self._rows(world, (), np.float64, seat)


class RuleObservation(RuleFunction):
    role = "observation"

    @cached_property
    def _width(self) -> int:
        assert self._facts.result
        return self._facts.result.dtype.itemsize // 4

    def __call__(self, world: World, seat: int) -> Array:
        return self._rows(world, (self._width,), np.float32, seat)


class RuleUnmirror(RuleFunction):
    role = "unmirror"

    def __call__(self, inputs: Array, world: World, seat: int) -> None:
        """Turn one seat's actions, among the records of a tick's inputs."""
        with state_of(world).storage.holding:
            matches, seats = inputs.shape
            assert matches == len(world.matches)
            self._run(world, ffi.from_buffer(inputs) + seat * inputs.itemsize, seat, seats)


@memoised
def unmirror_of(kind: type[Input]) -> RuleUnmirror | None:
    """Return an input's `unmirror`, if that is written for one match."""
    method: Any = kind.unmirror
    return RuleUnmirror(method, kind) if takes_one_match(method) else None
