"""Gymnasium's API for one environment."""

from typing import Any

import gymnasium
from gymnasium.utils import EzPickle
from numpy.typing import ArrayLike

from ecs import Array, Component, EcsError, Game
from games.learning.episodes import RENDER_MODES, Episodes, Folder

Info = dict[str, Any]


class Env(gymnasium.Env[Array, Any], EzPickle):
    """One match, with a learner in `seat` and bots in the others."""

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(
        self,
        game: Game,
        *,
        seat: int = 0,
        bots: Folder = "normal",
        settings: Component | None = None,
        repeat: int = 1,
        discrete: bool | ArrayLike = False,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        record: Folder | None = None,
    ) -> None:
        options: dict[str, Any] = {
            "bots": bots,
            "settings": settings,
            "repeat": repeat,
            "discrete": discrete,
            "max_episode_steps": max_episode_steps,
            "render_mode": render_mode,
            "record": record,
        }
        EzPickle.__init__(self, game, seat=seat, **options)
        if seat not in range(getattr(game, "seats", 1)):
            raise EcsError(f"seat must be one of {list(range(game.seats))}, not {seat!r}")
        self._episodes = episodes = Episodes(game, 1, [seat], **options)
        self.metadata, self.render_mode = episodes.metadata, render_mode
        self.menu = episodes.menu.actions if episodes.menu else None
        self.observation_space = episodes.observation_space()
        self.action_space = episodes.action_space()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        seen = self._episodes.reset([seed])
        super().reset(seed=None if seed is None else int(seed))
        return seen[0], {"seed": int(self._episodes.batch.seeds[0])}

    def step(self, action: ArrayLike) -> tuple[Array, float, bool, bool, Info]:
        episodes = self._episodes
        if episodes.batch.ended_count:
            raise EcsError("the episode has ended; call reset() first")
        step = episodes.step(action)
        ends = step.terminated.item(), step.truncated.item()
        return step.observations[0], step.rewards.item(), *ends, episodes.last_info(step)

    def render(self) -> Any:
        pictures = self._episodes.pictures()
        return pictures[0] if pictures else None

    def close(self) -> None:
        self._episodes.close()
