"""The ball's flight.

The ball is a point, and in one tick it sweeps a straight line. The line is first cut short at the
floor or the ceiling, and the rest is tested against the face that the ball is heading for, so the
earliest contact wins. The face is tested by where the line's ends lie, and not by times of impact,
which could round to either side of a corner.
"""

from ecs import OneMatch, rule
from games.pong import constants as c
from games.pong.components import Ball, Pace, Paddle, Play
from games.pong.constants import Contact, Phase
from systems import clamp

TIP_TOLERANCE = 1e-9
"""Added to a paddle's reach, so that its very tip returns the ball however sums were rounded."""


@rule
def fly(match: OneMatch, ball: Ball, play: Play, pace: Pace) -> None:
    """Move the ball to its first contact, or else by its whole velocity."""
    ball.contact = Contact.NONE
    if play.phase != Phase.PLAYING:
        return
    x, y, vx, vy = ball.x, ball.y, ball.vx, ball.vy
    end_y = clamp(y + vy, 0.0, 1.0)
    end_x = x + vx * (1.0 if end_y == y + vy else (end_y - y) / vy)
    ball.x, ball.y = end_x, end_y

    seat = 1 if vx > 0 else 0
    face, paddle = c.FACES[seat], match.player(seat, Paddle)
    returned = False
    if min(x, end_x) <= face <= max(x, end_x):
        face_y = end_y if end_x == face else clamp(y + vy * ((face - x) / vx), 0.0, 1.0)
        if abs(face_y - paddle.y) <= c.HALF_PADDLE + TIP_TOLERANCE:
            ball.x, ball.y, returned = face, face_y, True

    if (ball.y == 0 and vy < 0) or (ball.y == 1 and vy > 0):
        ball.vy, ball.contact = -vy, Contact.WALL
    if returned:
        _send_back(ball, paddle, c.STEEPEST_RETURN * pace.speed)
        play.rally += 1
        play.returns += 1
        play.longest_rally = max(play.longest_rally, play.rally)


def _send_back(ball: Ball, paddle: Paddle, steepest: float) -> None:
    # In a corner, the paddle must not send the ball back into the floor or the ceiling.
    low, high = 0.0 if ball.y == 0 else -steepest, 0.0 if ball.y == 1 else steepest
    ball.vx, ball.vy = -ball.vx, clamp(ball.vy + c.PADDLE_FRICTION * paddle.moved, low, high)
    ball.contact = Contact.PADDLE
