"""Pong's bots. They react late and aim badly, or they would never miss.

They keep no memory, and read nothing that is not broadcast but the seed, so they can play online.
A bot's error is a roll that stays the same until the ball is next returned.
"""

import math
from typing import NamedTuple

from ecs import BOT, OneMatch, bot
from games.pong import constants as c
from games.pong.components import Ball, Paddle, Play, PongInput
from games.pong.constants import Phase
from systems import clamp


class Skill(NamedTuple):
    reaction: int
    """Ticks from the ball being served or returned until the bot goes to meet it."""
    speed: float
    """The longest move that the bot makes in a tick."""
    error: float
    """The most by which the bot misjudges a ball at 45 degrees. A steeper ball is harder."""


SKILLS = {
    "easy": Skill(reaction=16, speed=0.022, error=0.24),
    "normal": Skill(reaction=12, speed=0.032, error=0.185),
    "hard": Skill(reaction=8, speed=0.045, error=0.145),
}
LEVEL_ERROR_SHARE = 0.75
"""The share of a bot's `error` that it still makes on a level ball."""
CHASE_GAIN, RECENTRE_GAIN = 0.22, 0.03
"""The share of the way that a bot goes in a tick: to the ball, and back to the centre."""


@bot
def decide(match: OneMatch, seat: int, skill: Skill) -> PongInput:
    """Go to meet a ball that the bot has had time to notice, or else drift back to the centre."""
    (ball, play), y = match.single(Ball, Play), match.player(seat, Paddle).y
    coming = play.phase == Phase.PLAYING and (c.FACES[seat] - c.CENTRE) * ball.vx > 0
    start_x = c.FACES[1 - seat] if play.rally > 0 else c.CENTRE
    if coming and (ball.x - start_x) / ball.vx >= skill.reaction:
        goal = _landing_y(ball, c.FACES[seat]) + _misjudgement(match, seat) * skill.error
        step = (goal - y) * CHASE_GAIN
    else:
        step = (c.CENTRE - y) * RECENTRE_GAIN
    return PongInput(occupant=BOT, dy=clamp(step, -skill.speed, skill.speed))


def _landing_y(ball: Ball, face: float) -> float:
    """Return the height at which the ball will reach a face, after any bounces on the way."""
    laps: float = (ball.y + ball.vy * ((face - ball.x) / ball.vx)) / 2
    return 1 - 2 * abs(laps - math.floor(laps) - 0.5)


def _misjudgement(match: OneMatch, seat: int) -> float:
    """Return the signed share of its skill's `error` that a bot makes until the next return."""
    ball, play = match.single(Ball, Play)
    point = match.player(0, Paddle).score * c.WINNING_SCORE + match.player(1, Paddle).score
    # The difference of two rolls is more often small than large.
    luck = match.roll("aim", seat, point, tick=play.rally)
    luck -= match.roll("aim", seat + c.SEATS, point, tick=play.rally)
    slope: float = abs(ball.vy / ball.vx)
    return luck * (LEVEL_ERROR_SHARE + (1 - LEVEL_ERROR_SHARE) * slope)
