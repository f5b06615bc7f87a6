"""What a seat of Pong observes. It uses only what is broadcast, so a policy can play online."""

from ecs import F32, Component, OneMatch
from games.pong import constants as c
from games.pong.components import Ball, Paddle, Play


class PongObservation(Component):
    """A seat's view of Pong, mirrored for the second seat so that its own paddle is on the left."""

    paddle: F32
    rival: F32
    ball_x: F32
    ball_y: F32
    ball_vx: F32
    ball_vy: F32
    wait: F32
    score: F32
    rival_score: F32


def observe(match: OneMatch, seat: int) -> PongObservation:
    ball, play = match.single(Ball, Play)
    own, rival = match.player(seat, Paddle), match.player(1 - seat, Paddle)
    forward = 1 - 2 * seat
    return PongObservation(
        paddle=_from_centre(own.y),
        rival=_from_centre(rival.y),
        ball_x=_from_centre(ball.x) * forward,
        ball_y=_from_centre(ball.y),
        ball_vx=ball.vx / c.SPEED * forward,
        ball_vy=ball.vy / c.SPEED,
        wait=min(play.wait / c.SERVE_WAIT, 1),
        score=own.score / c.WINNING_SCORE,
        rival_score=rival.score / c.WINNING_SCORE,
    )


def _from_centre(place: float) -> float:
    return (place - c.CENTRE) / c.CENTRE
