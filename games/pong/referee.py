"""The course of a match: who is playing, the serve, points, the win and the rematch."""

import numpy as np

from ecs import AWAY, BOT, EMPTY, Array, Match, World, roll, system
from games.pong import constants as c
from games.pong.components import Ball, Pace, Paddle, Play, PongInput
from games.pong.constants import Contact, Phase


def set_up(world: World, matches: Array) -> None:
    speed = world.get(matches, Pace).speed
    world.add(matches, Play(), Ball(vx=speed, vy=speed))
    world.spawn_batch(2 * len(matches), Paddle(), match=matches.repeat(2))


@system(writes=[Paddle, Ball, Play])
def seat_players(world: World) -> None:
    """Start again at 0-0 when a seat is given up or changes hands, unless a bot takes it."""
    (controls,), (paddle,) = world.grid(PongInput), world.grid(Paddle)
    changed = (controls.occupant != paddle.owner) & (controls.occupant != AWAY)
    if not changed.any():
        return
    fresh = changed & (controls.occupant != BOT)
    paddle.owner = np.where(changed, controls.occupant, paddle.owner)
    paddle.y[fresh] = c.CENTRE
    _restart(world, fresh[:, 0] | fresh[:, 1])


@system(writes=[Paddle, Ball, Play])
def keep_time(world: World) -> None:
    """Count down to the serve or the rematch, while both players are there."""
    (controls,), (play,) = world.grid(PongInput), world.per_match(Play)
    one, other = controls.occupant.T
    free, held = (one == EMPTY) | (other == EMPTY), (one == AWAY) | (other == AWAY)
    attended = ~(free | held)
    rematch = attended & (play.winner > 0) & (play.wait == 0)
    if rematch.any():
        _restart(world, rematch)
    counting = play.wait > 0
    phase = np.where(counting, Phase.SERVING.value, Phase.PLAYING.value)
    phase[play.winner > 0] = Phase.OVER.value
    phase[held], phase[free] = Phase.PAUSED.value, Phase.WAITING.value
    play.phase = phase
    # After a pause, both get as long to find the ball as they do before a serve.
    play.wait = np.where(attended, play.wait - counting, np.maximum(play.wait, c.SERVE_WAIT))


@system(writes=[Paddle, Ball, Play])
def score(world: World) -> None:
    """Give a point for a ball past a side wall, and serve toward whoever lost it."""
    match, ball, play, pace = world.per_match(Match, Ball, Play, Pace)
    (rows,) = ((ball.x < 0) | (ball.x > 1)).nonzero()
    if not len(rows):
        return
    (paddle,) = world.grid(Paddle)
    scorer = (ball.x[rows] < 0).astype(np.intp)
    paddle.score[rows, scorer] += 1
    won = paddle.score[rows, scorer] >= c.WINNING_SCORE
    play.winner[rows] = won * (scorer + 1)
    play.phase[rows] = np.where(won, Phase.OVER.value, Phase.SERVING.value)
    play.wait[rows] = np.where(won, c.REMATCH_WAIT, c.SERVE_WAIT)
    play.rally[rows] = 0

    luck = 2 * roll(match.seed[rows], match.tick[rows], "serve").astype(np.float64) - 1
    slope = np.copysign(c.FLATTEST_SERVE, luck) + (1 - c.FLATTEST_SERVE) * luck
    ball.x[rows] = ball.y[rows] = c.CENTRE
    ball.vx[rows] = np.where(scorer, -1, 1) * pace.speed[rows]
    ball.vy[rows] = slope * pace.speed[rows]
    ball.contact[rows] = Contact.GOAL.value


def _restart(world: World, which: Array) -> None:
    ball, play, pace = world.per_match(Ball, Play, Pace)
    (paddle,) = world.grid(Paddle)
    paddle.score[which] = 0
    play.winner[which] = play.rally[which] = play.returns[which] = play.longest_rally[which] = 0
    play.wait[which] = c.SERVE_WAIT
    ball.x[which] = ball.y[which] = c.CENTRE
    ball.vx[which] = ball.vy[which] = pace.speed[which]
