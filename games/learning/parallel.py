"""PettingZoo's parallel API."""

from collections.abc import Mapping, Sequence
from typing import Any

import pettingzoo
from gymnasium.spaces import Space
from gymnasium.utils import EzPickle
from numpy.typing import ArrayLike

from ecs import Array, Component, EcsError, Game
from games.learning.episodes import Episodes, Folder

ByAgent = dict[str, Any]


class ParallelEnv(pettingzoo.ParallelEnv[str, Array, Any], EzPickle):
    """One match, in which every seat is an agent; or those in `seats`, with bots in the others."""

    def __init__(
        self,
        game: Game,
        *,
        seats: Sequence[int] | None = None,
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
        EzPickle.__init__(self, game, seats=seats, **options)
        self._episodes = episodes = Episodes(game, 1, seats, **options)
        self.menu = episodes.menu.actions if episodes.menu else None
        self.metadata, self.render_mode = episodes.metadata | {"name": game.name}, render_mode
        self.possible_agents = agents = [f"seat_{seat}" for seat in episodes.seats]
        self.agents = []
        self.observation_spaces = {agent: episodes.observation_space() for agent in agents}
        self.action_spaces = {agent: episodes.action_space() for agent in agents}

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        seen = self._episodes.reset([seed])
        self.agents = agents = self.possible_agents.copy()
        infos = {agent: {"seed": int(self._episodes.batch.seeds[0])} for agent in agents}
        return dict(zip(agents, seen, strict=True)), infos

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        episodes, agents = self._episodes, self.agents
        if not agents:
            raise EcsError("no episode is under way; call reset() first")
        if not isinstance(actions, Mapping) or set(actions) != set(agents):
            given = list(actions) if isinstance(actions, Mapping) else actions
            raise EcsError(f"step takes an action for each of {agents}, not for {given!r:.80}")
        step = episodes.step([self._checked(each, actions[each]) for each in agents], len(agents))
        if info := episodes.last_info(step):
            self.agents = []
        return (
            dict(zip(agents, step.observations, strict=True)),
            dict(zip(agents, step.rewards.tolist(), strict=True)),
            dict.fromkeys(agents, bool(step.terminated[0])),
            dict.fromkeys(agents, bool(step.truncated[0])),
            {agent: info.copy() for agent in agents},
        )

    def _checked(self, agent: str, action: ArrayLike) -> Array:
        try:
            return self._episodes.actions.checked(action)
        except EcsError as error:
            raise EcsError(f"{agent}: {error}") from None

    def render(self) -> Array | None:
        pictures = self._episodes.pictures()
        return pictures[0] if pictures else None

    def close(self) -> None:
        self._episodes.close()
