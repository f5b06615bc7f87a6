"""The *safety*, a team's last player back, against a team that keeps scoring at the rim."""

from ecs import Array, OneMatch
from games.hoops.bots import defence
from games.hoops.bots.scouting import slams_learnt
from games.hoops.bots.sight import Athlete, Sight, is_nearer
from games.hoops.constants import COURT
from systems import clamp
from systems.basketball.components import MAKE, MISS, REBOUND, TEAM, Ball

GETS_BACK = 0.6
"""The `slams_learnt` above which the safety does not wait for a rebound in attack."""
STAYS_HOME = (0.9, 1.2)
"""The `slams_learnt` at which the safety starts to leave their opponent, and has left them."""
UNDER_RIM = 22
"""How far from the hoop a safety who has left their opponent waits."""


def gets_back(match: OneMatch, see: Sight) -> bool:
    """Tell whether to give up on the rebound of one's own team's shot, for fear of a fast break."""
    ball = match.single(Ball)
    ours = ball.state in (MAKE, MISS, REBOUND) and ball.thrower in (see.me.who, see.mate.who)
    return ours and slams_learnt(match, see) > GETS_BACK and _is_safety(see)


def stay_home(match: OneMatch, see: Sight, rival: Athlete, spot: Array) -> Array:
    """Move a defender's spot toward the rim, if they are the safety and expect only slams."""
    least, most = STAYS_HOME
    share = clamp((slams_learnt(match, see) - least) / (most - least), 0, 1)
    if share == 0 or not _is_safety(see):
        return spot
    gap = COURT.from_hoop(TEAM[rival.who], rival.at) - UNDER_RIM
    home = defence.guarding_spot(see, rival, gap, foresight=1, backpedal=0)
    between: Array = spot + (home - spot) * share
    return between


def _is_safety(see: Sight) -> bool:
    attackers = TEAM[see.rivals[0].who]
    mine, mates = COURT.from_hoop(attackers, see.me.at), COURT.from_hoop(attackers, see.mate.at)
    return is_nearer(see.me.who, mine, mates)
