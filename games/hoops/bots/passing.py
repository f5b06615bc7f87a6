"""Whether the holder should pass: is the teammate calling or better placed, and the lane clear?"""

from ecs import Array, OneMatch
from games.hoops.bots.scouting import fear_of_steals
from games.hoops.bots.sight import Sight
from games.hoops.constants import CATCHING, COURT, DRIBBLING, PASSING, SHOOTING
from systems import clamp
from systems.basketball.components import ARCADE, TEAM, Player
from systems.basketball.plane import along, direction, distance
from systems.basketball.shot import defender_loss, distance_loss

PASS_RANGE = (35, 150)
CALL_RANGE = 180
LEAD = 0.8
"""The share of the teammate's run, while the ball flies, that a pass allows for."""
LANE_WIDTH = CATCHING.reach + 3
LANE_SPREAD = 0.08
"""How much a passing lane widens for each unit of its length, as defenders get time to step in."""
WARY_SPREAD = 0.3
"""What a bot that fully fears steals adds to `LANE_SPREAD`. It is how far a defender can run while
a pass flies one unit."""
EDGE = 0.25
"""How many more points a teammate's shot must promise than the holder's, to be worth a pass."""
PRESSED_RANGE, PRESSED_EDGE = 23, 0.3
"""How close a defender must be to press the holder, and how much pressure takes off `EDGE`."""
PERSONS_EDGE = 0.5
"""What is taken off `EDGE` for a teammate who is a person, and wants the ball more than a bot."""


def throw_to_mate(see: Sight) -> Array:
    """Return the way from the holder to where the teammate will be."""
    seconds = distance(see.mate.at, see.me.at) / PASSING[see.style].speed
    way: Array = see.mate.at + see.mate.velocity * (seconds * LEAD) - see.me.at
    return way


def is_called(match: OneMatch, see: Sight) -> bool:
    calling = match.player(see.mate.who, Player).calling > 0
    return calling and distance(see.mate.at, see.me.at) < CALL_RANGE


def is_better(see: Sight, own_promise: float) -> bool:
    """Tell whether the teammate is within a pass, and their shot promises more points."""
    me, edge = see.me, EDGE
    if any(distance(rival.at, me.at) < PRESSED_RANGE for rival in see.rivals):
        edge -= PRESSED_EDGE
    if see.mate.is_person:
        edge -= PERSONS_EDGE
    shortest, longest = PASS_RANGE
    in_range = shortest < distance(see.mate.at, me.at) < longest
    return in_range and _mates_promise(see) > own_promise + edge


def _mates_promise(see: Sight) -> float:
    """Guess the points that the teammate's shot would promise, off the catch and standing."""
    shooting = SHOOTING[see.style]
    out = COURT.from_hoop(TEAM[see.mate.who], see.mate.at)
    too_far = distance_loss(out - DRIBBLING.offset_x, see.mate.range, shooting)
    chance = 100 + shooting.catch_bonus - too_far
    catch_at = see.me.at + throw_to_mate(see)
    for rival in see.rivals:
        chance -= defender_loss(distance(rival.at, catch_at), shooting) * (
            1 - shooting.rise_over / 2
        )
    return min(chance, 100) * (3 if out > shooting.three_point_range else 2) / 100


def lane_is_clear(match: OneMatch, see: Sight) -> bool:
    """Tell whether the ball would go by each defender out of reach, if they kept running.

    In Arcade a defender may also stop, so one who runs out of the lane is no bait.
    Steals make a bot careful, but never stop it from passing to a person.
    """
    me, way = see.me, direction(throw_to_mate(see))
    spread = LANE_SPREAD + (0 if see.mate.is_person else WARY_SPREAD * fear_of_steals(match, see))
    for rival in see.rivals:
        flown = clamp(along(rival.at - me.at, way), 0, distance(see.mate.at, me.at))
        rival_then = rival.at + rival.velocity * (flown / PASSING[see.style].speed)
        ball_then, reach = me.at + way * flown, LANE_WIDTH + flown * spread
        if distance(rival_then, ball_then) <= reach:
            return False
        if see.style == ARCADE and distance(rival.at, ball_then) <= reach:
            return False
    return True
