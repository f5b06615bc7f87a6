"""The ball when nobody holds it: its spin, and its bounces off the floor and the hoops."""

from dataclasses import dataclass

import numpy as np

from ecs import Array, World, system
from systems.arithmetic import dot
from systems.basketball.components import HELD, LOOSE, MAKE, MISS, REBOUND, Ball, Channel
from systems.basketball.court import Court
from systems.basketball.events import Bounced, Clanged, Missed, WentOut
from systems.basketball.plane import length, shortened, where_true
from systems.collision import Collider, Hit, Space
from systems.movement import Gravity, Position, Velocity

SKIN = 0.01
"""The gap left between a bouncing ball and the hoop, so that its next sweep starts outside."""
NEAR_HOOP = 36.0
"""No ball that ends a tick further than this from a hoop can have touched it."""
OLDEST = 60_000
"""A ball's age stops here, before its 16 bits overflow."""


@dataclass(frozen=True)
class BallTuning:
    """How the ball flies and bounces. Speeds are per tick."""

    radius: float
    gravity: float
    spin: float
    """The angle that the ball turns through in a tick, for each unit a second of its speed."""
    floor_restitution: float
    bounce_speed_kept: float
    """The share of its speed along the floor that it keeps in a bounce."""
    roll_speed_kept: float
    """The share that it keeps in each tick of rolling."""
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
    """How far a ball that was not rolled to score may sink into the ring before it rattles out."""
    rattle_speed: tuple[float, float]
    """The speed at which it rattles out: toward the court, and up."""


@system(writes=[Ball, Collider])
def ready_ball(world: World, tuning: BallTuning) -> None:
    """Spin and age the ball, note where its move starts, and make it solid or not."""
    ball, at, velocity, collider = world.per_match(Ball, Position, Velocity, Collider)
    vx = velocity.xyz[:, 0]
    turn = tuning.spin * length(vx, velocity.xyz[:, 1])
    ball.spin += np.where(vx < 0, -turn, turn)
    ball.age += ball.age < OLDEST
    ball.came_from = at.xyz
    collider.disabled = ball.state < LOOSE


@system(writes=[Ball, Position, Velocity, Gravity, Clanged, Missed])
def carom(world: World, court: Court, tuning: BallTuning) -> None:
    """Sweep each solid ball along this tick's move, and bounce it off the first hoop in its way."""
    ball, at, velocity = world.per_match(Ball, Position, Velocity)
    x, y = at.xyz[:, 0], at.xyz[:, 1]
    near = where_true((ball.state >= LOOSE) & (court.from_nearest_hoop(x, y) < NEAR_HOOP))
    if not len(near):
        return
    start, end = ball.came_from[near, 2], at.xyz[near, 2]
    low, high = court.board_bottom - 2 * tuning.radius, court.board_top
    level = ((start >= low) | (end >= low)) & ((start <= high) | (end <= high))
    near = near[level & (ball.came_from[near] != at.xyz[near]).any(axis=1)]
    if not len(near):
        return
    path = at.xyz[near] - ball.came_from[near]
    reach = np.sqrt(dot(path, path))
    centres = ball.came_from[near] + np.array([0, 0, tuning.radius], np.float32)
    hits = Space.of(world).sweep(
        centres, path, reach, tuning.radius, match=near, channel=Channel.BALL
    )
    met = (hits["entity"] != 0) & (hits["distance"] > 0)
    if np.count_nonzero(met):
        match, normal = near[met], hits["normal"][met]
        share = (hits["distance"][met] / reach[met])[:, None]
        at.xyz[match] = ball.came_from[match] + path[met] * share + normal * SKIN
        velocity.xyz[match], speed = _rebound(velocity.xyz[match], normal, x[match], court, tuning)
        on_board = court.from_nearest_hoop(*hits["point"][met, :2].T) > court.rim_radius + 1
        world.emit(Clanged(match=match, speed=speed, board=on_board))
        _call_miss(world, match, tuning, airball=False)
    _rattle_out(world, near, court, tuning)


def _rebound(
    velocity: Array, normal: Array, x: Array, court: Court, tuning: BallTuning
) -> tuple[Array, Array]:
    """Return the velocity after a bounce off a hoop, and the speed of the impact."""
    units = np.array([court.tick_rate, court.tick_rate, 1], np.float32)
    inward = np.where(x < court.centre, np.float32(1), np.float32(-1))
    v = velocity / units
    v[:, 0] += inward * tuning.inward_kick
    impact = -dot(v, normal)
    impact = np.where(impact > 0, impact, 0)
    v += normal * (impact * (1 + tuning.hoop_restitution))[:, None]
    # The whole vector is scaled, so it still points away from what it has hit.
    speed = np.sqrt(dot(v, v))
    toward_court = v[:, 0] * inward > abs(v[:, 1]) / 2
    fast, slow = tuning.fastest_rebound, tuning.slowest_rebound
    v *= np.where(toward_court, shortened(speed, fast), shortened(speed, slow))[:, None]
    return v * units, impact


