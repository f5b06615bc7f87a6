"""A game as data. Local play, simulation and the sync test all work from this description."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs.errors import EcsError
from ecs.extension import ffi
from ecs.game.bots import RuleBots
from ecs.game.functions import (
    RuleFunction,
    RuleObservation,
    RuleResults,
    RuleReward,
    RuleSetup,
    unmirror_of,
)
from ecs.game.seats import emit_orders, seats_of, stamps
from ecs.matches.results import Results
from ecs.rules.runtime import set_budget
from ecs.schedule.pickling import Declared
from ecs.schedule.rule import takes_one_match
from ecs.schedule.schedule import Schedule, plan_of, run_tick
from ecs.schema.component import Component, check_kinds, records_under
from ecs.schema.fields import Array
from ecs.schema.inputs import BOT, EMPTY, Input, put_orders
from ecs.schema.order import Order, check_order_classes
from ecs.state import state_of
from ecs.storage.storage import check_portable
from ecs.world import World

Bots = Callable[[World], Input]
"""Reads a world and returns an input for every seat, in shape (matches, seats)."""
BOT_LEVELS = ("easy", "normal", "hard")


_COMPILED = {
    "setup": RuleSetup, "results": RuleResults, "observe": RuleObservation, "reward": RuleReward
}  # fmt: skip


class NoSettings(Component):
    """The settings of a game that has none."""


AWAY = 2**32 - 1
"""In a broadcast game that waits, the occupant of a seat that is held for a dropped player."""


@dataclass(frozen=True, kw_only=True)
class Broadcast:
    """Online play with no prediction: the server sends the state every tick, and clients draw."""

    state: Callable[[World], Mapping[str, Any]]
    """Returns what to send, as nested dicts of columns by match row. A leaf may also be a pair of
    a column and the words for its values. Columns must be views: a client writes through them."""
    seat_hold: float = 15
    """Seconds that a dropped player's seat waits."""
    page: Path | None = None
    """A folder with an `index.html` that plays the game in a browser."""


