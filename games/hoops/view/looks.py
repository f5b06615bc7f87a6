"""How each of the characters looks: a build, colours, and the strokes of a head.

A head has a radius of 4.4 about 0, and faces +x. Points are complex numbers, with y downward.
"""

from typing import NamedTuple

import numpy as np

from games.hoops.characters import CHARACTERS

TRIM = "trim"
"""In place of a colour's code: the team's trim."""
Stroke = tuple[complex, complex, float, str]
"""A line with round ends: its start, end, width and colour."""


class Look(NamedTuple):
    size: float
    girth: float
    skin: str
    shoes: str
    behind: tuple[Stroke, ...]
    """What is drawn behind the face, with an outline."""
    over: tuple[Stroke, ...]
    """What is drawn over the face, under the eyes."""
    gloves: str = ""


def _dot(at: complex, width: float, color: str) -> Stroke:
    return at, at, width, color


BLACK, BLOND, RED, SILVER, PINK = "#1d1410", "#ffd23f", "#e02a3c", "#d5d9e2", "#ff5fb8"
HEADBAND = (-3.7 - 2.1j, 3.7 - 2.1j, 1.5, TRIM)

_BY_NAME = {
    "Ace": Look(1, 1, "#a86b42", TRIM, (_dot(-0.9 - 2.2j, 11.2, BLACK),), (HEADBAND,)),
    "Zip": Look(
        0.84,
        0.88,
        "#f2c6a0",
        BLOND,
        (
            (1.5 - 3.5j, -2 - 8j, 2.6, BLOND),
            (-3j, -6.5 - 6.2j, 2.8, BLOND),
            (-1.5j, -8 - 2.6j, 2.8, BLOND),
            (0j, -6.8 + 0.8j, 2.4, BLOND),
        ),
        ((-2.4 - 2.4j, 2.6 - 3.2j, 2.6, BLOND),),
    ),
    "Hawk": Look(
        1.02,
        0.86,
        "#d9a06f",
        RED,
        (
            (1.2 - 3j, 2.8 - 8j, 2.4, RED),
            (-3j, -0.4 - 9j, 2.6, RED),
            (-1.2 - 3j, -3.8 - 7.8j, 2.6, RED),
            (-2.2 - 2j, -6.4 - 5j, 2.4, RED),
        ),
        ((-1.4 + 0.3j, 3.6 + 0.3j, 2.4, "#3a1420"), (3.8 + 1.2j, 5.4 + 1.7j, 1.4, "#c98d5c")),
    ),
    "Skye": Look(
        1.15,
        0.8,
        "#6e4428",
        "#7ff7ff",
        (
            _dot(-0.6 - 1j, 9.2, BLACK),
            (-2.6 - 5.6j, -6.4 - 4.6j, 3.6, BLACK),
            (-6.8 - 4j, -7.6 + 0.6j, 3.2, BLACK),
            (-7.6 + 0.6j, -6.6 + 5.6j, 2.4, BLACK),
            _dot(-4.4 - 5.4j, 2.6, "#35c9e8"),
            _dot(-6.5 + 6.2j, 2, "#35c9e8"),
        ),
        ((-2.6 - 2.2j, 2.4 - 3.2j, 2.2, BLACK), _dot(-2.9 + 2.4j, 1.7, BLOND)),
    ),
    "Tank": Look(
        1.07,
        1.6,
        "#8a5533",
        "#30343f",
        ((-0.4 + 2.6j, 1.6 + 3.6j, 7.2, BLACK),),
        (
            (-2.4 + 3.4j, 3.4 + 3.6j, 3, BLACK),
            (-0.8 - 1.5j, 3.4 - 1.2j, 1.0, BLACK),
            (-1.6 - 2.9j, -0.4 - 3.2j, 0.9, "#c99a72"),
        ),
    ),
    "Mitts": Look(
        0.92,
        1.1,
        "#f6d0b1",
        "#ffffff",
        (
            _dot(-3.2 + 1.2j, 3.6, "#c9622b"),
            (-2 - 2j, -8.4 - 1.4j, 1.8, "#1f9d55"),
            _dot(-0.2 - 1.8j, 8.8, "#1f9d55"),
        ),
        ((-2.8 - 2.6j, 2.8 - 2.6j, 3, "#1f9d55"), _dot(1.2 - 3j, 1.8, "#ffffff")),
        gloves="#ffffff",
    ),
    "Duke": Look(
        1.16,
        1.22,
        "#e8b48c",
        "#c9a227",
        (_dot(-0.9 - 0.9j, 9, SILVER), (-1.4 - 4.6j, 3.8 - 5.2j, 4.4, SILVER)),
        (
            (-3.9 - 0.1j, 0j, 0.9, "#20242e"),
            (0.1 + 0.3j, 2.9 + 0.3j, 3.5, "#c9a227"),
            (-0.6 + 2.7j, 3.6 + 2.7j, 1.5, SILVER),
        ),
    ),
    "Nova": Look(
        0.96,
        0.92,
        "#c48a5a",
        PINK,
        (_dot(-4.6 - 5j, 6.4, PINK), _dot(3.8 - 5.4j, 6.4, PINK), _dot(-0.5 - 0.8j, 9.2, PINK)),
        ((-2.8 - 2.2j, 2.8 - 2.8j, 2.4, PINK), _dot(-1.6 + 2.2j, 1.2, BLOND)),
    ),
}
LOOKS = tuple(_BY_NAME[character.name] for character in CHARACTERS)
SIZES = np.array([look.size for look in LOOKS])
