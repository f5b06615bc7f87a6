"""The levels. Each is a list of pieces, and all of them together are one list, `PIECES`."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from games.breaker.constants import HALF_DEPTH, SERVE_SPEED, Channel
from systems.collision import BOX, CAPSULE, SPHERE

GOLD, CORAL, ROSE = "#ffd479", "#ff8a5c", "#ff6b9d"
VIOLET, MINT, LIME = "#a98bff", "#4fe0b8", "#b6e86a"
STEEL = "#66768f"
COMPASS = ((1, 0), (12, 5), (1, 1), (5, 12), (0, 1), (-5, 12), (-1, 1), (-12, 5), (-1, 0))
"""Nine directions round a half circle, as whole numbers, since sines vary between machines."""


class Piece(NamedTuple):
    """A brick; or, on the wall's channel, a bumper that never breaks."""

    kind: int
    size: tuple[float, float, float]
    at: tuple[float, float, float]
    color: str
    rotation: tuple[float, float, float, float] = (0, 0, 0, 1)
    spin: float = 0
    channel: int = Channel.BRICK
    level: int = 0
    """The number of the piece's level, from 1, which `PIECES` fills in."""


def box(x: float, y: float, width: float, height: float, color: str) -> Piece:
    return Piece(BOX, (width / 2, height / 2, HALF_DEPTH), (x, y, 0), color)


def sphere(x: float, y: float, radius: float, color: str) -> Piece:
    return Piece(SPHERE, (radius, 0, 0), (x, y, 0), color)


def capsule(x: float, y: float, radius: float, length: float, color: str) -> Piece:
    return Piece(CAPSULE, (radius, length / 2, 0), (x, y, 0), color)


def turned(piece: Piece, dx: float, dy: float) -> Piece:
    """Turn a piece within the plane, until its top points along (dx, dy)."""
    return piece._replace(rotation=(0, 0, -dx, math.sqrt(dx * dx + dy * dy) + dy))


def bumper(piece: Piece) -> Piece:
    return piece._replace(channel=Channel.WALL)


def wall() -> Iterator[Piece]:
    for i in range(27):
        yield box(-6.4 + 1.6 * (i % 9), 3.4 - 0.7 * (i // 9), 1.5, 0.5, GOLD)


def herringbone() -> Iterator[Piece]:
    for row, color in enumerate((ROSE, CORAL, GOLD)):
        for column in range(10):
            brick = box(-6.3 + 1.4 * column, 3.3 - 0.9 * row, 1.3, 0.4, color)
            yield turned(brick, 1 if column % 2 else -1, 2)


def grapes() -> Iterator[Piece]:
    for row, color in enumerate((VIOLET, ROSE, CORAL, GOLD)):
        count = 9 - row
        for column in range(count):
            yield sphere(1.3 * (column - (count - 1) / 2), 3.5 - 1.05 * row, 0.48, color)
    for side in (-1, 1):
        yield bumper(turned(capsule(6.4 * side, 0.6, 0.2, 1.5, STEEL), side, 1))


def sunrise() -> Iterator[Piece]:
    yield sphere(0, 0.7, 0.8, GOLD)
    for dx, dy in COMPASS:
        length = math.sqrt(dx * dx + dy * dy)
        x, y = dx / length, dy / length
        yield turned(capsule(1.9 * x, 0.7 + 1.9 * y, 0.2, 0.9, CORAL), dx, dy)
        yield sphere(3.1 * x, 0.7 + 3.1 * y, 0.32, ROSE)
    for side in (-1, 1):
        for x, y, color in ((5.0, 3.5, VIOLET), (6.0, 2.6, MINT), (5.4, 1.7, VIOLET)):
            yield turned(capsule(x * side, y, 0.28, 1.5, color), 1, 0)


def windmills() -> Iterator[Piece]:
    for column in range(7):
        x, way = 2.1 * (column - 3), 1 if column % 2 else -1
        yield box(x, 3.3, 1.5, 0.4, MINT)._replace(spin=0.008 * way)
        yield capsule(x, 1.3, 0.2, 1.2, LIME)._replace(spin=-0.012 * way)
    for column in range(6):
        yield sphere(2.1 * (column - 2.5), 2.3, 0.34, GOLD)
    for side in (-1, 1):
        yield bumper(sphere(4.2 * side, -0.4, 0.42, STEEL))


def crown() -> Iterator[Piece]:
    for column in range(7):
        yield box(1.5 * (column - 3), 0.8, 1.4, 0.5, GOLD)
    for column in range(5):
        x = 2.2 * (column - 2)
        yield turned(box(x, 1.75, 0.62, 0.62, (ROSE, MINT)[column % 2]), 1, 1)
        yield sphere(x, 3.55, 0.36, CORAL)
    for column in range(8):
        spike = capsule(1.1 * (column - 3.5), 2.65, 0.16, 0.9, GOLD)
        yield turned(spike, 1 if column % 2 else -1, 1.4)
    for side in (-1, 1):
        # The violet bricks lean out of the plane, and so send the ball out of it.
        yield box(6.7 * side, 3.3, 1.2, 0.4, VIOLET)._replace(rotation=(-0.3, 0, 0, 1))
        yield bumper(capsule(6.5 * side, 0.6, 0.2, 1.2, STEEL))._replace(spin=0.01 * side)


class Level(NamedTuple):
    name: str
    speed: float
    """The ball's speed off the paddle. A tick's travel must stay under the ball's radius."""
    pieces: list[Piece]


LEVELS = (
    Level("The wall", SERVE_SPEED, [*wall()]),
    Level("Herringbone", 7.8, [*herringbone()]),
    Level("Grapes", 8.4, [*grapes()]),
    Level("Sunrise", 9.0, [*sunrise()]),
    Level("Windmills", 9.5, [*windmills()]),
    Level("The crown", 10.0, [*crown()]),
)
PIECES = [
    piece._replace(level=number) for number, level in enumerate(LEVELS, 1) for piece in level.pieces
]
"""The pieces of every level. Saved worlds and replays name a piece by its index here."""
BRICKS = Counter(piece.level for piece in PIECES if piece.channel == Channel.BRICK)
"""How many bricks a level has, by its number."""
