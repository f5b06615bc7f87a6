"""A team without the ball: each player stays between an opponent and the hoop, and swipes."""

from ecs import Array, OneMatch
from games.hoops.bots.sight import Athlete, Sight, is_nearer
from games.hoops.constants import COURT, STEALING
from systems import clamp
from systems.basketball.components import HELD, TEAM, Ball, Player
from systems.basketball.plane import direction, distance, length, vector
from systems.basketball.steal import swipe_reach

PICK_UP_RANGE = 210
"""The furthest from the hoop that a defender goes to meet their opponent."""
BACKPEDAL = 0.24
"""The seconds by which a defender runs ahead of a drive along the court."""


def guarding_spot(
    see: Sight, rival: Athlete, gap: float, foresight: float = 0, backpedal: float = BACKPEDAL
) -> Array:
    """Stand off an opponent by a gap, on the line from them to the hoop.

    `foresight` is the share of their reaction time that a defender saves by expecting the play.
    """
    late = see.skill.reaction_seconds * (1 - foresight)
    hoop = vector(COURT.hoop_x(TEAM[rival.who]), 0)
    # A defender gives ground in time, but is late to follow a move to the side.
    from_hoop = rival.at + rival.velocity * (backpedal - late, -late) - hoop
    out = clamp(length(from_hoop) - gap, COURT.rim_radius, PICK_UP_RANGE)
    spot: Array = hoop + direction(from_hoop) * out
    return spot


def opponent(match: OneMatch, see: Sight) -> Athlete:
    """Return whom to guard. The defender nearer to the ball takes the attacker nearer to it."""
    holder, (one, other) = match.single(Ball).holder, see.rivals
    if holder == other.who or (holder != one.who and not _nearer_to_ball(see, one, other)):
        one, other = other, one
    return one if _nearer_to_ball(see, see.me, see.mate) else other


def _nearer_to_ball(see: Sight, player: Athlete, mate: Athlete) -> bool:
    return is_nearer(player.who, distance(player.at, see.ball_at), distance(mate.at, see.ball_at))


def swipes(match: OneMatch, see: Sight, chance: float) -> bool:
    ball, player = match.single(Ball), match.player(see.me.who, Player)
    return (
        see.whim < chance
        and ball.state == HELD
        and ball.age >= STEALING[see.style].immune_ticks
        and distance(see.me.at, see.ball_at) <= swipe_reach(player, STEALING[see.style])
        and player.swipe_wait == 0
    )
