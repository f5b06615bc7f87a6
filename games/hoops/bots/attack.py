"""A team with the ball: one player drives, passes or shoots, and the other gets open."""

import numpy as np

from ecs import Array
from games.hoops.bots.sight import FORWARD, RIVALS, TARGET, Sight
from games.hoops.constants import CATCHING, COURT, PASSING, SHOOTING, STEALING, TICK_RATE
from systems import clamp
from systems.basketball.components import MATE
from systems.basketball.plane import direction, length
from systems.basketball.possession import holders
from systems.basketball.shot import odds

SPOTS = np.array(
    [(124, 18), (104, 68), (88, 88), (116, 46), (66, 34), (44, 22), (30, 44), (34, 8)], np.float32
)
"""Where attackers like to stand: how far in front of the hoop, and how far to their own side."""
CUT_TICKS = 64
SETTLE_TICKS = 12
PASS_RANGE = (35, 150)
LANE_SPREAD = 0.08
"""The further along a pass a defender stands, the more time they have to step into it."""
GOOD_SHOT = (2.0, 0.9)
"""The points that a shot must promise with a full shot clock, and with none left."""
LAST_TICKS = 24
DODGE_RANGE = 34


def get_open(see: Sight) -> None:
    """Spread out: each attacker keeps to their own side, and cuts to a new spot now and then."""
    period = see.possessions * 64 + see.board.shot_clock // CUT_TICKS
    spot = SPOTS.take((see.luck("bot spot", period) * len(SPOTS)).astype(np.intp), axis=0)
    mate_y = see.y[:, MATE]
    side = np.where(see.y == mate_y, MATE % 2 == 0, see.y > mate_y) * np.float32(2) - 1
    see.head_for(TARGET - FORWARD * spot[..., 0], side * spot[..., 1], see.attacking)


def lead(see: Sight) -> None:
    """With the ball: go round defenders, take a good shot, or find a better one with a pass."""
    me = match, who = holders(see.world)
    if not len(match):
        return
    rivals = match[:, None], RIVALS[who]
    x, y, whim = see.x[me], see.y[me], see.whim[me]
    rival_x, rival_y = see.x[rivals] - x[:, None], see.y[rivals] - y[:, None]
    shot = odds(see.world, match, who, COURT, SHOOTING)
    clock = see.terms.shot_clock_seconds[match] * np.float32(TICK_RATE)
    ticks_left = clock - see.board.shot_clock[match]
    settled = see.ball.age[match] > SETTLE_TICKS
    alert = settled & (whim < see.skill.act_chance[me])

    promise = (shot.chance + shot.movement) * shot.points / 100
    best, worst = GOOD_SHOT
    patience = ticks_left / clock
    good = promise >= worst + (best - worst) * patience * patience
    hasty = settled & (1 - whim < see.skill.rush_chance[me]) & (shot.distance < 50)
    airborne = see.z[me] > 0
    stuck = see.player.planted[me] | (ticks_left < LAST_TICKS)
    rise_up = good & alert & (shot.movement == 0) & ~airborne
    at_the_top = see.ball.gathered[match] & (see.z[me] > 24)

    passes = _wants_to_pass(see, me, rival_x, rival_y, promise, alert) & ~airborne & ~stuck
    see.throw[me] = passes
    see.jump[me] = rise_up & ~passes
    see.shoot[me] = (at_the_top | hasty | stuck) & ~passes

    _dodge(see, me, rival_x, rival_y)
    stops = good | see.ball.gathered[match]
    see.goal_x[me] = np.where(stops, x, see.goal_x[me])
    see.goal_y[me] = np.where(stops, y, see.goal_y[me])
    _shield(see, me, rival_x, rival_y, ~stops & ~passes)


def _wants_to_pass(
    see: Sight, me: tuple[Array, Array], rival_x: Array, rival_y: Array, mine: Array, alert: Array
) -> Array:
    """Tell who has an open teammate with a better shot or a call, and aim those passes."""
    match, who = me
    mate = match, MATE[who]
    apart = length(see.x[mate] - see.x[me], see.y[mate] - see.y[me])
    lead_time = apart / PASSING.speed
    dx = see.x[mate] + see.vx[mate] * lead_time * 0.8 - see.x[me]
    dy = see.y[mate] + see.vy[mate] * lead_time * 0.8 - see.y[me]
    ux, uy = direction(dx, dy)
    along = clamp(rival_x * ux[:, None] + rival_y * uy[:, None], 0, apart[:, None])
    rivals = match[:, None], RIVALS[who]
    then_x = rival_x + see.vx[rivals] * along / PASSING.speed
    then_y = rival_y + see.vy[rivals] * along / PASSING.speed
    off_lane = length(then_x - along * ux[:, None], then_y - along * uy[:, None])
    clear = (off_lane > CATCHING.reach + 3 + along * LANE_SPREAD).all(axis=1)

    guards = length(rival_x - dx[:, None], rival_y - dy[:, None]) < SHOOTING.guard_range
    out = length(see.x[mate] - TARGET[who], see.y[mate])
    beyond = clamp(out - 12 - SHOOTING.lossless_range, 0, np.inf)
    chance = 100 - beyond * SHOOTING.loss_per_unit - guards.sum(axis=1) * SHOOTING.loss_per_defender
    theirs = chance * np.where(out > SHOOTING.three_point_range, 3, 2) / 100
    pressed = (length(rival_x, rival_y) < STEALING.reach + 10).any(axis=1)
    # A person wants the ball more than a bot does.
    edge = 0.25 - 0.3 * pressed - 0.5 * see.person[mate]
    better = alert & (theirs > mine + edge) & (see.ball.age[match] > 2 * SETTLE_TICKS)

    shortest, longest = PASS_RANGE
    called = (see.player.calling[mate] > 0) & (apart < longest + 30)
    passes: Array = clear & (called | (better & (shortest < apart) & (apart < longest)))
    see.aim_x[me] = np.where(passes, dx, see.aim_x[me])
    see.aim_y[me] = np.where(passes, dy, see.aim_y[me])
    return passes


def _dodge(see: Sight, me: tuple[Array, Array], rival_x: Array, rival_y: Array) -> None:
    """Bend the way to the goal round any defender who stands in it."""
    dx, dy = see.goal_x[me] - see.x[me], see.goal_y[me] - see.y[me]
    ux, uy = direction(dx, dy)
    ahead = rival_x * ux[:, None] + rival_y * uy[:, None]
    across = rival_y * ux[:, None] - rival_x * uy[:, None]
    in_way = (ahead > 0) & (ahead < DODGE_RANGE) & (abs(across) < DODGE_RANGE / 2)
    swerve = (in_way * np.where(across > 0, -1, 1)).sum(axis=1) * np.float32(0.8)
    see.goal_x[me] -= dy * swerve
    see.goal_y[me] += dx * swerve


def _shield(
    see: Sight, me: tuple[Array, Array], rival_x: Array, rival_y: Array, free: Array
) -> None:
    """Keep the ball on the far side from a defender who is close. Only quick bots think of it."""
    gaps = length(rival_x, rival_y)
    closest = np.arange(len(gaps)), gaps.argmin(axis=1)
    shields = free & (gaps[closest] < 24) & (see.skill.rush_chance[me] == 0)
    see.aim_x[me] = np.where(shields, -rival_x[closest], see.aim_x[me])
    see.aim_y[me] = np.where(shields, -rival_y[closest], see.aim_y[me])
