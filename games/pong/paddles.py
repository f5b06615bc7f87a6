"""How players move their paddles."""

import numpy as np
from numpy.typing import ArrayLike

from ecs import World, system
from ecs.fields import Array
from games.pong import constants as c
from games.pong.components import Paddle, PongInput


def clamped(values: Array, low: ArrayLike, high: ArrayLike) -> Array:
    return np.where(values < low, low, np.where(values > high, high, values))


@system(writes=[Paddle])
def move_paddles(world: World) -> None:
    """Move each paddle by its limited and scaled input, and keep it inside the field."""
    (controls,), (paddle,) = world.grid(PongInput), world.grid(Paddle)
    step = clamped(controls.dy, -c.LONGEST_MOVE, c.LONGEST_MOVE) * paddle.speed
    y = clamped(paddle.y + step, c.HALF_PADDLE, 1 - c.HALF_PADDLE)
    paddle.moved = y - paddle.y
    paddle.y = y
