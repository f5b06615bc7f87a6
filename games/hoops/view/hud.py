"""The score panel, the shot clock, name tags, and the holder's chance with its factors."""

import math

from ecs import PERSON, Array, OneMatch, World
from games.hoops.constants import COURT, SHOOTING, TICK_RATE
from games.hoops.view.athletes import HEIGHT
from games.hoops.view.camera import TEAM_COLORS, TEAM_NAMES, screen_y
from render import Canvas, Color, Frame, fade, mix, rgb, theme
from systems.basketball.components import (
    COUNTDOWN,
    NOBODY,
    OVER,
    PLAY,
    TEAM,
    Player,
    Scoreboard,
    Terms,
)
from systems.basketball.possession import holder_in_play
from systems.basketball.shot import Odds, odds

AMBER = rgb("#ffd84a")


def shown_odds(frame: Frame) -> tuple[int, Odds] | None:
    """Return the holder and their odds, if they are played here or nobody is."""
    match = OneMatch.of(frame.world)
    who = holder_in_play(match)
    if who == NOBODY or (frame.pads and match.player(who, Player).seat not in frame.pads):
        return None
    return who, odds(match, who, COURT, SHOOTING)


def percent(chance: float) -> str:
    """Round, but keep 0 and 100 for shots that never and always score."""
    return f"{chance if chance in (0, 100) else min(max(chance, 1), 99):.0f}%"


def chance_color(chance: float) -> Color:
    if chance < 50:
        return mix(theme.BAD, AMBER, max(chance - 15, 0) / 35)
    return mix(AMBER, theme.GOOD, min((chance - 50) / 25, 1))


def draw_tags(canvas: Canvas, frame: Frame, feet: Array, shot: tuple[int, Odds] | None) -> None:
    (player,) = frame.world.grid(Player)
    for who, (x, y, z) in enumerate(feet):
        seat, top = player.seat[0, who], screen_y(y, z) - HEIGHT - 7
        name, color = frame.names[seat], TEAM_COLORS[TEAM[who]]
        if player.calling[0, who]:
            name = "Here!"
        if seat in frame.pads or player.occupant[0, who] >= PERSON:
            width = min(canvas.measure(name, 6), 60) + 6
            mine = seat in frame.pads
            canvas.box(x, top, width, 9, theme.WHITE if mine else color, corner=4.5)
            canvas.text(name, x, top, 6, theme.INK, fit=60)
        else:
            canvas.box(x, top + 1, 20, 7.5, fade(theme.INK, 0.45), corner=4)
            canvas.text(name, x, top + 1, 5, mix(color, theme.WHITE, 0.6), fit=17)
        if shot and shot[0] == who:
            chance = shot[1].chance
            canvas.box(x, top - 12, 29, 12, fade(theme.INK, 0.88), corner=4)
            canvas.text(percent(chance), x, top - 12, 8.5, chance_color(chance), fit=26)


def draw_factors(canvas: Canvas, shot: Odds) -> None:
    """Show what a shot now would be worth, and what is taking away from its chance."""
    y, chance = 648, shot.chance
    theme.panel(canvas, theme.MIDDLE, y, 760, 46, 0.85)
    canvas.text(f"{shot.points} PT", 302, y, 19, theme.WHITE)
    canvas.text(percent(chance), 385, y, 27, chance_color(chance))
    factors = {
        "Distance": shot.distance,
        "Defenders": shot.defenders,
        "Movement": shot.movement,
        "Release": shot.release,
    }
    for place, (name, loss) in enumerate(factors.items()):
        x = 450 + place * 142
        color = theme.BAD if loss >= 0.5 else theme.MUTED
        canvas.text(name, x, y - 6, 14, theme.MUTED, align="left", bold=False)
        canvas.text(f"{-round(loss)}", x + 122, y - 6, 15, color, align="right")
        canvas.box(x + 61, y + 11, 122, 4, theme.RAISED, corner=2)
        bar = 122 * min(loss / 60, 1)
        canvas.box(x + bar / 2, y + 11, bar, 4, fade(theme.BAD, float(loss > 0)), corner=2)


def draw_score(canvas: Canvas, world: World, score: Array) -> None:
    terms, board = world.per_match(Terms, Scoreboard)
    y = max(canvas.bounds.top, -120) + 46
    theme.panel(canvas, theme.MIDDLE, y, 560, 64)
    for team, side in enumerate((-1, 1)):
        color = TEAM_COLORS[team]
        x = theme.MIDDLE + side * 92
        canvas.box(x, y, 80, 50, color, corner=9, shade=mix(color, theme.INK, 0.35))
        canvas.text(str(score[team]), x, y, 36, theme.WHITE)
        x = theme.MIDDLE + side * 205
        canvas.text(TEAM_NAMES[team].upper(), x, y - 3, 21, theme.WHITE)
        if board.possession[0] == team:
            canvas.box(x, y + 17, 44, 4, color, corner=2)
    running = board.phase[0] == PLAY and board.possession[0] != NOBODY
    left = terms.shot_clock_seconds[0] - board.shot_clock[0] * running / TICK_RATE
    color = (theme.BAD if left < 4 else AMBER) if running else theme.MUTED
    if board.phase[0] == COUNTDOWN:
        canvas.text(str(math.ceil(board.phase_left[0] / TICK_RATE)), theme.MIDDLE, 260, 120, AMBER)
    if board.phase[0] == OVER:
        canvas.text("FINAL", theme.MIDDLE, y, 20, AMBER)
        return
    clock = f"{left:.1f}" if left < 4 else str(math.ceil(left))
    canvas.text(clock, theme.MIDDLE, y - 7, 28, color)
    canvas.text(f"TO {terms.winning_score[0]}", theme.MIDDLE, y + 19, 11, theme.MUTED)
