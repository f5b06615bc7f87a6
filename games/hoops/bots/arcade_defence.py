"""Defending in Arcade: sprinting back, closing out, shoving, and jumping at shots and dunks.

A defender grows *wary* of each way in which the other team has been scoring. Wary of shots, they
guard closely and time their blocks; wary of dunks and lobs, they drop back into the lane and shove.
So guarding one play opens the other.
"""

from typing import NamedTuple

from ecs import Array, OneMatch
from games.hoops.bots import defence
from games.hoops.bots.sight import Athlete, Move, Sight, is_nearer, ticks_aloft
from games.hoops.constants import (
    ARCADE_SHOOTING,
    BLOCKING,
    COURT,
    DUNKING,
    FOOTWORK,
    SHOVING,
    TICK_RATE,
)
from systems.basketball.arcade.dunks import dunker, to_hoop
from systems.basketball.arcade.shoves import can_shove
from systems.basketball.components import (
    BY_ALLEY_OOP,
    BY_DUNK,
    BY_THREE,
    BY_TWO,
    NOBODY,
    TEAM,
    Ball,
    Player,
    Scoreboard,
)
from systems.basketball.plane import direction, distance, length

SPRINT_GAP = 16
"""How far from their spot a defender must be to use turbo."""
CONTEST_RANGE = 30
SAG = 32
"""How far a defender stands off an opponent who has no ball."""
TIGHT = 11
"""How far a defender who is wary of a shot stands off the shooter."""
DROP = 0.35
"""The share of the way to the hoop by which a defender who is wary of the rim drops back."""
ARC_MARGIN = 12
"""How far inside the arc an opponent is still taken to be after a three."""
HELP_RANGE, HELP_DEPTH = 135, 26
"""Distances from the hoop: of a sprinting holder who draws help, and of the helping defender."""
FIRST_MOVE_TICKS = 5
"""Ticks from a shooter's first move until a guessing defender jumps, and so can be faked."""
SURE_TICKS = 8
"""Ticks, plus reaction time, from a shooter's take-off until a patient defender jumps."""
READ_SHARE = 0.4
"""The share of shooters' moves that a fully wary defender reads: a jump, but not a fake."""
RIM_JUMP_TICKS = 14
"""Ticks before a slam at which a defender jumps to meet it."""
WARY_SHOVES = 4
"""How many times as often a defender shoves once fully wary of the rim."""


class Wariness(NamedTuple):
    """How much a defender expects each play of one opponent, from 0 to 1."""

    shot: float
    rim: float


def guard(match: OneMatch, see: Sight) -> Move:
    """Meet a dunk at the rim, jump at a shot, or else stay in front, and shove or swipe."""
    me, skill, soarer, holder = see.me, see.skill, dunker(match), match.single(Ball).holder
    for rival in see.rivals:
        if rival.who == soarer:
            return _protect_rim(match, see, rival)
        if rival.who == holder and distance(rival.at, me.at) < CONTEST_RANGE:
            ticks = ticks_aloft(rival) if rival.height > 0 else _ticks_faking(match, rival)
            if ticks > 0:
                return _contest(match, see, rival, ticks)
    rival = defence.opponent(match, see)
    wary, lunging = _wariness(match, see, rival), match.player(me.who, Player).shoving
    if lunging > 0 or _shoves(match, see, rival, wary):
        return Move(_place_in(rival, lunging or SHOVING.wind_up_ticks), shoot=True, turbo=True)
    spot = _post(match, see, rival, wary)
    spins = holder != NOBODY and match.player(holder, Player).slipping > 0
    swipes = defence.swipes(match, see, skill.act_chance if spins else skill.swipe_chance)
    sprints = skill.sprints and distance(spot, me.at) > SPRINT_GAP
    return Move(spot, shoot=swipes, turbo=sprints and not swipes)


def _wary_of(match: OneMatch, see: Sight, way: int) -> float:
    habit: float = match.single(Scoreboard).habits[TEAM[see.rivals[0].who], way]
    return min(habit * see.skill.learning, 1)


