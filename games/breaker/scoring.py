"""What is won and lost: bricks, lives and levels."""

import numpy as np

from ecs import Entity, Member, World, system
from games.breaker import constants as c
from games.breaker.arena import place_pieces
from games.breaker.arithmetic import rank_in_match
from games.breaker.ball import serve_again
from games.breaker.components import Broke, Cleared, Placed, Progress, Tally
from games.breaker.constants import Channel
from games.breaker.levels import BRICKS, LEVELS
from systems.collision import Hit, OverlapBegin


@system(writes=[Progress, Tally, Broke])
def break_bricks(world: World) -> None:
    """Destroy every brick that is hit. Each one of a streak is worth more than the last."""
    hits = world.events(Hit).between(Channel.BRICK, Channel.BALL)
    if not len(hits):
        return
    # Events name entities by serial, which is the same in every world. Commands take ids.
    bricks = world.matches.find(hits.match, hits.a)
    world.commands.despawn(bricks)

    progress, tally = world.per_match(Progress, Tally)
    streak = progress.streak[hits.match] + rank_in_match(hits.match) + 1
    world.emit(Broke(match=hits.match, piece=world.get(bricks, Placed).piece, streak=streak))
    # A match can be named twice, and `column[hits.match] += 1` would count it once.
    np.add.at(progress.score, hits.match, c.BRICK_POINTS * streak)
    broken = np.bincount(hits.match, minlength=len(world.matches))
    progress.streak += broken
    progress.bricks_left -= broken
    progress.idle[hits.match] = 0
    tally.bricks += broken
    tally.longest_streak = np.maximum(tally.longest_streak, progress.streak)


@system(writes=[Progress, Tally])
def lose_life(world: World) -> None:
    """Take a life when the ball reaches the floor. An overlap begins once, however long it is."""
    match = world.events(OverlapBegin).between(Channel.FLOOR, Channel.BALL).match
    if not len(match):
        return
    progress, tally = world.per_match(Progress, Tally)
    progress.lives[match] -= 1
    progress.over[match] = progress.lives[match] == 0
    tally.misses[match] += 1
    serve_again(progress, match)


@system(writes=[Progress, Tally, Cleared])
def clear_level(world: World) -> None:
    """When no brick is left, go on to the next level. Clearing the last wins the match."""
    progress, tally = world.per_match(Progress, Tally)
    cleared = (progress.bricks_left == 0) & ~progress.over
    if not cleared.any():
        return
    (match,) = cleared.nonzero()
    world.emit(Cleared(match=match))
    progress.score[match] += c.LIFE_POINTS * progress.lives[match].astype(np.int32)
    progress.over[match] = progress.level[match] == len(LEVELS)
    tally.levels[match] += 1
    serve_again(progress, match, c.LEVEL_WAIT)
    for _, entity, member in world.query(Placed, Entity, Member):
        world.commands.despawn(entity.id[cleared[member.match]])

    match = match[~progress.over[match]]
    levels = progress.level[match] + 1
    progress.level[match], progress.bricks_left[match] = levels, BRICKS[levels]
    place_pieces(world, world.matches.ids[match], levels)
