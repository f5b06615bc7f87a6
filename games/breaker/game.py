"""Breaker as a `Game`: its schedule and its results."""

from typing import TYPE_CHECKING

from ecs import Game, OneMatch, Results, Schedule
from games.breaker.arena import build_walls, set_up, spin
from games.breaker.ball import bounce, point_hint, recall_strays, serve
from games.breaker.bots import SKILLS, decide
from games.breaker.components import BreakerInput, Progress, Tally, Terms
from games.breaker.constants import RULES_VERSION, TICK_RATE
from games.breaker.observation import observe
from games.breaker.paddle import drive_paddle, steer
from games.breaker.scoring import break_bricks, clear_level, lose_life
from systems import move
from systems.collision import collide

if TYPE_CHECKING:
    from render import View

SCHEDULE = Schedule(
    # Movement.
    drive_paddle,
    spin,
    move.using((1 / TICK_RATE,) * 3),
    # Collision, which only reports.
    collide,
    # The responses. Each rule reads the events that concern it.
    steer,
    bounce,
    break_bricks,
    lose_life,
    clear_level,
    recall_strays,
    serve,
    point_hint,
)


def results(match: OneMatch) -> Results:
    progress, tally = match.single(Progress, Tally)
    return Results(
        score=(progress.score,),
        over=progress.over,
        winner=1 if progress.over and progress.lives > 0 else 0,
        stats={
            "levels": tally.levels,
            "bricks": tally.bricks,
            "returns": tally.returns,
            "misses": tally.misses,
            "strays": tally.strays,
        },
    )


def view() -> "View":
    from games.breaker.view import BreakerView

    return BreakerView()


BREAKER = Game(
    name="breaker",
    rules_version=RULES_VERSION,
    tick_rate=TICK_RATE,
    seats=1,
    input=BreakerInput,
    settings=Terms,
    scenery=build_walls,
    setup=set_up,
    schedule=SCHEDULE,
    results=results,
    bots=decide.using_one_of(SKILLS),
    observe=observe,
    view=view,
)