@dataclass(frozen=True, kw_only=True)
class Game(Declared):
    """Everything that the engine needs to know of a game.

    `setup`, `results`, `observe` and `reward` may each be written for a `OneMatch`. Such a function
    is compiled, and the game then holds its column form.
    """

    name: str
    rules_version: int
    """A number to raise whenever a given seed and inputs would come to give another match."""
    tick_rate: int
    seats: int
    input: type[Input]
    """Each match gets one entity with this component for each seat: `world.grid(input)`."""
    setup: Callable[..., None]
    """Spawns the entities of newly opened matches, given the world and their ids."""
    schedule: Schedule
    results: Callable[[Any], Results]
    orders: Sequence[type[Order]] = ()
    """The classes of order that a seat may send."""
    settings: type[Component] = NoSettings
    """A component for each match's own entity. Its defaults are the standard game."""
    scenery: Callable[[World], None] | None = None
    bots: Callable[[str], Bots] | None = None
    """Makes bots of a level in `BOT_LEVELS`. Their memory, if any, stays outside the world."""
    empty_seat: Literal["bot", "wait"] = "bot"
    """Whether a bot takes an EMPTY seat, or the rules see it as EMPTY and wait."""
    view: Callable[[], Any] | None = None
    """Returns a `render.View`. It imports that itself, so that headless runs never load pyglet."""
    broadcast: Broadcast | None = None
    """If given, online play sends state in place of using rollback."""
    classes: Sequence[type[Component]] = ()
    """Classes that a late joiner, a replay or `load_world` would miss. `synctest` names them."""
    observe: Callable[..., Any] | None = None
    """Given a world and a seat, returns what the seat sees, in shape (matches, numbers). For a
    `OneMatch`, it returns a component of F32s."""
    reward: Callable[[Any, int], Any] | None = None
    """Returns what a seat has earned so far in each match. A step's reward is the change in that.
    By default, it is the score of the seat's side less that of the other sides."""
    match_time: float = 2
    """Seconds of CPU time that one match's rules may take in a tick. A server has its own limit."""

    def __post_init__(self) -> None:
        for name in ("rules_version", "tick_rate", "seats"):
            if not isinstance(getattr(self, name), int) or getattr(self, name) < 1:
                raise EcsError(f"a game's {name} must be a whole number from 1")
        if not (isinstance(self.input, type) and issubclass(self.input, Input)):
            raise EcsError(f"a game's input must be a subclass of ecs.Input, not {self.input!r}")
        if not isinstance(self.schedule, Schedule):
            raise EcsError(f"a game's schedule must be an ecs.Schedule, not {self.schedule!r:.60}")
        if not isinstance(self.classes, list | tuple):
            raise EcsError(f"a game's classes must be a list, not {self.classes!r:.60}")
        check_kinds(self.classes)
        object.__setattr__(self, "classes", tuple(self.classes))  # A game stays hashable.
        check_order_classes(self.orders)
        check_portable(self.orders)
        object.__setattr__(self, "orders", tuple(self.orders))
        if self.empty_seat not in ("bot", "wait"):
            raise EcsError(f"a game's empty_seat is 'bot' or 'wait', not {self.empty_seat!r}")
        if not (isinstance(self.match_time, int | float) and self.match_time > 0):
            raise EcsError(f"a game's match_time is seconds above 0, not {self.match_time!r:.40}")
        for name, compiled in _COMPILED.items():
            if takes_one_match(function := getattr(self, name)):
                object.__setattr__(self, name, compiled(function))

    def new_world(self) -> World:
        """Return a world with this game's scenery and no match. Its rules are compiled first."""
        _ = plan_of(self.schedule).fused
        needed: tuple[object, ...] = self.setup, self.results
        _ = [each.call for each in needed if isinstance(each, RuleFunction)]
        world = World()
        set_budget(world, self.match_time)
        if self.scenery:
            self.scenery(world)
        return world

    def open(
        self, world: World, seeds: ArrayLike, settings: Component | None = None
    ) -> NDArray[np.int64]:
        """Open and set up a match for each seed, flush if that queues commands; return the ids."""
        chosen = self.settings() if settings is None else settings
        if type(chosen) is not self.settings:
            raise EcsError(f"{self.name} takes a {self.settings.__name__} as settings: {chosen!r}")
        state = state_of(world)
        with state.storage.holding:
            matches = np.atleast_1d(world.matches.open(seeds, chosen))
            queued = len(state.queue)
            try:
                world.spawn_batch(
                    len(matches) * self.seats, self.input(), match=matches.repeat(self.seats)
                )
                self.setup(world, matches)
                if len(state.queue) > queued:
                    world.flush()
            except Exception:
                state.storage.loops.clear()
                state.queue.replace(queued, ())
                world.matches.close(matches)
                raise
        return matches

    def blank_inputs(self, world: World, occupant: int = EMPTY) -> Input:
        """Return writable resting inputs for every seat of every match."""
        inputs = self.input.blank(len(world.matches), self.seats)
        inputs.occupant = occupant
        return inputs

    def new_bots(self, level: str = "normal") -> Bots:
        """Return bots of a level. In a game that has none, they stand still."""
        if level not in BOT_LEVELS:
            raise EcsError(f"there is no bot level {level!r}; there are: {', '.join(BOT_LEVELS)}")
        bots = self.bots(level) if self.bots else self.blank_inputs
        if not callable(bots):
            raise EcsError(f"{self.name}'s bots must return a function of the world, not {bots!r}")
        if isinstance(bots, RuleBots):
            bots.seats = self.seats
            _ = bots.brain.call  # Compile now, so that the bots cannot hold up a tick.
        return bots

    def seat_bots(self, world: World, inputs: Input, bots: Bots) -> None:
        """Fill in the bots' moves: at BOT seats, and at EMPTY ones unless the game waits."""
        theirs = inputs.occupant <= BOT if self.empty_seat == "bot" else inputs.occupant == BOT
        if theirs.any():
            moves = bots(world)
            try:
                for name, array in inputs.__dict__.items():
                    np.copyto(array, getattr(moves, name), where=theirs)
            except (AttributeError, ValueError):
                raise EcsError(
                    f"{self.name}'s bots must return {self.input.__name__} of shape "
                    f"(matches, seats), here {theirs.shape}, not {moves!r:.80}"
                ) from None
            inputs.occupant[theirs] = BOT
            if inputs.has_carried_orders:
                put_orders(inputs, theirs, moves, theirs)

    def stamp(self, world: World, inputs: Input) -> None:
        """Stamp inputs as offline play does: with a hash of seed and tick, never UNSTAMPED."""
        inputs.stamp = stamps(state_of(world))

    def step(self, world: World, inputs: Input) -> None:
        """Check the inputs, of shape (matches, seats), and play one tick of every match.

        Inputs are played as they are. An UNSTAMPED one is a prediction, whose rolls a game may hold
        back: to play a match, use `step_offline`.
        """
        state = state_of(world)
        with state.storage.holding:
            shape = (state.c.match_count, self.seats)
            records = records_under(inputs) if type(inputs) is self.input else None
            if records is None or records.shape != shape:
                records = self._gathered(inputs, shape)
            game, seats, _ = state.seats
            if game is not self:
                _, seats, _ = state.seats = self, *seats_of(state, self.input, self.seats)
            if inputs.has_carried_orders:
                emit_orders(state, self.orders, inputs)
            buffer = ffi.from_buffer(records)
            if shape[0] and not run_tick(self.schedule, world, state, seats, buffer):
                inputs.check()
                found = world.grid(self.input)[0].occupant.shape[1]
                raise EcsError(
                    f"{self.name} has {self.seats} seats, but these matches have {found}"
                )

    def _gathered(self, inputs: Input, shape: tuple[int, int]) -> Array:
        """Copy inputs into records. A control that the caller left out is one value for all."""
        fits = type(inputs) is self.input
        if not fits or {each.shape for each in vars(inputs).values()} - {()} != {shape}:
            raise EcsError(
                f"{self.name} takes {self.input.__name__} of shape {shape} for a tick; "
                "start from game.blank_inputs(world)"
            )
        records = np.zeros(shape, self.input.dtype)
        for name, values in vars(inputs).items():
            records[name] = values
        return records

    def step_offline(self, world: World, bots: Bots, inputs: Input | None = None) -> Input:
        """Seat bots, stamp and step. Return the inputs, which are all that a replay needs.

        With no inputs, bots play every seat.
        """
        if inputs is None:
            complete = moves_of(self, world, bots)
        else:
            complete = inputs[...]
            self.seat_bots(world, complete, bots)
        complete.stamp[...] = stamps(state_of(world))
        self.step(world, complete)
        return complete


def compiled_functions(game: Game) -> dict[str, RuleFunction]:
    """Return those of a game's functions that are written for one match, by name."""
    found = {name: getattr(game, name) for name in _COMPILED} | {
        "unmirror": unmirror_of(game.input)
    }
    return {name: each for name, each in found.items() if isinstance(each, RuleFunction)}


def moves_of(game: Game, world: World, bots: Bots) -> Input:
    """Return new, writable inputs, with bots in every seat."""
    if isinstance(bots, RuleBots) and bots.brain.input is game.input:
        moves = bots(world)  # The moves are a new array, so no seat needs copying.
        moves.occupant.fill(BOT)
    else:
        moves = game.blank_inputs(world, BOT)
        game.seat_bots(world, moves, bots)
    return moves
