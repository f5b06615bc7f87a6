"""A bot for every match at once. It meets the ball with the part of the paddle that aims it.

It keeps no memory. Its choices are rolls that stay the same until the ball is next returned.
"""

from typing import NamedTuple

import numpy as np

from ecs import BOT, Array, Bots, Match, Member, World, roll
from games.breaker import constants as c
from games.breaker.arithmetic import clamp_abs
from games.breaker.components import Ball, BreakerInput, Paddle, Placed, Progress, Tally
from games.breaker.constants import Channel
from systems import Position, Velocity
from systems.collision import Collider


class Skill(NamedTuple):
    speed: float
    wobble: float
    """The most by which it misplaces the paddle."""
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


def make_bots(level: str) -> Bots:
    return lambda world: decide(world, SKILLS[level])


def decide(world: World, skill: Skill) -> BreakerInput:
    match, progress, tally = world.per_match(Match, Progress, Tally)
    _, ball, velocity = world.per_match(Ball, Position, Velocity)
    _, paddle = world.per_match(Paddle, Position)
    rally = tally.returns + tally.misses + tally.strays
    choice, wobble, lapse = roll(match.seed, rally, "bot", np.arange(3)[:, None])

    falling = velocity.xyz[:, 1] < 0
    landing = landing_x(ball.xyz, velocity.xyz)
    brick = chosen_brick(world, choice)
    slope = (brick[:, 0] - landing) / (brick[:, 1] - MEETING_Y)
    off_middle = clamp_abs(slope / c.WIDEST_SLOPE * c.PADDLE_REACH, SAFE_REACH)
    lapsing = lapse < skill.lapses * (progress.level - 1)
    off_middle = np.where(lapsing, np.where(landing < 0, -LAPSE_OFFSET, LAPSE_OFFSET), off_middle)
    goal = landing - off_middle + (2 * wobble - 1) * skill.wobble
    goal = np.where(falling, goal, ball.xyz[:, 0] / 2)

    x = paddle.xyz[:, 0]
    pointer = x + clamp_abs((goal - x) * np.where(falling, 0.3, 0.06), skill.speed / c.TICK_RATE)
    moves = BreakerInput.blank(len(x), 1)
    moves.pointer[:, 0] = np.rint(clamp_abs(pointer, c.PADDLE_TRAVEL) * c.POINTER_STEPS)
    moves.pointing, moves.occupant = 1, BOT
    return moves


def landing_x(at: Array, velocity: Array) -> Array:
    """Return where a falling ball will reach the paddle's height, if it meets only side walls."""
    fall = np.where(velocity[:, 1] < -0.01, -velocity[:, 1], 0.01)
    height = np.where(at[:, 1] > MEETING_Y, at[:, 1] - MEETING_Y, 0)
    laps = (at[:, 0] + velocity[:, 0] * height / fall + BALL_TRAVEL) / (4 * BALL_TRAVEL)
    folded: Array = BALL_TRAVEL - np.abs(laps - np.floor(laps) - 0.5) * (4 * BALL_TRAVEL)
    return folded


def chosen_brick(world: World, choice: Array) -> Array:
    """Return the place of one brick in each match, picked by a number from 0 to 1."""
    places = np.zeros((len(choice), 3), np.float32)
    for _, at, collider, member in world.query(Placed, Position, Collider, Member):
        (bricks,) = (collider.channel == Channel.BRICK.value).nonzero()
        counts = np.bincount(member.match[bricks], minlength=len(choice))
        (match,) = counts.nonzero()
        picked = counts.cumsum() - 1 - (choice * counts).astype(np.intp)
        places[match] = at.xyz[bricks[picked[match]]]
    return places
