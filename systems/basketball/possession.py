"""Who has the ball: gaining it, letting it go, and picking it up."""

from dataclasses import dataclass

import numpy as np

from ecs import Array, Match, World, roll, system
from systems.basketball.components import (
    HELD,
    LOOSE,
    NOBODY,
    PASS,
    PLAY,
    REBOUND,
    TEAM,
    Ball,
    Player,
    Scoreboard,
    Tally,
)
from systems.basketball.events import Caught
from systems.basketball.plane import length, where_true
from systems.movement import Gravity, Position, Velocity

PLAYERS = np.arange(len(TEAM))
TIE = 0.01
"""Distances that differ by less than this are a tie, which a roll settles."""


@dataclass(frozen=True)
class CatchTuning:
    reach: float
    pickup_height: float
    """The highest that a loose ball can be picked up."""
    catch_height: float
    """How far above the feet a pass or a rebound can be caught."""
    thrower_wait_ticks: int
    """How long the thrower cannot catch their own throw."""


def holders(world: World) -> tuple[Array, Array]:
    """Return the matches in which the ball is held, and the holder in each."""
    (ball,) = world.per_match(Ball)
    match = where_true(ball.state == HELD)
    return match, ball.holder[match].astype(np.intp)


def holders_who(world: World, wish: Array) -> tuple[Array, Array]:
    """Like `holders`, during play, for those who are set in `wish`, of shape (matches, players)."""
    (ball,) = world.per_match(Ball)
    board = world.resource(Scoreboard)
    match, who = np.nonzero(wish)
    able = (ball.holder[match] == who) & (board.phase[match] == PLAY)
    return match[able], who[able]


def give_ball(world: World, match: Array, who: Array) -> None:
    """Writes Ball and Scoreboard. A change of team restarts the shot clock."""
    (ball,) = world.per_match(Ball)
    board = world.resource(Scoreboard)
    _change_hands(ball, match, HELD, who)
    board.shot_clock[match[board.possession[match] != TEAM[who]]] = 0
    board.possession[match] = TEAM[who]


def let_go(world: World, match: Array, state: Array | int, launch: Array, pull: float) -> None:
    """Send held balls flying. Writes Ball, Player, Velocity and Gravity."""
    ball, velocity, gravity = world.per_match(Ball, Velocity, Gravity)
    (player,) = world.grid(Player)
    ball.thrower[match] = ball.holder[match]
    _change_hands(ball, match, state, NOBODY)
    player.planted[match] = False
    velocity.xyz[match] = launch
    gravity.pull[match] = pull


def _change_hands(ball: Ball, match: Array, state: Array | int, holder: Array | int) -> None:
    ball.state[match] = state
    ball.holder[match] = holder
    ball.age[match] = 0
    ball.dribbling[match] = ball.gathered[match] = False


def from_ball(world: World, match: Array) -> Array:
    """Return each player's distance from the ball on the floor plane: (len(match), players)."""
    _, ball_at = world.per_match(Ball, Position)
    _, at = world.grid(Player, Position)
    feet, ball = at.xyz.take(match, axis=0), ball_at.xyz.take(match, axis=0)
    return length(feet[..., 0] - ball[:, :1], feet[..., 1] - ball[:, 1:2])


def nearest(world: World, match: Array, distance: Array, allowed: Array) -> Array:
    """Return the nearest allowed player in each of these matches. Ties favour nobody."""
    distance = np.where(allowed, distance, np.inf)
    if allowed.sum() > len(match):
        (played,) = world.per_match(Match)
        luck = roll(played.seed[match, None], played.tick[match, None], "tie", PLAYERS)
        distance = distance + TIE * luck
    who: Array = distance.argmin(axis=1)
    return who


@system(writes=[Ball, Scoreboard, Tally, Caught])
def pick_up(world: World, tuning: CatchTuning) -> None:
    """Give a ball on the floor, a pass or a rebound to the nearest player who can reach it."""
    ball, ball_at = world.per_match(Ball, Position)
    board = world.resource(Scoreboard)
    low = (ball.state == LOOSE) & (ball_at.xyz[:, 2] <= tuning.pickup_height)
    match = where_true((low | (ball.state >= PASS)) & (board.phase == PLAY))
    if not len(match):
        return
    distance = from_ball(world, match)
    able = distance <= tuning.reach
    if not np.count_nonzero(able):
        return
    tally, at = world.grid(Tally, Position)
    above_feet = ball_at.xyz[match, 2:] - at.xyz[match, :, 2]
    waiting = np.where(ball.age[match] < tuning.thrower_wait_ticks, ball.thrower[match], NOBODY)
    able &= (-tuning.reach <= above_feet) & (above_feet <= tuning.catch_height)
    able &= waiting[:, None] != PLAYERS
    taken = able.any(axis=1)
    match = match[taken]
    if len(match):
        who = nearest(world, match, distance[taken], able[taken])
        rebound = ball.state[match] == REBOUND
        cut_off = (ball.state[match] == PASS) & (TEAM[ball.thrower[match]] != TEAM[who])
        tally.rebounds[match, who] += rebound
        tally.steals[match, who] += cut_off
        give_ball(world, match, who)
        world.emit(Caught(match=match, player=who, rebound=rebound, interception=cut_off))
