"""A ball that nobody holds: boxing out under a shot, and running down rebounds and passes."""

import numpy as np

from games.hoops.bots.sight import Sight, nearer_of_team
from games.hoops.constants import CATCHING, COURT, TICK_RATE
from systems import clamp
from systems.basketball.components import HELD, LOOSE, MAKE, MISS, PASS, REBOUND, TEAM
from systems.basketball.plane import length
from systems.basketball.possession import PLAYERS

BOX_OUT = (26, 70)
"""How far in front of the hoop each team's nearer and further player waits for a rebound."""
LEAP_HEIGHT = (30, 52)


def go_for_ball(see: Sight) -> None:
    state = see.ball.state[:, None]
    if (state == HELD).all():
        return
    # Bots treat a make and a miss alike: they cannot see the roll.
    in_the_air = (state == MAKE) | (state == MISS)
    hoop = COURT.hoop_x(TEAM[see.ball.thrower])[:, None]
    inward = np.where(hoop < COURT.centre, np.float32(1), np.float32(-1))
    inside = nearer_of_team(length(see.x - hoop, see.y))
    shooters = TEAM[see.ball.thrower][:, None] == TEAM
    out = np.where(inside, *BOX_OUT) + 10 * shooters
    see.head_for(hoop + inward * out, clamp(see.y, -0.6 * out, 0.6 * out), in_the_air)

    # Where the ball will have come down to the hands.
    fall = clamp(see.ball_z - CATCHING.catch_height / 2, 0, np.inf)
    pull = clamp(see.ball_pull, 0.01, np.inf)
    ticks = (see.ball_vz + np.sqrt(see.ball_vz * see.ball_vz + 2 * pull * fall)) / pull
    seconds = ticks[:, None] / TICK_RATE
    # A pass can be met anywhere on its way, so each player makes for the point nearest to them.
    vx, vy = see.ball_vx[:, None], see.ball_vy[:, None]
    dx, dy = see.x - see.ball_x[:, None], see.y - see.ball_y[:, None]
    abreast = clamp((dx * vx + dy * vy) / (vx * vx + vy * vy + 1), 0.1, 0.6)
    seconds = np.where(state == PASS, abreast, seconds)
    x, y = see.ball_x[:, None] + vx * seconds, see.ball_y[:, None] + vy * seconds

    age = see.ball.age[:, None]
    threw = (see.ball.thrower[:, None] == PLAYERS) & (age < CATCHING.thrower_wait_ticks)
    distance = np.where(threw, np.inf, length(x - see.x, y - see.y))
    # A bot does not count on a person to fetch the ball.
    fetches = nearer_of_team(distance + 40 * see.person)
    noticed = see.attacking | (state != PASS) | (age > 4 + see.skill.reaction_seconds * TICK_RATE)
    see.head_for(x, y, fetches & noticed & ((state == LOOSE) | (state >= PASS)))

    low, high = LEAP_HEIGHT
    overhead = (see.ball_z > low) & (see.ball_z < high) & (see.ball_vz < 0.5)
    leaps = (state == REBOUND) & overhead[:, None] & (see.from_ball < CATCHING.reach * 1.5)
    see.jump |= leaps & (see.whim < see.skill.act_chance)
