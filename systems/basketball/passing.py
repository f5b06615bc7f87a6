"""Passes, and calls for one."""

from dataclasses import dataclass

import numpy as np

from ecs import World, system
from systems.basketball.components import PASS, Ball, Intent, Player, Tally
from systems.basketball.events import Passed
from systems.basketball.plane import direction
from systems.basketball.possession import holders_who, let_go
from systems.movement import Gravity, Position, Velocity


@dataclass(frozen=True)
class PassTuning:
    height: float
    speed: float
    rise: float
    gravity: float
    call_ticks: int


@system(writes=[Ball, Player, Position, Velocity, Gravity, Tally, Passed])
def pass_ball(world: World, passing: PassTuning) -> None:
    """The holder throws along their aim. From anyone else, the button calls for the ball."""
    player, intent, tally, at = world.grid(Player, Intent, Tally, Position)
    player.calling -= player.calling > 0
    if not np.count_nonzero(intent.throw):
        return
    passer = match, who = holders_who(world, intent.throw)
    player.calling[intent.throw] = passing.call_ticks
    player.calling[match] = 0
    if not len(match):
        return
    _, ball_at = world.per_match(Ball, Position)
    aim_x, aim_y = direction(intent.aim_x[passer], intent.aim_y[passer])
    launch = [aim_x * passing.speed, aim_y * passing.speed, np.full_like(aim_x, passing.rise)]
    ball_at.xyz[match] = at.xyz[passer] + np.array([0, 0, passing.height], np.float32)
    let_go(world, match, PASS, np.stack(launch, axis=1), passing.gravity)
    tally.passes[passer] += 1
    world.emit(Passed(match=match, player=who))
