"""The panel of level, score and lives, and the words that announce what has happened."""

import math

import numpy as np

from games.breaker import constants as c
from games.breaker.components import Progress, Terms
from games.breaker.levels import BRICKS, GOLD, LEVELS
from games.breaker.view.style import BALL
from render import Canvas, Color, Frame, fade, mix, rgb, theme

PANEL_Y, PANEL_WIDTH = 34, 620
BANNER_Y = 520
WARNING_TICKS = 3 * c.TICK_RATE
AMBER = rgb(GOLD)
ADVICE = "Move with the mouse, keys or stick. The paddle's ends send the ball wide."


class Hud:
    def __init__(self) -> None:
        self._score = 0.0
        self._news: tuple[str, str, Color] = ("", "", theme.WHITE)
        self._news_seconds = 0.0

    def announce(self, headline: str, detail: str, color: Color, seconds: float) -> None:
        self._news, self._news_seconds = (headline, detail, color), seconds

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        terms, progress = frame.world.per_match(Terms, Progress)
        self._score += (int(progress.score[0]) - self._score) * (1 - math.exp(-14 * frame.seconds))
        self._news_seconds -= frame.seconds
        self._draw_panel(canvas, progress, int(terms.lives[0]))
        self._draw_banner(canvas, progress, played=bool(frame.pads))

    def _draw_panel(self, canvas: Canvas, progress: Progress, most_lives: int) -> None:
        y, level, streak = PANEL_Y, int(progress.level[0]), int(progress.streak[0])
        left, right = theme.MIDDLE - PANEL_WIDTH / 2 + 22, theme.MIDDLE + PANEL_WIDTH / 2 - 22
        theme.panel(canvas, theme.MIDDLE, y, PANEL_WIDTH, 56, 1)
        width = canvas.text(f"{level}/{len(LEVELS)}", left, y - 7, 16, AMBER, align="left")
        name = LEVELS[level - 1].name.upper()
        canvas.text(name, left + width + 10, y - 7, 16, theme.WHITE, align="left", fit=140)
        done = 180 * (1 - progress.bricks_left[0] / BRICKS[level])
        canvas.box(left + 90, y + 13, 180, 5, theme.RAISED, corner=3)
        canvas.box(left + done / 2, y + 13, done, 5, fade(AMBER, float(done > 0)), corner=3)

        canvas.text(f"{round(self._score):,}", theme.MIDDLE, y, 32, theme.WHITE, fit=150)
        if streak > 1:
            canvas.box(theme.MIDDLE + 124, y, 58, 30, AMBER, corner=9, shade=theme.ACCENT)
            canvas.text(f"\N{MULTIPLICATION SIGN}{streak}", theme.MIDDLE + 124, y, 19, theme.INK)

        balls = np.arange(most_lives)
        step = min(30, 120 / most_lives)
        x, radius, kept = right - 10 - step * balls, step / 3, balls < progress.lives[0]
        canvas.disc(x[~kept], y, radius, fade(theme.MUTED, 0.4), stroke=2)
        canvas.disc(
            x[kept], y, radius, mix(BALL, theme.WHITE, 0.4), shade=mix(BALL, theme.INK, 0.4)
        )

    def _draw_banner(self, canvas: Canvas, progress: Progress, *, played: bool) -> None:
        level, wait, lives = int(progress.level[0]), int(progress.wait[0]), progress.lives[0]
        idle_left = c.IDLE_LIMIT - int(progress.idle[0])
        fading = min(wait / 12, 1)
        if progress.over[0]:
            words = ("YOU WIN", "", theme.GOOD) if lives else ("GAME OVER", "", theme.BAD)
            _banner(canvas, *words, 1)
        elif self._news_seconds > 0 and wait:
            _banner(canvas, *self._news, fading)
        elif wait:
            detail = ADVICE if played and not progress.score[0] else LEVELS[level - 1].name
            _banner(canvas, f"LEVEL {level}", detail, theme.WHITE, fading)
        elif idle_left <= WARNING_TICKS:
            count = f"New ball in {math.ceil(idle_left / c.TICK_RATE)}"
            canvas.text(count, theme.MIDDLE, BANNER_Y, 18, theme.MUTED)


def _banner(canvas: Canvas, headline: str, detail: str, color: Color, opacity: float) -> None:
    canvas.text(headline, theme.MIDDLE, BANNER_Y - 4, 32, fade(color, opacity))
    if detail:
        canvas.text(detail, theme.MIDDLE, BANNER_Y + 26, 17, fade(theme.MUTED, opacity), bold=False)
