"""Breaker's state, its input and its own events."""

from ecs import (
    F32,
    I8,
    I16,
    I32,
    U8,
    U16,
    Bool,
    Component,
    Event,
    Input,
    default,
    held,
    one_shot,
)
from games.breaker.constants import PADDLE_TRAVEL, POINTER_STEPS, STICK_STEPS
from games.breaker.levels import LEVELS


class BreakerInput(Input):
    """While `pointing`, the paddle goes to `pointer`. Otherwise `stick` pushes it."""

    stick: I8 = held(-STICK_STEPS, STICK_STEPS)
    pointing: U8 = held(0, 1)
    pointer: I16 = held(-PADDLE_TRAVEL * POINTER_STEPS, PADDLE_TRAVEL * POINTER_STEPS)
    serve: U8 = one_shot()


class Terms(Component):
    """The settings of a match."""

    first_level: U8 = default(1, within=(1, len(LEVELS)))
    lives: U8 = default(3, within=(1, 9))


class Progress(Component):
    """How a match stands."""

    level: U8
    lives: U8
    over: Bool
    score: I32
    bricks_left: I16
    streak: I16
    """Bricks broken since the ball was served or met the paddle."""
    wait: I16
    """Ticks until the ball is served."""
    idle: I16
    """Ticks since the ball was served, or met a brick or the paddle."""


class Tally(Component):
    levels: I32
    bricks: I32
    returns: I32
    misses: I32
    strays: I32
    longest_streak: I32


class Ball(Component): ...


class Paddle(Component): ...


class Hint(Component): ...


class Placed(Component):
    """A piece of the level: a brick or a bumper."""

    piece: U16
    """The piece's index in `levels.PIECES`."""
    spin: F32
    """The tangent of half the angle that the piece turns through in a tick."""


class Broke(Event):
    piece: U16
    streak: I16


class Served(Event): ...


class Strayed(Event):
    """The ball is taken back at no cost: it has `left` the arena, or else been idle too long."""

    left: Bool


class Cleared(Event): ...
