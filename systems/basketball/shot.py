"""The chance of a shot, the roll that decides it, and its arc."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ecs import Array, OneMatch, rule
from systems.basketball.components import (
    CERTAIN,
    JUMP_SHOT,
    MAKE,
    MISS,
    NOBODY,
    RIVALS,
    SET_SHOT,
    TEAM,
    Action,
    Ball,
    Intent,
    Player,
    Scoreboard,
    Tally,
    expected,
    is_hot,
    one_more,
    style_of,
    way_of,
)
from systems.basketball.court import Court
from systems.basketball.events import Shot
from systems.basketball.plane import compass, distance, length, vector
from systems.basketball.possession import holder_to, let_go
from systems.movement import Position, Velocity

MISS_DIRECTIONS = compass(256)


@dataclass(frozen=True)
class ShotTuning:
    """A shot's arc, and what is taken from a chance of 100 or added to it."""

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
    """A shot's upward speed at no distance, and from `full_rise_range` on."""
    full_rise_range: float
    gravity: float
    release_loss: float = 0
    """The chance that a shot loses from the floor, or at the very start or end of a jump."""
    release_speeds: tuple[float, float] = (0, 1)
    """The vertical speeds up to which none of `release_loss` applies, and from which all does."""
    guard_fade: float = 0
    """Over this last stretch of `guard_range`, a defender's loss fades to nothing."""
    head_start: float = 0
    """How much nearer a defender counts against a shot that is fully `expected`."""
    reach_per_power: float = 0
    """How much nearer a defender counts for each point of power."""
    rise_over: float = 0
    """The share of a defender's loss that is saved by being `rise_over_height` above them."""
    rise_over_height: float = 1
    catch_bonus: float = 0
    catch_ticks: int = 0
    """How long `catch_bonus` lasts, from the catch of a teammate's pass."""
    streak_bonus: float = 0
    base_loss: float = 0
    """What distance takes even under the hoop, so that no shot is as sure as a dunk."""
    deep_range: float = 0
    deep_loss_per_unit: float = 0
    """A further loss for each unit that the ball is beyond `deep_range`."""
    loss_per_range: float = 0
    """The share of the loss to distance that each point of the shooter's range saves."""


ByStyle = tuple[ShotTuning, ShotTuning]


class Odds(NamedTuple):
    """A shot's chance from 0 to 100, its points, what four factors took, and what two added."""

    chance: float
    points: int
    distance: float
    defenders: float
    movement: float
    release: float
    catch: float
    streak: float


def odds(match: OneMatch, who: int, court: Court, by_style: ByStyle) -> Odds:
    """Return the odds that the holder would have if they shot in the next tick.

    `shoot` rolls against the same odds, and the view shows them.
    """
    tuning = by_style[style_of(match)]
    ball, ball_at = match.single(Ball, Position)
    player, at, velocity = match.player(who, Player, Position, Velocity)

    too_far = distance_loss(court.from_hoop(TEAM[who], ball_at.xyz), player.range, tuning)
    points = 3 if court.from_hoop(TEAM[who], at.xyz) > tuning.three_point_range else 2
    defenders, head_start = 0.0, tuning.head_start * expected(match, who, way_of(JUMP_SHOT, points))
    for rival in RIVALS[who]:
        guard, rival_at = match.player(rival, Player, Position)
        away = max(distance(rival_at.xyz, at.xyz), guard.room if at.xyz[2] > 0 else 0)
        above = _share(at.xyz[2] - rival_at.xyz[2], tuning.rise_over_height)
        loss = defender_loss(away - head_start - guard.power * tuning.reach_per_power, tuning)
        defenders += loss * (1 - tuning.rise_over * above)
    speed = length(velocity.xyz) / court.tick_rate
    movement = speed * tuning.loss_per_speed if speed > tuning.still_speed else 0
    release = tuning.release_loss * mistiming(at.xyz[2], velocity.xyz[2], tuning)
    catch = tuning.catch_bonus if ball.fed and ball.age <= tuning.catch_ticks else 0
    streak = tuning.streak_bonus if is_hot(player) else 0

    chance = CERTAIN - too_far - defenders - movement - release + catch + streak
    chance = min(max(chance, 0), CERTAIN)
    return Odds(chance, points, too_far, defenders, movement, release, catch, streak)


def distance_loss(out: float, rating: int, tuning: ShotTuning) -> float:
    """Return the chance that a shooter with a rating of range loses, so far out from the hoop."""
    loss = tuning.base_loss + max(out - tuning.lossless_range, 0) * tuning.loss_per_unit
    loss += max(out - tuning.deep_range, 0) * tuning.deep_loss_per_unit
    return loss * (1 - rating * tuning.loss_per_range)


def defender_loss(away: float, tuning: ShotTuning) -> float:
    """Return the chance that a shooter loses to a defender who is level with them, so far away."""
    if away >= tuning.guard_range:
        return 0
    nearness = _share(tuning.guard_range - away, tuning.guard_fade) if tuning.guard_fade else 1
    return tuning.loss_per_defender * nearness


def mistiming(height: float, rise: float, tuning: ShotTuning) -> float:
    """Return 0 for a player at the top of a jump, up to 1 for one on or near the floor."""
    perfect, worst = tuning.release_speeds
    return _share(abs(rise) - perfect, worst - perfect) if height > 0 else 1


def _share(part: float, whole: float) -> float:
    return min(max(part / whole, 0), 1)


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
def shoot(match: OneMatch, court: Court, by_style: ByStyle) -> None:
    """One roll decides the holder's shot. A make aims at the hoop, and a miss beside it."""
    who = holder_to(match, Action.SHOOT)
    if who == NOBODY:
        return
    player, intent, feet = match.player(who, Player, Intent, Position)
    shot, tuning = odds(match, who, court, by_style), by_style[style_of(match)]
    made = match.roll("shot", player.seat, intent.stamp) < shot.chance / CERTAIN
    aim = vector(court.hoop_x(TEAM[who]), 0)
    if not made:
        aim += _off_target(match, player.seat, intent.stamp, tuning)

    _, at = match.single(Ball, Position)
    at.xyz[2] = max(at.xyz[2], tuning.lowest_release)
    let_go(match, MAKE if made else MISS, arc(at.xyz, aim, court, tuning), tuning.gravity)
    kind = JUMP_SHOT if feet.xyz[2] > 0 else SET_SHOT
    count_shot(
        match, kind, shot.chance, shot.points, perfect=shot.release == 0 < tuning.release_loss
    )


def count_shot(
    match: OneMatch, kind: int, chance: float, points: int, *, perfect: bool = False
) -> None:
    """Note a shot that has just left the hand, which stops the shot clock."""
    ball = match.single(Ball)
    ball.worth, ball.kind, match.single(Scoreboard).possession = points, kind, NOBODY
    tally = match.player(ball.thrower, Tally)
    tally.shots = one_more(tally.shots)
    tally.expected_made += chance / CERTAIN
    match.emit(Shot(player=ball.thrower, chance=chance, kind=kind, perfect=perfect))


def _off_target(match: OneMatch, seat: int, stamp: int, tuning: ShotTuning) -> Array:
    """Roll how far from the hoop a miss aims, and in which direction."""
    least, most = tuning.miss_distance
    off = least + (most - least) * match.roll("miss by", seat, stamp)
    x, y = MISS_DIRECTIONS[int(match.roll("miss toward", seat, stamp) * len(MISS_DIRECTIONS))]
    return vector(x * off, y * off)
