"""Passes, and calls for the ball."""

from dataclasses import dataclass

from ecs import OneMatch, rule
from systems.basketball.components import (
    NOBODY,
    PASS,
    Action,
    Ball,
    Intent,
    Player,
    Tally,
    one_more,
    style_of,
)
from systems.basketball.events import Passed
from systems.basketball.possession import aim_of, holder_to, let_go
from systems.movement import Position


@dataclass(frozen=True)
class PassTuning:
    height: float
    speed: float
    rise: float
    gravity: float


@rule
def call_for_ball(player: Player, intent: Intent, call_ticks: int) -> None:
    """The pass button calls for the ball. The call lasts a while, or until the next pass."""
    player.calling = call_ticks if intent.action & Action.CALL else max(player.calling - 1, 0)


@rule
def pass_ball(match: OneMatch, by_style: tuple[PassTuning, PassTuning]) -> None:
    """The holder throws along their aim, from a little above the feet."""
    who, tuning = holder_to(match, Action.PASS), by_style[style_of(match)]
    if who == NOBODY:
        return
    tally, at = match.player(who, Tally, Position)
    _, ball_at = match.single(Ball, Position)
    ball_at.xyz = at.xyz
    ball_at.xyz[2] += tuning.height
    vx, vy = aim_of(match, who) * tuning.speed
    let_go(match, PASS, (vx, vy, tuning.rise), tuning.gravity)
    for (player,) in match.query(Player):
        player.calling = 0
    tally.passes = one_more(tally.passes)
    match.emit(Passed(player=who))
