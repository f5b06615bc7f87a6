"""What each player's presses mean in this tick. The rules that follow read only the `Action`."""

from ecs import OneMatch, rule
from systems.basketball.arcade.dunks import DunkTuning, can_lob, can_soar
from systems.basketball.arcade.shoves import ShoveTuning, can_shove, can_slip
from systems.basketball.components import MATE, Action, Intent, Player, is_arcade
from systems.basketball.court import Court
from systems.basketball.possession import holder_in_play


@rule
def choose_actions(
    match: OneMatch, court: Court, dunking: DunkTuning, shoving: ShoveTuning
) -> None:
    """A soar takes the whole player. Otherwise a jump goes with whatever the hands do."""
    holder, arcade = holder_in_play(match), is_arcade(match)
    for who, (player, intent) in enumerate(match.query(Player, Intent)):
        jumps = intent.jump and player.off_balance == 0
        leaps = jumps or (who == holder and intent.shoot)
        feet = Action.JUMP if jumps else Action.NONE
        if _is_busy(player):
            intent.action = Action.NONE
        elif arcade and leaps and can_soar(match, who, court, dunking):
            intent.action = Action.SOAR
        elif who == holder:
            intent.action = feet | _with_ball(match, who, court, dunking, shoving)
        else:
            intent.action = feet | _without_ball(match, who, shoving)


def _is_busy(player: Player) -> bool:
    return player.soaring > 0 or player.shoving > 0 or player.slipping > 0 or player.down > 0


def _with_ball(
    match: OneMatch, who: int, court: Court, dunking: DunkTuning, shoving: ShoveTuning
) -> int:
    """Return what the holder does. A shot comes before a pass, and a pass before a fake."""
    intent = match.player(who, Intent)
    if intent.shoot:
        return Action.SHOOT
    if intent.throw and not match.player(MATE[who], Player).benched:
        return Action.LOB if can_lob(match, who, court, dunking) else Action.PASS
    if intent.fake and is_arcade(match):
        return Action.SLIP if intent.turbo and can_slip(match, who, shoving) else Action.FAKE
    return Action.NONE


def _without_ball(match: OneMatch, who: int, shoving: ShoveTuning) -> int:
    intent = match.player(who, Intent)
    calls = Action.CALL if intent.throw else Action.NONE
    if not intent.shoot:
        return calls
    shoves = intent.turbo and is_arcade(match) and can_shove(match, who, shoving)
    return calls | (Action.SHOVE if shoves else Action.SWIPE)