def _rattle_out(world: World, near: Array, court: Court, tuning: BallTuning) -> None:
    """Throw back any ball that is sinking through a ring without having been rolled a make."""
    ball, at, velocity = world.per_match(Ball, Position, Velocity)
    lowest = court.hoop_height - tuning.rattle_depth
    start, end = ball.came_from[near], at.xyz[near]
    above_rim = start[:, 2] + tuning.radius >= court.hoop_height
    sinking = above_rim & (end[:, 2] < lowest) & (end[:, 2] < start[:, 2])
    if not np.count_nonzero(sinking):
        return
    match, start, end = near[sinking], start[sinking], end[sinking]
    share = (start[:, 2] - lowest) / (start[:, 2] - end[:, 2])
    spot = start + (end - start) * np.where(share > 0, share, 0)[:, None]
    inside = court.from_nearest_hoop(spot[:, 0], spot[:, 1]) < court.rim_radius
    match, spot = match[inside], spot[inside]
    if len(match):
        out, up = tuning.rattle_speed
        at.xyz[match] = spot
        velocity.xyz[match, 0] = np.where(spot[:, 0] < court.centre, out, -out) * court.tick_rate
        velocity.xyz[match, 2] = up
        world.emit(Clanged(match=match, speed=up, board=False))
        _call_miss(world, match, tuning, airball=False)


def _call_miss(world: World, match: Array, tuning: BallTuning, *, airball: bool) -> None:
    """Turn the shots among these matches' balls into rebounds."""
    ball, gravity = world.per_match(Ball, Gravity)
    match = match[ball.state[match] == MISS]
    if len(match):
        ball.state[match] = REBOUND
        gravity.pull[match] = tuning.gravity
        world.emit(Missed(match=match, airball=airball))


@system(writes=[Position])
def free_ball(world: World) -> None:
    """Push out a ball that was let go inside a rim or a board, where no sweep can stop it."""
    hits = world.events(Hit)
    if len(hits) and (hits.channel_a == int(Channel.HOOP)).any():
        hits = hits.between(Channel.HOOP, Channel.BALL)
        _, at = world.per_match(Ball, Position)
        rows: Array = hits.match
        match, first = np.unique(rows, return_index=True)
        at.xyz[match] += hits.normal[first] * (hits.depth[first, None] + SKIN)


@system(writes=[Ball, Gravity, Missed])
def spot_airball(world: World, court: Court, tuning: BallTuning) -> None:
    """A miss that has fallen below the rim untouched is a rebound too."""
    ball, at, velocity = world.per_match(Ball, Position, Velocity)
    below = at.xyz[:, 2] < court.hoop_height - 2 * tuning.radius
    past = (ball.state == MISS) & below & (velocity.xyz[:, 2] < 0)
    if np.count_nonzero(past):
        _call_miss(world, where_true(past), tuning, airball=True)


@system(writes=[Ball, Position, Velocity, Gravity, Bounced, WentOut])
def bounce(world: World, court: Court, tuning: BallTuning) -> None:
    """Bounce, roll and settle on the floor. A ball that lands off it restarts at centre."""
    ball, at, velocity, gravity = world.per_match(Ball, Position, Velocity, Gravity)
    match = where_true((at.xyz[:, 2] <= 0) & (ball.state != HELD))
    if not len(match):
        return
    impact = -velocity.xyz[match, 2] - gravity.pull[match]
    rise = impact * tuning.floor_restitution
    bounces = rise >= tuning.slowest_bounce
    grip = np.where(
        bounces, np.float32(tuning.bounce_speed_kept), np.float32(tuning.roll_speed_kept)
    )
    along = velocity.xyz[match, :2] * grip[:, None]
    velocity.xyz[match, :2] = along * (length(*along.T) > 1)[:, None]
    velocity.xyz[match, 2] = rise * shortened(rise, tuning.fastest_bounce) * bounces
    at.xyz[match, 2] = 0
    gravity.pull[match] = tuning.gravity
    in_play = ball.state[match] != MAKE
    ball.state[match[in_play & ~bounces]] = LOOSE
    if np.count_nonzero(bounces):
        world.emit(Bounced(match=match[bounces], speed=impact[bounces]))
    out = match[in_play & ~court.on_floor(at.xyz[match, 0], at.xyz[match, 1])]
    if len(out):
        drop_at_centre(world, out, court, tuning)
        world.emit(WentOut(match=out))


def drop_at_centre(world: World, match: Array, court: Court, tuning: BallTuning) -> None:
    ball, at, velocity, gravity = world.per_match(Ball, Position, Velocity, Gravity)
    ball.state[match] = LOOSE
    at.xyz[match] = ball.came_from[match] = (court.centre, 0, 0)
    velocity.xyz[match] = 0
    gravity.pull[match] = tuning.gravity
