"""Bots, which play through the inputs that a person has.

They keep no memory. What looks like a plan is a roll that stays the same for a possession or a
few seconds, so a bot can take over a seat at any tick.
"""

from ecs import BOT, BOT_LEVELS, Bots, OneMatch, bot
from games.hoops.bots import attack, chase, defence
from games.hoops.bots.sight import Move, Sight, look
from games.hoops.constants import AIM_STEPS, STICK_STEPS
from games.hoops.controls import HoopsInput
from systems.basketball.components import MAKE, MISS, NOBODY, TEAM, Ball, Scoreboard
from systems.basketball.plane import length
from systems.basketball.possession import in_play

__all__: list[str] = []

ARRIVED = 3.0
BRAKING = 9.0
"""The distance from its goal at which a bot lets up on the stick."""


def make_bots(level: str) -> Bots:
    return play.using(rank=BOT_LEVELS.index(level))


@bot
def play(match: OneMatch, seat: int, rank: int) -> HoopsInput:
    """Choose a move, and press what makes it."""
    if not in_play(match):
        return HoopsInput(occupant=BOT)
    see = look(match, seat, rank)
    move = _choose(match, see)
    way = move.goal - see.me.at
    away = length(way)
    power = see.skill.speed * STICK_STEPS / max(away, BRAKING) if away > ARRIVED else 0
    return HoopsInput(
        occupant=BOT,
        move_x=round(way[0] * power),
        move_y=round(way[1] * power),
        aim_x=round(move.aim[0] * AIM_STEPS),
        aim_y=round(move.aim[1] * AIM_STEPS),
        jump=move.jump,
        shoot=move.shoot,
        throw=move.throw,
    )


def _choose(match: OneMatch, see: Sight) -> Move:
    ball, possession = match.single(Ball), match.single(Scoreboard).possession
    if ball.holder == see.me.who:
        return attack.lead(match, see)
    if ball.state in (MAKE, MISS):  # Bots treat the two alike: they cannot see the roll.
        return Move(chase.box_out(match, see))
    leaps = chase.leaps(match, see)
    if chase.fetches(match, see):
        return Move(chase.meeting_point(match, see.me), jump=leaps)
    if possession == NOBODY:
        return Move(see.me.at, jump=leaps)
    if possession == TEAM[see.me.who]:
        return Move(attack.open_spot(match, see), jump=leaps)
    return Move(defence.guarding_spot(match, see), jump=leaps, shoot=defence.swipes(match, see))
