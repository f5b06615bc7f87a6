"""What a seat of Hoops observes: no more than the screen shows, so never a shot's roll."""

from typing import Annotated

from ecs import F32, Array, Component, OneMatch, Vec2, Vec3
from games.hoops.constants import COURT, DUNKING, MOVEMENT, SHOOTING, TICK_RATE
from games.hoops.controls import player_at
from systems import Position, Velocity
from systems.basketball.arcade.dunks import can_soar
from systems.basketball.components import (
    ARCADE,
    FORWARD,
    LOB,
    MAKE,
    MATE,
    MISS,
    NOBODY,
    OTHER_TEAM,
    PASS,
    PLAY,
    RIVALS,
    TEAM,
    Ball,
    Player,
    Scoreboard,
    Terms,
    is_hot,
)
from systems.basketball.plane import distance, length, vector
from systems.basketball.shot import odds

UNIT = 100
"""The distance that is observed as 1."""
Seen = Annotated[F32, 11]


class HoopsObservation(Component):
    """A seat's view of Hoops, mirrored for the second team, so that both teams attack toward +x."""

    place: Vec2
    hoop: Vec3
    ball: Vec3
    ball_height: F32
    ball_velocity: Vec3
    flight: Vec2
    possession: F32
    chance: F32
    three: F32
    can_soar: F32
    gathered: F32
    can_swipe: F32
    turbo: F32
    shot_clock: F32
    playing: F32
    score: Vec2
    arcade: F32
    me: Seen
    mate: Seen
    near_rival: Seen
    far_rival: Seen


def observe(match: OneMatch, seat: int) -> HoopsObservation:
    who = player_at(match, seat)
    team, forward = TEAM[who], FORWARD[TEAM[who]]
    player, at = match.player(who, Player, Position)
    ball, ball_at, flying = match.single(Ball, Position, Velocity)
    board, terms = match.single(Scoreboard, Terms)
    chance, points = 0.0, 0
    if ball.holder != NOBODY:
        shot = odds(match, ball.holder, COURT, SHOOTING)
        chance, points = shot.chance, shot.points
    near, far = RIVALS[who]
    if _apart(match, who, far) < _apart(match, who, near):
        near, far = far, near
    ours = 0 if board.possession == NOBODY else 1 if board.possession == team else -1
    return HoopsObservation(
        place=((at.xyz[0] - COURT.centre) * forward / COURT.centre, at.xyz[1] / COURT.half_depth),
        hoop=_way(vector(COURT.hoop_x(team), 0) - at.xyz[:2], forward),
        ball=_way(ball_at.xyz[:2] - at.xyz[:2], forward),
        ball_height=ball_at.xyz[2] / UNIT,
        ball_velocity=_pace(flying.xyz, forward),
        flight=(float(ball.state in (MAKE, MISS)), float(ball.state in (PASS, LOB))),
        possession=ours,
        chance=chance / 100,
        three=float(points == 3),
        can_soar=float(terms.style == ARCADE and can_soar(match, who, COURT, DUNKING)),
        gathered=float(ball.gathered),
        can_swipe=float(player.swipe_wait <= 1),
        turbo=player.turbo,
        shot_clock=board.shot_clock / (terms.shot_clock_seconds * TICK_RATE),
        playing=float(board.phase == PLAY),
        score=(
            board.score[team] / terms.winning_score,
            board.score[OTHER_TEAM[team]] / terms.winning_score,
        ),
        arcade=float(terms.style == ARCADE),
        me=_athlete(match, who, who),
        mate=_athlete(match, who, MATE[who]),
        near_rival=_athlete(match, who, near),
        far_rival=_athlete(match, who, far),
    )


def _athlete(match: OneMatch, viewer: int, who: int) -> tuple[float, ...]:
    _, origin = match.player(viewer, Player, Position)
    player, at, velocity = match.player(who, Player, Position, Velocity)
    forward = FORWARD[TEAM[viewer]]
    return (
        *_way(at.xyz[:2] - origin.xyz[:2], forward),
        at.xyz[2] / COURT.hoop_height,
        *_pace(velocity.xyz, forward),
        float(match.single(Ball).holder == who),
        float(player.off_balance > 0),
        float(player.soaring > 0),
        float(is_hot(player)),
    )


def _apart(match: OneMatch, one: int, other: int) -> float:
    _, here = match.player(one, Player, Position)
    _, there = match.player(other, Player, Position)
    return distance(here.xyz, there.xyz)


def _way(way: Array, forward: int) -> tuple[float, float, float]:
    return way[0] * forward / UNIT, way[1] / UNIT, length(way) / UNIT


def _pace(velocity: Array, forward: int) -> tuple[float, float, float]:
    top = MOVEMENT.top_speed
    return velocity[0] * forward / top, velocity[1] / top, velocity[2] / MOVEMENT.jump_speed
