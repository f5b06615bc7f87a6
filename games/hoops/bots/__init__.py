"""Bots that play every seat of every match at once, through the inputs that a person has.

They keep no memory. What looks like a plan is a roll that stays the same for a possession or a
few seconds, so a bot can take over a seat at any tick.
"""

import numpy as np

from ecs import BOT, BOT_LEVELS, Array, Bots, World
from games.hoops.bots import attack, chase, defence
from games.hoops.bots.sight import Sight
from games.hoops.constants import AIM_STEPS, STICK_STEPS
from games.hoops.controls import HoopsInput
from systems.basketball.plane import direction, length

__all__: list[str] = []

ARRIVED = 3.0
BRAKING = 9.0
"""The distance from its goal at which a bot lets up on the stick."""


def make_bots(level: str) -> Bots:
    rank = BOT_LEVELS.index(level)
    return lambda world: decide(world, rank)


def decide(world: World, rank: int) -> HoopsInput:
    """Return every seat's input. Each later role overrides the earlier ones where it applies."""
    moves = HoopsInput.blank(len(world.matches), 4)
    if not len(world.matches):
        return moves
    see = Sight(world, rank)
    attack.get_open(see)
    defence.guard(see)
    chase.go_for_ball(see)
    attack.lead(see)

    dx, dy = see.goal_x - see.x, see.goal_y - see.y
    away = length(dx, dy)
    going = (away > ARRIVED) & see.playing[:, None]
    power = going * see.skill.speed * STICK_STEPS / np.where(away > BRAKING, away, BRAKING)
    aim_x, aim_y = direction(see.aim_x, see.aim_y)
    by_player: dict[str, Array] = {
        "move_x": np.rint(dx * power),
        "move_y": np.rint(dy * power),
        "aim_x": np.rint(aim_x * AIM_STEPS) * see.holding,
        "aim_y": np.rint(aim_y * AIM_STEPS) * see.holding,
        "jump": see.jump,
        "shoot": see.shoot,
        "throw": see.throw,
    }
    seats = np.arange(len(world.matches))[:, None], see.player.seat
    for name, column in by_player.items():
        getattr(moves, name)[seats] = column
    moves.occupant = BOT
    return moves
