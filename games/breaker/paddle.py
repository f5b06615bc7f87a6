"""The paddle: how a player moves it, and how it steers the ball."""

import numpy as np

from ecs import World, system
from games.breaker import constants as c
from games.breaker.arithmetic import clamp_abs
from games.breaker.components import Ball, BreakerInput, Paddle, Progress, Tally
from games.breaker.constants import Channel
from games.breaker.levels import SPEEDS
from systems import Position, Velocity
from systems.collision import Hit


@system(writes=[Velocity])
def drive_paddle(world: World) -> None:
    """Set the speed at which the paddle follows the pointer or the stick, short of the walls."""
    (controls,) = world.per_match(BreakerInput)
    _, at, velocity = world.per_match(Paddle, Position, Velocity)
    x, speed = at.xyz[:, 0], velocity.xyz[:, 0]
    to_pointer = (controls.pointer / c.POINTER_STEPS - x) * c.TICK_RATE
    by_stick = speed + (controls.stick / c.STICK_STEPS * c.STICK_SPEED - speed) * c.STICK_RESPONSE
    wanted = np.where(controls.pointing, clamp_abs(to_pointer, c.POINTER_SPEED), by_stick)
    goal = clamp_abs(x + wanted / c.TICK_RATE, c.PADDLE_TRAVEL)
    velocity.xyz[:, 0] = (goal - x) * c.TICK_RATE


@system(writes=[Velocity, Progress, Tally])
def steer(world: World) -> None:
    """Send a ball that lands on the paddle back up: the further from its middle, the wider."""
    hits = world.events(Hit).between(Channel.PADDLE, Channel.BALL)
    if not len(hits):
        return
    _, paddle = world.per_match(Paddle, Position)
    _, ball, velocity = world.per_match(Ball, Position, Velocity)
    progress, tally = world.per_match(Progress, Tally)
    progress.idle[hits.match] = 0

    # The normal points from the paddle to the ball, so on the paddle's top it points up.
    match = hits.match[(hits.normal[:, 1] > 0) & (velocity.xyz[hits.match, 1] < 0)]
    off_middle = (ball.xyz[match, 0] - paddle.xyz[match, 0]) / c.PADDLE_REACH
    slope = off_middle * c.WIDEST_SLOPE
    upward = SPEEDS[progress.level[match] - 1] / np.sqrt(1 + slope * slope)
    velocity.xyz[match, 0] = upward * slope
    velocity.xyz[match, 1] = upward
    progress.streak[match] = 0
    tally.returns[match] += 1
