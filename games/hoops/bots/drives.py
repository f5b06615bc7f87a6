"""Runs at the rim in Arcade: when a bot starts one, spins in it, and finishes it."""

from ecs import OneMatch
from games.hoops.bots import attack
from games.hoops.bots.scouting import fear_of_blocks
from games.hoops.bots.sight import Sight, nearest_rival
from games.hoops.constants import BLOCKING, COURT, DUNKING, SHOVING, SLAMMING
from systems.basketball.arcade.dunks import to_hoop
from systems.basketball.arcade.shoves import can_slip
from systems.basketball.arcade.slams import dunk_chance
from systems.basketball.components import (
    TEAM,
    Ball,
    Player,
    Terms,
)
from systems.basketball.plane import distance, length

DRIVE_RANGE = 165
"""The furthest from the hoop that a run at the rim starts."""
DRIVE_TURBO = 0.4
"""The share of the turbo bar that a bot needs to start a run at the rim."""
CUT_FACTOR = 1.4
"""How many times as likely a run at the rim is without the ball as with it."""
WORTH_A_DUNK = 55
"""The least chance at which a bot goes up for a dunk."""
SHOVE_RANGE, SLIP_TICKS = 32, 4
"""How near a shover must be to worry a bot, and how long before the shove lands it spins."""
NEAREST_SPIN, FURTHEST_SPIN, FURTHEST_LONE_SPIN = 55, 118, 160
"""Distances from the hoop between which a bot spins past its defender, with a teammate or alone."""
SPIN_TURBO = 0.2
"""The share of the turbo bar that a bot wants left after a spin."""
BREAK_LEAD = 10
"""How much nearer to the hoop than both defenders an attacker must be for a fast break."""


def rim_is_clear(match: OneMatch, see: Sight) -> bool:
    """Tell whether a slam has a good chance, and no defender who is known to block awaits it."""
    camped = any(
        COURT.from_hoop(TEAM[see.me.who], rival.at) < BLOCKING.rim_range for rival in see.rivals
    )
    kept = 1 - fear_of_blocks(match, see) if camped else 1
    return dunk_chance(match, see.me.who, COURT, SLAMMING) * kept >= WORTH_A_DUNK


def sees_shove(match: OneMatch, see: Sight) -> bool:
    """Tell whether a shove is about to land, and the bot has noticed and can spin."""
    coming = any(
        match.player(rival.who, Player).shoving == SLIP_TICKS
        and distance(rival.at, see.me.at) < SHOVE_RANGE
        for rival in see.rivals
    )
    return coming and see.whim < see.skill.slip_chance and can_slip(match, see.me.who, SHOVING)


def spins_to_rim(match: OneMatch, see: Sight) -> bool:
    """Tell whether a defender is close enough to turn, and the rim to reach before they recover."""
    me, guard = see.me, nearest_rival(see)
    player, turned = match.player(me.who, Player), match.player(guard.who, Player).off_balance > 0
    return (
        see.skill.sprints
        and see.whim < see.skill.slip_chance / 2
        and player.turbo > SHOVING.slip_turbo_cost + SPIN_TURBO
        and match.single(Ball).dribbling
        and NEAREST_SPIN < length(to_hoop(match, me.who, COURT)) < _furthest_spin(match)
        and distance(guard.at, me.at) < SHOVING.turn_reach
        and not turned
    )


def _furthest_spin(match: OneMatch) -> int:
    return FURTHEST_LONE_SPIN if match.single(Terms).team_size == 1 else FURTHEST_SPIN


def charges(match: OneMatch, see: Sight) -> bool:
    """Tell whether to sprint at the rim: on a fast break, past a beaten defender, or by a roll."""
    me = see.me
    player, rim = match.player(me.who, Player), to_hoop(match, me.who, COURT)
    beaten = match.player(nearest_rival(see).who, Player).off_balance > 0
    rested = player.turbo > DRIVE_TURBO and length(rim) > DUNKING.take_off_range
    fresh = player.pace > 1 or rested or (beaten and player.turbo > 0)
    if not (see.skill.sprints and fresh and 2 * DUNKING.arm < length(rim) < DRIVE_RANGE):
        return False
    hoop = me.at + rim
    breaks = all(distance(rival.at, hoop) > length(rim) + BREAK_LEAD for rival in see.rivals)
    if breaks or (beaten and length(rim) < _furthest_spin(match)):
        return True
    plan = match.roll("bot drive", me.who, tick=attack.run_number(match))
    cutting = match.single(Ball).holder != me.who
    return plan < see.skill.drive_chance * (CUT_FACTOR if cutting else 1)


def is_crowded(match: OneMatch, see: Sight) -> bool:
    """Tell whether a defender is close enough to turn, but the rim too far to be worth a spin."""
    far = length(to_hoop(match, see.me.who, COURT)) > _furthest_spin(match)
    return far and distance(nearest_rival(see).at, see.me.at) < SHOVING.turn_reach
