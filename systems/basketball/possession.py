"""Who has the ball: gaining it, letting it go, and picking it up."""

from dataclasses import dataclass

from ecs import Array, OneMatch, rule
from systems.basketball.components import (
    FORWARD,
    HELD,
    LOOSE,
    MATE,
    NOBODY,
    PASS,
    PLAY,
    PLAYERS,
    REBOUND,
    TEAM,
    Ball,
    Intent,
    Player,
    Scoreboard,
    Tally,
    is_arcade,
    one_more,
    style_of,
)
from systems.basketball.events import Caught
from systems.basketball.plane import direction, distance, vector
from systems.movement import Gravity, Position, Velocity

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
    feed_ticks: int
    """A pass that flies for fewer ticks is a hand-off, and does not set `Ball.fed`."""
    box_out: tuple[float, float]
    """By style: how much further and higher the defence reaches for a rebound. Where it has such
    an edge, the team that missed must also let the ball fall to `catch_height`."""
    reach_per_power: float
    """How much further and higher each point of power reaches for a rebound."""


def in_play(match: OneMatch) -> bool:
    """Tell whether the match is neither counting down, paused after a basket nor over."""
    return match.single(Scoreboard).phase == PLAY


def holder_in_play(match: OneMatch) -> int:
    """Return the player who may shoot or pass now, or NOBODY."""
    return match.single(Ball).holder if in_play(match) else NOBODY


def holder_to(match: OneMatch, action: int) -> int:
    """Return the holder, if they take an `Action` in this tick, or NOBODY."""
    who = holder_in_play(match)
    return who if who != NOBODY and match.player(who, Intent).action & action else NOBODY


def aim_of(match: OneMatch, who: int) -> Array:
    """Return a player's aim as a unit vector. No aim is toward +x, or in Arcade up the court."""
    intent = match.player(who, Intent)
    if intent.aim_x == 0 and intent.aim_y == 0 and is_arcade(match):
        return vector(FORWARD[TEAM[who]], 0)
    return direction(vector(intent.aim_x, intent.aim_y))


def give_ball(match: OneMatch, who: int) -> None:
    """Put the ball in a player's hands. A change of team restarts the shot clock."""
    _change_hands(match, HELD, who)
    board = match.single(Scoreboard)
    if board.possession != TEAM[who]:
        board.possession, board.shot_clock = TEAM[who], 0


def let_go(match: OneMatch, state: int, launch: tuple[float, float, float], pull: float) -> None:
    """Send the held ball flying."""
    ball, velocity, gravity = match.single(Ball, Velocity, Gravity)
    ball.thrower, velocity.xyz, gravity.pull = ball.holder, launch, pull
    _change_hands(match, state, NOBODY)


def _change_hands(match: OneMatch, state: int, holder: int) -> None:
    ball = match.single(Ball)
    if ball.holder != NOBODY:
        match.player(ball.holder, Player).planted = False
    ball.state, ball.holder, ball.age = state, holder, 0
    ball.dribbling = ball.gathered = ball.fed = False


def from_ball(match: OneMatch, who: int) -> float:
    """Return a player's distance from the ball, with a little luck so that ties favour nobody."""
    _, ball_at = match.single(Ball, Position)
    _, at = match.player(who, Player, Position)
    return distance(at.xyz, ball_at.xyz) + TIE * match.roll("tie", who)


@rule
def pick_up(match: OneMatch, tuning: CatchTuning) -> None:
    """Give a ball on the floor, a pass or a rebound to the nearest player who can reach it."""
    ball, ball_at = match.single(Ball, Position)
    on_the_floor = ball.state == LOOSE and ball_at.xyz[2] <= tuning.pickup_height
    if not in_play(match) or not (on_the_floor or ball.state in (PASS, REBOUND)):
        return
    nearest = min(
        (who for who in PLAYERS if _can_catch(match, who, tuning)),
        key=lambda who: from_ball(match, who) - _box_out(match, who, tuning),
        default=NOBODY,
    )
    if nearest != NOBODY:
        _catch(match, nearest, tuning)


def _box_out(match: OneMatch, who: int, tuning: CatchTuning) -> float:
    """Return the defence's edge under a rebound, or its negative for the team that missed.

    Without the edge, the best attack is to throw up anything, hop at the rim and shoot again.
    """
    ball = match.single(Ball)
    if ball.state != REBOUND or ball.thrower == NOBODY or ball.age < tuning.thrower_wait_ticks:
        return 0
    edge = tuning.box_out[style_of(match)]
    return -edge if TEAM[who] == TEAM[ball.thrower] else edge


def _can_catch(match: OneMatch, who: int, tuning: CatchTuning) -> bool:
    ball, ball_at = match.single(Ball, Position)
    player, at = match.player(who, Player, Position)
    waits = who == ball.thrower and ball.age < tuning.thrower_wait_ticks
    if waits or player.benched or player.down > 0:
        return False
    edge = _box_out(match, who, tuning)
    if edge < 0 and ball_at.xyz[2] > tuning.catch_height:
        return False
    above_feet, extra = ball_at.xyz[2] - at.xyz[2], max(edge, 0)
    if ball.state == REBOUND and ball.thrower != NOBODY:
        extra += player.power * tuning.reach_per_power
    level = -tuning.reach <= above_feet <= tuning.catch_height + extra
    return level and distance(at.xyz, ball_at.xyz) <= tuning.reach + extra


def _catch(match: OneMatch, who: int, tuning: CatchTuning) -> None:
    ball, tally = match.single(Ball), match.player(who, Tally)
    rebound = ball.state == REBOUND and ball.thrower != NOBODY
    interception = ball.state == PASS and TEAM[ball.thrower] != TEAM[who]
    if rebound:
        tally.rebounds = one_more(tally.rebounds)
    if interception:
        tally.steals = one_more(tally.steals)
    fed = ball.state == PASS and ball.thrower == MATE[who] and ball.age >= tuning.feed_ticks
    give_ball(match, who)
    ball.fed = fed
    match.emit(Caught(player=who, rebound=rebound, interception=interception))
