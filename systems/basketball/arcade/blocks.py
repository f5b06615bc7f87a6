"""Blocks. They go by place and timing alone, before a shot's roll, so they change no odds."""

from dataclasses import dataclass

from ecs import OneMatch, rule
from systems.basketball.arcade.dunks import dunker, to_hoop
from systems.basketball.arcade.streaks import end_streak
from systems.basketball.components import (
    NOBODY,
    REBOUND,
    RIVALS,
    Action,
    Ball,
    Player,
    Scoreboard,
    Tally,
    one_more,
)
from systems.basketball.court import Court
from systems.basketball.events import Blocked
from systems.basketball.plane import along, direction, distance
from systems.basketball.possession import give_ball, holder_to, let_go
from systems.movement import Position


@dataclass(frozen=True)
class BlockTuning:
    reach: float
    range: float
    """A shot's blocker was this near to the shooter at the take-off."""
    lowest: float
    """A blocker's feet are at least this far off the floor."""
    reach_up: float
    """A blocker's feet are no further than this below the shooter's."""
    rim_reach: float
    rim_reach_up: float
    rim_range: float
    """A dunk's blocker was this near to the hoop as the dunk or the lob set off."""
    rim_ticks: int
    """A dunk can be blocked in this many of its last ticks."""
    swat_speed: tuple[float, float]
    """A blocked ball's speed: away from the hoop, per second, and upward, per tick."""
    swat_gravity: float
    recovery_ticks: int
    """How long a blocked shooter is off balance."""


def shot_blocker(match: OneMatch, who: int, court: Court, tuning: BlockTuning) -> int:
    """Return the defender who is up in front of the holder, and would block a shot, or NOBODY."""
    _, at = match.player(who, Player, Position)
    for rival in RIVALS[who]:
        defender, rival_at = match.player(rival, Player, Position)
        high = rival_at.xyz[2] >= max(tuning.lowest, at.xyz[2] - tuning.reach_up)
        in_front = along(rival_at.xyz - at.xyz, to_hoop(match, who, court)) > 0
        near = defender.room <= tuning.range and distance(rival_at.xyz, at.xyz) <= tuning.reach
        if high and in_front and near:
            return rival
    return NOBODY


@rule
def block_shot(match: OneMatch, court: Court, tuning: BlockTuning) -> None:
    """A shot is blocked by a defender who is in the air in front of it as it leaves the hand."""
    who = holder_to(match, Action.SHOOT)
    if who != NOBODY:
        blocker = shot_blocker(match, who, court, tuning)
        if blocker != NOBODY:
            _swat(match, blocker, who, court, tuning)


@rule
def block_dunk(match: OneMatch, court: Court, tuning: BlockTuning) -> None:
    """A dunk or an alley-oop is blocked by a defender who meets it at the top of a jump."""
    who = dunker(match)
    if who == NOBODY or match.player(who, Player).soaring > tuning.rim_ticks:
        return
    _, at = match.player(who, Player, Position)
    for rival in RIVALS[who]:
        defender, rival_at = match.player(rival, Player, Position)
        high = rival_at.xyz[2] >= at.xyz[2] - tuning.rim_reach_up
        if (
            high
            and defender.room <= tuning.rim_range
            and distance(rival_at.xyz, at.xyz) <= tuning.rim_reach
        ):
            _swat(match, rival, who, court, tuning)
            return


def _swat(match: OneMatch, blocker: int, shooter: int, court: Court, tuning: BlockTuning) -> None:
    """Knock the ball back over the shooter, for anyone to catch."""
    player, at = match.player(shooter, Player, Position)
    _, ball_at = match.single(Ball, Position)
    away, up = tuning.swat_speed
    vx, vy = direction(to_hoop(match, shooter, court)) * -away
    give_ball(match, shooter)
    ball_at.xyz = (at.xyz[0], at.xyz[1], at.xyz[2] + tuning.reach_up)
    let_go(match, REBOUND, (vx, vy, up), tuning.swat_gravity)
    match.single(Scoreboard).possession = NOBODY
    player.soaring, player.off_balance = 0, tuning.recovery_ticks
    end_streak(match, shooter)
    defender, tally = match.player(blocker, Player, Tally)
    defender.off_balance, tally.blocks = 0, one_more(tally.blocks)
    match.emit(Blocked(player=blocker))
