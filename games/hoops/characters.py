"""The eight characters. Their ratings count in Arcade; in Classic they differ only in looks."""

from typing import NamedTuple

from ecs import U8, OneMatch, Order, default
from systems.basketball.components import Player, is_arcade

AVERAGE, BEST = 5, 9


class Character(NamedTuple):
    name: str
    speed: int
    range: int
    dunking: int
    power: int
    stealing: int
    """Each of the five ratings is from 1 to `BEST`."""
    scouting: str


CHARACTERS = (
    Character("Ace", 5, 5, 5, 5, 5, "Good at everything, and best at nothing."),
    Character("Zip", 9, 4, 4, 2, 6, "First to every ball, and easy to knock over."),
    Character("Hawk", 4, 9, 2, 3, 4, "Never leave Hawk alone behind the arc."),
    Character("Skye", 6, 3, 9, 4, 3, "Takes off early, and dunks over anyone."),
    Character("Tank", 3, 3, 6, 9, 5, "Slow. Owns the rim, the rebounds and every shove."),
    Character("Mitts", 6, 5, 3, 4, 9, "Dribble near Mitts, and the ball is gone."),
    Character("Duke", 3, 7, 4, 8, 3, "A big shooter whom nobody moves."),
    Character("Nova", 7, 7, 6, 2, 3, "Scores from anywhere, and guards nobody."),
)
"""Stored matches know a character by its place here, so add new ones at the end."""
NUMBERS = {character.name: number for number, character in enumerate(CHARACTERS)}


class Pick(Order):
    """A seat's choice among the `CHARACTERS`. A person who never picks plays the first."""

    character: U8 = default(0, within=(0, len(CHARACTERS) - 1))


def deal(match: OneMatch) -> list[int]:
    """Return the characters in an order that the match's seed decides."""
    return sorted(range(len(CHARACTERS)), key=lambda number: match.roll("character", number))


def become(match: OneMatch, player: Player, number: int) -> None:
    """Give a player a character, and in Arcade its ratings."""
    player.character = number
    if is_arcade(match):
        rated = CHARACTERS[number]
        player.speed, player.range = rated.speed - AVERAGE, rated.range - AVERAGE
        player.dunking, player.power = rated.dunking - AVERAGE, rated.power - AVERAGE
        player.stealing = rated.stealing - AVERAGE
