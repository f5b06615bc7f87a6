"""Where a held ball is: beside its holder, dribbled or carried."""

from dataclasses import dataclass

import numpy as np

from ecs import World, system
from systems.basketball.components import Ball, Intent, Player
from systems.basketball.events import Bounced
from systems.basketball.plane import direction, length
from systems.basketball.possession import holders
from systems.movement import Gravity, Position, Velocity


@dataclass(frozen=True)
class DribbleTuning:
    """Where a held ball sits beside its holder, and how it bounces. Speeds are per tick."""

    offset_x: float
    offset_y: float
    carry_height: float
    start_height: float
    bounce_speed: float
    gravity: float
    gravity_per_speed: float
    """Added to gravity for each unit a second that the holder runs, to quicken the dribble."""


@system(writes=[Ball, Player, Position, Velocity, Gravity, Bounced])
def dribble(world: World, tuning: DribbleTuning) -> None:
    """Keep each held ball on the side that its holder aims at, bouncing while they may dribble."""
    ball, ball_at, flight, gravity = world.per_match(Ball, Position, Velocity, Gravity)
    player, intent, at, velocity = world.grid(Player, Intent, Position, Velocity)
    player.planted = False
    holder = match, _ = holders(world)
    if not len(match):
        return
    x, y, feet = at.xyz[holder].T
    vx, vy, _ = velocity.xyz[holder].T
    aim_x, aim_y = direction(intent.aim_x[holder], intent.aim_y[holder])
    standing, gathered = feet == 0, ball.gathered[match]
    dribbling = standing & ~gathered
    going_on = dribbling & ball.dribbling[match]

    z, rise = ball_at.xyz[:, 2][match], flight.xyz[:, 2][match]
    bounced = going_on & (z <= 0)
    fresh = np.where(dribbling, tuning.start_height, feet + tuning.carry_height)
    ball_at.xyz[:, 0][match] = x + tuning.offset_x * aim_x
    ball_at.xyz[:, 1][match] = y + tuning.offset_y * aim_y
    ball_at.xyz[:, 2][match] = np.where(going_on, z * ~bounced, fresh)
    # The ball takes its holder's speed, which spins it; its place is set anew each tick.
    flight.xyz[:, 0][match] = vx
    flight.xyz[:, 1][match] = vy
    flight.xyz[:, 2][match] = np.where(bounced, tuning.bounce_speed, rise * going_on)
    pull = tuning.gravity + tuning.gravity_per_speed * length(vx, vy)
    gravity.pull[match] = pull * dribbling

    ball.dribbling[match] = dribbling
    player.planted[holder] = standing & gathered
    if np.count_nonzero(bounced):
        world.emit(Bounced(match=match[bounced], speed=tuning.bounce_speed))
