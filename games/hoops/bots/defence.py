"""A team without the ball: each player stays between an opponent and the hoop, and swipes."""

import numpy as np

from games.hoops.bots.sight import RIVALS, TARGET, Sight, nearer_of_team
from games.hoops.constants import COURT, STEALING
from systems import clamp
from systems.basketball.components import HELD, NOBODY
from systems.basketball.plane import direction, length

PICK_UP_RANGE = 210
"""Defenders fall back, and wait for their opponent this far from the hoop."""
BACKPEDAL = 0.24
FIRST_OPPONENT = RIVALS[:, 0]


def guard(see: Sight) -> None:
    """The defender nearer to the ball takes the attacker nearer to it; the other takes the mate."""
    defending = (see.board.possession[:, None] != NOBODY) & ~see.attacking
    on_ball = nearer_of_team(see.from_ball)
    threat = nearer_of_team(np.where(see.holding, -1, see.from_ball))
    man = FIRST_OPPONENT + (threat[:, FIRST_OPPONENT] != on_ball)
    marked = np.arange(len(man))[:, None], man
    own_hoop = TARGET[FIRST_OPPONENT]
    # A defender gives ground in time, but is late to follow a move to the side.
    x = see.x[marked] + see.vx[marked] * (BACKPEDAL - see.skill.reaction_seconds) - own_hoop
    y = see.y[marked] - see.vy[marked] * see.skill.reaction_seconds
    out = clamp(length(x, y) - see.skill.guard_distance, COURT.rim_radius, PICK_UP_RANGE)
    ux, uy = direction(x, y)
    see.head_for(own_hoop + ux * out, uy * out, defending)

    held = (see.ball.state == HELD) & (see.ball.age >= STEALING.immune_ticks)
    in_reach = held[:, None] & defending & (see.from_ball <= STEALING.reach)
    see.shoot |= in_reach & (see.player.swipe_wait == 0) & (see.whim < see.skill.swipe_chance)
