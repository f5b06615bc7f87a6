"""The paddle: how a player moves it, and how it steers the ball."""

import math

from ecs import OneMatch, rule
from games.breaker import constants as c
from games.breaker.components import BreakerInput, Paddle, Progress, Tally
from games.breaker.constants import Channel
from games.breaker.levels import LEVELS
from systems import Position, Velocity, clamp
from systems.collision import Hit


@rule
def drive_paddle(match: OneMatch, _: Paddle, at: Position, velocity: Velocity) -> None:
    """Set the speed at which the paddle follows the pointer or the stick, short of the walls."""
    controls, x, speed = match.single(BreakerInput), at.xyz[0], velocity.xyz[0]
    if controls.pointing:
        to_pointer = (controls.pointer / c.POINTER_STEPS - x) * c.TICK_RATE
        speed = clamp(to_pointer, -c.POINTER_SPEED, c.POINTER_SPEED)
    else:
        speed += (controls.stick / c.STICK_STEPS * c.STICK_SPEED - speed) * c.STICK_RESPONSE
    goal = clamp(x + speed / c.TICK_RATE, -c.PADDLE_TRAVEL, c.PADDLE_TRAVEL)
    velocity.xyz[0] = (goal - x) * c.TICK_RATE


@rule
def steer(match: OneMatch, progress: Progress, tally: Tally) -> None:
    """Send a ball that lands on the paddle back up: the further from its middle, the wider."""
    for hit in match.events(Hit).between(Channel.PADDLE, Channel.BALL):
        paddle, (ball, velocity) = match.get(hit.a, Position), match.get(hit.b, Position, Velocity)
        progress.idle = 0
        # The normal points from the paddle to the ball, so on the paddle's top it points up.
        if hit.normal[1] > 0 and velocity.xyz[1] < 0:
            slope = (ball.xyz[0] - paddle.xyz[0]) / c.PADDLE_REACH * c.WIDEST_SLOPE
            upward = LEVELS[progress.level - 1].speed / math.sqrt(1 + slope * slope)
            velocity.xyz[:2] = upward * slope, upward
            progress.streak = 0
            tally.returns += 1
