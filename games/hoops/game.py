"""Hoops as a `Game`: its set-up and its schedule."""

from typing import TYPE_CHECKING

import numpy as np

from ecs import Array, Game, Schedule, World
from games.hoops.bots import make_bots
from games.hoops.constants import (
    BALL,
    CATCHING,
    COURT,
    DRIBBLING,
    MOVEMENT,
    PASSING,
    RULES_VERSION,
    SCORING,
    SHOOTING,
    STEALING,
    TICK_RATE,
)
from games.hoops.controls import HoopsInput, read_controls, switch_teams
from games.hoops.results import results
from systems import Gravity, Position, Velocity, move
from systems.basketball import flight, locomotion, scoring
from systems.basketball.components import (
    TEAM,
    Ball,
    Channel,
    Intent,
    Player,
    Scoreboard,
    Tally,
    Terms,
)
from systems.basketball.court import build_hoops
from systems.basketball.dribble import dribble, hold_ball
from systems.basketball.passing import call_for_ball, pass_ball
from systems.basketball.possession import pick_up
from systems.basketball.shot import shoot
from systems.basketball.steal import steal
from systems.collision import Collider, Shape, collide

if TYPE_CHECKING:
    from render import View

SCHEDULE = Schedule(
    switch_teams,
    read_controls,
    # A shot comes before anything moves, so its chance is the one that was on screen.
    shoot.using(COURT, SHOOTING),
    call_for_ball.using(PASSING),
    pass_ball.using(PASSING),
    steal.using(STEALING),
    locomotion.run.using(MOVEMENT),
    locomotion.jump.using(MOVEMENT),
    flight.ready_ball.using(BALL),
    move.using((1 / TICK_RATE, 1 / TICK_RATE, 1)),
    locomotion.land,
    flight.carom.using(COURT, BALL),
    flight.rattle_out.using(COURT, BALL),
    collide,
    locomotion.jostle.using(MOVEMENT),
    locomotion.stay_on_floor.using(COURT),
    flight.free_ball,
    flight.spot_airball.using(COURT, BALL),
    flight.bounce.using(COURT, BALL),
    scoring.restart.using(COURT, BALL, SCORING),
    scoring.score.using(COURT, SCORING),
    pick_up.using(CATCHING),
    scoring.shot_clock.using(COURT),
    hold_ball.using(DRIBBLING),
    dribble.using(DRIBBLING),
)


def set_up(world: World, matches: Array) -> None:
    """Put four players on their marks, and a loose ball at centre."""
    count, players = len(matches), len(TEAM)
    world.add(matches, Scoreboard())
    world.spawn_batch(
        count * players,
        Player(seat=np.tile(np.arange(players), count)),
        Intent(),
        Tally(),
        Position(xyz=np.tile(SCORING.start_positions, (count, 1))),
        Velocity(),
        Gravity(pull=MOVEMENT.gravity),
        Shape.sphere(MOVEMENT.radius),
        Collider(channel=Channel.PLAYER, block=Channel.PLAYER, offset=(0, 0, MOVEMENT.radius)),
        match=matches.repeat(players),
    )
    world.spawn_batch(
        count,
        Ball(),
        Position(xyz=(COURT.centre, 0, 0)),
        Velocity(),
        Gravity(pull=BALL.gravity),
        Shape.sphere(BALL.radius),
        Collider(channel=Channel.BALL, offset=(0, 0, BALL.radius)),
        match=matches,
    )


def view() -> "View":
    from games.hoops.view import HoopsView

    return HoopsView()


HOOPS = Game(
    name="hoops",
    rules_version=RULES_VERSION,
    tick_rate=TICK_RATE,
    seats=len(TEAM),
    input=HoopsInput,
    settings=Terms,
    scenery=lambda world: build_hoops(world, COURT),
    setup=set_up,
    schedule=SCHEDULE,
    results=results,
    bots=make_bots,
    view=view,
)
