"""Breaker's bot. It meets the ball with the part of the paddle that sends the ball to a brick.

It keeps no memory. Its choices are rolls that stay the same until the ball is next returned.
"""

import math
from typing import NamedTuple

from ecs import BOT, Array, OneMatch, bot
from games.breaker import constants as c
from games.breaker.components import Ball, BreakerInput, Paddle, Placed, Progress, Tally
from games.breaker.constants import Channel
from systems import Position, Velocity, clamp
from systems.collision import Collider


class Skill(NamedTuple):
    speed: float
    """The fastest that the bot moves the paddle, in units a second."""
    wobble: float
    """The most by which the bot misplaces the paddle."""
    lapses: float
    """The chance of misjudging a ball outright, for each level after the first."""


SKILLS = {
    "easy": Skill(speed=11, wobble=0.3, lapses=0.03),
    "normal": Skill(speed=15, wobble=0.1, lapses=0.004),
    "hard": Skill(speed=24, wobble=0.03, lapses=0),
}
MEETING_Y = c.PADDLE_Y + c.PADDLE_HALF[1] + c.BALL_RADIUS
BALL_TRAVEL = c.SIDE - c.BALL_RADIUS
SAFE_REACH = 0.85
"""The furthest from the paddle's middle that a bot chooses to meet the ball."""
LAPSE_OFFSET = 1.7
"""How far from the ball a bot puts the paddle when it misjudges outright."""
CHASE_GAIN, SHADOW_GAIN = 0.3, 0.06
"""The share of the way to its goal that a bot goes in a tick, as the ball falls or rises."""
SLOWEST_FALL = 0.01


@bot
def decide(match: OneMatch, seat: int, skill: Skill) -> BreakerInput:
    """Go to meet a falling ball, and stay half-way between a rising ball and the middle."""
    _, ball, velocity = match.single(Ball, Position, Velocity)
    _, paddle = match.single(Paddle, Position)
    x: float = paddle.xyz[0]
    longest = skill.speed / c.TICK_RATE
    if velocity.xyz[1] < 0:
        step = (_goal_x(match, skill, _landing_x(ball.xyz, velocity.xyz)) - x) * CHASE_GAIN
    else:
        step = (ball.xyz[0] / 2 - x) * SHADOW_GAIN
    pointer = clamp(x + clamp(step, -longest, longest), -c.PADDLE_TRAVEL, c.PADDLE_TRAVEL)
    return BreakerInput(occupant=BOT, pointing=1, pointer=round(pointer * c.POINTER_STEPS))


def _landing_x(at: Array, velocity: Array) -> float:
    """Return where a falling ball will reach the paddle's height, if it meets only side walls."""
    seconds = max(at[1] - MEETING_Y, 0.0) / max(-velocity[1], SLOWEST_FALL)
    laps = float(at[0] + velocity[0] * seconds + BALL_TRAVEL) / (4 * BALL_TRAVEL)
    return BALL_TRAVEL - abs(laps - math.floor(laps) - 0.5) * (4 * BALL_TRAVEL)


def _goal_x(match: OneMatch, skill: Skill, landing: float) -> float:
    """Return where to put the paddle, so that a ball that falls at `landing` leaves for a brick."""
    progress, tally = match.single(Progress, Tally)
    rally = tally.returns + tally.misses + tally.strays
    choice, wobble, lapse = (match.roll("bot", draw, tick=rally) for draw in range(3))
    if lapse < skill.lapses * (progress.level - 1):
        off_middle = -LAPSE_OFFSET if landing < 0 else LAPSE_OFFSET
    else:
        x, y = _chosen_brick(match, choice)
        slope = (x - landing) / (y - MEETING_Y)
        off_middle = clamp(slope / c.WIDEST_SLOPE * c.PADDLE_REACH, -SAFE_REACH, SAFE_REACH)
    return landing - off_middle + (2 * wobble - 1) * skill.wobble


def _chosen_brick(match: OneMatch, choice: float) -> tuple[float, float]:
    """Return the x and y of the brick that a number from 0 to 1 picks, or else of the middle."""
    pieces = match.query(Placed, Position, Collider)
    bricks = [at for _, at, collider in pieces if collider.channel == Channel.BRICK]
    if not bricks:
        return 0.0, 0.0
    x, y, _z = bricks[-1 - int(choice * len(bricks))].xyz
    return x, y
