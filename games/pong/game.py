"""Pong as a `Game`: its schedule, its results, and the state that it broadcasts."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecs import Broadcast, Game, OneMatch, Results, Schedule, World
from games.pong import constants as c
from games.pong.ball import fly
from games.pong.bots import SKILLS, decide
from games.pong.components import Ball, Pace, Paddle, Play, PongInput
from games.pong.observation import observe
from games.pong.paddles import move_paddles
from games.pong.referee import keep_time, score, seat_players, set_up

if TYPE_CHECKING:
    from render import View

SCHEDULE = Schedule(seat_players, keep_time, move_paddles, fly, score)
PHASES = [phase.name.lower() for phase in c.Phase]
CONTACTS = [None, "wall", "paddle", "goal"]
WINNERS = [None, "player1", "player2"]


def state(world: World) -> dict[str, Any]:
    """Return the payload of `game:setState`, as columns with a row for each match."""
    ball, play = world.per_match(Ball, Play)
    (paddle,) = world.grid(Paddle)
    return {
        "player1": {"y": paddle.y[:, 0], "score": paddle.score[:, 0]},
        "player2": {"y": paddle.y[:, 1], "score": paddle.score[:, 1]},
        "ball": {"x": ball.x, "y": ball.y, "vx": ball.vx, "vy": ball.vy},
        "phase": (play.phase, PHASES),
        "winner": (play.winner, WINNERS),
        "contact": (ball.contact, CONTACTS),
        "wait": play.wait,
        "rally": play.rally,
    }


def results(match: OneMatch) -> Results:
    play = match.single(Play)
    return Results(
        score=(match.player(0, Paddle).score, match.player(1, Paddle).score),
        over=play.winner > 0,
        winner=play.winner,
        stats={"returns": play.returns, "longest_rally": play.longest_rally},
    )


def view() -> "View":
    from games.pong.view import PongView

    return PongView()


PONG = Game(
    name="pong",
    rules_version=c.RULES_VERSION,
    tick_rate=c.TICK_RATE,
    seats=c.SEATS,
    input=PongInput,
    settings=Pace,
    setup=set_up,
    schedule=SCHEDULE,
    results=results,
    bots=decide.using_one_of(SKILLS),
    observe=observe,
    empty_seat="wait",
    view=view,
    broadcast=Broadcast(
        state=state, seat_hold=c.SEAT_HOLD_SECONDS, page=Path(__file__).with_name("page")
    ),
)
