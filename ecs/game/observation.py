"""An observation that is written as rules are, for one seat of one match."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ecs.extension import ffi
from ecs.rules.entry import Entry
from ecs.rules.fused import FusedCall, Stage, program_of
from ecs.rules.runtime import runtime_of
from ecs.rules.types import Copy
from ecs.schema.component import Component
from ecs.schema.fields import Array
from ecs.state import state_of
from ecs.world import World


class RuleObservation:
    """Makes a function of a `OneMatch` and a seat into one of a world and a seat."""

    def __init__(self, function: Callable[..., Component]) -> None:
        given: Any = function
        self._entry = Entry(given, "observation")

    @cached_property
    def program(self) -> Any:
        return program_of([self._entry])

    @cached_property
    def _compiled(self) -> tuple[FusedCall, int]:
        result = self.program.checked[self._entry].function.result
        assert isinstance(result, Copy)
        return FusedCall(self.program, [Stage(self._entry)]), result.kind.dtype.itemsize // 4

    def __call__(self, world: World, seat: int) -> Array:
        (call, width), state = self._compiled, state_of(world)
        with state.storage.holding:
            numbers, run = np.empty((state.c.match_count, width), np.float32), runtime_of(state).run
            run.seat, run.inputs = seat, ffi.from_buffer(numbers)
            call(world)
        return numbers
