"""`backcourt synctest`: play with a rollback on every tick, then in a batch, and compare."""

from itertools import count

import ecs
from games.catalog import find_game
from games.cli.arguments import Count, Seed
from games.cli.terminal import progress
from games.errors import UsageError


def synctest(game: str, /, *, ticks: Count = 2000, seed: Seed = 0) -> None:
    """Check that a match comes out the same after rollbacks, and among other matches.

    Args:
        game: An installed game's name, or a Python file.
        ticks: How many ticks to play. After each, the last 8 are played again and compared.
        seed: The match's seed.
    """
    chosen, played = find_game(game), count(1)
    with progress(f"Rolling back {chosen.name}", ticks) as show:
        desync = ecs.synctest(chosen, ticks, seed=seed, on_tick=lambda: show(next(played)))
    if desync:
        raise UsageError(f"{chosen.name} fails at {desync}")
    print(f"{chosen.name}: {ticks:,} ticks came out the same after every rollback, and in a batch")
