"""Baskets, the shot clock, and the pause, restart and rematch that follow a score."""

from dataclasses import dataclass

import numpy as np

from ecs import World, system
from systems.basketball.components import (
    MAKE,
    NOBODY,
    OVER,
    PAUSE,
    PLAY,
    TEAM,
    Ball,
    Player,
    Scoreboard,
    Tally,
    Terms,
)
from systems.basketball.court import Court
from systems.basketball.events import Basket, ClockRanOut
from systems.basketball.flight import BallTuning, drop_at_centre
from systems.basketball.plane import where_true
from systems.basketball.possession import from_ball, give_ball, nearest
from systems.movement import Gravity, Position, Velocity


@dataclass(frozen=True)
class ScoreTuning:
    basket_radius: float
    net_speed: float
    """The speed a tick at which a ball leaves the net."""
    pause_ticks: int
    rematch_ticks: int
    start_positions: tuple[tuple[float, float, float], ...]


@system(writes=[Position, Velocity, Scoreboard, Tally, Basket])
def score(world: World, court: Court, scoring: ScoreTuning) -> None:
    """Count a rolled make that comes down through the hoop's height inside the ring."""
    ball, at, velocity = world.per_match(Ball, Position, Velocity)
    crossing = (ball.came_from[:, 2] > court.hoop_height) & (at.xyz[:, 2] <= court.hoop_height)
    match = where_true(crossing & (ball.state == MAKE))
    if not len(match):
        return
    start, end = ball.came_from[match], at.xyz[match]
    share = (start[:, 2] - court.hoop_height) / (start[:, 2] - end[:, 2])
    spot = start + (end - start) * share[:, None]
    inside = court.from_nearest_hoop(spot[:, 0], spot[:, 1]) <= scoring.basket_radius
    match = match[inside]
    at.xyz[match, :2] = spot[inside, :2]
    at.xyz[match, 2] = court.hoop_height
    velocity.xyz[match] = (0, 0, -scoring.net_speed)

    terms, board = world.per_match(Terms, Scoreboard)
    (tally,) = world.grid(Tally)
    who, points = ball.thrower[match], ball.worth[match]
    tally.points[match, who] += points
    tally.made[match, who] += 1
    tally.threes[match, who] += points == 3
    board.score[match, TEAM[who]] += points
    won = board.score[match, TEAM[who]] >= terms.winning_score[match]
    board.phase[match] = np.where(won, OVER, PAUSE)
    board.phase_left[match] = np.where(won, scoring.rematch_ticks, scoring.pause_ticks)
    board.possession[match] = np.where(won, NOBODY, 1 - TEAM[who])
    board.shot_clock[match] = 0
    world.emit(Basket(match=match, player=who, points=points))


@system(writes=[Ball, Scoreboard, ClockRanOut])
def shot_clock(world: World, court: Court) -> None:
    """Count a team's ticks with the ball. When they run out, the nearest opponent gets it."""
    terms, board = world.per_match(Terms, Scoreboard)
    running = (board.possession != NOBODY) & (board.phase == PLAY)
    board.shot_clock += running
    limit = terms.shot_clock_seconds * np.int16(court.tick_rate)
    match = where_true(running & (board.shot_clock >= limit))
    if len(match):
        opponents = board.possession[match, None] != TEAM
        give_ball(world, match, nearest(world, match, from_ball(world, match), opponents))
        world.emit(ClockRanOut(match=match))


@system(writes=[Ball, Position, Velocity, Gravity, Scoreboard, Tally])
def restart(world: World, court: Court, ball_tuning: BallTuning, scoring: ScoreTuning) -> None:
    """End a pause with everyone on their marks, and a finished match with a rematch from 0-0."""
    board = world.resource(Scoreboard)
    stopped = board.phase != PLAY
    if not np.count_nonzero(stopped):
        return
    board.phase_left -= stopped
    match = where_true(stopped & (board.phase_left == 0))
    if not len(match):
        return
    _, tally, at, velocity = world.grid(Player, Tally, Position, Velocity)
    at.xyz[match] = scoring.start_positions
    velocity.xyz[match] = 0
    drop_at_centre(world, match, court, ball_tuning)
    over = board.phase[match] == OVER
    rematch, scored_on = match[over], match[~over]
    board.phase[match] = PLAY
    if len(rematch):
        for column in (board.score, *vars(tally).values()):
            column[rematch] = 0
    # Teammates take turns to bring the ball up, by the number of baskets so far.
    turn = tally.made[scored_on].sum(axis=1, dtype=np.intp) // 2 % 2
    give_ball(world, scored_on, 2 * board.possession[scored_on] + turn)
