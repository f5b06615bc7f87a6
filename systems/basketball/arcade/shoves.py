"""Shoves and spins.

A shove beats a sprint. A spin beats a shove, and a defender who stands too close. A swipe from a
step further off beats a spin.
"""

from dataclasses import dataclass

from ecs import OneMatch, rule
from systems.basketball.components import (
    LOOSE,
    NOBODY,
    RIVALS,
    Action,
    Ball,
    Intent,
    Player,
    Tally,
    one_more,
)
from systems.basketball.events import Lunged, Shoved, Slipped, Spun
from systems.basketball.plane import distance
from systems.basketball.possession import holder_in_play, holder_to, in_play, let_go
from systems.movement import Position, Velocity


@dataclass(frozen=True)
class ShoveTuning:
    turbo_cost: float
    """The share of the turbo bar that a shove takes."""
    wind_up_ticks: int
    """Ticks from the press until the shove lands."""
    cooldown_ticks: int
    """Ticks from the press until the next shove or swipe."""
    reach: float
    chance: float
    """The chance, from 0 to 1, of flooring an opponent of equal power who is not sprinting."""
    sprint_chance: float
    """What is added to `chance` against a sprint."""
    chance_per_power: float
    down_ticks: int
    """How long a floored player stays down."""
    recovery_ticks: int
    """How long a shove that floors nobody leaves the shover off balance."""
    spill_speed: tuple[float, float]
    """A spilled ball's speed: as a share of its holder's, and upward, per tick."""
    spill_gravity: float
    slip_turbo_cost: float
    slip_ticks: int
    turn_reach: float
    """A spin turns each defender who is this near as it starts."""
    turn_ticks: int
    """How long a turned defender is off balance, and cannot swipe."""


def can_shove(match: OneMatch, who: int, tuning: ShoveTuning) -> bool:
    """Tell whether a defender is on their feet and balanced, and has the turbo for a shove."""
    player, at = match.player(who, Player, Position)
    ready = player.swipe_wait <= 1 and player.off_balance == 0 and at.xyz[2] == 0
    return ready and player.turbo >= tuning.turbo_cost and holder_in_play(match) in RIVALS[who]


def can_slip(match: OneMatch, who: int, tuning: ShoveTuning) -> bool:
    """Tell whether the holder is dribbling, and has the turbo for a spin."""
    return (
        match.single(Ball).dribbling and match.player(who, Player).turbo >= tuning.slip_turbo_cost
    )


@rule
def slip(match: OneMatch, tuning: ShoveTuning) -> None:
    """The holder spins for a moment, which slips any shove and turns a defender who is close."""
    for who, (player,) in enumerate(match.query(Player)):
        player.slipping = max(player.slipping - 1, 0) if who == holder_in_play(match) else 0
    who = holder_to(match, Action.SLIP)
    if who == NOBODY:
        return
    player, at = match.player(who, Player, Position)
    player.slipping, player.turbo = tuning.slip_ticks, player.turbo - tuning.slip_turbo_cost
    match.emit(Spun(player=who))
    for each in RIVALS[who]:
        rival, rival_at = match.player(each, Player, Position)
        if distance(rival_at.xyz, at.xyz) <= tuning.turn_reach:
            rival.off_balance = max(rival.off_balance, tuning.turn_ticks)
            rival.swipe_wait = max(rival.swipe_wait, tuning.turn_ticks)


@rule
def shove(match: OneMatch, tuning: ShoveTuning) -> None:
    """A shove is rolled as it is wound up, and lands on whoever is in reach a moment later."""
    for who, (player, intent) in enumerate(match.query(Player, Intent)):
        if intent.action & Action.SHOVE:
            player.shoving, player.swipe_wait = tuning.wind_up_ticks, tuning.cooldown_ticks
            player.turbo -= tuning.turbo_cost
            player.luck = match.roll("shove", player.seat, intent.stamp)
            match.emit(Lunged(player=who))
        elif player.shoving > 0:
            player.shoving -= 1
            if player.shoving == 0 and in_play(match) and who != match.single(Ball).holder:
                _land(match, who, tuning)


def _land(match: OneMatch, who: int, tuning: ShoveTuning) -> None:
    shover, target = match.player(who, Player), _target(match, who, tuning)
    if target != NOBODY and match.player(target, Player).slipping > 0:
        _floor(shover, tuning)
        match.emit(Slipped(player=target, shover=who))
        return
    floored = target != NOBODY and shover.luck < _chance(
        shover, match.player(target, Player), tuning
    )
    if floored:
        _floor(match.player(target, Player), tuning)
        tally = match.player(who, Tally)
        tally.shoves = one_more(tally.shoves)
        if target == match.single(Ball).holder:
            _spill(match, target, tuning)
    else:
        shover.off_balance = tuning.recovery_ticks
    match.emit(Shoved(player=who, target=target, floored=floored))


def _target(match: OneMatch, who: int, tuning: ShoveTuning) -> int:
    """Return an opponent who stands within reach, the holder if possible, or NOBODY."""
    _, at = match.player(who, Player, Position)
    target = NOBODY
    for each in RIVALS[who]:
        rival, rival_at = match.player(each, Player, Position)
        standing = rival_at.xyz[2] == 0 and rival.soaring == 0 and rival.down == 0
        in_reach = standing and distance(rival_at.xyz, at.xyz) <= tuning.reach
        if in_reach and (target == NOBODY or each == match.single(Ball).holder):
            target = each
    return target


def _chance(shover: Player, target: Player, tuning: ShoveTuning) -> float:
    edge = (shover.power - target.power) * tuning.chance_per_power
    return tuning.chance + edge + (tuning.sprint_chance if target.pace > 1 else 0)


def _floor(player: Player, tuning: ShoveTuning) -> None:
    player.down = player.off_balance = tuning.down_ticks


def _spill(match: OneMatch, holder: int, tuning: ShoveTuning) -> None:
    _, velocity = match.player(holder, Player, Velocity)
    share, up = tuning.spill_speed
    let_go(
        match, LOOSE, (velocity.xyz[0] * share, velocity.xyz[1] * share, up), tuning.spill_gravity
    )
