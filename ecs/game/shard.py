"""One world's share of a learning environment. `c/episodes.c` plays it.

This module tells that C where the game's compiled parts are, and runs the other parts for it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol
from weakref import ref

import numpy as np

from ecs.errors import EcsError
from ecs.extension import ffi, lib
from ecs.game.bots import RuleBots
from ecs.game.functions import unmirror_of
from ecs.game.game import Bots, Game, compiled_functions, moves_of
from ecs.game.isolation import undo
from ecs.game.seats import STAMP, copy_seats, seats_of
from ecs.game.seeds import SeedFinder, name_seed
from ecs.rules.fused import FusedCall
from ecs.rules.runtime import interrupted, interrupts, runtime_of
from ecs.schedule.schedule import plan_of
from ecs.schema.component import (
    Component,
    from_fields,
    from_records,
    offset_of,
    records_under,
    to_records,
)
from ecs.schema.fields import Array
from ecs.schema.identity import Match
from ecs.schema.inputs import Input, controls_of
from ecs.state import state_of
from ecs.world import World

_FUNCTIONS = {
    "setup": lib.SHARD_SETUP,
    "unmirror": lib.SHARD_UNMIRROR,
    "results": lib.SHARD_RESULTS,
    "reward": lib.SHARD_REWARD,
    "observe": lib.SHARD_OBSERVE,
}


class Listener(Protocol):
    """Follows the episodes of one world, as a recorder does. A match may end more than once."""

    def begun(self, match: int, seed: int) -> None: ...
    def ticked(self, inputs: Input) -> None: ...
    def ended(self, match: int) -> None: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Setting:
    """What the shards of one environment have in common."""

    game: Game
    learners: Sequence[int]
    new_bots: Callable[[], Bots]
    settings: Component
    repeat: int
    most_steps: int
    menu: Array | None
    """The actions among which a learner picks by index, if it does."""
    new_listener: Callable[[World], Listener] | None
    sides: int
    observation_width: int


def observations(game: Game, world: World, seat: int) -> Array:
    """Return what a seat sees, in shape (matches, numbers)."""
    if game.observe is None:
        raise EcsError(f"{game.name} does not say what a seat sees; give its Game an observe=")
    seen = np.asarray(game.observe(world, seat), np.float32)
    if seen.ndim != 2 or len(seen) != len(world.matches):
        raise EcsError(
            f"{game.name}'s observe must return shape ({len(world.matches)}, numbers) for "
            f"{len(world.matches)} matches, not {seen.shape}"
        )
    return seen


@ffi.def_extern(onerror=interrupted)  # type: ignore[untyped-decorator]
def shard_call_host(host: Any, part: int, number: int) -> int:
    shard: Shard = ffi.from_handle(host)()
    return shard.run_part(part, number)


class Shard:
    """`arrays` is the environment's `shard_arrays`, and `slots` are this shard's rows in them."""

    def __init__(self, setting: Setting, slots: range, arrays: Any) -> None:
        game, count, learners = setting.game, len(slots), len(setting.learners)
        self.slots, self.world = slots, game.new_world()
        self._setting, self._game, self._state = setting, game, state_of(self.world)
        self._finder, self._empty = SeedFinder(game, self.world), self.world.snapshot()
        self._bot_seats = [seat for seat in range(game.seats) if seat not in setting.learners]
        self._bots = setting.new_bots()
        self._listener = setting.new_listener(self.world) if setting.new_listener else None
        self._error: BaseException | None = None

        self._kept: list[Any] = [arrays, ffi.new_handle(ref(self))]
        """All that `c` points to."""
        self.c = c = ffi.new("ecs_shard *")
        c.arrays, c.host = self._kept
        c.run, c.call_host = runtime_of(self._state).run, lib.shard_call_host
        c.first, c.count = slots.start, count
        c.repeat, c.most_steps = setting.repeat, setting.most_steps
        c.observation_width, c.sides = setting.observation_width, setting.sides
        self._describe_inputs()
        self._calls = self._describe_parts()

        self.seeds = self._lend("seeds", np.zeros(count, np.int64))
        self.ended = self._lend("ended", np.zeros(count, np.bool_))
        self._lend("steps", np.zeros(count, np.int64))
        self._lend("earned", np.zeros((count, learners)))
        self._results = self._lend("results", np.zeros((count, c.result_words), np.int64))
        self._totals = self._lend("totals", np.zeros((count, learners)))
        self._chosen = self._lend("chosen", np.zeros(1 + count, np.bool_)[1:])
        self._lend("reported", np.zeros(count, np.bool_))
        self._lend("new_matches", np.zeros(1 + 2 * count, np.bool_)[1:])
        self._lend("rows", np.zeros(count, np.int32))
        self._new_seeds = self._lend("new_seeds", np.zeros(count, np.uint64))
        self._lend("ids", np.zeros(count * (1 + 2 * game.seats), np.int64))
        self._lend("stamps", np.zeros(count, np.uint32))

    def _lend(self, member: str, array: Array) -> Array:
        """Point a member of `c` at an array."""
        self._kept.append(buffer := ffi.from_buffer(array))
        setattr(self.c, member, ffi.cast("void *", buffer))
        return array

    def _value(self, component: Component) -> list[Any]:
        """Return the members of an `ecs_value`."""
        record = ffi.new("char[]", to_records(component, 1).tobytes())
        self._kept.append(record)
        return [self._state.storage.kinds.number(type(component)), False, record]

    def _describe_inputs(self) -> None:
        c, game, setting = self.c, self._game, self._setting
        controls = controls_of(game.input)
        self._kept += seats_of(self._state, game.input, game.seats)
        c.seats = self._kept[-2]
        c.settings, c.resting_input = self._value(setting.settings), self._value(game.input())
        c.occupant_offset, c.stamp_offset = (
            offset_of(game.input, n) for n in ("occupant", "stamp")
        )
        c.stamp_purpose = STAMP
        c.whole_actions = all(control.dtype.kind != "f" for control in controls)
        c.learner_count, c.bot_count = len(setting.learners), len(self._bot_seats)
        self._lend("learners", np.array(setting.learners, np.int32))
        self._lend("bots", np.array(self._bot_seats, np.int32))
        self._lend("one_shots", np.array([each.mode == "one-shot" for each in controls], np.bool_))
        records = self._lend("inputs", np.zeros((c.count, game.seats), game.input.dtype))
        self._inputs = from_records(game.input, records)
        if setting.menu is not None:
            c.menu_length = len(self._lend("menu", np.array(setting.menu, np.float64, order="C")))

    def _describe_parts(self) -> dict[int, FusedCall]:
        """Return the calls that C makes by itself. The game's other parts are the host's."""
        c, game, bots = self.c, self._game, self._bots
        functions = compiled_functions(game)
        calls = {_FUNCTIONS[name]: function.call for name, function in functions.items()}
        # Orders ride with inputs in Python. Only compiled bots are known to send none.
        orderless = isinstance(bots, RuleBots) and not bots.brain.orders
        ordering = bool(game.orders and self._bot_seats) and not orderless
        if (whole := plan_of(game.schedule).whole) and not (self._listener or ordering):
            calls[lib.SHARD_TICK] = whole
        if (
            self._bot_seats
            and isinstance(bots, RuleBots)
            and bots.brain.input is game.input
            and not bots.brain.orders
        ):
            calls[lib.SHARD_BOTS] = bots.brain.call
            if memory := bots.brain.memory:
                c.blank_memory, c.memory_size = self._value(memory())[2], memory.dtype.itemsize
            self._lend("memories", np.zeros(c.count * game.seats * c.memory_size, np.uint8))
        calls = {part: call for part, call in calls.items() if call.compiled}
        for part, call in calls.items():
            c.parts[part].steps, c.parts[part].count = call.steps_in(self._state)

        absent = {
            lib.SHARD_UNMIRROR: game.input.unmirror is Input.unmirror,
            lib.SHARD_BOTS: not self._bot_seats or bots == game.blank_inputs,
            lib.SHARD_REWARD: game.reward is None,
            lib.SHARD_BEGUN: self._listener is None,
            lib.SHARD_ENDED: self._listener is None,
        }
        for part in range(lib.SHARD_PARTS):
            c.parts[part].in_host = part not in calls and not absent.get(part)
        results: Any = game.results
        real = results.layout.real if lib.SHARD_RESULTS in calls else [True] * (2 + c.sides)
        c.result_words, c.real_scores = len(real), real[lib.SHARD_SCORES]
        return calls

    def run_part(self, part: int, number: int) -> int:
        """Run a part that is not compiled, on the thread that is stepping this shard."""
        try:
            self._state.storage.sync()
            self._run_part(part, number)
        except BaseException as error:
            self._error = error
            return int(lib.RULE_INTERRUPTED)
        return int(lib.RULE_OK)

    def _run_part(self, part: int, number: int) -> None:
        game, world, listener = self._game, self.world, self._listener
        match part:
            case lib.SHARD_SETUP:
                self._finder.open(self._new_seeds[:number], self._setting.settings)
            case lib.SHARD_UNMIRROR:
                unmirror_seat(game, world, self._inputs, self._setting.learners[number])
            case lib.SHARD_BOTS:
                copy_seats(moves_of(game, world, self._bots), self._inputs, self._bot_seats)
            case lib.SHARD_TICK:
                self._finder.step(self._inputs)
                if listener:
                    listener.ticked(self._inputs)
            case lib.SHARD_RESULTS:
                self._put_results()
            case lib.SHARD_REWARD:
                self._totals[:, number] = self._earnings(self._setting.learners[number])
            case lib.SHARD_OBSERVE:
                self._put_observations(number)
            case lib.SHARD_BEGUN if listener:
                matches, seeds = world.matches.ids[self._chosen], self.seeds[self._chosen]
                for match, seed in zip(matches.tolist(), seeds.tolist(), strict=True):
                    listener.begun(match, seed)
            case lib.SHARD_ENDED if listener:
                for match in world.matches.ids[self._chosen].tolist():
                    listener.ended(match)

    def _put_results(self) -> None:
        results, words = self._game.results(self.world), self._results
        self._check_shape("results' score", results.score, (len(words), self.c.sides))
        words[:, lib.SHARD_OVER], words[:, lib.SHARD_WINNER] = results.over, results.winner
        words.view(np.float64)[:, lib.SHARD_SCORES :] = results.score

    def _earnings(self, seat: int) -> Array:
        assert self._game.reward
        earned = np.asarray(self._game.reward(self.world, seat), np.float64)
        self._check_shape("reward", earned, (len(self.world.matches),))
        return earned

    def _put_observations(self, learner: int) -> None:
        c, seen = self.c, observations(self._game, self.world, self._setting.learners[learner])
        self._check_shape("observe", seen, (c.count, c.observation_width))
        each = c.learner_count * c.observation_width
        own = ffi.buffer(c.arrays.observations + c.first * each, 4 * c.count * each)
        rows = np.frombuffer(own, np.float32).reshape(c.count, c.learner_count, -1)[:, learner]
        chosen: Any = slice(None) if self._chosen.all() else self._chosen
        rows[chosen] = seen[chosen]

    def _check_shape(self, name: str, array: Array, shape: tuple[int, ...]) -> None:
        if array.shape != shape:
            raise EcsError(
                f"{self._game.name}'s {name} must return shape {shape}, not {array.shape}"
            )

    def error(self) -> BaseException | None:
        """Return what the last call into C has failed with, if it has, with the seed at fault."""
        fault, run, (error, self._error) = self.c.fault, self.c.run, (self._error, None)
        if fault == lib.RULE_OK:
            return None
        self._state.storage.sync()
        try:
            if error or fault == lib.RULE_INTERRUPTED:
                raise error or interrupts.pop()
            if fault == lib.RULE_STORAGE:
                self._state.storage.refuse(run.detail[0].integer)
            if fault == lib.SHARD_MATCHES_CHANGED:
                return self._closed_match()
            if call := self._calls.get(self.c.part):
                call.fail(self.world, fault, run.step)
            raise MemoryError
        except Exception as found:
            self._finder.note(found, self._read_all)
            return found
        except BaseException as found:
            return found

    def _closed_match(self) -> EcsError:
        error = EcsError(f"{self._game.name} has closed or opened a match; end one by its results")
        left = self.world.get(self.world.matches.ids, Match).seed.astype(np.int64)
        for seed in np.setdiff1d(self.seeds, left)[:1].tolist():
            name_seed(error, seed)
        return error

    def _read_all(self) -> None:
        """Call all of the game's code that only reads the world."""
        game, world = self._game, self.world
        if self._bot_seats:
            moves_of(game, world, self._setting.new_bots())
        game.results(world)
        for seat in self._setting.learners:
            observations(game, world, seat)
            if game.reward:
                self._earnings(seat)

    def drop_episodes(self) -> None:
        """Go back to a world with no match. The recordings stay as a crash would leave them."""
        setting = self._setting
        undo(self.world, self._empty)
        self.ended[:], self.c.ended_count, self.c.fault = False, 0, lib.RULE_OK
        self._bots = setting.new_bots() if self.c.parts[lib.SHARD_BOTS].in_host else self._bots
        self._listener = setting.new_listener(self.world) if setting.new_listener else None

    def close(self) -> None:
        if self._listener:
            self._listener.close()


def unmirror_seat(game: Game, world: World, inputs: Input, seat: int) -> None:
    """Turn one seat's actions, among a tick's inputs, from its own side to the game's."""
    if compiled := unmirror_of(game.input):
        records = records_under(inputs)
        assert records is not None
        compiled(records, world, seat)
    else:
        own = {name: column[:, seat] for name, column in vars(inputs).items()}
        from_fields(game.input, own).unmirror(world, seat)
