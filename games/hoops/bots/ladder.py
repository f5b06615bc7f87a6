"""The ladder: teams of bots, each better than the one before, in the Arcade style."""

from typing import NamedTuple

from games.hoops.bots.skills import ARCADE_SKILLS, Skill

EASY, NORMAL, HARD = ARCADE_SKILLS.values()


class Rung(NamedTuple):
    team: str
    scouting: str
    players: tuple[str, str]
    """The names of its two characters."""
    skill: Skill


LADDER = (
    Rung(
        "Snails",
        "Slow, and they have never heard of turbo.",
        ("Tank", "Duke"),
        EASY._replace(speed=0.72, release_error=13, sprints=False),
    ),
    Rung("Moths", "They leave you room, and hurry their shots.", ("Nova", "Ace"), EASY),
    Rung(
        "Magpies",
        "They swipe at everything. Each miss leaves them off balance.",
        ("Mitts", "Zip"),
        EASY._replace(speed=0.84, swipe_chance=0.07),
    ),
    Rung("Otters", "Sound all round. Pass, and shoot off the catch.", ("Ace", "Hawk"), NORMAL),
    Rung(
        "Hornets",
        "Their jump shots seldom miss the top. Get close, and block.",
        ("Hawk", "Nova"),
        NORMAL._replace(speed=0.93, release_error=2.5, rush_chance=0, act_chance=0.3),
    ),
    Rung(
        "Rams",
        "They run at the rim all day. Stay in the lane.",
        ("Tank", "Skye"),
        HARD._replace(speed=0.95, reaction_seconds=0.13, release_error=4, drive_chance=0.9),
    ),
    Rung("Wolves", "Quick and close, and they learn fast. Mix your plays.", ("Zip", "Duke"), HARD),
    Rung(
        "Comets",
        "The champions. They are hardly ever late.",
        ("Skye", "Mitts"),
        HARD._replace(
            reaction_seconds=0.02, release_error=1, swipe_chance=0.2, act_chance=0.9, learning=1
        ),
    ),
)
