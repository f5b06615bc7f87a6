"""What changes a player's pace: turbo, a pump fake, a spin, and being off balance or down."""

from dataclasses import dataclass

from ecs import OneMatch, rule
from systems.basketball.arcade.dunks import dunker
from systems.basketball.components import NOBODY, RIVALS, TEAM, Action, Ball, Intent, Player, is_hot
from systems.basketball.events import Faked, Jumped, Swiped
from systems.basketball.plane import distance
from systems.basketball.possession import holder_in_play
from systems.movement import Position


@dataclass(frozen=True)
class FootworkTuning:
    turbo_pace: float
    turbo_ticks: int
    """How long a full turbo bar lasts."""
    refill_ticks: int
    fake_ticks: int
    spin_pace: float
    off_balance_pace: float
    swipe_recovery_ticks: int
    jump_recovery_ticks: int
    """How long a defender who jumps is off balance, counted from the take-off."""


@rule
def pump_fake(match: OneMatch, tuning: FootworkTuning) -> None:
    """The holder stops and lifts the ball as if to shoot, and keeps the dribble."""
    for who, (player, intent, at) in enumerate(match.query(Player, Intent, Position)):
        if who != holder_in_play(match) or at.xyz[2] > 0:
            player.faking = 0
        elif player.faking > 0:
            player.faking -= 1
        elif intent.action & Action.FAKE:
            player.faking = tuning.fake_ticks
            match.emit(Faked(player=who))


@rule
def measure_room(match: OneMatch) -> None:
    """While the holder is on the floor, or just after a catch, note each defender's distance."""
    who = holder_in_play(match)
    if who == NOBODY or dunker(match) != NOBODY:
        return
    _, at = match.player(who, Player, Position)
    for each in RIVALS[who]:
        rival, rival_at = match.player(each, Player, Position)
        if at.xyz[2] == 0 or match.single(Ball).age == 0:
            rival.room = distance(rival_at.xyz, at.xyz)


@rule
def lose_balance(match: OneMatch, tuning: FootworkTuning) -> None:
    """A defender who jumps, or swipes in vain, is off balance."""
    for swipe in match.events(Swiped):
        _unbalance(match, swipe.player, tuning.swipe_recovery_ticks)
    for jump in match.events(Jumped):
        _unbalance(match, jump.player, tuning.jump_recovery_ticks)


def _unbalance(match: OneMatch, who: int, ticks: int) -> None:
    holder, player = match.single(Ball).holder, match.player(who, Player)
    if holder != NOBODY and TEAM[holder] != TEAM[who]:
        player.off_balance = max(player.off_balance, ticks)


@rule
def regain_balance(match: OneMatch) -> None:
    """Balance returns with time, or with getting the ball. A floored player gets up in time."""
    for who, (player,) in enumerate(match.query(Player)):
        has_ball = who == match.single(Ball).holder
        player.off_balance = 0 if has_ball else max(player.off_balance - 1, 0)
        player.down = 0 if has_ball else max(player.down - 1, 0)


@rule
def set_pace(player: Player, intent: Intent, at: Position, tuning: FootworkTuning) -> None:
    """Turbo quickens a run while its bar lasts. The bar refills once the button is let go."""
    running = at.xyz[2] == 0 and not player.planted and (intent.move_x != 0 or intent.move_y != 0)
    player.pace = 1
    if player.faking > 0 or player.down > 0:
        player.pace = 0
    elif player.slipping > 0:
        player.pace = tuning.spin_pace
    elif player.off_balance > 0:
        player.pace = tuning.off_balance_pace
    elif intent.turbo and running and player.turbo > 0:
        player.pace = tuning.turbo_pace
        player.turbo = max(player.turbo - 1 / tuning.turbo_ticks, 0)
    if not intent.turbo:
        player.turbo = min(player.turbo + 1 / tuning.refill_ticks, 1)
    if is_hot(player):
        player.turbo = 1
