"""What the environments share: their options, checked, over a `Batch` of matches."""

import secrets
from collections.abc import Sequence
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete, Space
from numpy.typing import ArrayLike

from ecs import Array, Component, EcsError, Game, Input, World
from ecs.internal import NEXT_SEED, PLAY_ON, Batch, Setting, Step, observations
from games.policies.interface import Actions, Menu, sample_world
from games.policies.lineup import with_bots
from net.replay import Recorder, file_name

if TYPE_CHECKING:
    from games.learning.pictures import Pictures

SEEDS = 2**63
RENDER_MODES = ["rgb_array"]
Folder = str | PathLike[str]


def check_count(name: str, value: object) -> int:
    if not isinstance(value, int | np.integer) or value < 1:
        raise EcsError(f"{name} must be a whole number from 1, not {value!r}")
    return min(int(value), SEEDS - 1)


class Replays:
    """Records each episode of one world in a folder."""

    def __init__(self, game: Game, folder: Path, world: World) -> None:
        self._game, self._folder, self._recorder = game, folder, Recorder(game, world)

    def begun(self, match: int, seed: int) -> None:
        self._recorder.start(match, self._folder / file_name(self._game, f"seed-{seed}"))

    def ticked(self, inputs: Input) -> None:
        self._recorder.record(inputs)

    def ended(self, match: int) -> None:
        self._recorder.finish(match)

    def close(self) -> None:
        self._recorder.close()


class Episodes:
    def __init__(
        self,
        game: Game,
        count: int,
        seats: Sequence[int] | None,
        *,
        bots: Folder,
        settings: Component | None,
        repeat: int,
        discrete: bool | ArrayLike,
        max_episode_steps: int | None,
        render_mode: str | None,
        record: Folder | None,
        threads: int = 1,
        restart_at_once: bool = False,
    ) -> None:
        if not isinstance(game, Game):
            raise EcsError(f"an environment needs an ecs.Game, such as HOOPS, not {game!r:.60}")
        count, repeat = check_count("matches", count), check_count("repeat", repeat)
        threads = check_count("threads", threads)
        limit = SEEDS if max_episode_steps is None else max_episode_steps
        every = range(game.seats)
        self.seats = list(every if seats is None else np.atleast_1d(seats).tolist())
        if not self.seats or len(set(self.seats) & set(every)) < len(self.seats):
            raise EcsError(f"seats must be some of {list(every)}, each once, not {seats!r}")
        if render_mode not in (None, *RENDER_MODES):
            raise EcsError(f"render_mode is 'rgb_array' or None, not {render_mode!r}")
        if settings is not None and type(settings) is not game.settings:
            raise EcsError(
                f"{game.name} takes a {game.settings.__name__} as settings: {settings!r}"
            )
        self.game, self._controls = game, Actions(game)
        self.menu = None if discrete is False else Menu(self._controls, discrete)
        self.actions = self.menu or self._controls
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": game.tick_rate / repeat}
        self._render_mode = render_mode
        self._pictures: Pictures | None = None

        sample = sample_world(game)
        self._width = observations(game, sample, self.seats[0]).shape[1]
        score = game.results(sample).score
        self._score_type = score.dtype
        setting = Setting(
            game=game,
            learners=self.seats,
            new_bots=with_bots(game, [fspath(bots)]).new_bots,
            settings=game.settings() if settings is None else settings,
            repeat=repeat,
            most_steps=check_count("max_episode_steps", limit),
            menu=self.menu.actions if self.menu else None,
            new_listener=None if record is None else partial(Replays, game, Path(record)),
            sides=score.shape[1],
            observation_width=self._width,
        )
        self.batch = Batch(setting, count, threads, at_once=restart_at_once)

    def observation_space(self) -> Box:
        return Box(-np.inf, np.inf, (self._width,), np.float32)

    def action_space(self) -> Space[Any]:
        if self.menu:
            return Discrete(len(self.menu.actions))
        low, high = self._controls.low, self._controls.high
        if self._controls.whole:
            return MultiDiscrete(high - low + 1, start=low)
        return Box(low, high, dtype=np.float64)

    def reset(self, seeds: Sequence[int | None], chosen: Array | None = None) -> Array:
        """Begin new episodes in the chosen slots, or in all. Return every learner's observations.

        Where there is no seed, the slot's last one gives the next.
        """
        chosen = np.ones(len(seeds), np.bool_) if chosen is None else chosen
        started, words = self.batch.started, np.full(len(seeds), PLAY_ON)
        if not (started or chosen.all()):
            raise EcsError("the first reset() must be of every match")
        for slot in np.flatnonzero(chosen).tolist():
            seed = seeds[slot]
            if seed is None:
                seed = NEXT_SEED if started else secrets.randbelow(SEEDS)
            elif not isinstance(seed, int | np.integer) or not 0 <= seed < SEEDS:
                raise EcsError(f"a seed is a whole number from 0 to 2**63 - 1, not {seed!r}")
            words[slot] = seed
        return self.batch.reset(words)

    def step(self, actions: ArrayLike, *rows: int) -> Step:
        """Play an action for each learner of each slot. `rows` is their shape, less controls."""
        shaped = self.actions.shaped(actions, *rows)
        step = self.batch.step(np.ascontiguousarray(shaped, np.float64))
        if step is None:
            self.actions.checked(actions, *rows)  # C has found a bad one, and this names it.
        assert step
        return step

    def scores(self, step: Step) -> Array:
        """Return a step's scores in the type that the game gives them."""
        return step.scores.astype(self._score_type, copy=False)

    def last_info(self, step: Step) -> dict[str, Any]:
        """Return what is told of the one slot's episode, if that has just ended."""
        if not self.batch.ended_count:
            return {}
        seed, winner = int(step.seeds[0]), int(step.winners[0])
        return {"seed": seed, "score": self.scores(step)[0], "winner": winner}

    def pictures(self) -> list[Array] | None:
        """Return a picture of each slot's match, if a render mode was asked for."""
        if self._render_mode is None:
            return None
        matches = self.batch.matches()
        if self._pictures is None:
            from games.learning.pictures import Pictures

            self._pictures = Pictures(self.game, self.seats)
        return [self._pictures.of(world, match) for world, match in matches]

    def close(self) -> None:
        self.batch.close()
        if self._pictures:
            self._pictures.close()
            self._pictures = None
