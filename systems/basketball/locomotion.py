"""How players run, jump and land, and stay out of each other and on the floor."""

import math
from dataclasses import dataclass

from ecs import OneMatch, rule
from systems.arithmetic import clamp
from systems.basketball.components import Action, Ball, Channel, Intent, Player
from systems.basketball.court import Court
from systems.basketball.events import Jumped
from systems.basketball.plane import direction, length, vector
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
    pace_per_speed: float
    """The share by which each point of a player's speed quickens their run."""


@rule
def run(
    player: Player, intent: Intent, at: Position, velocity: Velocity, tuning: MovementTuning
) -> None:
    """Keep a share of a player's speed, and add a push along the stick."""
    legs = 1 + player.speed * tuning.pace_per_speed
    if at.xyz[2] == 0:
        kept, push = tuning.speed_kept, tuning.acceleration * player.pace * legs
    else:
        kept, push = tuning.air_speed_kept, tuning.air_acceleration
    running = velocity.xyz[:2] * kept + vector(intent.move_x, intent.move_y) * push
    speed, top_speed = length(running), tuning.top_speed * max(player.pace, 1) * legs
    if player.planted or speed <= AT_REST:
        running = vector(0, 0)
    elif speed > top_speed:
        running *= top_speed / speed
    velocity.xyz[:2] = running


@rule
def jump(match: OneMatch, tuning: MovementTuning) -> None:
    """Start the jumps of standing players. A jump with the ball ends the dribble."""
    ball = match.single(Ball)
    players = match.query(Player, Intent, Position, Velocity)
    for who, (player, intent, at, velocity) in enumerate(players):
        if intent.action & Action.JUMP and at.xyz[2] == 0 and not player.planted:
            velocity.xyz[2] = tuning.jump_speed
            if who == ball.holder:
                ball.gathered = True
            match.emit(Jumped(player=who))


@rule
def land(_player: Player, at: Position, velocity: Velocity) -> None:
    if at.xyz[2] <= 0:
        at.xyz[2] = velocity.xyz[2] = 0


@rule
def jostle(match: OneMatch, tuning: MovementTuning) -> None:
    """Slide touching players apart along the floor. One who is planted does not give way."""
    touching = 2 * tuning.radius
    for hit in match.events(Hit).between(Channel.PLAYER, Channel.PLAYER):
        a, a_at = match.get(hit.a, Player, Position)
        b, b_at = match.get(hit.b, Player, Position)
        # The hit is from before any push, so in a pile the order of the pairs does not matter.
        apart = hit.normal * (touching - hit.depth)
        clear = math.sqrt(abs(touching * touching - apart[2] * apart[2]))
        x, y = direction(apart) * (clear - length(apart))
        share = 1.0 if a.planted else 0.0 if b.planted else 0.5
        a_at.xyz -= (x * (1 - share), y * (1 - share), 0)
        b_at.xyz += (x * share, y * share, 0)


@rule
def stay_on_floor(player: Player, at: Position, court: Court) -> None:
    if player.benched:
        return
    at.xyz[1] = clamp(at.xyz[1], -court.half_depth, court.half_depth)
    end = court.baseline(at.xyz[1]) + court.apron
    at.xyz[0] = clamp(at.xyz[0], court.centre - end, court.centre + end)
