"""A team with the ball: one player drives, passes or shoots, and the other gets open."""

from ecs import Array, OneMatch
from games.hoops.bots import passing
from games.hoops.bots.sight import Move, Sight, nearest_rival
from games.hoops.constants import COURT, SHOOTING, TICK_RATE
from systems.basketball.components import FORWARD, TEAM, Ball, Player, Scoreboard, Tally, Terms
from systems.basketball.plane import along, direction, distance, turned, vector
from systems.basketball.shot import odds

SPOTS = (
    ((124, 18), (104, 68), (88, 88), (116, 46), (66, 34), (44, 22), (30, 44), (34, 8)),
    ((126, 18), (106, 70), (90, 90), (118, 48), (123, 32), (98, 82), (70, 44), (48, 62)),
)
"""By style, where attackers like to stand: how far out from the hoop, and how far to their side."""
CUT_TICKS = 64
"""How long an attacker keeps to one spot."""
SETTLE_TICKS = 12
"""Ticks for which a bot holds the ball before it thinks of a shot; twice as many for a pass."""
GOOD_SHOT = (2.0, 0.9)
"""The points that a shot must promise with a full shot clock, and with none left."""
HOPELESS = 50
"""The loss of chance to distance at which a bot takes not even a hasty shot."""
LAST_TICKS = 24
RELEASE_HEIGHT = 24
DODGE_RANGE = 34
SWERVE = 0.8
SHIELD_RANGE = (24, 36)
"""By style: how near a defender is when a bot moves the ball to its far side."""


def run_number(match: OneMatch) -> int:
    """Return a number that changes whenever attackers should think of somewhere new to go."""
    possessions = 0
    for (tally,) in match.query(Tally):
        possessions += tally.shots + tally.steals + tally.blocks
    return possessions * CUT_TICKS + match.single(Scoreboard).shot_clock // CUT_TICKS


def open_spot(match: OneMatch, see: Sight) -> Array:
    """Spread out: each attacker keeps to their own side, and cuts to a new spot now and then."""
    me, mate, team = see.me, see.mate, TEAM[see.me.who]
    spots = SPOTS[see.style]
    out, aside = spots[int(match.roll("bot spot", me.who, tick=run_number(match)) * len(spots))]
    near_side = me.who > mate.who if me.at[1] == mate.at[1] else me.at[1] > mate.at[1]
    return vector(COURT.hoop_x(team) - FORWARD[team] * out, aside if near_side else -aside)


def lead(match: OneMatch, see: Sight) -> Move:
    """With the ball: go round defenders, take a good shot, or find a better one with a pass."""
    me, ball = see.me, match.single(Ball)
    terms, board = match.single(Terms, Scoreboard)
    clock = terms.shot_clock_seconds * TICK_RATE
    ticks_left = clock - board.shot_clock
    shot = odds(match, me.who, COURT, SHOOTING)
    promise = (shot.chance + shot.movement) * shot.points / 100  # As if the bot stood still.
    good = promise >= good_enough(ticks_left / clock, GOOD_SHOT)

    settled = ball.age > SETTLE_TICKS
    alert = settled and see.whim < see.skill.act_chance
    stuck = match.player(me.who, Player).planted or ticks_left < LAST_TICKS
    stops = good or ball.gathered
    goal = me.at if stops else round_defenders(see, open_spot(match, see))

    if me.height == 0 and not stuck:
        looks_up = alert and ball.age > 2 * SETTLE_TICKS
        wanted = passing.is_called(match, see) or (looks_up and passing.is_better(see, promise))
        if wanted and passing.lane_is_clear(match, see):
            return Move(goal, direction(passing.throw_to_mate(see)), throw=True)

    rises = good and alert and shot.movement == 0 and me.height == 0
    at_the_top = ball.gathered and me.height > RELEASE_HEIGHT
    hasty = settled and 1 - see.whim < see.skill.rush_chance and shot.distance < HOPELESS
    aim = ball_side(see, shielding=see.skill.shields_ball and not stops)
    return Move(goal, aim, jump=rises, shoot=at_the_top or hasty or stuck)


def good_enough(patience: float, standards: tuple[float, float]) -> float:
    """Return the points that a shot must promise, given the share of the shot clock left."""
    best, worst = standards
    return worst + (best - worst) * patience * patience


def round_defenders(see: Sight, goal: Array) -> Array:
    """Bend the way to a goal round any defender who stands in it."""
    way = goal - see.me.at
    forward = direction(way)
    for rival in see.rivals:
        ahead = along(rival.at - see.me.at, forward)
        across = along(rival.at - see.me.at, turned(forward))
        if 0 < ahead < DODGE_RANGE and abs(across) < DODGE_RANGE / 2:
            goal = goal + turned(way) * (-SWERVE if across > 0 else SWERVE)
    return goal


def ball_side(see: Sight, *, shielding: bool) -> Array:
    """Keep the ball toward the hoop, or on the far side from a defender who is close."""
    me = see.me
    if shielding and distance(closest := nearest_rival(see).at, me.at) < SHIELD_RANGE[see.style]:
        return direction(me.at - closest)
    return direction(vector(COURT.hoop_x(TEAM[me.who]), 0) - me.at)
