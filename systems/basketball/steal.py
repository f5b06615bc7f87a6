"""Swiping at the ball."""

from dataclasses import dataclass

import numpy as np

from ecs import UNSTAMPED, Match, World, roll, system
from systems.basketball.components import HELD, PLAY, TEAM, Ball, Intent, Player, Scoreboard, Tally
from systems.basketball.events import Stole, Swiped
from systems.basketball.plane import length, where_true
from systems.basketball.possession import give_ball
from systems.movement import Position


@dataclass(frozen=True)
class StealTuning:
    reach: float
    reach_up: float
    chance: float
    cooldown_ticks: int
    immune_ticks: int
    """Ticks for which a ball that has just been caught is safe."""


@system(writes=[Ball, Player, Scoreboard, Tally, Swiped, Stole])
def steal(world: World, stealing: StealTuning) -> None:
    """The shoot button, without the ball, swipes at it. A swipe that is only predicted fails."""
    player, intent, tally, at = world.grid(Player, Intent, Tally, Position)
    player.swipe_wait -= player.swipe_wait > 0
    if not np.count_nonzero(intent.shoot):
        return
    ball, ball_at = world.per_match(Ball, Position)
    played, board = world.per_match(Match, Scoreboard)
    match, who = np.nonzero(intent.shoot & (player.swipe_wait == 0))
    empty_handed = (ball.holder[match] != who) & (board.phase[match] == PLAY)
    swiper = match, who = match[empty_handed], who[empty_handed]
    if not len(match):
        return
    player.swipe_wait[swiper] = stealing.cooldown_ticks
    world.emit(Swiped(match=match, player=who))

    dx, dy, dz = (ball_at.xyz[match] - at.xyz[swiper]).T
    in_reach = (length(dx, dy) <= stealing.reach) & (abs(dz) <= stealing.reach_up)
    theirs = (ball.state[match] == HELD) & (TEAM[ball.holder[match]] != TEAM[who])
    exposed = ball.age[match] >= stealing.immune_ticks
    stamp = intent.stamp[swiper]
    luck = roll(played.seed[match], played.tick[match], "steal", player.seat[swiper], stamp)
    won = where_true(in_reach & theirs & exposed & (stamp != UNSTAMPED) & (luck < stealing.chance))
    if len(won):
        # Of two teammates who succeed at once, the luckier gets the ball.
        won = won[np.argsort(luck[won], kind="stable")]
        match, first = np.unique(match[won], return_index=True)
        who = who[won[first]]
        tally.steals[match, who] += 1
        give_ball(world, match, who)
        world.emit(Stole(match=match, player=who))
