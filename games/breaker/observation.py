"""What Breaker's player observes."""

from typing import Annotated

import numpy as np

from ecs import F32, Array, Component, OneMatch, Vec3
from games.breaker import constants as c
from games.breaker.components import Ball, Hint, Paddle, Placed, Progress, Terms
from games.breaker.constants import Channel
from games.breaker.levels import BRICKS, LEVELS
from systems import Position, Velocity, clamp
from systems.collision import Collider

COLUMNS, ROWS = 8, 4
BRICKS_IN_A_FULL_CELL = 4
HALF_ARENA = (c.SIDE, c.TOP, c.ARENA[2])


class BreakerObservation(Component):
    paddle: F32
    paddle_speed: F32
    ball: Vec3
    ball_velocity: Vec3
    hint: Vec3
    wait: F32
    lives: F32
    level: F32
    bricks_left: F32
    bricks: Annotated[F32, (ROWS, COLUMNS)]
    """How full of bricks each cell of the arena's upper half is, from the top left."""


def observe(match: OneMatch, seat: int) -> BreakerObservation:
    progress, terms = match.single(Progress, Terms)
    _, paddle, sliding = match.single(Paddle, Position, Velocity)
    _, ball, flight = match.single(Ball, Position, Velocity)
    _, hint = match.single(Hint, Position)
    return BreakerObservation(
        paddle=paddle.xyz[0] / c.SIDE,
        paddle_speed=sliding.xyz[0] / c.STICK_SPEED,
        ball=ball.xyz / HALF_ARENA,
        ball_velocity=flight.xyz / c.SERVE_SPEED,
        hint=hint.xyz / HALF_ARENA,
        wait=progress.wait / c.LEVEL_WAIT,
        lives=progress.lives / terms.lives,
        level=progress.level / len(LEVELS),
        bricks_left=progress.bricks_left / BRICKS[progress.level],
        bricks=_fill_of_cells(match),
    )


def _fill_of_cells(match: OneMatch) -> Array:
    cells = np.zeros((ROWS, COLUMNS))
    for _, at, collider in match.query(Placed, Position, Collider):
        if collider.channel == Channel.BRICK:
            column = clamp(int((at.xyz[0] / c.SIDE + 1) * COLUMNS / 2), 0, COLUMNS - 1)
            row = clamp(int((1 - at.xyz[1] / c.TOP) * ROWS), 0, ROWS - 1)
            cells[row, column] += 1 / BRICKS_IN_A_FULL_CELL
    return cells
