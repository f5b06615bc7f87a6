"""`backcourt synctest`: play with a rollback on every tick, and compare."""

from itertools import count

import ecs
from games.cli.arguments import Count, Seed
from games.cli.catalog import find_game
from games.cli.errors import UsageError
from games.cli.terminal import progress


def synctest(game: str, /, *, ticks: Count = 2000, seed: Seed = 0) -> None:
    """Check that a game survives rollback.

    Args:
        game: An installed game's name, or a Python file.
        ticks: How many ticks to play. After each, the last 8 are played again and compared.
        seed: The match's seed.
    """
    chosen, played = find_game(game), count(1)
    with progress(f"Rolling back {chosen.name}", ticks) as show:
        desync = ecs.synctest(chosen, ticks, seed=seed, on_tick=lambda: show(next(played)))
    if desync:
        raise UsageError(
            f"{chosen.name} fails: tick {desync.tick} had checksum {desync.expected:016x}, and "
            f"{desync.found:016x} after a rollback; a system keeps state outside its components"
        )
    print(f"{chosen.name}: {ticks:,} ticks came out the same after every rollback")
