"""The ball's flight.

The ball is a point, and in one tick it sweeps a straight line. That line is first cut short at the
floor or the ceiling, and what is left of it is then tested against the face that it is heading for.
So the earliest contact wins. The face is tested by where the line's ends lie, and not by times of
impact, which could round to either side of a corner.
"""

import numpy as np

from ecs import World, system
from games.pong import constants as c
from games.pong.components import Ball, Pace, Paddle, Play
from games.pong.constants import Contact, Phase
from systems import clamp

TIP_TOLERANCE = 1e-9
"""A paddle's very tip returns the ball, however the sums were rounded."""


@system(writes=[Ball, Play])
def fly(world: World) -> None:
    """Move the ball to its first contact, or else by its whole velocity."""
    ball, play, pace = world.per_match(Ball, Play, Pace)
    (paddle,) = world.grid(Paddle)
    live = play.phase == Phase.PLAYING.value
    x, y, vx, vy = ball.x, ball.y, ball.vx, ball.vy

    end_y = clamp(y + vy, 0, 1)
    share = np.divide(end_y - y, vy, out=np.ones_like(vy), where=end_y != y + vy)
    end_x = x + vx * share

    rightward = vx > 0
    face = np.where(rightward, c.FACES[1], c.FACES[0])
    reach = np.where(rightward, paddle.y[:, 1], paddle.y[:, 0])
    face_y = np.where(end_x == face, end_y, clamp(y + vy * ((face - x) / vx), 0, 1))
    crosses = np.where(rightward, (x <= face) & (end_x >= face), (x >= face) & (end_x <= face))
    returned = live & crosses & (np.abs(face_y - reach) <= c.HALF_PADDLE + TIP_TOLERANCE)

    ball.x = np.where(returned, face, np.where(live, end_x, x))
    ball.y = np.where(returned, face_y, np.where(live, end_y, y))
    bounced = live & (((ball.y == 0) & (vy < 0)) | ((ball.y == 1) & (vy > 0)))
    vy = np.where(bounced, -vy, vy)
    if returned.any():
        drag = c.PADDLE_FRICTION * np.where(rightward, paddle.moved[:, 1], paddle.moved[:, 0])
        steepest = c.STEEPEST_RETURN * pace.speed
        # In a corner, the paddle must not send the ball back into the floor or the ceiling.
        low, high = np.where(ball.y == 0, 0, -steepest), np.where(ball.y == 1, 0, steepest)
        vy = np.where(returned, clamp(vy + drag, low, high), vy)
        ball.vx = np.where(returned, -vx, vx)
        play.rally += returned
        play.returns += returned
        play.longest_rally = np.maximum(play.longest_rally, play.rally)
    ball.vy = vy
    ball.contact = np.where(returned, Contact.PADDLE.value, bounced * Contact.WALL.value)
