"""What a seat can press, and how that reaches the player whom the seat moves."""

import numpy as np

from ecs import I8, PERSON, U8, Input, World, held, one_shot, system
from games.hoops.constants import AIM_STEPS, STICK_STEPS, SWITCH_TICKS
from systems.basketball.components import TEAM, Intent, Player
from systems.basketball.plane import length, shortened
from systems.basketball.possession import PLAYERS


class HoopsInput(Input):
    move_x: I8 = held(-STICK_STEPS, STICK_STEPS)
    move_y: I8 = held(-STICK_STEPS, STICK_STEPS)
    aim_x: I8 = held(-AIM_STEPS, AIM_STEPS)
    aim_y: I8 = held(-AIM_STEPS, AIM_STEPS)
    jump: U8 = one_shot()
    shoot: U8 = one_shot()
    throw: U8 = one_shot()
    switch: U8 = one_shot()


@system(writes=[Intent, Player])
def read_controls(world: World) -> None:
    """Hand each seat's input to its player. A diagonal is no stronger than a straight push."""
    (controls,) = world.grid(HoopsInput)
    player, intent = world.grid(Player, Intent)
    if np.count_nonzero(player.seat != PLAYERS):  # Somebody has switched team.
        controls = controls[np.arange(len(player.seat))[:, None], player.seat]
    x, y = controls.move_x.astype(np.float32), controls.move_y.astype(np.float32)
    scale = shortened(length(x, y), STICK_STEPS) / STICK_STEPS
    intent.move_x, intent.move_y = x * scale, y * scale
    intent.aim_x, intent.aim_y, intent.stamp = controls.aim_x, controls.aim_y, controls.stamp
    intent.jump, intent.shoot, intent.throw = controls.jump, controls.shoot, controls.throw
    player.occupant = controls.occupant
    if np.count_nonzero(controls.switch):
        asks = (controls.switch != 0) & (player.switch_wait == 0)
        player.switch_wait[asks] = SWITCH_TICKS


@system(writes=[Player])
def switch_teams(world: World) -> None:
    """Swap a person who has asked to switch with a bot of the other team, if it has one."""
    (player,) = world.grid(Player)
    if not np.count_nonzero(player.switch_wait):
        return
    due = player.switch_wait == 1
    player.switch_wait -= player.switch_wait > 0
    # One column after another, so that two people never take the same bot's place.
    for who, team in enumerate(TEAM):
        bots = (player.occupant < PERSON) & (team != TEAM)
        match = np.flatnonzero(due[:, who] & (player.occupant[:, who] >= PERSON) & bots.any(axis=1))
        bot = bots[match].argmax(axis=1)
        for column in (player.seat, player.occupant):
            column[match, who], column[match, bot] = column[match, bot], column[match, who]
