"""Each built-in game, alone and in a world large enough to take every path that goes by size."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ecs import Schedule
from ecs.internal import plan_of
from games.catalog import find_game

COINS = str(Path(__file__).parents[2] / "examples" / "coins.py")
ON_COLUMNS = str(Path(__file__).parents[1] / "net" / "tally.py")
CROWD = 420
"""Enough matches that numpy, the sorts and the broadphase take their paths for many rows."""
HEAD_START, TICKS = 37, 500
SEEDS = [7, 8]


def progress(game, world, matches, inputs):
    """Return all that these matches show: state, the bots' inputs and results."""
    rows, results = world.matches.rows(matches), game.results(world)
    columns = [*vars(inputs).values(), results.score, results.winner, *results.stats.values()]
    return [
        (checksum, [column[row].tobytes() for column in columns])
        for checksum, row in zip(world.matches.checksum(matches), rows, strict=True)
    ]


def play(game, world, matches):
    """Return each match's progress at every tenth tick."""
    bots, seen = game.new_bots(), []
    for tick in range(1, TICKS + 1):
        inputs = game.step_offline(world, bots)
        if tick % 10 == 0:
            seen.append(progress(game, world, matches, inputs))
    return list(zip(*seen, strict=True))


@pytest.mark.parametrize(
    "name", ["hoops", "pong", "breaker", COINS, ON_COLUMNS], ids=lambda n: Path(n).stem
)
def test_a_match_is_the_same_alone_and_among_hundreds(name):
    game = find_game(name)
    crowd, bots = game.new_world(), game.new_bots()
    game.open(crowd, np.arange(100, 100 + CROWD))
    for _ in range(HEAD_START):
        game.step_offline(crowd, bots)
    among_others = play(game, crowd, game.open(crowd, SEEDS))

    for seed, found in zip(SEEDS, among_others, strict=True):
        alone = game.new_world()
        assert [found] == play(game, alone, game.open(alone, [seed]))


@pytest.mark.parametrize(
    ("name", "settings"), [("pong", {"speed": 0.2}), ("breaker", {"first_level": 5})]
)
def test_a_tick_is_one_call_and_the_interpreter_agrees_with_it(name, settings, monkeypatch):
    game = find_game(name)
    assert plan_of(game.schedule).whole
    worlds, bots = [game.new_world(), game.new_world()], game.new_bots()
    for world in worlds:
        game.open(world, 3, game.settings(**settings))
    inputs = [game.step_offline(worlds[0], bots) for _ in range(300)]
    assert game.results(worlds[0]).score.any()

    monkeypatch.setenv("BACKCOURT_RULES", "python")
    interpreted = replace(game, schedule=Schedule(*game.schedule.systems))
    for each in inputs:
        interpreted.step(worlds[1], each)
    assert not plan_of(interpreted.schedule).whole
    assert worlds[1].checksum() == worlds[0].checksum()
