"""What helps a player to shoot: the chance with its factors, and the meter."""

from typing import NamedTuple

from ecs import OneMatch
from games.hoops.constants import ARCADE_SHOOTING, COURT, DUNKING, MOVEMENT, SHOOTING, SLAMMING
from games.hoops.view.camera import TILT
from games.hoops.view.moment import Moment
from games.hoops.view.teams import AMBER
from render import Canvas, Color, Frame, fade, mix, theme
from systems.basketball.arcade.dunks import can_lob, can_soar, dunker
from systems.basketball.arcade.slams import dunk_chance
from systems.basketball.components import CERTAIN, FORWARD, NOBODY, TEAM, Player, is_arcade
from systems.basketball.possession import holder_in_play
from systems.basketball.shot import Odds, odds

METER_HEIGHT = 30
FACTOR_WIDTH = 124


class Prospect(NamedTuple):
    """What the holder can do now."""

    who: int
    odds: Odds | None
    """The odds of a shot, or None where the shoot button would dunk."""
    lob: bool = False
    dunk_chance: float = CERTAIN

    def badge(self) -> tuple[str, Color]:
        if self.lob:
            return "LOB!", theme.GOOD
        if self.odds:
            return percent(self.odds.chance), chance_color(self.odds.chance)
        chance = self.dunk_chance
        return "DUNK!" if chance == CERTAIN else f"DUNK {percent(chance)}", chance_color(chance)


def prospect(frame: Frame) -> Prospect | None:
    """Return the prospect of the holder or dunker, if played on this machine or nobody is."""
    match = OneMatch.of(frame.world)
    soars = dunker(match) != NOBODY
    who = dunker(match) if soars else holder_in_play(match)
    if who == NOBODY or (frame.pads and match.player(who, Player).seat not in frame.pads):
        return None
    arcade = is_arcade(match)
    lob = arcade and not soars and can_lob(match, who, COURT, DUNKING)
    if not (soars or (arcade and can_soar(match, who, COURT, DUNKING))):
        return Prospect(who, odds(match, who, COURT, SHOOTING), lob)
    chance = dunk_chance(match, who, COURT, SLAMMING)
    return None if soars and chance == CERTAIN else Prospect(who, None, lob, chance)


def percent(chance: float) -> str:
    """Round a chance, but keep 0 and 100 for shots that never and always score."""
    return f"{chance if chance in (0, 100) else min(max(chance, 1), 99):.0f}%"


def chance_color(chance: float) -> Color:
    if chance < 50:
        return mix(theme.BAD, AMBER, max(chance - 15, 0) / 35)
    return mix(AMBER, theme.GOOD, min((chance - 50) / 25, 1))


def draw_meter(canvas: Canvas, now: Moment, who: int, shot: Odds) -> None:
    """Behind a shooter in the air, draw a bar that is full at the top of the jump."""
    if now.feet[who, 2] <= 0:
        return
    x, foot = now.feet[who, 0] - 17 * FORWARD[TEAM[who]], now.feet[who, 1] * TILT - 18
    full = METER_HEIGHT * max(1 - abs(now.velocity[who, 2]) / MOVEMENT.jump_speed, 0)
    best = METER_HEIGHT * ARCADE_SHOOTING.release_speeds[0] / MOVEMENT.jump_speed
    middle, perfect = foot - METER_HEIGHT / 2, shot.release == 0
    canvas.box(x, middle, 7.5, METER_HEIGHT + 2.5, fade(theme.INK, 0.88), corner=2.5)
    canvas.box(x, foot - METER_HEIGHT + best / 2, 5, best, theme.GOOD, corner=1)
    canvas.box(x, foot - full / 2, 5, full, theme.GOOD if perfect else AMBER, corner=1)
    canvas.box(x, foot - full, 10, 1.4, theme.WHITE, corner=0.7)


def draw_factors(canvas: Canvas, y: float, room: float, shot: Odds, *, arcade: bool) -> None:
    """Show what a shot now would be worth, and what takes from its chance or adds to it."""
    factors = {"Distance": -shot.distance, "Defenders": -shot.defenders, "Movement": -shot.movement}
    if arcade:
        factors |= {"Release": -shot.release, "Catch": shot.catch, "Streak": shot.streak}
    width = min(180 + FACTOR_WIDTH * len(factors), room)
    left, step = theme.MIDDLE - width / 2, (width - 180) / len(factors)
    theme.panel(canvas, theme.MIDDLE, y, width, 38, 0.85)
    canvas.text(f"{shot.points} PT", left + 42, y, 17, theme.WHITE)
    canvas.text(percent(shot.chance), left + 120, y, 24, chance_color(shot.chance))
    for place, (name, change) in enumerate(factors.items()):
        x, span = left + 178 + place * step, step - 16
        color = theme.MUTED if not round(change) else theme.GOOD if change > 0 else theme.BAD
        number = f"{change:+.0f}" if round(change) else "0"
        rest = span - 3 - canvas.text(number, x + span, y - 5, 14, color, align="right")
        canvas.text(name, x, y - 5, 14, theme.MUTED, align="left", bold=False, fit=rest)
        canvas.box(x + span / 2, y + 10, span, 4, theme.RAISED, corner=2)
        if bar := span * min(abs(change) / 60, 1):
            canvas.box(x + bar / 2, y + 10, bar, 4, color, corner=2)
