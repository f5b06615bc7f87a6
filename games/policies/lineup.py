"""What `--bots` does: reads files of bots, and seats each on its side."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ecs import BOT_LEVELS, Array, Bots, EcsError, Game, Input, World
from ecs.internal import copy_seats, moves_of, observations
from games.catalog import run_file
from games.policies.interface import Actions, sample_world, seats_by_side

MOST_REPEATS = 1000


class PolicyBots:
    """A policy as `Bots`. It decides on a match's first tick, and then every `repeat` ticks."""

    def __init__(
        self,
        game: Game,
        seats: Sequence[int],
        policy: Callable[[Array], ArrayLike],
        repeat: int,
        name: str,
    ) -> None:
        self._game, self._actions, self._seats = game, Actions(game), seats
        self._policy, self._repeat, self._name = policy, repeat, name
        self._world: World | None = None
        self._ids: Array = np.empty(0, np.int64)
        self._ticks: Array = np.empty(0, np.int64)
        self._chosen: Array = np.empty((0, len(seats), len(self._actions.names)))

    def __call__(self, world: World) -> Input:
        self._follow(world)
        due = self._ticks % self._repeat == 0
        self._ticks += 1
        if due.any():
            seen = np.stack([observations(self._game, world, s)[due] for s in self._seats], 1)
            self._chosen[due] = self._decide(seen).reshape(*seen.shape[:2], -1)
        inputs = self._game.blank_inputs(world)
        for place, seat in enumerate(self._seats):
            self._actions.press(world, inputs, seat, self._chosen[:, place])
        self._actions.release(inputs, ~due)
        return inputs

    def _decide(self, seen: Array) -> Array:
        rows = seen.reshape(-1, seen.shape[-1])
        actions = self._policy(rows)
        try:
            return self._actions.checked(actions, len(rows))
        except EcsError as error:
            raise EcsError(f"the policy of {self._name}, in {self._game.name}: {error}") from None

    def _follow(self, world: World) -> None:
        """Keep each match's last action in the match's row, as matches open and close."""
        ids = world.matches.ids
        if world is self._world and np.array_equal(ids, self._ids):
            return
        ticks, chosen = np.zeros(len(ids), np.int64), np.zeros((len(ids), *self._chosen.shape[1:]))
        if world is self._world:
            _, new, old = np.intersect1d(ids, self._ids, return_indices=True)
            ticks[new], chosen[new] = self._ticks[old], self._chosen[old]
        self._world, self._ids, self._ticks, self._chosen = world, ids, ticks, chosen


def lineup_of(game: Game, given: Sequence[str]) -> list[str | None]:
    """Return the file or level that `--bots` names for each side, or None where it names none."""
    lineup: list[str | None] = [None] * len(seats_by_side(game))
    for place, text in enumerate(given, 1):
        number, equals, rest = text.partition("=")
        numbered = bool(equals) and number.isdecimal()
        side, who = (int(number), rest) if numbered else (place, text)
        if who not in BOT_LEVELS and not who.lower().endswith(".py"):
            raise EcsError(f"bots are a .py file or one of {', '.join(BOT_LEVELS)}, not {who!r}")
        if len(given) == 1 and not numbered:
            return [who] * len(lineup)
        if not 1 <= side <= len(lineup):
            raise EcsError(f"{game.name} has no side {side}; its last is side {len(lineup)}")
        if lineup[side - 1]:
            raise EcsError(f"side {side} is given both {lineup[side - 1]} and {who}")
        lineup[side - 1] = who
    return lineup


def with_bots(game: Game, given: Sequence[str]) -> Game:
    """Return a game whose bots are those that `--bots` names. Other sides keep the game's own."""
    if not given:
        return game
    seats: dict[str | None, list[int]] = {}
    for who, side in zip(lineup_of(game, given), seats_by_side(game), strict=True):
        seats.setdefault(who, []).extend(side)
    makers = [(_maker(game, who, theirs), theirs) for who, theirs in seats.items() if theirs]
    seated = replace(game, bots=partial(_together, game, makers))
    seated.step_offline(sample_world(game), seated.new_bots())  # Show mistakes before a match.
    return seated


def _maker(game: Game, who: str | None, seats: list[int]) -> Callable[[str], Bots]:
    if who is None or who in BOT_LEVELS:
        return lambda level: game.new_bots(who or level)
    names = run_file(Path(who))
    policy, bots, repeat = names.get("policy"), names.get("bots"), names.get("REPEAT", 1)
    if not (isinstance(repeat, int) and 1 <= repeat <= MOST_REPEATS):
        raise EcsError(f"{who}: REPEAT is a whole number from 1 to {MOST_REPEATS:,}")
    if callable(policy):
        return lambda level: PolicyBots(game, seats, policy, repeat, who)
    if callable(bots):
        return replace(game, name=who, bots=bots).new_bots
    raise EcsError(f"{who} must define policy(observations), or else bots(level)")


def _together(
    game: Game, makers: list[tuple[Callable[[str], Bots], list[int]]], level: str
) -> Bots:
    teams = [(make(level), seats) for make, seats in makers]
    if len(teams) == 1:
        return teams[0][0]

    def play(world: World) -> Input:
        inputs = moves_of(game, world, teams[0][0])
        for bots, seats in teams[1:]:
            copy_seats(moves_of(game, world, bots), inputs, seats)
        return inputs

    return play
