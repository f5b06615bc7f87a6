"""Swiping at the ball."""

from dataclasses import dataclass

from ecs import UNSTAMPED, OneMatch, rule
from systems.basketball.components import (
    HELD,
    NOBODY,
    TEAM,
    Ball,
    Intent,
    Player,
    Tally,
    one_more,
    style_of,
)
from systems.basketball.events import Stole, Swiped
from systems.basketball.plane import distance
from systems.basketball.possession import give_ball, in_play
from systems.movement import Position


@dataclass(frozen=True)
class StealTuning:
    reach: float
    reach_up: float
    chance: float
    cooldown_ticks: int
    immune_ticks: int
    """Ticks for which a ball that has just been caught is safe."""


@rule
def steal(match: OneMatch, by_style: tuple[StealTuning, StealTuning]) -> None:
    """The shoot button, without the ball, swipes at it: a roll decides, and there is a cooldown.

    A swipe that is only predicted fails. If two succeed at once, the lower roll gets the ball.
    """
    holder, tuning = match.single(Ball).holder, by_style[style_of(match)]
    thief, to_beat = NOBODY, tuning.chance
    for who, (player, intent) in enumerate(match.query(Player, Intent)):
        player.swipe_wait = max(player.swipe_wait - 1, 0)
        if intent.shoot and player.swipe_wait == 0 and who != holder and in_play(match):
            player.swipe_wait = tuning.cooldown_ticks
            match.emit(Swiped(player=who))
            luck = match.roll("steal", player.seat, intent.stamp)
            if luck < to_beat and intent.stamp != UNSTAMPED and _can_steal(match, who, tuning):
                thief, to_beat = who, luck
    if thief != NOBODY:
        tally = match.player(thief, Tally)
        tally.steals = one_more(tally.steals)
        give_ball(match, thief)
        match.emit(Stole(player=thief))


def _can_steal(match: OneMatch, who: int, tuning: StealTuning) -> bool:
    """Tell whether an opponent has the ball within a player's reach, and has not just got it."""
    ball, ball_at = match.single(Ball, Position)
    _, at = match.player(who, Player, Position)
    return (
        ball.state == HELD
        and TEAM[ball.holder] != TEAM[who]
        and match.player(ball.holder, Player).soaring == 0
        and ball.age >= tuning.immune_ticks
        and distance(at.xyz, ball_at.xyz) <= tuning.reach
        and abs(ball_at.xyz[2] - at.xyz[2]) <= tuning.reach_up
    )
