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
    jumps: bool = True
    passes: bool = True
    sprints: bool = True


CLASSIC_SKILLS = {
    "easy": Skill(0.72, 0.26, 24.0, 0.025, 0.035, 0.08, shields_ball=False),
    "normal": Skill(0.88, 0.16, 21.0, 0.045, 0.006, 0.16, shields_ball=False),
    "hard": Skill(1.00, 0.04, 17.0, 0.200, 0.000, 0.50, shields_ball=True),
}
ARCADE_SKILLS = {
    "easy": Skill(0.86, 0.24, 24.0, 0.020, 0.006, 0.08, False, 8.0, 0.15, 0.23),
    "normal": Skill(0.90, 0.17, 21.0, 0.040, 0.001, 0.20, False, 5.5, 0.25, 0.40),
    "hard": Skill(1.00, 0.10, 17.0, 0.060, 0.000, 0.50, True, 2.0, 0.35, 0.65),
}
TEAMMATE = (CLASSIC_SKILLS["normal"], ARCADE_SKILLS["normal"])
"""By style, the skill of a person's teammate. A level is only for the opponents."""
