"""How the sides of `sim --bots` fared, with margins of error at 95% confidence."""

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import Any

Z = statistics.NormalDist().inv_cdf(0.975)


def wilson_interval(wins: int, count: int) -> tuple[float, float]:
    """Return the Wilson interval of a win rate, which holds even at no wins and at all wins."""
    middle = wins + Z * Z / 2
    spread = Z * math.sqrt(wins * (count - wins) / count + Z * Z / 4)
    return max((middle - spread) / (count + Z * Z), 0), min((middle + spread) / (count + Z * Z), 1)


def standings(names: Sequence[str], matches: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    sides, count = [], len(matches)
    for side, name in enumerate(names):
        wins = sum(match["winner"] == side + 1 for match in matches)
        scores = [match["score"][side] for match in matches]
        margin = Z * statistics.stdev(scores) / math.sqrt(count) if count > 1 else None
        sides.append(
            {
                "bots": name,
                "wins": wins,
                "win_interval": wilson_interval(wins, count),
                "mean_score": statistics.fmean(scores),
                "score_margin": margin,
            }
        )
    return sides


def describe(sides: Sequence[dict[str, Any]], count: int) -> Iterator[str]:
    for number, side in enumerate(sides, 1):
        low, high = side["win_interval"]
        yield (
            f"Side {number}, {side['bots']}: won {side['wins'] / count:.1%} ({low:.1%} to "
            f"{high:.1%}), and scored {side['mean_score']:,.1f} ± {side['score_margin']:,.1f}."
        )
    yield "The margins are for 95% confidence."
