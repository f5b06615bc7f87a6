"""What a bot sees of the court, how well it plays, and the move that it settles on."""

from typing import NamedTuple

from ecs import PERSON, Array, OneMatch
from systems import Position, Velocity
from systems.basketball.components import MATE, RIVALS, Ball, Player
from systems.basketball.plane import vector


class Skill(NamedTuple):
    speed: float
    """The share of full stick that it runs with."""
    reaction_seconds: float
    """The seconds by which it trails the player whom it guards."""
    guard_distance: float
    """How far it stands off that player."""
    swipe_chance: float
    """The chance, each tick, that it swipes at a ball in reach."""
    rush_chance: float
    """The chance, each tick, that it shoots on the run or from too far."""
    act_chance: float
    """The chance, each tick, that it acts on a good shot or pass."""
    shields_ball: bool


SKILLS = (
    Skill(0.72, 0.26, 24.0, 0.025, 0.035, 0.08, shields_ball=False),
    Skill(0.88, 0.16, 21.0, 0.045, 0.006, 0.16, shields_ball=False),
    Skill(1.00, 0.04, 17.0, 0.200, 0.000, 0.50, shields_ball=True),
)
"""By rank: easy, normal and hard."""
NORMAL = 1


class Athlete(NamedTuple):
    """A player as others see them. `at` and `velocity` are on the floor plane."""

    who: int
    at: Array
    velocity: Array
    height: float
    is_person: bool


class Sight(NamedTuple):
    me: Athlete
    mate: Athlete
    rivals: tuple[Athlete, Athlete]
    ball_at: Array
    skill: Skill
    whim: float
    """This tick's roll, which is held against each of the skill's chances."""


NO_AIM = vector(0, 0)


class Move(NamedTuple):
    goal: Array
    """Where to run."""
    aim: Array = NO_AIM
    """A unit vector. Aim does nothing without the ball."""
    jump: bool = False
    shoot: bool = False
    throw: bool = False


def look(match: OneMatch, seat: int, rank: int) -> Sight:
    who = _player_at(match, seat)
    mate = _athlete(match, MATE[who])
    one, other = RIVALS[who]
    _, ball_at = match.single(Ball, Position)
    return Sight(
        me=_athlete(match, who),
        mate=mate,
        rivals=(_athlete(match, one), _athlete(match, other)),
        ball_at=ball_at.xyz,
        # An easy level is for the opponents: a person's own teammate plays at least normally.
        skill=SKILLS[max(rank, NORMAL) if mate.is_person else rank],
        whim=match.roll("bot whim", who),
    )


def _player_at(match: OneMatch, seat: int) -> int:
    who = 0
    while match.player(who, Player).seat != seat:
        who += 1
    return who


def _athlete(match: OneMatch, who: int) -> Athlete:
    player, at, velocity = match.player(who, Player, Position, Velocity)
    return Athlete(who, at.xyz[:2], velocity.xyz[:2], at.xyz[2], player.occupant >= PERSON)


def is_nearer(who: int, own_distance: float, mates_distance: float) -> bool:
    """Tell whether a player is the nearer of their team to something. Exactly one of them is."""
    return own_distance < mates_distance or (own_distance == mates_distance and who < MATE[who])
