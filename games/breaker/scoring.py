"""What is won and lost: bricks, lives and levels."""

from ecs import Member, OneMatch, rule
from games.breaker import constants as c
from games.breaker.arena import place_pieces, remove_piece
from games.breaker.ball import serve_again
from games.breaker.components import Broke, Cleared, Placed, Progress, Tally
from games.breaker.constants import Channel
from games.breaker.levels import BRICKS, LEVELS
from systems.collision import Hit, OverlapBegin


@rule
def break_bricks(match: OneMatch, progress: Progress, tally: Tally) -> None:
    """Destroy every brick that is hit. Each brick of a streak is worth more than the last."""
    for hit in match.events(Hit).between(Channel.BRICK, Channel.BALL):
        remove_piece(match, hit.a)
        progress.streak += 1
        progress.score += c.BRICK_POINTS * progress.streak
        progress.bricks_left -= 1
        progress.idle = 0
        tally.bricks += 1
        tally.longest_streak = max(tally.longest_streak, progress.streak)
        match.emit(Broke(piece=match.get(hit.a, Placed).piece, streak=progress.streak))


@rule
def lose_life(match: OneMatch, progress: Progress, tally: Tally) -> None:
    """Take a life when the ball reaches the floor. An overlap begins once, however long it is."""
    for _ in match.events(OverlapBegin).between(Channel.FLOOR, Channel.BALL):
        progress.lives -= 1
        progress.over = progress.lives == 0
        tally.misses += 1
        serve_again(progress)


@rule
def clear_level(match: OneMatch, progress: Progress, tally: Tally) -> None:
    """When no brick is left, go on to the next level. Clearing the last level wins the match."""
    if progress.bricks_left != 0 or progress.over:
        return
    match.emit(Cleared())
    progress.score += c.LIFE_POINTS * progress.lives
    tally.levels += 1
    serve_again(progress, c.LEVEL_WAIT)
    for _, member in match.query(Placed, Member):
        remove_piece(match, member.serial)

    if progress.level == len(LEVELS):
        progress.over = True
    else:
        progress.level += 1
        progress.bricks_left = BRICKS[progress.level]
        place_pieces(match, progress.level)
