"""Dunks and alley-oops. They take no roll: only a block stops one."""

from dataclasses import dataclass

from ecs import Array, OneMatch, rule
from systems.arithmetic import clamp
from systems.basketball.components import (
    ALLEY_OOP,
    DUNK,
    FORWARD,
    LOB,
    MAKE,
    MATE,
    NOBODY,
    RIVALS,
    TEAM,
    Ball,
    Intent,
    Player,
    Scoreboard,
    Tally,
    is_hot,
    one_more,
)
from systems.basketball.court import Court
from systems.basketball.events import Passed, Soared
from systems.basketball.plane import along, direction, length, turned, vector
from systems.basketball.possession import give_ball, holder_in_play, let_go
from systems.basketball.shot import count_shot
from systems.movement import Position, Velocity


@dataclass(frozen=True)
class DunkTuning:
    take_off_range: float
    take_off_speed: float
    """The least speed toward the hoop, per second, at which a player can soar."""
    lane_width: float
    """A defender this near to the line from the holder to the hoop is in the way."""
    dunk_ticks: int
    hang_ticks: int
    """How long a player without the ball soars, waiting for a lob."""
    height: float
    arm: float
    """How far short of the hoop's centre a soar ends."""
    slam_speed: float
    lob_range: float
    lob_speed: float
    """A lob's speed along the floor, per tick."""
    lob_ticks: tuple[int, int]
    """The shortest and the longest flight of a lob, in ticks."""
    lob_gravity: float


def to_hoop(match: OneMatch, who: int, court: Court) -> Array:
    _, at = match.player(who, Player, Position)
    way: Array = vector(court.hoop_x(TEAM[who]), 0) - at.xyz[:2]
    return way


def can_soar(match: OneMatch, who: int, court: Court, tuning: DunkTuning) -> bool:
    """Tell whether an attacker runs at the front of the rim, near and fast enough to take off.

    With the ball or without, they also need a clear lane, unless they are hot.
    """
    holder = holder_in_play(match)
    player, at, velocity = match.player(who, Player, Position, Velocity)
    way = to_hoop(match, who, court)
    if holder not in (who, MATE[who]) or at.xyz[2] > 0 or way[0] * FORWARD[TEAM[who]] <= 0:
        return False
    return (
        length(way) <= tuning.take_off_range
        and along(velocity.xyz, direction(way)) >= tuning.take_off_speed
        and (is_hot(player) or lane_is_open(match, who, court, tuning))
    )


def lane_is_open(match: OneMatch, who: int, court: Court, tuning: DunkTuning) -> bool:
    """Tell whether no defender stands, on their feet and balanced, between a player and the rim."""
    _, at = match.player(who, Player, Position)
    way = to_hoop(match, who, court)
    for each in RIVALS[who]:
        rival, rival_at = match.player(each, Player, Position)
        ahead = along(rival_at.xyz - at.xyz, direction(way))
        aside = along(rival_at.xyz - at.xyz, turned(direction(way)))
        if rival.off_balance == 0 and 0 < ahead < length(way) and abs(aside) < tuning.lane_width:
            return False
    return True


@rule
def take_off(match: OneMatch, court: Court, tuning: DunkTuning) -> None:
    """A jump at speed near the rim soars to it, and so does the holder's shot."""
    ball = match.single(Ball)
    for who, (player, intent) in enumerate(match.query(Player, Intent)):
        dunks = who == ball.holder
        if (intent.jump or (dunks and intent.shoot)) and can_soar(match, who, court, tuning):
            player.soaring = tuning.dunk_ticks if dunks else tuning.hang_ticks
            if dunks:
                ball.gathered, match.single(Scoreboard).shot_clock = True, 0
            match.emit(Soared(player=who))
        if player.soaring > 0:
            intent.jump = intent.shoot = intent.throw = False


def can_lob(match: OneMatch, who: int, court: Court, tuning: DunkTuning) -> bool:
    waiting = match.player(MATE[who], Player).soaring > 0
    return waiting and length(to_hoop(match, who, court)) <= tuning.lob_range


@rule
def lob(match: OneMatch, court: Court, tuning: DunkTuning) -> None:
    """A pass while the teammate soars is a lob, which meets them at the rim, whatever its aim."""
    who = holder_in_play(match)
    if (
        who == NOBODY
        or not match.player(who, Intent).throw
        or not can_lob(match, who, court, tuning)
    ):
        return
    intent, tally = match.player(who, Intent, Tally)
    _, at = match.single(Ball, Position)
    way = vector(court.hoop_x(TEAM[who]), 0) - at.xyz[:2]
    way -= direction(to_hoop(match, MATE[who], court)) * tuning.arm
    ticks = int(clamp(length(way) / tuning.lob_speed, *tuning.lob_ticks))
    vx, vy = way * (court.tick_rate / ticks)
    rise = (tuning.height - at.xyz[2]) / ticks + tuning.lob_gravity * (ticks - 1) / 2
    let_go(match, LOB, (vx, vy, rise), tuning.lob_gravity)
    match.player(MATE[who], Player).soaring = ticks
    match.single(Scoreboard).shot_clock = 0
    intent.shoot = intent.throw = False
    tally.passes = one_more(tally.passes)
    match.emit(Passed(player=who))


@rule
def soar(match: OneMatch, court: Court, tuning: DunkTuning) -> None:
    """Carry a soaring player to the rim, ever more slowly, to arrive as their ticks run out."""
    for who, (player, at, velocity) in enumerate(match.query(Player, Position, Velocity)):
        if player.soaring > 0:
            share, way = 2 / (player.soaring + 1), to_hoop(match, who, court)
            vx, vy = direction(way) * ((length(way) - tuning.arm) * share * court.tick_rate)
            velocity.xyz = (vx, vy, (tuning.height - at.xyz[2]) * share)


def dunker(match: OneMatch) -> int:
    """Return the player who soars with the ball, or whom a lob is on its way to, or NOBODY."""
    ball = match.single(Ball)
    who = MATE[ball.thrower] if ball.state == LOB else ball.holder
    return who if who != NOBODY and match.player(who, Player).soaring > 0 else NOBODY


@rule
def slam(match: OneMatch, court: Court, tuning: DunkTuning) -> None:
    """A player who reaches the rim with the ball, or meets a lob there, puts it through."""
    ball, ball_at = match.single(Ball, Position)
    finisher = dunker(match)
    for who, (player, velocity) in enumerate(match.query(Player, Velocity)):
        if player.soaring == 1:
            velocity.xyz = 0
            if who == finisher:
                kind = ALLEY_OOP if ball.state == LOB else DUNK
                give_ball(match, who)
                ball_at.xyz = ball.came_from = (court.hoop_x(TEAM[who]), 0, court.hoop_height + 1)
                let_go(match, MAKE, (0, 0, -tuning.slam_speed), tuning.lob_gravity)
                count_shot(match, kind, chance=100, points=2)
        player.soaring = max(player.soaring - 1, 0)
