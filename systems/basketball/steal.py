"""Swiping at the ball."""

from dataclasses import dataclass

from ecs import UNSTAMPED, OneMatch, rule
from systems.basketball.components import (
    HELD,
    NOBODY,
    TEAM,
    Action,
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
    spin_chance: float = 0
    """What is added to `chance` against a holder who spins."""
    chance_per_stealing: float = 0
    reach_per_stealing: float = 0


@rule
def steal(match: OneMatch, by_style: tuple[StealTuning, StealTuning]) -> None:
    """A roll decides a swipe at the ball, and there is a cooldown.

    A swipe that is only predicted fails. If two succeed at once, the lower roll gets the ball.
    """
    tuning, thief, to_beat = by_style[style_of(match)], NOBODY, 1.0
    for who, (player, intent) in enumerate(match.query(Player, Intent)):
        player.swipe_wait = max(player.swipe_wait - 1, 0)
        if intent.action & Action.SWIPE and player.swipe_wait == 0 and in_play(match):
            player.swipe_wait = tuning.cooldown_ticks
            match.emit(Swiped(player=who))
            luck = match.roll("steal", player.seat, intent.stamp)
            if intent.stamp != UNSTAMPED and luck < min(to_beat, _chance(match, who, tuning)):
                thief, to_beat = who, luck
    if thief != NOBODY:
        tally = match.player(thief, Tally)
        tally.steals = one_more(tally.steals)
        give_ball(match, thief)
        match.emit(Stole(player=thief))


def _chance(match: OneMatch, who: int, tuning: StealTuning) -> float:
    if not _can_steal(match, who, tuning):
        return 0
    spins = match.player(match.single(Ball).holder, Player).slipping > 0
    edge = match.player(who, Player).stealing * tuning.chance_per_stealing
    return tuning.chance + edge + (tuning.spin_chance if spins else 0)


def swipe_reach(player: Player, tuning: StealTuning) -> float:
    return tuning.reach + player.stealing * tuning.reach_per_stealing


def _can_steal(match: OneMatch, who: int, tuning: StealTuning) -> bool:
    """Tell whether an opponent has the ball within a player's reach, and has not just got it."""
    ball, ball_at = match.single(Ball, Position)
    player, at = match.player(who, Player, Position)
    return (
        ball.state == HELD
        and TEAM[ball.holder] != TEAM[who]
        and match.player(ball.holder, Player).soaring == 0
        and ball.age >= tuning.immune_ticks
        and distance(at.xyz, ball_at.xyz) <= swipe_reach(player, tuning)
        and abs(ball_at.xyz[2] - at.xyz[2]) <= tuning.reach_up
    )
