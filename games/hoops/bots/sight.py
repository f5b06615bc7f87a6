"""What a bot sees of the court, and the move that it settles on."""

from typing import NamedTuple

from ecs import PERSON, Array, OneMatch
from games.hoops.bots.skills import TEAMMATE, Skill
from games.hoops.constants import MOVEMENT
from games.hoops.controls import player_at
from systems import Position, Velocity
from systems.basketball.components import MATE, RIVALS, Ball, Player, style_of
from systems.basketball.plane import distance, vector

TOP_TICK = MOVEMENT.jump_speed / MOVEMENT.gravity
FAR_AWAY = vector(0, -10_000)
"""Where bots take a benched player to be, so that nobody guards them or counts on them."""


class Athlete(NamedTuple):
    """A player as others see them. `at` and `velocity` are on the floor plane."""

    who: int
    at: Array
    velocity: Array
    height: float
    rise: float
    is_person: bool
    range: int


class Sight(NamedTuple):
    me: Athlete
    mate: Athlete
    rivals: tuple[Athlete, Athlete]
    ball_at: Array
    style: int
    skill: Skill
    whim: float
    """This tick's roll, which is held against each of the skill's chances."""


NO_AIM = vector(0, 0)


class Move(NamedTuple):
    goal: Array
    """Where to run."""
    aim: Array = NO_AIM
    """The unit vector along which to aim. Aim does nothing without the ball."""
    jump: bool = False
    shoot: bool = False
    throw: bool = False
    turbo: bool = False
    fake: bool = False


def look(match: OneMatch, seat: int, by_style: tuple[Skill, Skill]) -> Sight:
    who, style = player_at(match, seat), style_of(match)
    mate = _athlete(match, MATE[who])
    one, other = RIVALS[who]
    _, ball_at = match.single(Ball, Position)
    return Sight(
        me=_athlete(match, who),
        mate=mate,
        rivals=(_athlete(match, one), _athlete(match, other)),
        ball_at=ball_at.xyz,
        style=style,
        skill=TEAMMATE[style] if mate.is_person else by_style[style],
        whim=match.roll("bot whim", who),
    )


def _athlete(match: OneMatch, who: int) -> Athlete:
    player, at, velocity = match.player(who, Player, Position, Velocity)
    is_person = player.occupant >= PERSON
    place = FAR_AWAY if player.benched else at.xyz[:2]
    return Athlete(
        who, place, velocity.xyz[:2], at.xyz[2], velocity.xyz[2], is_person, player.range
    )


def ticks_aloft(player: Athlete) -> int:
    """Return how long ago a player who is in an ordinary jump left the floor."""
    return round((MOVEMENT.jump_speed - player.rise) / MOVEMENT.gravity)


def nearest_rival(see: Sight) -> Athlete:
    return min(see.rivals, key=lambda rival: distance(rival.at, see.me.at))


def is_nearer(who: int, own_distance: float, mates_distance: float) -> bool:
    """Tell whether a player is the nearer of their team to something. Exactly one of them is."""
    return own_distance < mates_distance or (own_distance == mates_distance and who < MATE[who])
