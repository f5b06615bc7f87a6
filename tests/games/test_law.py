"""Each built-in game, alone and in a world large enough to take every path that goes by size."""

from pathlib import Path

import numpy as np
import pytest

from games.catalog import find_game

COINS = str(Path(__file__).parents[2] / "examples" / "coins.py")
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


@pytest.mark.parametrize("name", ["hoops", "pong", "breaker", COINS], ids=lambda n: Path(n).stem)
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
