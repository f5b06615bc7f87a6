"""How much hangs on the present play, which the crowd and the music follow."""

from ecs import Array, World
from games.hoops.constants import COURT, TICK_RATE
from games.hoops.controls import MOST_POINTS
from systems import Position
from systems.basketball.components import (
    HOT_STREAK,
    LOB,
    MAKE,
    MISS,
    NOBODY,
    OVER,
    PLAY,
    Ball,
    Player,
    Scoreboard,
    Terms,
)

LATE_SECONDS = 4
"""With less than this on it, the shot clock is running out."""


def is_match_point(world: World, score: Array) -> bool:
    """Tell whether one more basket could win, or has won."""
    return bool(score.max() + MOST_POINTS >= world.resource(Terms).winning_score[0])


def seconds_to_shoot(world: World) -> float | None:
    """Return what is left on the shot clock, if it is running."""
    terms, board = world.per_match(Terms, Scoreboard)
    if board.phase[0] != PLAY or board.possession[0] == NOBODY:
        return None
    return float(terms.shot_clock_seconds[0] - board.shot_clock[0] / TICK_RATE)


def tension(world: World) -> float:
    """Return a share from 0 to 1. A make and a miss in flight are alike, so it gives none away."""
    board, (ball, at) = world.resource(Scoreboard), world.per_match(Ball, Position)
    if board.phase[0] != PLAY:
        return 0.8 if board.phase[0] == OVER else 0.25
    (player,), team = world.grid(Player), board.possession.item()
    nearness = 0 if team == NOBODY else 1 - abs(at.xyz[0, 0] - COURT.hoop_x(team)) / 220
    causes = (
        0.3 * max(nearness, 0),
        0.55 * (ball.state.item() in (MAKE, MISS, LOB) or player.soaring.any()),
        0.25 * is_match_point(world, board.score),
        0.15 * (player.streak.max() >= HOT_STREAK),
    )
    return min(0.1 + float(sum(causes)), 1)
