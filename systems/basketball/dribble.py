"""Where a held ball is: beside its holder, dribbled or carried."""

from dataclasses import dataclass

from ecs import OneMatch, rule
from systems.basketball.components import HELD, Ball, Player
from systems.basketball.events import Bounced
from systems.basketball.plane import length
from systems.basketball.possession import aim_of
from systems.movement import Gravity, Position, Velocity


@dataclass(frozen=True)
class DribbleTuning:
    """Where a held ball sits beside its holder, and how it bounces. Speeds are per tick."""

    offset_x: float
    offset_y: float
    carry_height: float
    start_height: float
    bounce_speed: float
    gravity: float
    gravity_per_speed: float
    """Added to gravity for each unit a second that the holder runs, to quicken the dribble."""


@rule
def hold_ball(match: OneMatch, tuning: DribbleTuning) -> None:
    """Keep a held ball on the side that its holder aims at."""
    ball, ball_at, flight = match.single(Ball, Position, Velocity)
    if ball.state != HELD:
        return
    _, at, velocity = match.player(ball.holder, Player, Position, Velocity)
    aim = aim_of(match, ball.holder)
    ball_at.xyz[0] = at.xyz[0] + tuning.offset_x * aim[0]
    ball_at.xyz[1] = at.xyz[1] + tuning.offset_y * aim[1]
    # The ball takes its holder's speed, which spins it; its place is set anew each tick.
    flight.xyz[:2] = velocity.xyz[:2]


@rule
def dribble(match: OneMatch, tuning: DribbleTuning) -> None:
    """Bounce a held ball while its holder stands and may dribble. Otherwise it is carried."""
    ball, ball_at, flight, gravity = match.single(Ball, Position, Velocity, Gravity)
    if ball.state != HELD:
        return
    holder, at, velocity = match.player(ball.holder, Player, Position, Velocity)
    standing = at.xyz[2] == 0
    holder.planted = standing and ball.gathered
    if ball.gathered or not standing or holder.faking > 0:
        ball.dribbling = False
        ball_at.xyz[2] = at.xyz[2] + tuning.carry_height
        flight.xyz[2] = gravity.pull = 0
        return
    gravity.pull = tuning.gravity + tuning.gravity_per_speed * length(velocity.xyz)
    if not ball.dribbling:
        ball.dribbling = True
        ball_at.xyz[2], flight.xyz[2] = tuning.start_height, 0
    elif ball_at.xyz[2] <= 0:
        ball_at.xyz[2], flight.xyz[2] = 0, tuning.bounce_speed
        match.emit(Bounced(speed=tuning.bounce_speed))
