"""How well bots play."""

from typing import NamedTuple


class Skill(NamedTuple):
    speed: float
    """The share of full stick that the bot runs with."""
    reaction_seconds: float
    """The seconds by which the bot trails the player whom it guards."""
    guard_distance: float
    """How far the bot stands off the player whom it guards."""
    swipe_chance: float
    """The chance, each tick, that the bot swipes at a ball in reach."""
    rush_chance: float
    """The chance, each tick, that the bot shoots on the run or from too far."""
    act_chance: float
    """The chance, each tick, that the bot acts on a good shot or pass."""
    shields_ball: bool
    release_error: float = 0
    """The most ticks by which the bot's shot misses the top of its jump."""
    block_chance: float = 0
    """The chance that the bot jumps at a shooter's first move, in time to block or to be faked."""
    drive_chance: float = 0
    """The chance that the bot's next run is at the rim."""
    learning: float = 0
    """How wary, from 0 to 1, each of the other team's baskets makes the bot of that play."""
    shove_chance: float = 0
    """The chance, each tick, that the bot shoves a sprinter in reach, before it has grown wary."""
    slip_chance: float = 0
    """The chance that the bot sees a shove coming, and spins."""
    jumps: bool = True
    passes: bool = True
    sprints: bool = True


CLASSIC_SKILLS = {
    "easy": Skill(0.72, 0.26, 24.0, 0.025, 0.035, 0.08, shields_ball=False),
    "normal": Skill(0.88, 0.16, 21.0, 0.045, 0.006, 0.16, shields_ball=False),
    "hard": Skill(1.00, 0.04, 17.0, 0.200, 0.000, 0.50, shields_ball=True),
}
ARCADE_SKILLS = {
    "easy": Skill(0.82, 0.22, 24.0, 0.035, 0.011, 0.07, False, 12.0, 0.10, 0.40, 0.3, 0.05, 0.1),
    "normal": Skill(0.89, 0.19, 21.0, 0.040, 0.001, 0.16, False, 7.0, 0.15, 0.55, 0.55, 0.06, 0.3),
    "hard": Skill(1.00, 0.06, 15.0, 0.080, 0.000, 0.60, True, 1.5, 0.25, 0.75, 0.9, 0.10, 0.7),
}
TEAMMATE = (CLASSIC_SKILLS["normal"], ARCADE_SKILLS["normal"])
"""By style, the skill of a person's teammate. A level is only for the opponents."""
