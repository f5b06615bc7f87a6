"""Bots that are written as rules are, for one seat of one match."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Self
from weakref import ref

import numpy as np

from ecs.errors import EcsError
from ecs.extension import ffi
from ecs.rules.entry import Entry
from ecs.rules.fused import FusedCall, Stage, program_of
from ecs.rules.runtime import runtime_of
from ecs.schedule.pickling import Declared, Recipe, expose
from ecs.schema.component import from_records, to_records
from ecs.schema.fields import Array
from ecs.schema.identity import Member
from ecs.schema.inputs import Input
from ecs.schema.order import Order
from ecs.state import WorldState, state_of
from ecs.world import World

if TYPE_CHECKING:
    from ecs.rules.program import Program

_MOST_SETTINGS = 16


class Brain:
    """A bot's function with one choice of settings, checked once for all its seats."""

    def __init__(self, entry: Entry, program: "Program") -> None:
        self.entry, self.program = entry, program
        facts = program.facts[entry]
        assert facts.result
        assert issubclass(facts.result, Input)
        self.input, self.memory = facts.result, next(iter(facts.kinds), None)
        self.orders = [kind for kind in facts.creates if issubclass(kind, Order)]
        """The classes that it sends. They reach the world as events, and are taken out again."""

    @cached_property
    def call(self) -> FusedCall:
        return FusedCall(self.program, [Stage(self.entry)])


class RuleBots:
    """What `@bot` makes: `Bots`, with a memory for each seat of each match that it has played."""

    def __init__(self, entry: Entry, brains: dict[object, Brain]) -> None:
        self._entry, self._brains = entry, brains
        self.seats = 0
        """The game's seats, which a world with no match cannot show. `Game.new_bots` sets it."""
        self._state: Callable[[], WorldState | None] = lambda: None
        self._version = 0
        self._ids: Array = np.empty(0, np.int64)
        self._memory: Array = np.empty((0, 0), np.uint8)

    def using(self, *args: object, **kwargs: object) -> Self:
        """Return bots with these settings, and with memories of their own that start blank."""
        return type(self)(self._entry.using(args, kwargs), self._brains)

    def using_one_of(self, settings: Mapping[str, object]) -> Callable[[str], "RuleBots"]:
        """Return a function that makes bots with the setting of a name, as `Game.bots` does.

        All the settings are compiled as one library, which shares their helpers. So a change of
        level never waits for the compiler, and a packed game holds every one.
        """
        return _Levels(self._entry, dict(settings))

    def __reduce__(self) -> Recipe:
        """A copy starts with blank memories."""
        expose(self._entry.function, "_entry.function")
        return type(self), (self._entry, {})

    @cached_property
    def brain(self) -> Brain:
        entry, brains = self._entry, self._brains
        settings = (*enumerate(entry.args), *entry.kwargs.items())
        # A brain keeps its settings alive, so no other object can come to have their ids.
        key = tuple(
            (n, repr(v) if isinstance(v, int | float | str) else id(v)) for n, v in settings
        )
        if key not in brains and len(brains) >= _MOST_SETTINGS:
            brains.clear()
        return brains.get(key) or brains.setdefault(key, Brain(entry, program_of([entry])))

    def __call__(self, world: World) -> Input:
        state, brain = state_of(world), self.brain
        with state.storage.holding:
            if self._state() is not state or self._version != state.c.version:
                self._follow(world, state)
            moves, run = np.zeros(self._shape, brain.input.dtype), self._run
            run.seats, run.memory = self._shape[1], self._address
            run.inputs = ffi.from_buffer(moves)
            before = self._bytes[:]
            inputs = from_records(brain.input, moves)
            try:
                if brain.orders:
                    self._call_for_orders(world, inputs)
                else:
                    brain.call(world)
            except Exception:  # A second try must not make the sound matches think twice.
                self._bytes[:] = before
                raise
        return inputs

    def _call_for_orders(self, world: World, inputs: Input) -> None:
        events = state_of(world).events
        mark = events.mark()
        try:
            self.brain.call(world)
        finally:
            sent = [events.take(kind, mark) for kind in self.brain.orders]
        for orders in filter(len, sent):
            inputs.add_order(orders)

    def _follow(self, world: World, state: WorldState) -> None:
        """Keep each memory with its match, as matches open and close."""
        ids, kind = world.matches.ids, self.brain.memory
        count = sum(table.count for table in state.storage.filled(Member, self.brain.input))
        if len(ids) and not count:
            raise EcsError(f"this bot gives {self.brain.input.__name__}, which no seat here has")
        self._shape = (len(ids), count // len(ids) if len(ids) else self.seats)
        same_world = self._state() is state and self._memory.shape[1] == self._shape[1]
        if kind and kind.dtype.itemsize and not (same_world and np.array_equal(ids, self._ids)):
            memory = np.empty(self._shape, kind.dtype)
            memory[...] = to_records(kind())
            if same_world:
                _, new, old = np.intersect1d(ids, self._ids, return_indices=True)
                memory[new] = self._memory[old]
            self._memory = memory
        self._address, self._run = ffi.from_buffer(self._memory), runtime_of(state).run
        self._bytes = ffi.buffer(self._address)
        self._state, self._version, self._ids = ref(state), state.c.version, ids


class _Levels(Declared):
    """Makes bots by the name of their setting."""

    def __init__(self, entry: Entry, settings: dict[str, object]) -> None:
        self._entry, self._settings = entry, settings
        entries = self._entries = {
            name: entry.using((each,), {}) for name, each in settings.items()
        }
        program = cache(lambda: program_of(entries.values()))
        self._brain = cache(lambda name: Brain(entries[name], program()))

    def __call__(self, name: str) -> RuleBots:
        if name not in self._entries:
            known = ", ".join(self._entries)
            raise EcsError(f"these bots have no level {name!r}; they have: {known}")
        bots = RuleBots(self._entries[name], {})
        bots.brain = self._brain(name)
        return bots

    def _recipe(self) -> Recipe:
        return RuleBots.using_one_of, (RuleBots(self._entry, {}), self._settings)


def bot(function: Callable[..., Input], /) -> RuleBots:
    """Make bots of a function that decides for one seat, and is compiled as a rule is.

    @bot
    def chase(match: OneMatch, seat: int, mind: Mind, pace: int) -> Controls: ...

    Game(..., bots=lambda level: chase.using(pace=PACE[level]))
    """
    given: Any = function
    return RuleBots(Entry(given, "bot"), {})
