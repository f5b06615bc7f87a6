"""A ball that nobody holds: boxing out under a shot, and running down rebounds and passes."""

import math

from ecs import Array, OneMatch
from games.hoops.bots.sight import Athlete, Sight, is_nearer
from games.hoops.constants import CATCHING, COURT, TICK_RATE
from systems import Gravity, Position, Velocity, clamp
from systems.basketball.components import (
    ARCADE,
    FORWARD,
    LOOSE,
    NOBODY,
    PASS,
    REBOUND,
    TEAM,
    Ball,
    Scoreboard,
)
from systems.basketball.plane import along, distance, vector

BOX_OUT = ((26, 70), (12, 45))
"""By style: how far out each team's nearer and further player waits for a rebound."""
SHOOTERS_BEHIND = 10
"""How much further from the hoop the shooting team waits for a rebound than the defence."""
BOX_OUT_SPREAD = 0.6
"""How far to the side a player may wait for a rebound, as a share of their distance out."""
NOTICE_TICKS = 4
"""Ticks, plus reaction time, before a defender notices a pass."""
GAMBLE = 14
"""In Arcade, the longest run for which a defender leaves their opponent to cut off a pass."""
PERSONS_HANDICAP = 40
"""How much nearer to the ball a person must be before their bot teammate leaves it to them."""
PASS_SECONDS = (0.1, 0.6)
"""How soon and how late a bot plans to meet a pass."""
LEAP_HEIGHT = (30, 52)
LEAP_REACH = 1.5 * CATCHING.reach
TOPPING_OUT = 0.5
"""The upward speed, per tick, below which a rebound is worth a leap."""


def box_out(match: OneMatch, see: Sight) -> Array:
    """Return where to wait while a shot is in the air."""
    me, shooters = see.me, TEAM[match.single(Ball).thrower]
    inner, outer = BOX_OUT[see.style]
    mine, mates = COURT.from_hoop(shooters, me.at), COURT.from_hoop(shooters, see.mate.at)
    out = inner if is_nearer(me.who, mine, mates) else outer
    if TEAM[me.who] == shooters:
        out += SHOOTERS_BEHIND
    y = clamp(me.at[1], -BOX_OUT_SPREAD * out, BOX_OUT_SPREAD * out)
    return vector(COURT.hoop_x(shooters) - FORWARD[shooters] * out, y)


def fetches(match: OneMatch, see: Sight) -> bool:
    """Tell whether a bot goes for a catchable ball: of each team, the one with the shorter run."""
    ball = match.single(Ball)
    if ball.state not in (LOOSE, PASS, REBOUND):
        return False
    theirs = ball.state == PASS and match.single(Scoreboard).possession != TEAM[see.me.who]
    if theirs and ball.age <= NOTICE_TICKS + see.skill.reaction_seconds * TICK_RATE:
        return False
    if theirs and see.style == ARCADE and _run_to_ball(match, see.me) > GAMBLE:
        return False
    return is_nearer(see.me.who, _run_to_ball(match, see.me), _run_to_ball(match, see.mate))


def _run_to_ball(match: OneMatch, player: Athlete) -> float:
    ball = match.single(Ball)
    if player.who == ball.thrower and ball.age < CATCHING.thrower_wait_ticks:
        return math.inf
    run = distance(player.at, meeting_point(match, player))
    return run + PERSONS_HANDICAP if player.is_person else run


def meeting_point(match: OneMatch, player: Athlete) -> Array:
    """Return where to meet a pass at its nearest, or any other ball as it falls to the hands."""
    ball, at, velocity, gravity = match.single(Ball, Position, Velocity, Gravity)
    start, flight, rise = at.xyz[:2], velocity.xyz[:2], velocity.xyz[2]
    if ball.state == PASS:
        abreast = along(player.at - start, flight) / (along(flight, flight) + 1)
        seconds = clamp(abreast, *PASS_SECONDS)
    else:
        fall, pull = max(at.xyz[2] - CATCHING.catch_height / 2, 0), gravity.pull
        seconds = (rise + math.sqrt(rise * rise + 2 * pull * fall)) / pull / TICK_RATE
    return start + flight * seconds


def leaps(match: OneMatch, see: Sight) -> bool:
    """Tell whether to jump for a rebound that is overhead."""
    ball, at, velocity = match.single(Ball, Position, Velocity)
    if ball.state != REBOUND:
        return False
    low, high = LEAP_HEIGHT
    ours = ball.thrower != NOBODY and TEAM[ball.thrower] == TEAM[see.me.who]
    return (
        see.skill.jumps
        and not (ours and CATCHING.box_out[see.style] > 0)
        and low < at.xyz[2] < high
        and velocity.xyz[2] < TOPPING_OUT
        and distance(see.me.at, at.xyz) < LEAP_REACH
        and see.whim < see.skill.act_chance
    )
