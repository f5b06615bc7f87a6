"""Gymnasium's vector API."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from ecs import Array, Component, EcsError, Game
from ecs.internal import Step
from games.learning.episodes import Episodes, Folder

Infos = dict[str, Any]


class VectorEnv(gymnasium.vector.VectorEnv[Array, Any, Array], EzPickle):
    """Many matches, with learners in `seats` and bots in the others.

    Each learner of each match is one sub-environment: number `match * len(seats) + learner`.
    """

    def __init__(
        self,
        game: Game,
        matches: int = 1,
        *,
        seats: Sequence[int] | None = (0,),
        bots: Folder = "normal",
        settings: Component | None = None,
        repeat: int = 1,
        discrete: bool | ArrayLike = False,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        record: Folder | None = None,
        threads: int = 1,
    ) -> None:
        options: dict[str, Any] = {
            "bots": bots,
            "settings": settings,
            "repeat": repeat,
            "discrete": discrete,
            "max_episode_steps": max_episode_steps,
            "render_mode": render_mode,
            "record": record,
            "threads": threads,
        }
        EzPickle.__init__(
            self, game, matches, seats=seats, autoreset_mode=autoreset_mode, **options
        )
        self._mode = AutoresetMode(autoreset_mode)
        self._waits, at_once = (
            self._mode == AutoresetMode.DISABLED,
            self._mode == AutoresetMode.SAME_STEP,
        )
        self._episodes = episodes = Episodes(
            game, matches, seats, restart_at_once=at_once, **options
        )
        self.menu = episodes.menu.actions if episodes.menu else None
        self._matches, self._learners = int(matches), len(episodes.seats)
        self.num_envs, self.render_mode = self._matches * self._learners, render_mode
        self.metadata = episodes.metadata | {"autoreset_mode": self._mode}
        self.single_observation_space = episodes.observation_space()
        self.single_action_space = episodes.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Infos | None = None
    ) -> tuple[Array, Infos]:
        """Give match i the seed `seed + i`, or else each its own from a list."""
        episodes, chosen = self._episodes, self._chosen((options or {}).get("reset_mask"))
        if isinstance(seed, int | np.integer):
            seeds: list[Any] = [int(seed) + match for match in range(self._matches)]
        else:
            seeds = (
                [None] * self._matches if seed is None else np.array(seed, object, ndmin=1).tolist()
            )
        if len(seeds) != self._matches:
            raise EcsError(f"seed is one number, or one for each of {self._matches} matches")
        seen = episodes.reset(seeds, chosen)
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        return seen, self._by_learner({"seed": episodes.batch.seeds, "_seed": chosen.copy()})

    def _chosen(self, reset_mask: ArrayLike | None) -> Array:
        mask = np.ones(self.num_envs, np.bool_) if reset_mask is None else np.asarray(reset_mask)
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise EcsError(f"reset_mask must hold bools, in shape ({self.num_envs},)")
        chosen: Array = mask[:: self._learners]
        if (mask != chosen.repeat(self._learners)).any():
            raise EcsError("reset_mask must take all the learners of a match, or none")
        return chosen

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, Infos]:
        episodes, batch = self._episodes, self._episodes.batch
        if self._waits and batch.ended_count:
            raise EcsError(f"match {batch.ended.argmax()} has ended; reset() it, with a reset_mask")
        step = episodes.step(actions, self.num_envs)
        terminated, truncated = step.terminated, step.truncated
        infos = self._last_infos(step) if batch.ended_count else {}
        if self._learners > 1:
            terminated, truncated = (
                each.repeat(self._learners) for each in (terminated, truncated)
            )
        return step.observations, step.rewards, terminated, truncated, infos

    def _last_infos(self, step: Step) -> Infos:
        """Gymnasium gives each key a mask, under `_key`, of the sub-environments that have it."""
        ended = step.terminated | step.truncated
        infos = self._by_learner({
            "seed": step.seeds, "score": self._episodes.scores(step), "winner": step.winners,
            "_seed": ended, "_score": ended.copy(), "_winner": ended.copy(),
        })  # fmt: skip
        if step.last_observations is None:
            return infos
        mask, last = ended.repeat(self._learners), np.full(self.num_envs, None, object)
        for env, seen in zip(mask.nonzero()[0].tolist(), step.last_observations[mask], strict=True):
            last[env] = seen
        return {"final_obs": last, "_final_obs": mask, "final_info": infos, "_final_info": mask}

    def _by_learner(self, by_match: Infos) -> Infos:
        if self._learners == 1:
            return by_match
        return {name: each.repeat(self._learners, 0) for name, each in by_match.items()}

    def render(self) -> tuple[Any, ...] | None:
        pictures = self._episodes.pictures()
        if pictures is None:
            return None
        return tuple(each for each in pictures for _ in range(self._learners))

    def close_extras(self, **kwargs: Any) -> None:
        self._episodes.close()
