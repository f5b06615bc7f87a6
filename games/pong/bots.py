"""Bots for both seats of every match. They react late and aim badly, or they would never miss.

They keep no memory, and read nothing that is not broadcast but the seed, so they can play online.
A bot's error is a roll that stays the same until the ball is next returned.
"""

from typing import NamedTuple

import numpy as np

from ecs import BOT, Bots, Match, World, roll
from games.pong import constants as c
from games.pong.components import Ball, Paddle, Play, PongInput
from games.pong.constants import Phase
from systems import clamp


class Skill(NamedTuple):
    reaction: int
    """Ticks from the ball being served or returned until the bot goes to meet it."""
    speed: float
    error: float
    """The most by which it misjudges a ball at 45 degrees. A steeper one is harder."""


SKILLS = {
    "easy": Skill(reaction=16, speed=0.022, error=0.24),
    "normal": Skill(reaction=12, speed=0.032, error=0.185),
    "hard": Skill(reaction=8, speed=0.045, error=0.145),
}
LEVEL_ERROR_SHARE = 0.75
"""The share of a bot's `error` that it still makes on a level ball."""
CHASE_GAIN, RECENTRE_GAIN = 0.22, 0.03
"""The share of the way that a bot goes in a tick: to the ball, and back to the centre."""
FACES = np.array(c.FACES)
SEATS = np.arange(2)


def make_bots(level: str) -> Bots:
    return lambda world: decide(world, SKILLS[level])


def decide(world: World, skill: Skill) -> PongInput:
    match, ball, play = world.per_match(Match, Ball, Play)
    (paddle,) = world.grid(Paddle)
    x, y, vx, vy = (column[:, None] for column in (ball.x, ball.y, ball.vx, ball.vy))

    ticks_left = (FACES - x) / vx
    ticks_flown = (x - np.where(play.rally[:, None] > 0, FACES[::-1], c.CENTRE)) / vx
    coming = (play.phase == Phase.PLAYING.value)[:, None] & ((FACES - c.CENTRE) * vx > 0)
    chasing = coming & (ticks_flown >= skill.reaction)

    laps = (y + vy * ticks_left) / 2
    landing = 1 - 2 * np.abs(laps - np.floor(laps) - 0.5)
    point = paddle.score[:, 0] * np.int64(c.WINNING_SCORE) + paddle.score[:, 1]
    draws = roll(match.seed[:, None], play.rally[:, None], "aim", np.arange(4), point[:, None])
    difficulty = LEVEL_ERROR_SHARE + (1 - LEVEL_ERROR_SHARE) * np.abs(vy / vx)
    goal = landing + (draws[:, :2] - draws[:, 2:]) * difficulty * skill.error

    step = np.where(chasing, (goal - paddle.y) * CHASE_GAIN, (c.CENTRE - paddle.y) * RECENTRE_GAIN)
    moves = PongInput.blank(len(x), 2)
    moves.dy, moves.occupant = clamp(step, -skill.speed, skill.speed), BOT
    return moves
