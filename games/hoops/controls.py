"""What a seat can press, and how that reaches the player whom the seat moves."""

from ecs import I8, PERSON, U8, Input, OneMatch, held, one_shot, rule
from games.hoops.constants import AIM_STEPS, STICK_STEPS, SWITCH_TICKS
from systems.basketball.components import RIVALS, Intent, Player
from systems.basketball.plane import hypot


class HoopsInput(Input):
    move_x: I8 = held(-STICK_STEPS, STICK_STEPS)
    move_y: I8 = held(-STICK_STEPS, STICK_STEPS)
    aim_x: I8 = held(-AIM_STEPS, AIM_STEPS)
    aim_y: I8 = held(-AIM_STEPS, AIM_STEPS)
    jump: U8 = one_shot()
    shoot: U8 = one_shot()
    throw: U8 = one_shot()
    switch: U8 = one_shot()


@rule
def read_controls(match: OneMatch, player: Player, intent: Intent) -> None:
    """Hand a seat's input to its player. A diagonal is no stronger than a straight push."""
    controls = match.player(player.seat, HoopsInput)
    full = max(hypot(controls.move_x, controls.move_y), STICK_STEPS)
    intent.move_x, intent.move_y = controls.move_x / full, controls.move_y / full
    intent.aim_x, intent.aim_y, intent.stamp = controls.aim_x, controls.aim_y, controls.stamp
    intent.jump, intent.shoot, intent.throw = controls.jump, controls.shoot, controls.throw
    player.occupant = controls.occupant
    if controls.switch and player.switch_wait == 0:
        player.switch_wait = SWITCH_TICKS


@rule
def switch_teams(match: OneMatch) -> None:
    """Swap a person who has asked to switch with a bot of the other team, if it has one."""
    for who, (player,) in enumerate(match.query(Player)):
        if player.switch_wait > 0:
            player.switch_wait -= 1
            if player.switch_wait == 0 and player.occupant >= PERSON:
                _swap_with_a_bot(match, who)


def _swap_with_a_bot(match: OneMatch, who: int) -> None:
    player = match.player(who, Player)
    for each in RIVALS[who]:
        rival = match.player(each, Player)
        if rival.occupant < PERSON:
            player.seat, rival.seat = rival.seat, player.seat
            player.occupant, rival.occupant = rival.occupant, player.occupant
            return
