"""The chance of a shot, the roll that decides it, and its arc."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ecs import Array, Match, World, roll, system
from systems.arithmetic import clamp
from systems.basketball.components import (
    MAKE,
    MISS,
    NOBODY,
    TEAM,
    Ball,
    Intent,
    Player,
    Scoreboard,
    Tally,
)
from systems.basketball.court import Court
from systems.basketball.events import Shot
from systems.basketball.plane import compass, length
from systems.basketball.possession import holders_who, let_go
from systems.movement import Gravity, Position, Velocity

MISS_DIRECTIONS = compass(256)


@dataclass(frozen=True)
class ShotTuning:
    """A shot's arc, and the losses that are taken from a chance of 100."""

    lossless_range: float
    """Within this distance of the hoop, distance costs nothing."""
    loss_per_unit: float
    guard_range: float
    loss_per_defender: float
    still_speed: float
    loss_per_speed: float
    three_point_range: float
    miss_distance: tuple[float, float]
    """The least and the most by which a miss aims beside the hoop."""
    lowest_release: float
    rise: tuple[float, float]
    """The upward speed at no distance, and from `full_rise_range` on."""
    full_rise_range: float
    gravity: float


class Odds(NamedTuple):
    """A shot's chance from 0 to 100, what each factor took from it, and its points."""

    chance: Array
    distance: Array
    defenders: Array
    movement: Array
    points: Array


def odds(world: World, match: Array, who: Array, court: Court, shooting: ShotTuning) -> Odds:
    """Return the odds that these holders would have if they shot in the next tick."""
    _, ball_at = world.per_match(Ball, Position)
    _, at, velocity = world.grid(Player, Position, Velocity)
    hoop = court.hoop_x(TEAM[who])
    x, y, _ = at.xyz[match, who].T
    vx, vy, _ = velocity.xyz[match, who].T

    beyond = length(ball_at.xyz[match, 0] - hoop, ball_at.xyz[match, 1]) - shooting.lossless_range
    distance = np.where(beyond > 0, beyond * shooting.loss_per_unit, 0)
    others = at.xyz[match]
    close = length(others[..., 0] - x[:, None], others[..., 1] - y[:, None]) < shooting.guard_range
    guards = (close & (TEAM[who, None] != TEAM)).sum(axis=1, dtype=np.float32)
    defenders = guards * shooting.loss_per_defender
    speed = length(vx, vy) / court.tick_rate
    movement = np.where(speed > shooting.still_speed, speed * shooting.loss_per_speed, 0)

    chance = clamp(100 - distance - defenders - movement, 0, 100)
    points = np.where(length(x - hoop, y) > shooting.three_point_range, 3, 2)
    return Odds(chance, distance, defenders, movement, points)


def arc(start: Array, aim_x: Array, aim_y: Array, court: Court, shooting: ShotTuning) -> Array:
    """Return the velocity that brings a ball down to the hoop's height at the aim point."""
    dx, dy = aim_x - start[:, 0], aim_y - start[:, 1]
    low, high = shooting.rise
    up = low + (high - low) * clamp(length(dx, dy) / shooting.full_rise_range, 0, 1)
    # A body moves before gravity acts, so after T ticks z = z0 + (up + g/2) T - (g/2) T T.
    g = shooting.gravity
    b = up + g / 2
    ticks = (b + np.sqrt(b * b - 2 * g * (court.hoop_height - start[:, 2]))) / g
    per_second = court.tick_rate / ticks
    return np.stack([dx * per_second, dy * per_second, up], axis=1)


@system(writes=[Ball, Player, Intent, Position, Velocity, Gravity, Scoreboard, Tally, Shot])
def shoot(world: World, court: Court, shooting: ShotTuning) -> None:
    """Roll each shot against its chance. A make aims at the hoop, and a miss beside it."""
    player, intent, tally = world.grid(Player, Intent, Tally)
    if not np.count_nonzero(intent.shoot):
        return
    shooter = match, who = holders_who(world, intent.shoot)
    if not len(match):
        return
    ball, at = world.per_match(Ball, Position)
    played, board = world.per_match(Match, Scoreboard)
    shot = odds(world, match, who, court, shooting)

    seed, tick = played.seed[match], played.tick[match]
    seat, stamp = player.seat[shooter], intent.stamp[shooter]

    def luck(purpose: str) -> Array:
        return roll(seed, tick, purpose, seat, stamp)

    made = luck("shot") < shot.chance / 100
    least, most = shooting.miss_distance
    off = (least + (most - least) * luck("miss by")) * ~made
    way = MISS_DIRECTIONS[(luck("miss toward") * len(MISS_DIRECTIONS)).astype(np.intp)]
    at.xyz[match, 2] = clamp(at.xyz[match, 2], shooting.lowest_release, np.inf)
    aim_x, aim_y = court.hoop_x(TEAM[who]) + off * way[:, 0], off * way[:, 1]
    launch = arc(at.xyz[match], aim_x, aim_y, court, shooting)
    let_go(world, match, np.where(made, MAKE, MISS), launch, shooting.gravity)

    ball.worth[match] = shot.points
    board.possession[match] = NOBODY
    intent.shoot[shooter] = intent.throw[shooter] = False  # Or the same press would also swipe.
    tally.shots[shooter] += 1
    tally.expected_made[shooter] += shot.chance / 100
    world.emit(Shot(match=match, player=who, chance=shot.chance))
