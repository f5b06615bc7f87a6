"""Breaker as a `Game`: its schedule and its results."""

from typing import TYPE_CHECKING

from ecs import Game, Results, Schedule, World
from games.breaker.arena import build_walls, set_up, spin
from games.breaker.ball import bounce, point_hint, recall_strays, serve
from games.breaker.bots import make_bots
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
    # The responses. Each reads the events that concern it.
    steer,
    bounce,
    break_bricks,
    lose_life,
    clear_level,
    recall_strays,
    serve,
    point_hint,
)


def results(world: World) -> Results:
    progress, tally = world.per_match(Progress, Tally)
    won = progress.over & (progress.lives > 0)
    totals = {name: each.copy() for name, each in vars(tally).items() if name != "longest_streak"}
    return Results(progress.score[:, None].copy(), progress.over.copy(), won.astype(int), totals)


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
    bots=make_bots,
    observe=observe,
    view=view,
)
