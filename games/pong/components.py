"""Pong's state and its input. Numbers are 64-bit, so that 0.02 is 0.02 in JSON too."""

from ecs import F64, I16, I32, U8, U32, Component, Input, default, summed
from games.pong.constants import CENTRE, SERVE_WAIT, SPEED


class PongInput(Input):
    dy: F64 = summed(-1, 1)
    """The move, as a fraction of the field's height. `move_paddles` limits it further."""


class Pace(Component):
    """The settings of a match."""

    speed: F64 = default(SPEED, within=(0.001, 1))


class Paddle(Component):
    y: F64 = default(CENTRE)
    speed: F64 = default(1)
    """Multiplies the paddle's moves."""
    moved: F64
    """How far up the paddle went in the last tick."""
    score: U8
    owner: U32
    """The occupant to whom `score` belongs."""


class Ball(Component):
    x: F64 = default(CENTRE)
    y: F64 = default(CENTRE)
    vx: F64
    vy: F64
    contact: U8


class Play(Component):
    """How a match stands."""

    phase: U8
    wait: I16 = default(SERVE_WAIT)
    """Ticks until the serve, or the rematch."""
    winner: U8
    """The player who has won: 1 or 2, or 0 for nobody yet."""
    rally: I32
    """Returns since the serve."""
    returns: I32
    longest_rally: I32
