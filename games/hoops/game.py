"""Hoops as a `Game`: its set-up and its schedule."""

from typing import TYPE_CHECKING

from ecs import Game, OneMatch, Prefab, Schedule, World
from games.hoops.bots import make_bots
from games.hoops.characters import Pick
from games.hoops.constants import (
    BALL,
    BLOCKING,
    CALL_TICKS,
    CATCHING,
    COURT,
    DRIBBLING,
    DUNKING,
    FOOTWORK,
    HABIT_KEPT,
    MOVEMENT,
    PASSING,
    RULES_VERSION,
    SCORING,
    SHOOTING,
    SHOVING,
    SLAMMING,
    STEALING,
    TICK_RATE,
    TIP_OFF,
)
from games.hoops.controls import (
    HoopsInput,
    pick_characters,
    read_controls,
    seat_newcomers,
    switch_teams,
    take_the_court,
)
from games.hoops.observation import observe
from games.hoops.results import results
from systems import Gravity, Position, Velocity, move
from systems.basketball import flight, locomotion, scoring
from systems.basketball.actions import choose_actions
from systems.basketball.arcade import blocks, dunks, footwork, shoves, streaks
from systems.basketball.arcade.slams import slam
from systems.basketball.arcade.tip_off import tip_off
from systems.basketball.components import (
    COUNTDOWN,
    MATE,
    PLAY,
    PLAYERS,
    TEAM,
    Ball,
    Channel,
    Intent,
    Player,
    Scoreboard,
    Tally,
    Terms,
    is_arcade,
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
    take_the_court,
    pick_characters,
    seat_newcomers,
    read_controls,
    # Slams, shots and passes come before anything moves, so they go by what was on screen.
    slam.using(COURT, SLAMMING).when(is_arcade),
    footwork.regain_balance.when(is_arcade),
    choose_actions.using(COURT, DUNKING, SHOVING),
    dunks.take_off.using(COURT, DUNKING).when(is_arcade),
    blocks.block_shot.using(COURT, BLOCKING).when(is_arcade),
    shoot.using(COURT, SHOOTING),
    dunks.lob.using(COURT, DUNKING).when(is_arcade),
    call_for_ball.using(CALL_TICKS),
    pass_ball.using(PASSING),
    shoves.slip.using(SHOVING).when(is_arcade),
    steal.using(STEALING),
    shoves.shove.using(SHOVING).when(is_arcade),
    footwork.pump_fake.using(FOOTWORK).when(is_arcade),
    footwork.set_pace.using(FOOTWORK).when(is_arcade),
    locomotion.run.using(MOVEMENT),
    locomotion.jump.using(MOVEMENT),
    footwork.lose_balance.using(FOOTWORK).when(is_arcade),
    dunks.soar.using(COURT, DUNKING).when(is_arcade),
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
    blocks.block_dunk.using(COURT, BLOCKING).when(is_arcade),
    scoring.restart.using(COURT, BALL, SCORING),
    scoring.score.using(COURT, SCORING),
    streaks.count_streaks.when(is_arcade),
    streaks.note_habits.using(HABIT_KEPT).when(is_arcade),
    pick_up.using(CATCHING),
    tip_off.using(COURT, TIP_OFF).when(is_arcade),
    scoring.shot_clock.using(COURT),
    footwork.measure_room.when(is_arcade),
    hold_ball.using(DRIBBLING),
    dribble.using(DRIBBLING),
)


_ATHLETE = Prefab(
    Intent(),
    Tally(),
    Velocity(),
    Gravity(pull=MOVEMENT.gravity),
    Shape.sphere(MOVEMENT.radius),
    Collider(channel=Channel.PLAYER, block=Channel.PLAYER, offset=(0, 0, MOVEMENT.radius)),
)
_LOOSE_BALL = Prefab(
    Ball(),
    Position(xyz=(COURT.centre, 0, 0)),
    Velocity(),
    Gravity(pull=BALL.gravity),
    Shape.sphere(BALL.radius),
    Collider(channel=Channel.BALL, offset=(0, 0, BALL.radius)),
)


def set_up(match: OneMatch) -> None:
    """Put four players on their marks, and a loose ball at centre. Arcade counts down."""
    if is_arcade(match):
        match.add(match.serial, Scoreboard(phase=COUNTDOWN, phase_left=SCORING.countdown_ticks))
    else:
        match.add(match.serial, Scoreboard(phase=PLAY))
    for who in PLAYERS:
        player = Player(seat=who, benched=who > MATE[who] and match.single(Terms).team_size == 1)
        match.spawn(_ATHLETE, player, Position(xyz=scoring.mark_of(match, who, SCORING)))
    match.spawn(_LOOSE_BALL)


def build_court(world: World) -> None:
    build_hoops(world, COURT)


def view() -> "View":
    from games.hoops.view import HoopsView

    return HoopsView()


HOOPS = Game(
    name="hoops",
    rules_version=RULES_VERSION,
    tick_rate=TICK_RATE,
    seats=len(TEAM),
    input=HoopsInput,
    orders=[Pick],
    settings=Terms,
    scenery=build_court,
    setup=set_up,
    schedule=SCHEDULE,
    results=results,
    bots=make_bots,
    observe=observe,
    view=view,
)
