"""What Breaker's player observes."""

import numpy as np

from ecs import Array, Member, World
from games.breaker import constants as c
from games.breaker.components import Ball, Hint, Paddle, Placed, Progress, Terms
from games.breaker.constants import Channel
from games.breaker.levels import BRICKS, LEVELS
from systems import Position, Velocity, clamp
from systems.collision import Collider

COLUMNS, ROWS = 8, 4
BRICKS_IN_A_FULL_CELL = 4
HALF_ARENA = np.array((c.SIDE, c.TOP, c.ARENA[2]), np.float32)


def observe(world: World, seat: int) -> Array:
    progress, terms = world.per_match(Progress, Terms)
    _, paddle, sliding = world.per_match(Paddle, Position, Velocity)
    _, ball, flight = world.per_match(Ball, Position, Velocity)
    _, hint = world.per_match(Hint, Position)
    numbers = [
        paddle.xyz[:, :1] / c.SIDE,
        sliding.xyz[:, :1] / c.STICK_SPEED,
        ball.xyz / HALF_ARENA,
        flight.xyz / c.SERVE_SPEED,
        hint.xyz / HALF_ARENA,
        progress.wait[:, None] / c.LEVEL_WAIT,
        progress.lives[:, None] / terms.lives[:, None],
        progress.level[:, None] / len(LEVELS),
        (progress.bricks_left / BRICKS[progress.level])[:, None],
        bricks_by_cell(world) / BRICKS_IN_A_FULL_CELL,
    ]
    return np.concatenate(numbers, axis=1, dtype=np.float32)


def bricks_by_cell(world: World) -> Array:
    """Cut the upper half of the arena into cells, from the top left, and count their bricks."""
    counts = np.zeros(len(world.matches) * ROWS * COLUMNS)
    for _, at, collider, member in world.query(Placed, Position, Collider, Member):
        column = np.intp(clamp((at.xyz[:, 0] / c.SIDE + 1) * (COLUMNS / 2), 0, COLUMNS - 1))
        row = np.intp(clamp((1 - at.xyz[:, 1] / c.TOP) * ROWS, 0, ROWS - 1))
        cell = (member.match * ROWS + row) * COLUMNS + column
        counts += np.bincount(cell, collider.channel == Channel.BRICK.value, len(counts))
    return counts.reshape(-1, ROWS * COLUMNS)
