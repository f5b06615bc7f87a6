"""Runs consecutive rules and native systems as one call into C."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, cast
from weakref import WeakKeyDictionary

from ecs.errors import EcsError
from ecs.extension import ffi, lib
from ecs.rules import watches
from ecs.rules.entry import Entry
from ecs.rules.faults import native_overtime
from ecs.rules.native import InboxLink, Native, QueryLink, flattened
from ecs.rules.runtime import interrupts, runtime_of
from ecs.schema.event import Event
from ecs.schema.fields import Array
from ecs.schema.identity import Entity
from ecs.state import WorldState, state_of
from ecs.world import World

if TYPE_CHECKING:  # A game with no rule does not pay for importing the compiler.
    from ecs.rules.program import Program

KEEP_PLACE = -1
_play_tick = lib.rule_play_tick


class Stage(NamedTuple):
    """One system: its conditions, and then its work. With no work, the mask is the result."""

    work: Entry | Native | None
    conditions: tuple[Entry, ...] = ()
    place: int = KEEP_PLACE
    name: str = ""


def program_of(entries: Iterable[Entry]) -> "Program":
    from ecs.rules.program import Program

    return Program(entries)


@contextmanager
def _interpreting(state: WorldState) -> Iterator[None]:
    """Keep rows from moving. The interpreter emits through the world, so it cannot seal it."""
    with state.storage.holding:
        state.storage.loops.add(token := object())
        try:
            yield
        finally:
            state.storage.loops.discard(token)


class _Step(NamedTuple):
    stage: int
    work: Entry | Native
    function: int | Callable[[World], None]
    last: bool


class FusedCall:
    def __init__(self, program: "Program | None", stages: Sequence[Stage]) -> None:
        self._program, self._stages = program, stages
        self._steps = [step for number in range(len(stages)) for step in self._steps_of(number)]
        self.names = [stage.name for stage in stages]
        self.compiled = all(isinstance(step.function, int) for step in self._steps)
        self._bound: WeakKeyDictionary[WorldState, tuple[Any, ...]] = WeakKeyDictionary()

    def _steps_of(self, number: int) -> Iterator[_Step]:
        work, conditions, *_ = self._stages[number]
        works: list[Entry | Native] = [*conditions, *filter(None, [work])]
        if isinstance(work, Entry) and self._program:
            watched = sorted(self._program.facts[work].watches, key=lambda k: k.__name__)
            works += [watches.native("remember", kind) for kind in watched]
        for place, each in enumerate(works, 1):
            if isinstance(each, Native):
                function: int | Callable[[World], None] = each.address
            else:
                assert self._program
                function = self._program.step(each)
            yield _Step(number, each, function, place == len(works) and work is not None)

    def _bind(self, state: WorldState) -> tuple[Any, ...]:
        """Return the world's run, the steps as C has them, and the buffers under the steps."""
        runtime, program = runtime_of(state), self._program
        steps = ffi.new("rule_step[]", len(self._steps) + 1)
        kept: dict[object, Any] = {}
        for made, (stage, work, function, last) in zip(steps, self._steps, strict=False):
            if isinstance(work, Native):
                made.links = kept[object()] = runtime.words(list(flattened(work.links)))
            elif program and program.compiled:
                part = program.linkage_of(work)
                made.links = kept[id(part)] = kept.get(id(part)) or runtime.words(part.links)
            made.function = ffi.cast(
                "int (*)(rule_run *)", function if isinstance(function, int) else 0
            )
            made.condition = isinstance(work, Entry) and work.role == "condition"
            made.place, made.last = self._stages[stage].place, last
        bound = self._bound[state] = (runtime.run, steps, kept)
        return bound

    def steps_in(self, state: WorldState) -> tuple[Any, int]:
        """Return the `rule_step`s for a world, and their number, for C to play by itself."""
        return (self._bound.get(state) or self._bind(state))[1], len(self._steps)

    def tick(
        self, world: World, state: WorldState, seats: Any, inputs: Any, times: Any = ffi.NULL
    ) -> bool:
        """Run a whole tick, with its queued commands. Only a call that is `compiled` can.

        Unless `seats` is NULL, first take the inputs. If they are refused, only return False.
        `times` is as `rule_play_tick` takes it.
        """
        storage, c = state.storage, state.c
        if c.half_tick or storage.loops:  # Tested inline: a call is 1% of a small tick.
            state.check_ready()
        call, arguments = state.last_tick
        if call is not self:
            run, steps, _ = self._bound.get(state) or self._bind(state)
            _, arguments = state.last_tick = self, (run, steps, len(self._steps))
        run, steps, count = arguments
        with storage.sealed:
            fault = _play_tick(run, steps, count, seats, inputs, times)
            if storage.version != c.version:
                storage.sync()
        if fault and fault != lib.RULE_INPUTS:
            self.fail(world, fault, run.step)
        return not fault

    def __call__(self, world: World, mask: Array | None = None, times: Any = ffi.NULL) -> None:
        """Run the stages inside a tick.

        `mask` says where the first stage runs: its first bool is for entities outside matches, and
        the others for each match row. That stage's conditions clear it where they are false.
        `times`, unless NULL, gets the nanoseconds of each stage.
        """
        state = state_of(world)
        call, (run, steps, _) = state.last_call
        if call is not self:
            _, (run, steps, _) = state.last_call = self, self._bound.get(state) or self._bind(state)
        if state.access.read_tracer:
            self._trace(world, state)
        with state.storage.sealed if self.compiled else _interpreting(state):
            if mask is not None:
                run.mask = ffi.from_buffer("bool[]", mask) + 1
            try:
                if not self.compiled:
                    self._interpret(world, run, steps)
                    return
                fault = lib.rule_play(run, steps, len(self._steps), times)
            finally:
                run.mask = ffi.NULL
        if fault:
            self.fail(world, fault, run.step)

    def _trace(self, world: World, state: WorldState) -> None:
        """Tell a survey of every table and event that the steps could reach."""
        for _, work, _, _ in self._steps:
            links = self._program.links(work) if self._program and isinstance(work, Entry) else ()
            for link in flattened((work,)) if isinstance(work, Native) else links:
                if isinstance(link, InboxLink):
                    world.events(cast("type[Event]", link.kind))
                elif isinstance(link, QueryLink) and link.kinds != (Entity,):
                    for table in state.storage.matching(link.kinds, link.without):
                        state.access.note(table, link.kinds if table.count else ())

    def _interpret(self, world: World, run: Any, steps: Any) -> None:
        for number, step in enumerate(self._steps):
            if isinstance(step.function, int):
                fault = lib.rule_play(run, steps + number, 1, ffi.NULL)
            elif not (fault := lib.rule_begin_step(run, steps + number)):
                step.function(world)
            if fault:
                self.fail(world, fault, number)

    def fail(self, world: World, fault: int, step: int) -> NoReturn:
        """Raise the error for a fault that one of the steps has left in the world's run."""
        state = state_of(world)
        runtime = runtime_of(state)
        if fault == lib.RULE_INTERRUPTED:
            raise interrupts.pop()
        if fault == lib.RULE_STORAGE:
            state.storage.refuse(runtime.run.detail[0].integer)
        work = self._steps[step].work
        if isinstance(work, Entry) and self._program:
            raise self._program.explain(fault, work, runtime)
        if fault == lib.RULE_NO_MEMORY:
            raise MemoryError
        run, refusal = runtime.run, work.refusal if isinstance(work, Native) else None
        match = run.match  # A refusal may run steps of its own, to find out the cause.
        error: Exception
        if fault == lib.RULE_OVERTIME:
            name = self.names[self._steps[step].stage] or "a native system"
            error = native_overtime(name, match, run.detail[0].integer)
        else:
            error = refusal(world, runtime.message()) if refusal else EcsError(runtime.message())
        if match >= 0:
            vars(error)["match"] = match
        raise error


def native_call(native: Native) -> Callable[[World], None]:
    """Return a function that runs a native system in a world, in or between ticks."""
    return FusedCall(None, [Stage(native)])
