"""The score panel, with the shot clock, and the countdown."""

import math

from ecs import Array, World
from games.hoops.constants import TICK_RATE
from games.hoops.view.teams import AMBER, Matchup, ink_on
from games.hoops.view.tension import LATE_SECONDS, seconds_to_shoot
from render import Canvas, fade, mix, theme
from render.drawing.canvas import Bounds
from systems.basketball.components import COUNTDOWN, Scoreboard, Terms

COUNT_Y = 215


def panel_top(page: Bounds) -> float:
    """Return the y under which the score goes. In a tall window, it stays near the court."""
    return max(page.top, -120)


def draw_score(canvas: Canvas, world: World, score: Array, matchup: Matchup) -> None:
    terms, board = world.per_match(Terms, Scoreboard)
    y = panel_top(canvas.bounds) + 42
    theme.panel(canvas, theme.MIDDLE, y, 560, 64)
    for team, side in enumerate((-1, 1)):
        color = matchup.colors[team]
        x = theme.MIDDLE + side * 92
        canvas.box(x, y, 80, 50, color, corner=9, shade=mix(color, theme.INK, 0.3))
        canvas.text(str(score[team]), x, y, 36, ink_on(color))
        x = theme.MIDDLE + side * 205
        canvas.text(matchup.names[team].upper(), x, y - 3, 21, theme.WHITE, fit=132)
        if board.possession[0] == team:
            canvas.box(x, y + 17, 44, 4, color, corner=2)
    if board.phase[0] == COUNTDOWN:
        _draw_count(canvas, board.phase_left[0] / TICK_RATE)
    if score.max() >= terms.winning_score[0]:
        canvas.text("FINAL", theme.MIDDLE, y, 20, AMBER)
        return
    running = seconds_to_shoot(world)
    left = terms.shot_clock_seconds[0] if running is None else running
    color = theme.MUTED if running is None else theme.BAD if left < LATE_SECONDS else AMBER
    clock = f"{left:.1f}" if left < LATE_SECONDS else str(math.ceil(left))
    canvas.text(clock, theme.MIDDLE, y - 7, 28, color)
    canvas.text(f"TO {terms.winning_score[0]}", theme.MIDDLE, y + 19, 11, theme.MUTED)


def _draw_count(canvas: Canvas, seconds: float) -> None:
    count = math.ceil(seconds)
    fresh = (seconds - count + 1) ** 3
    canvas.disc(theme.MIDDLE, COUNT_Y, 70 + 10 * fresh, fade(theme.INK, 0.88))
    canvas.disc(theme.MIDDLE, COUNT_Y, 125 - 45 * fresh, fade(AMBER, fresh), stroke=6)
    canvas.text(str(count), theme.MIDDLE, COUNT_Y, 96, AMBER)
