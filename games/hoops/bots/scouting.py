"""What a bot learns of the other team within a match, from the scoreboard and the box score.

A bot grows *wary* of each way in which the other team has been scoring, as fast as its `learning`.
"""

from typing import NamedTuple

from ecs import OneMatch
from games.hoops.bots.sight import Athlete, Sight
from systems.basketball.components import (
    BY_ALLEY_OOP,
    BY_DUNK,
    BY_THREE,
    BY_TWO,
    TEAM,
    Ball,
    Scoreboard,
    Tally,
)

SHOTS_A_PASS = 8
"""A team that takes more shots than this for each pass is selfish."""
MOST_FEAR = 0.7
"""The largest share of its contested shots that a bot ever expects to be blocked."""
STEALS_TO_FEAR = 2
"""The other team's steals after which a bot with a `learning` of 1 fully expects more."""


class Wariness(NamedTuple):
    """How much a defender expects each play of one opponent, from 0 to 1."""

    shot: float
    rim: float


def _learnt(match: OneMatch, see: Sight, way: int) -> float:
    habit: float = match.single(Scoreboard).habits[TEAM[see.rivals[0].who]][way]
    return habit * see.skill.learning


def wary_of(match: OneMatch, see: Sight, way: int) -> float:
    return min(_learnt(match, see, way), 1)


def wariness(match: OneMatch, see: Sight, rival: Athlete) -> Wariness:
    """Expect a shot, above all of a selfish team; and of the holder a dunk, or else a lob."""
    holds = rival.who == match.single(Ball).holder
    shot = max(wary_of(match, see, BY_TWO), wary_of(match, see, BY_THREE))
    return Wariness(
        shot=max(shot, see.skill.learning if are_selfish(match, see) else 0),
        rim=wary_of(match, see, BY_DUNK if holds else BY_ALLEY_OOP),
    )


def slams_learnt(match: OneMatch, see: Sight) -> float:
    """Return a bot's wariness of dunks or of lobs, whichever is more, with no cap at 1."""
    return max(_learnt(match, see, BY_DUNK), _learnt(match, see, BY_ALLEY_OOP))


def are_selfish(match: OneMatch, see: Sight) -> bool:
    """Tell whether the bot has noticed that its opponents hardly pass."""
    one, other = match.player(see.rivals[0].who, Tally), match.player(see.rivals[1].who, Tally)
    unshared: int = one.shots + other.shots - SHOTS_A_PASS * (one.passes + other.passes)
    return round(unshared * see.skill.learning) >= 1


def fear_of_blocks(match: OneMatch, see: Sight) -> float:
    """Return the share of its contested shots, about half of all, that a bot expects blocked."""
    blocks = sum(match.player(rival.who, Tally).blocks for rival in see.rivals)
    shots = sum(match.player(each.who, Tally).shots for each in (see.me, see.mate))
    return min(2 * see.skill.learning * blocks / (blocks + shots + 1), MOST_FEAR)


def fear_of_steals(match: OneMatch, see: Sight) -> float:
    """Return how much a bot expects its passes to be cut off, from 0 to 1."""
    steals = sum(match.player(rival.who, Tally).steals for rival in see.rivals)
    return min(see.skill.learning * steals / STEALS_TO_FEAR, 1)
