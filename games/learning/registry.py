"""Ids for `gymnasium.make` and `gymnasium.make_vec`."""

import re
from typing import Any

import gymnasium

from ecs import Game
from games.catalog import find_game, installed
from games.learning.single import Env
from games.learning.vector import VectorEnv


def register(id: str, game: Game | str, **options: Any) -> None:
    """Give a game, or the name of an installed one, an id. `options` are its environment's."""
    gymnasium.register(
        id,
        entry_point=f"{__name__}:make",
        vector_entry_point=f"{__name__}:make_vector",
        max_episode_steps=options.pop("max_episode_steps", None),
        kwargs={"game": game, **options},
    )


def register_installed() -> None:
    """No game is imported until an environment of it is made."""
    for name in installed():
        register(f"backcourt/{re.sub(r'[^A-Za-z0-9]', '', name.title())}-v0", name)


def make(game: Game | str, **options: Any) -> Env:
    return Env(_found(game), **options)


def make_vector(game: Game | str, num_envs: int, seat: int = 0, **options: Any) -> VectorEnv:
    return VectorEnv(_found(game), num_envs, seats=[seat], **options)


def _found(game: Game | str) -> Game:
    return find_game(game) if isinstance(game, str) else game
