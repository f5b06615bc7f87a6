"""The ball when nobody holds it: its spin, and its bounces off the floor and the hoops."""

import math
from dataclasses import dataclass

import numpy as np

from ecs import Array, OneMatch, rule
from systems.arithmetic import dot
from systems.basketball.components import (
    HELD,
    LOB,
    LOOSE,
    MAKE,
    MISS,
    REBOUND,
    SOLID,
    Ball,
    Channel,
    one_more,
)
from systems.basketball.court import Court
from systems.basketball.events import Bounced, Clanged, Missed, WentOut
from systems.basketball.plane import hypot, length
from systems.collision import Collider, Hit, cast_sphere
from systems.movement import Gravity, Position, Velocity

SKIN = 0.01
"""The gap left between a bouncing ball and the hoop, so that its next sweep starts outside."""
NEAR_HOOP = 36.0
"""No ball that ends a tick further than this from a hoop can have touched it."""
SLOWEST_ROLL = 1.0
"""A rolling ball stops once its speed, per second, is down to this."""


@dataclass(frozen=True)
class BallTuning:
    """How the ball flies and bounces. Speeds are per tick."""

    radius: float
    gravity: float
    spin: float
    """The angle that the ball turns through in a tick, for each unit a second of its speed."""
    floor_restitution: float
    bounce_speed_kept: float
    """The share of its speed along the floor that the ball keeps in a bounce."""
    roll_speed_kept: float
    """The share of its speed that the ball keeps in each tick of rolling."""
    fastest_bounce: float
    slowest_bounce: float
    """A ball that would leave the floor more slowly than this rolls instead."""
    hoop_restitution: float
    fastest_rebound: float
    slowest_rebound: float
    """Rebounds toward the stands are slowed to this, so that they land on the floor."""
    inward_kick: float
    """The speed toward the court that is added to every bounce off a hoop."""
    rattle_depth: float
    """How far a ball whose shot was no make may sink into the ring before it rattles out."""
    rattle_speed: tuple[float, float]
    """The speed at which a ball rattles out of the ring: toward the court, and up."""


@rule
def ready_ball(
    ball: Ball, at: Position, velocity: Velocity, collider: Collider, tuning: BallTuning
) -> None:
    """Spin and age the ball, note where its move starts, and make it solid or not."""
    turn = tuning.spin * length(velocity.xyz)
    ball.spin += -turn if velocity.xyz[0] < 0 else turn
    ball.age = one_more(ball.age)
    ball.came_from = at.xyz
    collider.disabled = ball.state not in SOLID


@rule
def carom(match: OneMatch, court: Court, tuning: BallTuning) -> None:
    """Sweep a solid ball along this tick's move, and bounce it off the first hoop in its way."""
    ball, at, velocity = match.single(Ball, Position, Velocity)
    if ball.state not in SOLID or not _passes_a_hoop(ball.came_from, at.xyz, court, tuning):
        return
    path = at.xyz - ball.came_from
    reach = math.sqrt(dot(path, path))
    if reach == 0:
        return
    centre = ball.came_from + np.array((0, 0, tuning.radius), np.float32)
    hit = cast_sphere(match, centre, path, reach, tuning.radius, channel=Channel.BALL)
    if hit is None or hit.distance == 0:
        return
    at.xyz = ball.came_from + path * (hit.distance / reach) + hit.normal * SKIN
    inward = court.inward(at.xyz[0])
    velocity.xyz, impact = _rebound(velocity.xyz, hit.normal, inward, court, tuning)
    on_board = court.from_nearest_hoop(hit.point) > court.rim_radius + 1
    match.emit(Clanged(speed=impact, board=on_board))
    _call_miss(match, tuning, airball=False)


def _passes_a_hoop(start: Array, end: Array, court: Court, tuning: BallTuning) -> bool:
    """Tell whether a ball's move is near enough to a hoop to be worth sweeping."""
    low, high = court.board_bottom - 2 * tuning.radius, court.board_top
    level: bool = max(start[2], end[2]) >= low and min(start[2], end[2]) <= high
    return level and court.from_nearest_hoop(end) < NEAR_HOOP


