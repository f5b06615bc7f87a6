"""The chance of a shot, the roll that decides it, and its arc."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ecs import Array, OneMatch, rule
from systems.basketball.components import (
    MAKE,
    MISS,
    NOBODY,
    RIVALS,
    TEAM,
    Ball,
    Intent,
    Player,
    Scoreboard,
    Tally,
    one_more,
)
from systems.basketball.court import Court
from systems.basketball.events import Shot
from systems.basketball.plane import compass, distance, length, vector
from systems.basketball.possession import holder_in_play, let_go
from systems.movement import Position, Velocity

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

    chance: float
    distance: float
    defenders: float
    movement: float
    points: int


def odds(match: OneMatch, who: int, court: Court, tuning: ShotTuning) -> Odds:
    """Return the odds that the holder would have if they shot in the next tick.

    `shoot` rolls against these, and the view shows them.
    """
    _, ball_at = match.single(Ball, Position)
    _, at, velocity = match.player(who, Player, Position, Velocity)

    beyond = court.from_hoop(TEAM[who], ball_at.xyz) - tuning.lossless_range
    too_far = max(beyond, 0) * tuning.loss_per_unit
    defenders = 0.0
    for rival in RIVALS[who]:
        _, rival_at = match.player(rival, Player, Position)
        if distance(rival_at.xyz, at.xyz) < tuning.guard_range:
            defenders += tuning.loss_per_defender
    speed = length(velocity.xyz) / court.tick_rate
    movement = speed * tuning.loss_per_speed if speed > tuning.still_speed else 0

    chance = max(100 - too_far - defenders - movement, 0)
    points = 3 if court.from_hoop(TEAM[who], at.xyz) > tuning.three_point_range else 2
    return Odds(chance, too_far, defenders, movement, points)


def arc(start: Array, aim: Array, court: Court, tuning: ShotTuning) -> tuple[float, float, float]:
    """Return the velocity that brings a ball down to the hoop's height at the aim point."""
    way = aim - start[:2]
    low, high = tuning.rise
    up = low + (high - low) * min(1, length(way) / tuning.full_rise_range)
    # A body moves before gravity acts, so after T ticks z = z0 + (up + g/2) T - (g/2) T T.
    g = tuning.gravity
    b = up + g / 2
    ticks = (b + math.sqrt(b * b - 2 * g * (court.hoop_height - start[2]))) / g
    vx, vy = way * (court.tick_rate / ticks)
    return vx, vy, up


@rule
def shoot(match: OneMatch, court: Court, tuning: ShotTuning) -> None:
    """One roll decides the holder's shot. A make aims at the hoop, and a miss beside it."""
    who = holder_in_play(match)
    if who == NOBODY or not match.player(who, Intent).shoot:
        return
    player, intent, tally = match.player(who, Player, Intent, Tally)
    shot = odds(match, who, court, tuning)
    made = match.roll("shot", player.seat, intent.stamp) < shot.chance / 100
    aim = vector(court.hoop_x(TEAM[who]), 0)
    if not made:
        aim += _off_target(match, player.seat, intent.stamp, tuning)

    ball, at = match.single(Ball, Position)
    at.xyz[2] = max(at.xyz[2], tuning.lowest_release)
    let_go(match, MAKE if made else MISS, arc(at.xyz, aim, court, tuning), tuning.gravity)
    ball.worth = shot.points
    match.single(Scoreboard).possession = NOBODY
    intent.shoot = intent.throw = False  # Or the same presses would also swipe and call.
    tally.shots = one_more(tally.shots)
    tally.expected_made += shot.chance / 100
    match.emit(Shot(player=who, chance=shot.chance))


def _off_target(match: OneMatch, seat: int, stamp: int, tuning: ShotTuning) -> Array:
    """Roll how far from the hoop a miss aims, and in which direction."""
    least, most = tuning.miss_distance
    off = least + (most - least) * match.roll("miss by", seat, stamp)
    x, y = MISS_DIRECTIONS[int(match.roll("miss toward", seat, stamp) * len(MISS_DIRECTIONS))]
    return vector(x * off, y * off)
