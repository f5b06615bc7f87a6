"""Bots, which play through the inputs that a person has.

They keep no memory. What looks like a plan is a roll that stays the same for a possession or a
few seconds, so a bot can take over a seat at any tick. What they learn of the other team,
in `scouting`, is in the match's own state.
"""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from ecs import BOT, Bots, Input, Match, OneMatch, World, bot
from games.hoops.bots import arcade_attack, arcade_defence, attack, chase, defence, safety
from games.hoops.bots.ladder import LADDER, Rung
from games.hoops.bots.sight import Move, Sight, look
from games.hoops.bots.skills import ARCADE_SKILLS, CLASSIC_SKILLS, Skill
from games.hoops.characters import NUMBERS, Pick
from games.hoops.constants import AIM_STEPS, COURT, STICK_STEPS, TIP_OFF
from games.hoops.controls import HoopsInput
from systems.basketball.components import (
    ARCADE,
    COUNTDOWN,
    FORWARD,
    MAKE,
    MISS,
    NOBODY,
    PLAY,
    TEAM,
    Ball,
    Player,
    Scoreboard,
)
from systems.basketball.plane import length, vector

__all__: list[str] = []

ARRIVED = 3.0
BRAKING = 9.0
"""The distance from its goal at which a bot lets up on the stick."""


@bot
def play(match: OneMatch, seat: int, by_style: tuple[Skill, Skill]) -> HoopsInput:
    """Choose a move, and press what makes it."""
    board = match.single(Scoreboard)
    if board.phase not in (PLAY, COUNTDOWN):
        return HoopsInput(occupant=BOT)
    see = look(match, seat, by_style)
    if match.player(see.me.who, Player).benched:
        return HoopsInput(occupant=BOT)
    return press(match, see, _choose(match, see, board))


def press(match: OneMatch, see: Sight, move: Move) -> HoopsInput:
    way = move.goal - see.me.at
    away = length(way)
    speed = 1 if move.turbo else see.skill.speed
    power = speed * STICK_STEPS / max(away, BRAKING) if away > ARRIVED else 0
    return HoopsInput(
        occupant=BOT,
        move_x=round(way[0] * power),
        move_y=round(way[1] * power),
        aim_x=round(move.aim[0] * AIM_STEPS),
        aim_y=round(move.aim[1] * AIM_STEPS),
        jump=move.jump,
        shoot=move.shoot,
        throw=move.throw,
        turbo=move.turbo and match.player(see.me.who, Player).turbo > 0,
        fake=move.fake,
    )


def _choose(match: OneMatch, see: Sight, board: Scoreboard) -> Move:
    ball, possession = match.single(Ball), board.possession
    arcade = see.style == ARCADE
    if board.phase == COUNTDOWN:
        return Move(
            vector(COURT.centre - FORWARD[TEAM[see.me.who]] * TIP_OFF.stand_back, see.me.at[1])
        )
    if ball.holder == see.me.who:
        return arcade_attack.lead(match, see) if arcade else attack.lead(match, see)
    if safety.gets_back(match, see):
        return Move(vector(COURT.centre, 0))
    if ball.state in (MAKE, MISS):  # Bots treat a make and a miss alike: they cannot see the roll.
        hurries = arcade and see.skill.sprints and TEAM[ball.thrower] != TEAM[see.me.who]
        return Move(chase.box_out(match, see), turbo=hurries)
    leaps = chase.leaps(match, see)
    if chase.fetches(match, see):
        hustles = arcade and see.skill.sprints and possession == NOBODY
        return Move(chase.meeting_point(match, see.me), jump=leaps, turbo=hustles)
    if possession == NOBODY:
        return Move(see.me.at, jump=leaps)
    if arcade and possession == TEAM[see.me.who]:
        return arcade_attack.support(match, see)
    if arcade:
        return arcade_defence.guard(match, see)
    if possession == TEAM[see.me.who]:
        return Move(attack.open_spot(match, see), jump=leaps)
    spot = defence.guarding_spot(see, defence.opponent(match, see), see.skill.guard_distance)
    return Move(spot, jump=leaps, shoot=defence.swipes(match, see, see.skill.swipe_chance))


make_bots = play.using_one_of(
    {level: (skill, ARCADE_SKILLS[level]) for level, skill in CLASSIC_SKILLS.items()}
    | {rung.team: (CLASSIC_SKILLS["normal"], rung.skill) for rung in LADDER}
)
"""Makes the bots of a level, or of a team of the ladder."""


def ladder_team(rung: Rung, seats: Sequence[int]) -> Bots:
    """Return the bots of a team of the ladder, who pick its characters for some seats.

    The picks are added here, since a compiled bot that sends orders is slower for everyone.
    """
    bots = make_bots(rung.team)

    def play_as_the_team(world: World) -> Input:
        inputs = bots(world)
        if len(new := np.flatnonzero(world.per_match(Match)[0].tick == 0)):
            for seat, name in zip(seats, cycle(rung.players)):
                inputs.add_order(Pick(match=new, seat=seat, character=NUMBERS[name]))
        return inputs

    return play_as_the_team
