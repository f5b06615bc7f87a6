"""The score panel, with the shot clock, and the countdown."""

import math
from collections.abc import Sequence

import numpy as np

from ecs import Array, World
from games.hoops.constants import TICK_RATE
from games.hoops.view.teams import AMBER, TEAM_COLORS
from render import Canvas, fade, mix, theme
from systems.basketball.components import COUNTDOWN, NOBODY, PLAY, Scoreboard, Terms

COUNT_Y = 215
SHADES = np.asarray(mix(TEAM_COLORS, theme.INK, 0.35))


def draw_score(canvas: Canvas, world: World, score: Array, names: Sequence[str]) -> None:
    terms, board = world.per_match(Terms, Scoreboard)
    y = max(canvas.bounds.top, -120) + 42
    theme.panel(canvas, theme.MIDDLE, y, 560, 64)
    for team, side in enumerate((-1, 1)):
        color = TEAM_COLORS[team]
        x = theme.MIDDLE + side * 92
        canvas.box(x, y, 80, 50, color, corner=9, shade=SHADES[team])
        canvas.text(str(score[team]), x, y, 36, theme.WHITE)
        x = theme.MIDDLE + side * 205
        canvas.text(names[team].upper(), x, y - 3, 21, theme.WHITE, fit=132)
        if board.possession[0] == team:
            canvas.box(x, y + 17, 44, 4, color, corner=2)
    if board.phase[0] == COUNTDOWN:
        _draw_count(canvas, board.phase_left[0] / TICK_RATE)
    if score.max() >= terms.winning_score[0]:
        canvas.text("FINAL", theme.MIDDLE, y, 20, AMBER)
        return
    running = board.phase[0] == PLAY and board.possession[0] != NOBODY
    left = terms.shot_clock_seconds[0] - board.shot_clock[0] * running / TICK_RATE
    color = (theme.BAD if left < 4 else AMBER) if running else theme.MUTED
    clock = f"{left:.1f}" if left < 4 else str(math.ceil(left))
    canvas.text(clock, theme.MIDDLE, y - 7, 28, color)
    canvas.text(f"TO {terms.winning_score[0]}", theme.MIDDLE, y + 19, 11, theme.MUTED)


def _draw_count(canvas: Canvas, seconds: float) -> None:
    count = math.ceil(seconds)
    fresh = (seconds - count + 1) ** 3
    canvas.disc(theme.MIDDLE, COUNT_Y, 70 + 10 * fresh, fade(theme.INK, 0.88))
    canvas.disc(theme.MIDDLE, COUNT_Y, 125 - 45 * fresh, fade(AMBER, fresh), stroke=6)
    canvas.text(str(count), theme.MIDDLE, COUNT_Y, 96, AMBER)
