"""The course of a match: who is playing, the serve, points, the win and the rematch."""

import math

from ecs import AWAY, BOT, EMPTY, OneMatch, rule
from games.pong import constants as c
from games.pong.components import Ball, Pace, Paddle, Play, PongInput
from games.pong.constants import Contact, Phase


def set_up(match: OneMatch) -> None:
    speed = match.single(Pace).speed
    match.add(match.serial, Play(), Ball(vx=speed, vy=speed))
    for _ in range(c.SEATS):
        match.spawn(Paddle())


@rule
def seat_players(match: OneMatch) -> None:
    """Start again at 0-0 when a seat is given up or changes hands, unless a bot takes it."""
    for seat in range(c.SEATS):
        occupant, paddle = match.player(seat, PongInput).occupant, match.player(seat, Paddle)
        if occupant not in (paddle.owner, AWAY):
            paddle.owner = occupant
            if occupant != BOT:
                paddle.y = c.CENTRE
                _restart(match)


@rule
def keep_time(match: OneMatch, play: Play) -> None:
    """Count down to the serve or the rematch, while both players are there."""
    occupants = match.player(0, PongInput).occupant, match.player(1, PongInput).occupant
    if EMPTY in occupants or AWAY in occupants:
        play.phase = Phase.WAITING if EMPTY in occupants else Phase.PAUSED
        # After a pause, the players get as long to find the ball as they do before a serve.
        play.wait = max(play.wait, c.SERVE_WAIT)
        return
    if play.winner and play.wait == 0:
        _restart(match)
    play.phase = Phase.OVER if play.winner else Phase.SERVING if play.wait > 0 else Phase.PLAYING
    play.wait = max(play.wait - 1, 0)


@rule
def score(match: OneMatch, ball: Ball, play: Play, pace: Pace) -> None:
    """Give a point for a ball past a side wall, and serve toward whoever lost the point."""
    if 0 <= ball.x <= 1:
        return
    scorer = 1 if ball.x < 0 else 0
    paddle = match.player(scorer, Paddle)
    paddle.score += 1
    play.rally = 0
    if paddle.score >= c.WINNING_SCORE:
        play.winner, play.phase, play.wait = scorer + 1, Phase.OVER, c.REMATCH_WAIT
    else:
        play.phase, play.wait = Phase.SERVING, c.SERVE_WAIT

    luck = 2 * match.roll("serve") - 1
    slope = math.copysign(c.FLATTEST_SERVE, luck) + (1 - c.FLATTEST_SERVE) * luck
    ball.x = ball.y = c.CENTRE
    ball.vx, ball.vy = -pace.speed if scorer else pace.speed, slope * pace.speed
    ball.contact = Contact.GOAL


def _restart(match: OneMatch) -> None:
    ball, play, pace = match.single(Ball, Play, Pace)
    for (paddle,) in match.query(Paddle):
        paddle.score = 0
    play.winner = play.rally = play.returns = play.longest_rally = 0
    play.wait = c.SERVE_WAIT
    ball.x = ball.y = c.CENTRE
    ball.vx = ball.vy = pace.speed
