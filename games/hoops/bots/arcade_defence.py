"""Defending in Arcade: sprinting back, closing out, shoving, and jumping at shots and dunks.

Wary of shots, a defender guards closely and times their blocks. Wary of dunks and lobs, they drop
back into the lane and shove. So guarding one play opens another.
"""

from ecs import Array, OneMatch
from games.hoops.bots import defence, safety
from games.hoops.bots.scouting import Wariness, are_selfish, wariness, wary_of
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
    BY_DUNK,
    NOBODY,
    TEAM,
    Ball,
    Player,
)
from systems.basketball.plane import direction, distance, length

SPRINT_GAP = 16
"""How far from their spot a defender must be to use turbo."""
THREAT_RANGE = 160
"""The furthest from the hoop that an opponent is worth turbo."""
CONTEST_RANGE = 30
SAG = 27
"""How far a defender stands off an opponent who has no ball."""
TIGHT, OUT_OF_SPIN = 11, SHOVING.turn_reach + 2
"""How far a defender who is wary of a shot stands off: as a rule, and from a holder who is inside
the arc, where a spin would lead to a dunk."""
DOUBLE_TEAM = 38
"""How far a second defender stands off the holder, to back up the first."""
FORESIGHT = 1.6
"""The share of their reaction time that a fully wary defender saves. Above 1, they are early."""
GIVING_GROUND = 0.1
"""The seconds by which a defender runs ahead of a drive, unless they are wary of a shot."""
DROP = 0.45
"""The share of the way to the hoop by which a defender who is wary of the rim drops back."""
HELP_RANGE, HELP_DEPTH = 135, 22
"""Distances from the hoop: of a sprinting holder who draws help, and of the helping defender."""
FIRST_MOVE_TICKS = 4
"""Ticks from a shooter's first move until a guessing defender jumps, and so can be faked."""
SURE_TICKS = 8
"""Ticks, plus reaction time, from a shooter's take-off until a patient defender jumps."""
READ_SHARE = 0.85
"""The share of shooters' moves that a fully wary defender reads: a jump, but not a fake."""
RIM_JUMP_TICKS = 14
"""Ticks before a slam at which a defender jumps to meet it."""
WARY_SHOVES = 4
"""How many times as often a defender shoves once fully wary of the rim, with a teammate behind."""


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
    rival = _opponent(match, see)
    far_off = COURT.from_hoop(TEAM[rival.who], rival.at) > defence.PICK_UP_RANGE
    doubles = holder not in (rival.who, NOBODY) and (far_off or are_selfish(match, see))
    if doubles:
        rival = _other(see, rival)
    wary, lunging = wariness(match, see, rival), match.player(me.who, Player).shoving
    if lunging > 0 or _shoves(match, see, rival, wary):
        return Move(_place_in(rival, lunging or SHOVING.wind_up_ticks), shoot=True, turbo=True)
    spot = _post(match, see, rival, wary)
    if doubles:
        to_help = length(to_hoop(match, holder, COURT)) - HELP_DEPTH
        gap = max(DOUBLE_TEAM, to_help * wary.rim)
        spot = defence.guarding_spot(see, rival, gap, max(wary), GIVING_GROUND)
    spot = safety.stay_home(match, see, rival, spot)
    spins = holder != NOBODY and match.player(holder, Player).slipping > 0
    keen = skill.act_chance if spins else skill.swipe_chance * (1 - wary.shot / 2)
    swipes = defence.swipes(match, see, keen)
    sprints = skill.sprints and distance(spot, me.at) > SPRINT_GAP and _is_threat(match, see, rival)
    return Move(spot, shoot=swipes, turbo=sprints and not swipes)


def _opponent(match: OneMatch, see: Sight) -> Athlete:
    """Return whom to guard, by the pairing with the shorter runs. The holder's counts twice."""
    one, other = see.rivals
    if other.who == match.single(Ball).holder:
        one, other = other, one
    weight = 2 if one.who == match.single(Ball).holder else 1
    straight = weight * distance(see.me.at, one.at) + distance(see.mate.at, other.at)
    crossed = weight * distance(see.mate.at, one.at) + distance(see.me.at, other.at)
    return one if is_nearer(see.me.who, straight, crossed) else other


