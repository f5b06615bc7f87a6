"""How players move their paddles."""

from ecs import World, system
from games.pong import constants as c
from games.pong.components import Paddle, PongInput
from systems import clamp


@system(writes=[Paddle])
def move_paddles(world: World) -> None:
    """Move each paddle by its limited and scaled input, and keep it inside the field."""
    (controls,), (paddle,) = world.grid(PongInput), world.grid(Paddle)
    step = clamp(controls.dy, -c.LONGEST_MOVE, c.LONGEST_MOVE) * paddle.speed
    y = clamp(paddle.y + step, c.HALF_PADDLE, 1 - c.HALF_PADDLE)
    paddle.moved = y - paddle.y
    paddle.y = y