def _wariness(match: OneMatch, see: Sight, rival: Athlete) -> Wariness:
    """Expect the shot that an opponent has from where they are, and a dunk or else a lob."""
    deep = (
        COURT.from_hoop(TEAM[rival.who], rival.at) > ARCADE_SHOOTING.three_point_range - ARC_MARGIN
    )
    holds = rival.who == match.single(Ball).holder
    return Wariness(
        shot=_wary_of(match, see, BY_THREE if deep else BY_TWO),
        rim=_wary_of(match, see, BY_DUNK if holds else BY_ALLEY_OOP),
    )


def _post(match: OneMatch, see: Sight, rival: Athlete, wary: Wariness) -> Array:
    """Guard the holder closely. Off the ball, sag toward the rim, and step into a drive."""
    holder, out = match.single(Ball).holder, COURT.from_hoop(TEAM[rival.who], rival.at)
    on_ball = holder in (rival.who, NOBODY)
    gap = see.skill.guard_distance if on_ball else SAG
    gap += (TIGHT - gap) * wary.shot + max(out * DROP - gap, 0) * wary.rim
    spot = defence.guarding_spot(see, rival, gap, wary.rim - wary.shot)
    if on_ball:
        return spot
    driver = see.rivals[0] if holder == see.rivals[0].who else see.rivals[1]
    out, dunks = length(to_hoop(match, holder, COURT)), _wary_of(match, see, BY_DUNK)
    drives = out < HELP_RANGE and match.player(holder, Player).pace > 1
    helps = (1 if drives else dunks) * (1 - max(wary))
    post: Array = (
        spot + (defence.guarding_spot(see, driver, out - HELP_DEPTH, dunks) - spot) * helps
    )
    return post


def _place_in(player: Athlete, ticks: int) -> Array:
    place: Array = player.at + player.velocity * (ticks / TICK_RATE)
    return place


def _shoves(match: OneMatch, see: Sight, rival: Athlete, wary: Wariness) -> bool:
    """Tell whether to shove a sprinter, who will be in reach and not yet able to take off."""
    eager = see.whim < see.skill.shove_chance * (1 + (WARY_SHOVES - 1) * wary.rim)
    if not (eager and see.skill.sprints and match.player(rival.who, Player).pace > 1):
        return False
    then = _place_in(rival, SHOVING.wind_up_ticks)
    grounded = rival.height == 0 and COURT.from_hoop(TEAM[rival.who], then) > DUNKING.take_off_range
    near = max(distance(then, see.me.at), distance(rival.at, see.me.at)) < CONTEST_RANGE
    return grounded and near and can_shove(match, see.me.who, SHOVING)


def _ticks_faking(match: OneMatch, shooter: Athlete) -> int:
    left = match.player(shooter.who, Player).faking
    return FOOTWORK.fake_ticks + 1 - left if left > 0 else 0


def _contest(match: OneMatch, see: Sight, shooter: Athlete, ticks: int) -> Move:
    """Step up to a shooter who began to rise, or to fake a shot, `ticks` ticks ago."""
    wary, luck = (
        _wariness(match, see, shooter).shot,
        match.roll("bot guess", see.me.who, tick=match.tick - ticks),
    )
    reads = 1 - luck < READ_SHARE * wary
    early = shooter.height > 0 if reads else luck < see.skill.block_chance
    late = SURE_TICKS + round(see.skill.reaction_seconds * TICK_RATE)
    due = ticks == FIRST_MOVE_TICKS if early else shooter.height > 0 and ticks == late
    return Move(
        defence.guarding_spot(
            see, shooter, see.skill.guard_distance + (TIGHT - see.skill.guard_distance) * wary
        ),
        jump=see.skill.jumps and due,
    )


def _protect_rim(match: OneMatch, see: Sight, soarer: Athlete) -> Move:
    """Run to where a dunk will end, and go up with it, well timed or too late."""
    left, way = match.player(soarer.who, Player).soaring, to_hoop(match, soarer.who, COURT)
    spot = soarer.at + way - direction(way) * DUNKING.arm
    luck = match.roll("bot guess", see.me.who, tick=match.tick + left)
    timed = luck < max(see.skill.block_chance, _wariness(match, see, soarer).rim)
    due = left == (RIM_JUMP_TICKS if timed else BLOCKING.rim_ticks)
    away = distance(spot, see.me.at)
    nearer = is_nearer(see.me.who, away, distance(spot, see.mate.at))
    leaps = see.skill.jumps and due and nearer and away < 2 * CONTEST_RANGE
    return Move(spot, jump=leaps, turbo=see.skill.sprints)
