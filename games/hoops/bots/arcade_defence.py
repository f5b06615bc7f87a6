"""Defending in Arcade: sprinting back, closing out, and jumping at shots and dunks."""

from ecs import Array, OneMatch
from games.hoops.bots import defence
from games.hoops.bots.sight import Athlete, Move, Sight, is_nearer, ticks_aloft
from games.hoops.constants import BLOCKING, COURT, DUNKING, FOOTWORK, TICK_RATE
from systems.basketball.arcade.dunks import dunker, to_hoop
from systems.basketball.components import NOBODY, Ball, Player
from systems.basketball.plane import direction, distance, length

SPRINT_GAP = 16
"""How far from their spot a defender must be to use turbo."""
CONTEST_RANGE = 30
SAG = 32
HELP_RANGE, HELP_DEPTH = 135, 26
"""Distances from the hoop: of a sprinting holder who draws help, and of the helping defender."""
FIRST_MOVE_TICKS = 5
"""Ticks from a shooter's first move until a guessing defender jumps, and so can be faked."""
SURE_TICKS = 8
"""Ticks, plus reaction time, from a shooter's take-off until a patient defender jumps."""
RIM_JUMP_TICKS = 14
"""Ticks before a slam at which a defender jumps to meet it."""


def guard(match: OneMatch, see: Sight) -> Move:
    """Meet a dunk at the rim, jump at a shot, or else stay in front and swipe."""
    me, skill, soarer = see.me, see.skill, dunker(match)
    for rival in see.rivals:
        if rival.who == soarer:
            return _protect_rim(match, see, rival)
        if rival.who == match.single(Ball).holder and distance(rival.at, me.at) < CONTEST_RANGE:
            ticks = ticks_aloft(rival) if rival.height > 0 else _ticks_faking(match, rival)
            if ticks > 0:
                return _contest(match, see, rival, ticks)
    spot = _post(match, see)
    sprints = skill.sprints and distance(spot, me.at) > SPRINT_GAP
    return Move(
        spot, shoot=soarer == NOBODY and not sprints and defence.swipes(match, see), turbo=sprints
    )


def _post(match: OneMatch, see: Sight) -> Array:
    """Guard the holder closely. Off the ball, sag toward the rim, and step into a drive."""
    rival, holder = defence.opponent(match, see), match.single(Ball).holder
    if holder in (rival.who, NOBODY):
        return defence.guarding_spot(see, rival, see.skill.guard_distance)
    driver = see.rivals[0] if holder == see.rivals[0].who else see.rivals[1]
    out = length(to_hoop(match, holder, COURT))
    if out < HELP_RANGE and match.player(holder, Player).pace > 1:
        return defence.guarding_spot(see, driver, out - HELP_DEPTH)
    return defence.guarding_spot(see, rival, SAG)


def _ticks_faking(match: OneMatch, shooter: Athlete) -> int:
    left = match.player(shooter.who, Player).faking
    return FOOTWORK.fake_ticks + 1 - left if left > 0 else 0


def _contest(match: OneMatch, see: Sight, shooter: Athlete, ticks: int) -> Move:
    """Step up to a shooter who began to rise, or to fake a shot, `ticks` ticks ago."""
    guesses = match.roll("bot guess", see.me.who, tick=match.tick - ticks) < see.skill.block_chance
    sure = shooter.height > 0 and ticks == SURE_TICKS + round(
        see.skill.reaction_seconds * TICK_RATE
    )
    leaps = see.skill.jumps and (ticks == FIRST_MOVE_TICKS if guesses else sure)
    return Move(defence.guarding_spot(see, shooter, see.skill.guard_distance), jump=leaps)


def _protect_rim(match: OneMatch, see: Sight, soarer: Athlete) -> Move:
    """Run to where a dunk will end, and go up with it, well timed or too late."""
    left, way = match.player(soarer.who, Player).soaring, to_hoop(match, soarer.who, COURT)
    spot = soarer.at + way - direction(way) * DUNKING.arm
    timed = match.roll("bot guess", see.me.who, tick=match.tick + left) < see.skill.block_chance
    due = left == (RIM_JUMP_TICKS if timed else BLOCKING.rim_ticks)
    away = distance(spot, see.me.at)
    nearer = is_nearer(see.me.who, away, distance(spot, see.mate.at))
    leaps = see.skill.jumps and due and nearer and away < 2 * CONTEST_RANGE
    return Move(spot, jump=leaps, turbo=see.skill.sprints)
