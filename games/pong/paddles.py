"""How players move their paddles."""

from ecs import OneMatch, rule
from games.pong import constants as c
from games.pong.components import Paddle, PongInput
from systems import clamp


@rule
def move_paddles(match: OneMatch) -> None:
    """Move each paddle by its limited and scaled input, and keep it inside the field."""
    for seat in range(c.SEATS):
        controls, paddle = match.player(seat, PongInput), match.player(seat, Paddle)
        step = clamp(controls.dy, -c.LONGEST_MOVE, c.LONGEST_MOVE) * paddle.speed
        y = clamp(paddle.y + step, c.HALF_PADDLE, 1 - c.HALF_PADDLE)
        paddle.y, paddle.moved = y, y - paddle.y