def _other(see: Sight, rival: Athlete) -> Athlete:
    return see.rivals[1] if rival.who == see.rivals[0].who else see.rivals[0]


def _is_threat(match: OneMatch, see: Sight, rival: Athlete) -> bool:
    """Tell whether an opponent is worth turbo: past the bot, or in range with the ball or a run."""
    out, holder = COURT.from_hoop(TEAM[rival.who], rival.at), match.single(Ball).holder
    live = holder in (rival.who, NOBODY) or match.player(rival.who, Player).pace > 1
    return (live and out < THREAT_RANGE) or out < COURT.from_hoop(TEAM[rival.who], see.me.at)


def _post(match: OneMatch, see: Sight, rival: Athlete, wary: Wariness) -> Array:
    """Guard the holder closely. Off the ball, sag toward the rim, and step into a drive."""
    holder, out = match.single(Ball).holder, COURT.from_hoop(TEAM[rival.who], rival.at)
    on_ball = holder in (rival.who, NOBODY)
    gap = see.skill.guard_distance if on_ball else SAG
    tight = OUT_OF_SPIN if on_ball and out < ARCADE_SHOOTING.three_point_range else TIGHT
    gap += (tight - gap) * wary.shot + max(out * DROP - gap, 0) * wary.rim
    backpedal = see.skill.reaction_seconds / 2 + GIVING_GROUND * (1 - wary.shot)
    spot = defence.guarding_spot(see, rival, gap, FORESIGHT * max(wary), backpedal)
    if on_ball:
        return spot
    driver = _other(see, rival)
    out, dunks = length(to_hoop(match, holder, COURT)), wary_of(match, see, BY_DUNK)
    drives = out < HELP_RANGE and match.player(holder, Player).pace > 1
    helps = (1 if drives else dunks) * (1 - max(wary))
    lane = defence.guarding_spot(see, driver, out - HELP_DEPTH, dunks)
    post: Array = spot + (lane - spot) * helps
    return post


def _place_in(player: Athlete, ticks: int) -> Array:
    place: Array = player.at + player.velocity * (ticks / TICK_RATE)
    return place


def _shoves(match: OneMatch, see: Sight, rival: Athlete, wary: Wariness) -> bool:
    """Tell whether to shove a sprinter, who will be in reach and not yet able to take off.

    A shove that fails opens the rim, so a wary defender shoves only with a teammate behind them.
    """
    backed = COURT.from_hoop(TEAM[rival.who], see.mate.at) < DUNKING.take_off_range
    wary_shoves = WARY_SHOVES if backed else 0
    eager = see.whim < see.skill.shove_chance * (1 - wary.shot + (wary_shoves - 1) * wary.rim)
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
    wary = wariness(match, see, shooter).shot
    luck = match.roll("bot guess", see.me.who, tick=match.tick - ticks)
    reads = 1 - luck < READ_SHARE * wary
    early = shooter.height > 0 if reads else luck < see.skill.block_chance * (1 - wary)
    late = SURE_TICKS + round(see.skill.reaction_seconds * TICK_RATE)
    due = ticks == FIRST_MOVE_TICKS if early else shooter.height > 0 and ticks == late
    spot = defence.guarding_spot(see, shooter, TIGHT, wary, backpedal=0)
    return Move(spot, jump=see.skill.jumps and due)


def _protect_rim(match: OneMatch, see: Sight, soarer: Athlete) -> Move:
    """Run to where a dunk will end, and go up with it, well timed or too late."""
    left, way = match.player(soarer.who, Player).soaring, to_hoop(match, soarer.who, COURT)
    spot = soarer.at + way - direction(way) * DUNKING.arm
    luck = match.roll("bot guess", see.me.who, tick=match.tick + left)
    timed = luck < max(see.skill.block_chance, wariness(match, see, soarer).rim)
    due = left <= (RIM_JUMP_TICKS if timed else BLOCKING.rim_ticks)
    away = distance(spot, see.me.at)
    nearer = is_nearer(see.me.who, away, distance(spot, see.mate.at))
    leaps = see.skill.jumps and due and nearer and away < 2 * CONTEST_RANGE
    return Move(spot, jump=leaps, turbo=see.skill.sprints)
