"""Baskets, the shot clock, and the pause, restart and rematch that follow a score."""

from dataclasses import dataclass

from ecs import OneMatch, rule
from systems.basketball.components import (
    ALLEY_OOP,
    COUNTDOWN,
    DUNK,
    LINE_UPS,
    MAKE,
    NOBODY,
    OTHER_TEAM,
    OVER,
    PAUSE,
    PLAY,
    TEAM,
    Ball,
    Player,
    Scoreboard,
    Tally,
    Terms,
    is_arcade,
)
from systems.basketball.court import Court
from systems.basketball.events import Basket, ClockRanOut
from systems.basketball.flight import BallTuning, crossing, drop_at_centre
from systems.basketball.possession import from_ball, give_ball
from systems.movement import Position, Velocity


@dataclass(frozen=True)
class ScoreTuning:
    basket_radius: float
    net_speed: float
    """The speed, per tick, at which a ball leaves the net."""
    pause_ticks: int
    rematch_ticks: int
    countdown_ticks: int
    marks: tuple[tuple[tuple[float, float, float], ...], ...]
    """Where each player starts: with teams of one, and with teams of two."""


def mark_of(match: OneMatch, who: int, tuning: ScoreTuning) -> tuple[float, float, float]:
    team_size: int = match.single(Terms).team_size
    return tuning.marks[team_size - 1][who]


@rule
def score(match: OneMatch, court: Court, tuning: ScoreTuning) -> None:
    """Count a basket when a make comes down through the hoop's height inside the ring."""
    ball, at, velocity = match.single(Ball, Position, Velocity)
    if ball.state != MAKE or not ball.came_from[2] > court.hoop_height >= at.xyz[2]:
        return
    spot = crossing(ball.came_from, at.xyz, court.hoop_height)
    if court.from_nearest_hoop(spot) <= tuning.basket_radius:
        at.xyz = (spot[0], spot[1], court.hoop_height)
        velocity.xyz = (0, 0, -tuning.net_speed)
        _count_basket(match, ball.thrower, ball.worth, ball.kind, tuning)


def _count_basket(match: OneMatch, who: int, points: int, kind: int, tuning: ScoreTuning) -> None:
    """Credit a player and their team, and pause play or end the match."""
    tally, team = match.player(who, Tally), TEAM[who]
    tally.points += points
    tally.made += 1
    if points == 3:
        tally.threes += 1
    if kind in (DUNK, ALLEY_OOP):
        tally.dunks += 1
    if kind == ALLEY_OOP:
        tally.alley_oops += 1
    terms, board = match.single(Terms, Scoreboard)
    board.score[team] += points
    board.shot_clock = 0
    if board.score[team] >= terms.winning_score:
        board.phase, board.phase_left, board.possession = OVER, tuning.rematch_ticks, NOBODY
    else:
        board.phase, board.phase_left = PAUSE, tuning.pause_ticks
        board.possession = OTHER_TEAM[team]
    match.emit(Basket(player=who, points=points, kind=kind))


@rule
def shot_clock(match: OneMatch, court: Court) -> None:
    """Count a team's ticks with the ball. When they run out, the nearest opponent gets it."""
    terms, board = match.single(Terms, Scoreboard)
    if board.phase != PLAY or board.possession == NOBODY:
        return
    board.shot_clock += 1
    if board.shot_clock >= terms.shot_clock_seconds * court.tick_rate:
        defenders = list(LINE_UPS[OTHER_TEAM[board.possession]])[: terms.team_size]
        give_ball(match, min(defenders, key=lambda who: from_ball(match, who)))
        match.emit(ClockRanOut())


@rule
def restart(match: OneMatch, court: Court, ball_tuning: BallTuning, tuning: ScoreTuning) -> None:
    """End a pause with everyone on their marks, and a finished match with a rematch from 0-0."""
    board = match.single(Scoreboard)
    if board.phase not in (PAUSE, OVER):
        return
    board.phase_left -= 1
    if board.phase_left > 0:
        return
    for who, (player, at, velocity) in enumerate(match.query(Player, Position, Velocity)):
        at.xyz, velocity.xyz, player.turbo = mark_of(match, who, tuning), 0, 1
    drop_at_centre(match, court, ball_tuning)
    if board.phase == OVER:
        _start_rematch(match, tuning)
    else:
        give_ball(match, _next_to_bring_it_up(match, board.possession))
        board.phase = PLAY


def _start_rematch(match: OneMatch, tuning: ScoreTuning) -> None:
    board = match.single(Scoreboard)
    board.score, board.habits, board.phase = 0, 0, PLAY
    if is_arcade(match):
        board.phase, board.phase_left = COUNTDOWN, tuning.countdown_ticks
    for player, tally in match.query(Player, Tally):
        tally.points = tally.shots = tally.made = tally.threes = tally.expected_made = 0
        tally.passes = tally.steals = tally.rebounds = 0
        tally.dunks = tally.alley_oops = tally.blocks = tally.shoves = 0
        player.inherited, player.streak = 0, 0


def _next_to_bring_it_up(match: OneMatch, team: int) -> int:
    """Return who gets the ball after a basket. Teammates swap with every second basket."""
    baskets = sum(tally.made for (tally,) in match.query(Tally))
    first, second = LINE_UPS[team]
    return first if baskets % 4 < 2 or match.player(second, Player).benched else second
