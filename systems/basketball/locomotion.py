"""How players run, jump and land, and stay out of each other and on the floor."""

from dataclasses import dataclass

import numpy as np

from ecs import World, system
from systems.arithmetic import clamp
from systems.basketball.components import Ball, Channel, Intent, Player
from systems.basketball.court import Court
from systems.basketball.events import Jumped
from systems.basketball.plane import direction, length, shortened
from systems.collision import Hit
from systems.movement import Position, Velocity

AT_REST = 0.01


@dataclass(frozen=True)
class MovementTuning:
    """How players run and jump. Running speeds are per second, and the jump's per tick."""

    radius: float
    speed_kept: float
    """The share of its speed that a standing player keeps from one tick to the next."""
    acceleration: float
    """The speed that a full stick adds in a tick."""
    air_speed_kept: float
    air_acceleration: float
    top_speed: float
    jump_speed: float
    gravity: float


@system(writes=[Velocity])
def run(world: World, tuning: MovementTuning) -> None:
    """Keep a share of each player's speed, and add a push along the stick."""
    player, intent, at, velocity = world.grid(Player, Intent, Position, Velocity)
    standing = at.xyz[..., 2] == 0
    grip = np.where(standing, np.float32(tuning.speed_kept), np.float32(tuning.air_speed_kept))
    push = np.where(standing, np.float32(tuning.acceleration), np.float32(tuning.air_acceleration))
    vx = velocity.xyz[..., 0] * grip + intent.move_x * push
    vy = velocity.xyz[..., 1] * grip + intent.move_y * push
    speed = length(vx, vy)
    scale = shortened(speed, tuning.top_speed) * ((speed > AT_REST) & ~player.planted)
    velocity.xyz[..., 0] = vx * scale
    velocity.xyz[..., 1] = vy * scale


@system(writes=[Velocity, Ball, Jumped])
def jump(world: World, tuning: MovementTuning) -> None:
    """Start jumps. One with the ball ends the dribble."""
    player, intent, at, velocity = world.grid(Player, Intent, Position, Velocity)
    if not np.count_nonzero(intent.jump):
        return
    (ball,) = world.per_match(Ball)
    match, who = np.nonzero(intent.jump & (at.xyz[..., 2] == 0) & ~player.planted)
    velocity.xyz[match, who, 2] = tuning.jump_speed
    ball.gathered[match[ball.holder[match] == who]] = True
    world.emit(Jumped(match=match, player=who))


@system(writes=[Position, Velocity])
def land(world: World) -> None:
    _, at, velocity = world.grid(Player, Position, Velocity)
    down = at.xyz[..., 2] <= 0
    np.copyto(at.xyz[..., 2], 0, where=down)
    np.copyto(velocity.xyz[..., 2], 0, where=down)


@system(writes=[Position])
def jostle(world: World, tuning: MovementTuning) -> None:
    """Slide touching players apart along the floor. One who is planted does not give way."""
    hits = world.events(Hit)
    if not len(hits):
        return
    hits = hits.between(Channel.PLAYER, Channel.PLAYER)
    player, at = world.grid(Player, Position)
    a, b = (world.grid.locate(Player, hits.match, serials) for serials in (hits.a, hits.b))
    dx, dy, dz = (at.xyz[b] - at.xyz[a]).T
    touching = 2 * tuning.radius
    overlap = np.sqrt(abs(touching * touching - dz * dz)) - length(dx, dy)
    share_of_b = np.float32(0.5) * (1 + player.planted[a].astype(np.float32) - player.planted[b])
    for axis, way in enumerate(direction(dx, dy)):
        np.subtract.at(at.xyz[..., axis], a, way * overlap * (1 - share_of_b))
        np.add.at(at.xyz[..., axis], b, way * overlap * share_of_b)


@system(writes=[Position])
def stay_on_floor(world: World, court: Court) -> None:
    _, at = world.grid(Player, Position)
    x, y = at.xyz[..., 0], at.xyz[..., 1]
    off = ~court.on_floor(x, y)
    if np.count_nonzero(off):
        y[off] = inside = clamp(y[off], -court.half_depth, court.half_depth)
        end = court.baseline(inside) + court.apron
        x[off] = clamp(x[off], court.centre - end, court.centre + end)
