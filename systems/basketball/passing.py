"""Passes, and calls for the ball."""

from dataclasses import dataclass

from ecs import OneMatch, rule
from systems.basketball.components import (
    NOBODY,
    PASS,
    Ball,
    Intent,
    Player,
    Tally,
    one_more,
    style_of,
)
from systems.basketball.events import Passed
from systems.basketball.plane import direction, vector
from systems.basketball.possession import holder_in_play, let_go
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
    player.calling = call_ticks if intent.throw else max(player.calling - 1, 0)


@rule
def pass_ball(match: OneMatch, by_style: tuple[PassTuning, PassTuning]) -> None:
    """The holder throws along their aim, from a little above the feet."""
    who, tuning = holder_in_play(match), by_style[style_of(match)]
    if who == NOBODY or not match.player(who, Intent).throw:
        return
    intent, tally, at = match.player(who, Intent, Tally, Position)
    _, ball_at = match.single(Ball, Position)
    ball_at.xyz = at.xyz
    ball_at.xyz[2] += tuning.height
    vx, vy = direction(vector(intent.aim_x, intent.aim_y)) * tuning.speed
    let_go(match, PASS, (vx, vy, tuning.rise), tuning.gravity)
    for (player,) in match.query(Player):
        player.calling = 0
    tally.passes = one_more(tally.passes)
    match.emit(Passed(player=who))
