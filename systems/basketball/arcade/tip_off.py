"""The start of a match: a countdown, in which players take their places, and then a jump ball."""

from dataclasses import dataclass

from ecs import OneMatch, rule
from systems.basketball.components import (
    COUNTDOWN,
    FORWARD,
    NOBODY,
    PLAY,
    REBOUND,
    TEAM,
    Ball,
    Player,
    Scoreboard,
)
from systems.basketball.court import Court
from systems.basketball.events import TippedOff
from systems.movement import Gravity, Position, Velocity


@dataclass(frozen=True)
class TipOffTuning:
    stand_back: float
    """How far each team keeps behind the centre line until the toss."""
    toss_speed: float
    toss_gravity: float
    toss_drift: float
    """The most speed, per second, that a toss has along either axis of the floor. Nothing else
    before the first catch takes a roll, so with a straight toss two teams that play alike would
    have the tip decided by rounding, and the same way in every match."""


@rule
def tip_off(match: OneMatch, court: Court, tuning: TipOffTuning) -> None:
    """Keep the teams in their own halves through the countdown, and then toss the ball up."""
    board = match.single(Scoreboard)
    if board.phase != COUNTDOWN:
        return
    for who, (_, at) in enumerate(match.query(Player, Position)):
        over = (at.xyz[0] - court.centre) * FORWARD[TEAM[who]] + tuning.stand_back
        at.xyz[0] -= max(over, 0) * FORWARD[TEAM[who]]
    board.phase_left -= 1
    if board.phase_left == 0:
        ball, velocity, gravity = match.single(Ball, Velocity, Gravity)
        ball.state, ball.thrower, board.phase = REBOUND, NOBODY, PLAY
        vx, vy = [(2 * match.roll("toss", axis) - 1) * tuning.toss_drift for axis in (0, 1)]
        velocity.xyz, gravity.pull = (vx, vy, tuning.toss_speed), tuning.toss_gravity
        match.emit(TippedOff())
