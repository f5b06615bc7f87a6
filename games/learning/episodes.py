"""Matches that are played a step at a time, each in a slot that outlasts it."""

import secrets
from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box, MultiDiscrete, Space

from ecs import BOT, Array, Component, EcsError, Game, Input, Results
from ecs.internal import SeedFinder, moves_of, undo
from games.policies.interface import Actions, copy_seats, earnings, observations, sample_world
from games.policies.lineup import with_bots
from net.replay import Recorder, file_name

if TYPE_CHECKING:
    from games.learning.pictures import Pictures

SEEDS = 2**63
MULTIPLIER, INCREMENT = 6364136223846793005, 1442695040888963407
"""Knuth's linear congruential generator, which takes a slot from one seed to the next."""
RENDER_MODES = ["rgb_array"]
Folder = str | PathLike[str]


class Step(NamedTuple):
    """By slot, and then by learner or side."""

    observations: Array
    rewards: Array
    terminated: Array
    truncated: Array
    score: Array
    winner: Array


def check_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, int | np.integer) or value < least:
        raise EcsError(f"{name} must be a whole number from {least}, not {value!r}")


class Episodes:
    """A restart closes a match and opens another at the world's end, so rows are not slots."""

    def __init__(
        self,
        game: Game,
        count: int,
        seats: Sequence[int] | None,
        *,
        bots: Folder,
        settings: Component | None,
        repeat: int,
        max_episode_steps: int | None,
        render_mode: str | None,
        record: Folder | None,
    ) -> None:
        if not isinstance(game, Game):
            raise EcsError(f"an environment needs an ecs.Game, such as HOOPS, not {game!r:.60}")
        check_count("matches", count)
        check_count("repeat", repeat)
        if max_episode_steps is not None:
            check_count("max_episode_steps", max_episode_steps)
        every = range(game.seats)
        self.seats = list(every if seats is None else np.atleast_1d(seats).tolist())
        if not self.seats or len(set(self.seats) & set(every)) < len(self.seats):
            raise EcsError(f"seats must be some of {list(every)}, each once, not {seats!r}")
        if render_mode not in (None, *RENDER_MODES):
            raise EcsError(f"render_mode is 'rgb_array' or None, not {render_mode!r}")
        self.game, self.actions, self.world = game, Actions(game), game.new_world()
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": game.tick_rate / repeat}
        self._new_bots = with_bots(game, [fspath(bots)]).new_bots
        self._bots, self._finder = self._new_bots(), SeedFinder(game, self.world)
        self._empty = self.world.snapshot()
        self._settings, self._repeat, self._limit = settings, repeat, max_episode_steps or np.inf
        self._folder = None if record is None else Path(record)
        self._recorder = Recorder(game, self.world)
        self._render_mode = render_mode
        self._pictures: Pictures | None = None
        self._width = observations(game, sample_world(game), self.seats[0]).shape[1]

        self.seeds = np.zeros(count, np.int64)
        self.ended = np.zeros(count, np.bool_)
        self._matches, self._steps = np.zeros(count, np.int64), np.zeros(count, np.int64)
        self._earned = np.zeros((count, len(self.seats)))
        self._slots: Array = np.empty(0, np.intp)
        """By row. `_rows` is its inverse."""
        self._rows = self._slots

    def observation_space(self) -> Box:
        return Box(-np.inf, np.inf, (self._width,), np.float32)

    def action_space(self) -> Space[Any]:
        low, high = self.actions.low, self.actions.high
        if self.actions.whole:
            return MultiDiscrete(high - low + 1, start=low)
        return Box(low, high, dtype=np.float64)

    def restart(self, slots: Array, seeds: Sequence[int | None] | None = None) -> Results:
        """Begin new episodes, and return the whole world's results.

        Where there is no seed, the slot's last one gives the next.
        """
        started = len(self._slots)
        if not started and len(slots) < len(self.seeds):
            raise EcsError("the first reset() must be of every match")
        chosen = [
            self._next_seed(slot) if seed is None else seed
            for slot, seed in zip(slots.tolist(), seeds or [None] * len(slots), strict=True)
        ]
        for seed in chosen:
            if not isinstance(seed, int | np.integer) or not 0 <= seed < SEEDS:
                raise EcsError(f"a seed is a whole number from 0 to 2**63 - 1, not {seed!r}")
        opened = self._finder.open(chosen, self._settings)
        kept = self._slots
        if started:
            if self._folder:
                self._recorder.finish(*self._matches[slots].tolist())
            self.world.matches.close(self._matches[slots])
            kept = np.delete(kept, self._rows[slots])
        self._slots, self._rows = np.append(kept, slots), np.empty(len(self.seeds), np.intp)
        self._rows[self._slots] = np.arange(len(self.seeds))
        self._matches[slots], self.seeds[slots] = opened, chosen
        self._steps[slots], self.ended[slots] = 0, False
        try:
            results = self.game.results(self.world)
            self._earned[slots] = self._earnings(results, self._rows[slots])
        except Exception as error:
            self._abandon(error)
            raise
        if self._folder:
            for match, seed in zip(opened.tolist(), chosen, strict=True):
                self._recorder.start(match, self._folder / file_name(self.game, f"seed-{seed}"))
        return results

    def _next_seed(self, slot: int) -> int:
        if not len(self._slots):
            return secrets.randbelow(SEEDS)
        return (int(self.seeds[slot]) * MULTIPLIER + INCREMENT) % SEEDS

    def observe(self, slots: Array | slice = slice(None)) -> Array:
        """Return shape (slots, learners, numbers)."""
        rows = self._rows[slots]
        try:
            seen = [observations(self.game, self.world, seat).take(rows, 0) for seat in self.seats]
        except Exception as error:
            self._abandon(error)
            raise
        return seen[0][:, None] if len(seen) == 1 else np.stack(seen, 1)

    def _earnings(self, results: Results, rows: Array) -> Array:
        return np.array([earnings(self.game, self.world, results, s)[rows] for s in self.seats]).T

    def step(self, actions: Array, restart: Array | None = None) -> Step:
        """Play checked actions of shape (slots, learners, controls).

        A match that ends within the step is reported as it stood on its last tick. Slots that have
        already ended, and that the caller gives as `restart`, begin anew instead of playing.
        """
        self._check_started()
        try:
            return self._step(actions, restart)
        except BaseException as error:  # Ctrl-C, too, leaves half a tick.
            self._abandon(error)
            raise

    def _abandon(self, error: BaseException) -> None:
        """Name the seed that fails, and drop every episode, as some have played half a step."""
        if isinstance(error, Exception):
            self._finder.note(error, self._read_all)
        undo(self.world, self._empty)
        self._slots = self._rows = np.empty(0, np.intp)
        self.ended[:] = False
        self._bots, self._recorder = self._new_bots(), Recorder(self.game, self.world)

    def _read_all(self) -> None:
        """Call all of the game's code that only reads the world."""
        game, world = self.game, self.world
        if len(self.seats) < game.seats:
            moves_of(game, world, self._new_bots())
        for seat in self.seats:
            observations(game, world, seat)
            earnings(game, world, game.results(world), seat)

    def _step(self, actions: Array, restart: Array | None) -> Step:
        game, world = self.game, self.world
        pressed, by_row = game.blank_inputs(world), actions.take(self._slots, 0)
        for place, seat in enumerate(self.seats):
            self.actions.press(world, pressed, seat, by_row[:, place])
        playing = ~self.ended[self._slots]
        early: list[tuple[Array, Step]] = []
        for ticks_left in reversed(range(self._repeat)):
            self._tick(pressed)
            if ticks_left:
                results = game.results(world)
                self.actions.release(pressed)
                if (ending := results.over & playing).any():
                    playing &= ~ending
                    early.append((self._slots[ending], self._report(results, self._slots[ending])))
                    self._finish(self._slots[ending])
        self._steps += 1
        if restart is not None and len(restart):
            results = self.restart(restart)
        else:
            results = game.results(world)
        step = self._report(results, slice(None))
        for slots, last in early:
            for whole, part in zip(step, last, strict=True):
                whole[slots] = part
        np.logical_and(self._steps >= self._limit, ~step.terminated, out=step.truncated)
        self.ended = step.terminated | step.truncated
        self._finish(self.ended)
        return step

    def _tick(self, pressed: Input) -> None:
        game, world, inputs = self.game, self.world, pressed
        if len(self.seats) < game.seats:
            inputs = moves_of(game, world, self._bots)
            copy_seats(pressed, inputs, self.seats)
        inputs.occupant = BOT  # As under --bots, so that a policy meets the game that it learned.
        game.stamp(world, inputs)
        self._finder.step(inputs)
        self._recorder.record(inputs)

    def _report(self, results: Results, slots: Array | slice) -> Step:
        rows = self._rows[slots]
        earned = self._earnings(results, rows)
        rewards, self._earned[slots] = earned - self._earned[slots], earned
        over, score = results.over[rows], results.score.take(rows, 0)
        return Step(
            self.observe(slots), rewards, over, np.zeros_like(over), score, results.winner[rows]
        )

    def _finish(self, slots: Array) -> None:
        if self._folder:
            self._recorder.finish(*self._matches[slots].tolist())

    def _check_started(self) -> None:
        if not len(self._slots):
            raise EcsError("no episode has begun; call reset() first")

    def pictures(self) -> list[Array] | None:
        """Return a picture of each slot's match, if a render mode was asked for."""
        if self._render_mode is None:
            return None
        self._check_started()
        if self._pictures is None:
            from games.learning.pictures import Pictures

            self._pictures = Pictures(self.game, self.seats)
        return [self._pictures.of(self.world, match) for match in self._matches.tolist()]

    def close(self) -> None:
        self._recorder.close()
        if self._pictures:
            self._pictures.close()
            self._pictures = None
