"""The flight to the rim, for a dunk or an alley-oop, and the lob that meets it."""

from dataclasses import dataclass

from ecs import Array, OneMatch, rule
from systems.arithmetic import clamp
from systems.basketball.components import (
    FORWARD,
    LOB,
    MATE,
    NOBODY,
    RIVALS,
    TEAM,
    Action,
    Ball,
    DunkStyle,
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
from systems.basketball.possession import holder_in_play, holder_to, let_go
from systems.movement import Position, Velocity


@dataclass(frozen=True)
class DunkTuning:
    take_off_range: float
    range_per_dunking: float
    take_off_speed: float
    """The least speed toward the hoop, per second, at which a player can soar."""
    lane_width: float
    """A defender this near to the line from the holder to the hoop is in the way."""
    rim_zone: float
    """A defender this near to the hoop is in nobody's way, and contests the slam instead."""
    flair: float
    """An open dunk is one of this many of the easiest styles, for an average dunker."""
    flair_per_dunking: float
    dunk_ticks: int
    hang_ticks: int
    """How long a player without the ball soars, waiting for a lob."""
    height: float
    arm: float
    """How far short of the hoop's centre a soar ends."""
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
    """Tell whether an attacker sprints at the front of the rim, near and fast enough to take off.

    With the ball or without, they also need a clear lane, unless they are hot.
    """
    holder = holder_in_play(match)
    player, at, velocity = match.player(who, Player, Position, Velocity)
    way = to_hoop(match, who, court)
    if holder not in (who, MATE[who]) or at.xyz[2] > 0 or way[0] * FORWARD[TEAM[who]] <= 0:
        return False
    return (
        player.pace > 1
        and length(way) <= tuning.take_off_range + player.dunking * tuning.range_per_dunking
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
        between = 0 < ahead < length(way) - tuning.rim_zone and abs(aside) < tuning.lane_width
        if between and rival.off_balance == 0:
            return False
    return True


@rule
def take_off(match: OneMatch, court: Court, tuning: DunkTuning) -> None:
    """A player soars to the rim: with the ball to dunk it, and without it to wait for a lob."""
    ball = match.single(Ball)
    for who, (player, intent) in enumerate(match.query(Player, Intent)):
        if intent.action & Action.SOAR:
            player.soaring, player.dunk_style = tuning.hang_ticks, _style(match, who, court, tuning)
            if who == ball.holder:
                ball.gathered, match.single(Scoreboard).shot_clock = True, 0
                _start_slam(match, who, who, tuning.dunk_ticks, court)
            match.emit(Soared(player=who))


def _start_slam(match: OneMatch, who: int, holder: int, ticks: int, court: Court) -> None:
    """Have a player reach the rim in so many ticks, and roll for the slam by the holder's stamp."""
    finisher, (sender, intent) = match.player(who, Player), match.player(holder, Player, Intent)
    finisher.soaring, finisher.luck = ticks, match.roll("slam", sender.seat, intent.stamp)
    for each in RIVALS[who]:
        rival, at = match.player(each, Player, Position)
        rival.room = court.from_hoop(TEAM[who], at.xyz)


def _style(match: OneMatch, who: int, court: Court, tuning: DunkTuning) -> int:
    """Return how a soar will look: strong in traffic, reversed from the side, or else for show."""
    player, way = match.player(who, Player), to_hoop(match, who, court)
    for each in RIVALS[who]:
        _, rival_at = match.player(each, Player, Position)
        if court.from_hoop(TEAM[who], rival_at.xyz) < tuning.rim_zone:
            return DunkStyle.TWO_HANDS
    if abs(way[1]) > abs(way[0]):
        return DunkStyle.REVERSE
    if is_hot(player):
        return DunkStyle.SPIN
    flair = tuning.flair + player.dunking * tuning.flair_per_dunking
    return min(int(match.roll("dunk style", who) * flair), DunkStyle.SPIN)


def can_lob(match: OneMatch, who: int, court: Court, tuning: DunkTuning) -> bool:
    waiting = match.player(MATE[who], Player).soaring > 0
    return waiting and length(to_hoop(match, who, court)) <= tuning.lob_range


@rule
def lob(match: OneMatch, court: Court, tuning: DunkTuning) -> None:
    """A pass while the teammate soars is a lob, which meets them at the rim, whatever its aim."""
    who = holder_to(match, Action.LOB)
    if who == NOBODY:
        return
    tally = match.player(who, Tally)
    _, at = match.single(Ball, Position)
    way = vector(court.hoop_x(TEAM[who]), 0) - at.xyz[:2]
    way -= direction(to_hoop(match, MATE[who], court)) * tuning.arm
    ticks = int(clamp(length(way) / tuning.lob_speed, *tuning.lob_ticks))
    vx, vy = way * (court.tick_rate / ticks)
    rise = (tuning.height - at.xyz[2]) / ticks + tuning.lob_gravity * (ticks - 1) / 2
    let_go(match, LOB, (vx, vy, rise), tuning.lob_gravity)
    _start_slam(match, MATE[who], who, ticks, court)
    match.single(Scoreboard).shot_clock = 0
    tally.passes = one_more(tally.passes)
    match.emit(Passed(player=who))


@rule
def soar(match: OneMatch, court: Court, tuning: DunkTuning) -> None:
    """Carry a soaring player to the rim, ever more slowly, to arrive as their ticks run out."""
    for who, (player, at, velocity) in enumerate(match.query(Player, Position, Velocity)):
        if player.soaring == 1:
            velocity.xyz = 0
        elif player.soaring > 1:
            share, way = 2 / (player.soaring + 1), to_hoop(match, who, court)
            vx, vy = direction(way) * ((length(way) - tuning.arm) * share * court.tick_rate)
            velocity.xyz = (vx, vy, (tuning.height - at.xyz[2]) * share)
        player.soaring = max(player.soaring - 1, 0)


def dunker(match: OneMatch) -> int:
    """Return the player who soars with the ball, or whom a lob is on its way to, or NOBODY."""
    ball = match.single(Ball)
    who = MATE[ball.thrower] if ball.state == LOB else ball.holder
    return who if who != NOBODY and match.player(who, Player).soaring > 0 else NOBODY
