"""Pong's numbers. The field is the unit square with y up, and speeds are per tick."""

from enum import IntEnum

RULES_VERSION = 1
TICK_RATE = 60
SEATS = 2

CENTRE = 0.5
FACES = (0.03, 0.97)
HALF_PADDLE = 0.1
LONGEST_MOVE = 0.05
SPEED = 0.02
PADDLE_FRICTION = 0.2
"""The share of a paddle's move that it gives to the ball."""
STEEPEST_RETURN = 1.5
"""The greatest vy off a paddle, as a multiple of the match's speed."""
FLATTEST_SERVE = 0.25
"""The least vy of a serve after a point, as a multiple of the match's speed."""

WINNING_SCORE = 11
SERVE_WAIT = 60
REMATCH_WAIT = 300
SEAT_HOLD_SECONDS = 15


class Phase(IntEnum):
    WAITING = 0
    """A seat is free."""
    PAUSED = 1
    """A seat is held for a player who has dropped."""
    SERVING = 2
    PLAYING = 3
    OVER = 4


class Contact(IntEnum):
    """What the ball met in the last tick."""

    NONE = 0
    WALL = 1
    """The ball met the floor or the ceiling."""
    PADDLE = 2
    GOAL = 3
