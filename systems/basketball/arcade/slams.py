"""The end of a dunk or an alley-oop. An open one always scores, and a contested one can fail."""

from dataclasses import dataclass

from ecs import OneMatch, rule
from systems.arithmetic import clamp
from systems.basketball.arcade.dunks import dunker
from systems.basketball.components import (
    ALLEY_OOP,
    BY_ALLEY_OOP,
    BY_DUNK,
    CERTAIN,
    DUNK,
    FORWARD,
    LOB,
    MAKE,
    NOBODY,
    REBOUND,
    RIVALS,
    TEAM,
    Ball,
    Player,
    expected,
    is_hot,
)
from systems.basketball.court import Court
from systems.basketball.events import Clanged, DunkFailed, Missed
from systems.basketball.possession import give_ball, let_go
from systems.basketball.shot import count_shot
from systems.movement import Position


@dataclass(frozen=True)
class SlamTuning:
    points: int
    contest_range: tuple[float, float]
    """A defender's distances from the hoop: up to which they contest fully, and at all."""
    head_start: float
    """How much nearer a defender counts against a slam that is fully `expected`."""
    standing_loss: float
    """What a balanced defender on the floor takes from a chance of 100."""
    leaping_loss: float
    """What a defender in the air takes from a chance of 100."""
    loss_per_power: float
    """The share by which each point of a defender's power adds to the loss."""
    loss_per_dunking: float
    """The share by which each point of the dunker's dunking takes from the loss."""
    streak_bonus: float
    release_height: float
    """How far above the rim the ball leaves the hand."""
    speed: float
    """The downward speed of a made dunk, per tick."""
    clang_speed: tuple[float, float]
    """The speed of a failed dunk: toward the court, per second, and upward, per tick."""
    gravity: float


def dunk_chance(match: OneMatch, who: int, court: Court, tuning: SlamTuning) -> float:
    """Return the chance, from 0 to 100, of a player's slam if it came in the next tick.

    `slam` plays the very chance, and the view shows it.
    """
    player, loss = match.player(who, Player), 0.0
    full, furthest = tuning.contest_range
    way = BY_DUNK if match.single(Ball).holder == who else BY_ALLEY_OOP
    head_start = tuning.head_start * expected(match, who, way)
    for each in RIVALS[who]:
        rival, at = match.player(each, Player, Position)
        away = max(court.from_hoop(TEAM[who], at.xyz), rival.room if dunker(match) == who else 0)
        nearness = clamp((furthest + head_start - away) / (furthest - full), 0, 1)
        if at.xyz[2] > 0 or rival.off_balance == 0:
            most = tuning.leaping_loss if at.xyz[2] > 0 else tuning.standing_loss
            loss += most * nearness * (1 + rival.power * tuning.loss_per_power)
    loss *= 1 - player.dunking * tuning.loss_per_dunking
    bonus = tuning.streak_bonus if is_hot(player) else 0
    return float(clamp(CERTAIN - loss + bonus, 0, CERTAIN))


@rule
def slam(match: OneMatch, court: Court, tuning: SlamTuning) -> None:
    """A player who reaches the rim with the ball, or meets a lob there, slams it in or off it."""
    who = dunker(match)
    if who == NOBODY or match.player(who, Player).soaring > 1:
        return
    ball, ball_at = match.single(Ball, Position)
    kind, chance = ALLEY_OOP if ball.state == LOB else DUNK, dunk_chance(match, who, court, tuning)
    give_ball(match, who)
    ball_at.xyz = (court.hoop_x(TEAM[who]), 0, court.hoop_height + tuning.release_height)
    if match.player(who, Player).luck < chance / CERTAIN or chance == CERTAIN:
        let_go(match, MAKE, (0, 0, -tuning.speed), tuning.gravity)
    else:
        _clang(match, who, court, tuning)
    count_shot(match, kind, chance, tuning.points)


def _clang(match: OneMatch, who: int, court: Court, tuning: SlamTuning) -> None:
    """Send the ball back off the front of the rim, as a rebound."""
    _, ball_at = match.single(Ball, Position)
    back, (out, up) = -FORWARD[TEAM[who]], tuning.clang_speed
    aside = out * (2 * match.roll("clang", who) - 1)
    ball_at.xyz[0] += back * court.rim_radius
    let_go(match, REBOUND, (back * out, aside, up), tuning.gravity)
    match.emit(Clanged(speed=tuning.speed, board=False))
    match.emit(Missed(airball=False))
    match.emit(DunkFailed(player=who))