def _rebound(
    velocity: Array, normal: Array, inward: int, court: Court, tuning: BallTuning
) -> tuple[Array, float]:
    """Return the velocity after a bounce off a hoop, and the speed of the impact."""
    units = (court.tick_rate, court.tick_rate, 1)
    v = velocity / units + np.array((inward * tuning.inward_kick, 0, 0), np.float32)
    impact = max(0.0, -dot(v, normal))
    v += normal * (impact * (1 + tuning.hoop_restitution))
    toward_court = v[0] * inward > abs(v[1]) / 2
    limit = tuning.fastest_rebound if toward_court else tuning.slowest_rebound
    # The whole vector is scaled, so it still points away from what it has hit.
    v *= limit / max(math.sqrt(dot(v, v)), limit)
    return v * units, impact


@rule
def rattle_out(match: OneMatch, court: Court, tuning: BallTuning) -> None:
    """Throw back a ball that is sinking through a ring although its shot was no make."""
    ball, at, velocity = match.single(Ball, Position, Velocity)
    start, end, lowest = ball.came_from, at.xyz, court.hoop_height - tuning.rattle_depth
    was_above_rim = start[2] + tuning.radius >= court.hoop_height
    if ball.state not in SOLID or not was_above_rim or end[2] >= min(lowest, start[2]):
        return
    spot = crossing(start, end, min(lowest, start[2]))
    if court.from_nearest_hoop(spot) < court.rim_radius:
        out, up = tuning.rattle_speed
        at.xyz = spot
        velocity.xyz[0], velocity.xyz[2] = court.inward(spot[0]) * out * court.tick_rate, up
        match.emit(Clanged(speed=up, board=False))
        _call_miss(match, tuning, airball=False)


def crossing(start: Array, end: Array, height: float) -> Array:
    """Return the point at which a falling move passes a height."""
    spot: Array = start + (end - start) * ((start[2] - height) / (start[2] - end[2]))
    return spot


def _call_miss(match: OneMatch, tuning: BallTuning, *, airball: bool) -> None:
    """If the ball is a shot, it has missed, and is now a rebound."""
    ball, gravity = match.single(Ball, Gravity)
    if ball.state == MISS:
        ball.state, gravity.pull = REBOUND, tuning.gravity
        match.emit(Missed(airball=airball))


@rule
def free_ball(match: OneMatch) -> None:
    """Push out a ball that was let go inside a rim or a board, where no sweep can stop it."""
    for hit in match.events(Hit).between(Channel.HOOP, Channel.BALL):
        match.get(hit.b, Position).xyz += hit.normal * (hit.depth + SKIN)
        break  # The pieces of a rim push much the same way, and one push is enough.


@rule
def spot_airball(match: OneMatch, court: Court, tuning: BallTuning) -> None:
    """A miss that has fallen below the rim untouched is a rebound too."""
    _, at, velocity = match.single(Ball, Position, Velocity)
    if velocity.xyz[2] < 0 and at.xyz[2] < court.hoop_height - 2 * tuning.radius:
        _call_miss(match, tuning, airball=True)


@rule
def bounce(match: OneMatch, court: Court, tuning: BallTuning) -> None:
    """Bounce, roll and settle on the floor. A ball that lands off it restarts at centre."""
    ball, at, velocity, gravity = match.single(Ball, Position, Velocity, Gravity)
    if ball.state in (HELD, LOB) or at.xyz[2] > 0:
        return
    impact = -velocity.xyz[2] - gravity.pull
    rise = min(impact * tuning.floor_restitution, tuning.fastest_bounce)
    if rise >= tuning.slowest_bounce:
        velocity.xyz = (*_slowed(velocity.xyz, tuning.bounce_speed_kept), rise)
        match.emit(Bounced(speed=impact))
    else:
        velocity.xyz = (*_slowed(velocity.xyz, tuning.roll_speed_kept), 0)
        if ball.state != MAKE:
            ball.state = LOOSE
    at.xyz[2], gravity.pull = 0, tuning.gravity
    if ball.state != MAKE and not court.on_floor(at.xyz[0], at.xyz[1]):
        drop_at_centre(match, court, tuning)
        match.emit(WentOut())


def _slowed(velocity: Array, kept: float) -> tuple[float, float]:
    x, y = velocity[0] * kept, velocity[1] * kept
    return (x, y) if hypot(x, y) > SLOWEST_ROLL else (0, 0)


def drop_at_centre(match: OneMatch, court: Court, tuning: BallTuning) -> None:
    ball, at, velocity, gravity = match.single(Ball, Position, Velocity, Gravity)
    ball.state = LOOSE
    at.xyz = ball.came_from = (court.centre, 0, 0)
    velocity.xyz, gravity.pull = 0, tuning.gravity
