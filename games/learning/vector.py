"""Gymnasium's vector API."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from ecs import Array, Component, EcsError, Game
from games.learning.episodes import Episodes, Folder

Infos = dict[str, Any]


class VectorEnv(gymnasium.vector.VectorEnv[Array, Any, Array]):
    """Many matches in one world, with learners in `seats` and bots in the others.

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
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        record: Folder | None = None,
    ) -> None:
        self._mode = AutoresetMode(autoreset_mode)
        self._episodes = episodes = Episodes(
            game,
            matches,
            seats,
            bots=bots,
            settings=settings,
            repeat=repeat,
            max_episode_steps=max_episode_steps,
            render_mode=render_mode,
            record=record,
        )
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
        slots = np.flatnonzero(chosen)
        episodes.restart(slots, [seeds[slot] for slot in slots])
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        return episodes.observe().reshape(self.num_envs, -1), self._infos(
            chosen, seed=episodes.seeds
        )

    def _chosen(self, reset_mask: ArrayLike | None) -> Array:
        mask = np.ones(self.num_envs, np.bool_) if reset_mask is None else np.asarray(reset_mask)
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise EcsError(f"reset_mask must hold bools, in shape ({self.num_envs},)")
        chosen: Array = mask[:: self._learners]
        if (mask != chosen.repeat(self._learners)).any():
            raise EcsError("reset_mask must take all the learners of a match, or none")
        return chosen

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, Infos]:
        episodes, learners = self._episodes, self._learners
        checked = episodes.actions.checked(actions, self.num_envs)
        (waiting,) = episodes.ended.nonzero()
        if len(waiting) and self._mode == AutoresetMode.DISABLED:
            raise EcsError(f"match {waiting[0]} has ended; reset() it, with a reset_mask")
        step = episodes.step(checked.reshape(self._matches, learners, -1), waiting)
        seen, infos = step.observations.reshape(self.num_envs, -1), {}
        if episodes.ended.any():
            ended = episodes.ended.copy()
            infos = self._infos(ended, seed=episodes.seeds, score=step.score, winner=step.winner)
            if self._mode == AutoresetMode.SAME_STEP:
                infos = self._restart_now(ended, seen, infos)
        terminated, truncated = step.terminated.repeat(learners), step.truncated.repeat(learners)
        return seen, step.rewards.ravel(), terminated, truncated, infos

    def _restart_now(self, ended: Array, seen: Array, infos: Infos) -> Infos:
        """Put new episodes' first observations in `seen`, and return the last ones as infos."""
        mask, last = ended.repeat(self._learners), np.full(self.num_envs, None, object)
        for env in mask.nonzero()[0]:
            last[env] = seen[env].copy()
        (slots,) = ended.nonzero()
        self._episodes.restart(slots)
        seen[mask] = self._episodes.observe(slots).reshape(-1, seen.shape[1])
        return {"final_obs": last, "_final_obs": mask, "final_info": infos, "_final_info": mask}

    def _infos(self, matches: Array, **columns: Array) -> Infos:
        """Gymnasium gives each key a mask, under `_key`, of the sub-environments that have it."""
        infos = {name: each.repeat(self._learners, 0) for name, each in columns.items()}
        return infos | {f"_{name}": matches.repeat(self._learners) for name in columns}

    def render(self) -> tuple[Any, ...] | None:
        pictures = self._episodes.pictures()
        if pictures is None:
            return None
        return tuple(each for each in pictures for _ in range(self._learners))

    def close_extras(self, **kwargs: Any) -> None:
        self._episodes.close()
