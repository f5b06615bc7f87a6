"""What shows each player's state: shadows and rings, speed lines, a spin, stars, and fire."""

from collections.abc import Sequence

import numpy as np

from ecs import Array
from games.hoops.constants import COURT, SHOVING
from games.hoops.view.camera import TILT, on_screen
from games.hoops.view.moment import Moment
from games.hoops.view.teams import AMBER, FLAME, TURBO
from games.hoops.view.venue.baskets import HOOPS_X
from games.hoops.view.venue.fire import draw_fire
from render import Canvas, fade, rgb, theme

STARS = np.arange(4) * np.pi / 2
SWIRL = np.linspace(0, 4.4, 14)


def mark_floor(canvas: Canvas, now: Moment, mine: Sequence[int], targets: Sequence[int]) -> None:
    """Draw shadows, rings and turbo bars, and the reach of a shove that is wound up."""
    x, y, z = now.feet.T
    y = y * TILT
    shade = fade(rgb("#1a0e04"), (0.42 - z / 160) * now.playing)
    canvas.disc(x, y, 7.5 * now.size - z / 16, shade, squash=0.42, blur=2)
    canvas.disc(HOOPS_X, 0, COURT.rim_radius, rgb("#000000", 0.25), squash=TILT, blur=2)
    if now.hot.any():
        canvas.disc(x[now.hot], y[now.hot], 16, fade(FLAME, 0.75), squash=0.5, blur=8)
    for who in np.flatnonzero(now.winding).tolist():
        reach = SHOVING.reach
        canvas.disc(x[who], y[who], reach * now.winding[who], fade(theme.BAD, 0.6), squash=TILT)
        canvas.disc(x[who], y[who], reach, rgb("#ff2020"), squash=TILT, stroke=1.8)
    for who in mine:
        canvas.disc(x[who], y[who], 11, theme.WHITE, squash=0.5, stroke=1.6)
        if now.turbo is not None:
            left, color = now.turbo[who], FLAME if now.hot[who] else TURBO
            canvas.box(x[who], y[who] + 9.5, 21.5, 3.6, fade(theme.INK, 0.75), corner=1.8)
            start, tint = x[who] - 10, fade(color, float(left > 0))
            canvas.box(start + 10 * left, y[who] + 9.5, 20 * left, 2.1, tint, corner=1)
    for who in targets:
        canvas.disc(x[who], y[who], 12, theme.GOOD, squash=0.5, stroke=2.2)


def mark_players(canvas: Canvas, now: Moment, heads: Array, time: float) -> None:
    """Draw what surrounds the players. Each shape has a depth, to go behind them or before."""
    feet, depth = on_screen(now.feet), now.feet[:, 1]
    if (fast := now.sprinting | (now.soaring > 0)).any():
        run = now.velocity[fast]
        start = feet[fast] - np.array([[5j], [13j], [21j]])
        back = run[:, 0] + 1j * (run[:, 1] * TILT - run[:, 2] * COURT.tick_rate * 0.8)
        end = start - back * np.array([[0.11], [0.16], [0.09]])
        ends = start.real, start.imag, end.real, end.imag
        canvas.line(*ends, 1.5, fade(TURBO, 0.7), depth=depth[fast] - 1)
    for who in np.flatnonzero(now.hot):
        wind, size = -0.07 * now.velocity[who, 0], now.size[who]
        draw_fire(canvas, feet[who], (30 + 54j) * size, wind, time, depth[who] - 0.5)
        draw_fire(canvas, feet[who] + 1j, 13 + 10j, wind / 3, time, depth[who] + 0.2)
    for who in np.flatnonzero(now.spinning):
        around = np.exp(1j * (SWIRL - 4 * np.pi * now.spinning[who] + np.array([[0], [np.pi]])))
        x = feet[who].real + 14 * around.real
        y = feet[who].imag + 4.5 * around.imag - np.array([[9], [19]])
        ends, nearer = (x[:, :-1], y[:, :-1], x[:, 1:], y[:, 1:]), around.imag[:, 1:]
        canvas.line(*ends, SWIRL[1:] * 0.45, theme.WHITE, depth=depth[who] + nearer)
    for who in np.flatnonzero(now.down):
        around = np.exp(1j * (STARS + time * 7))
        x, y = heads[who].real + 7 * around.real, heads[who].imag - 9 + 2.4 * around.imag
        for angle in (0, np.pi / 4):
            canvas.box(x, y, 2.6, 2.6, AMBER, angle=angle + time * 5, depth=depth[who] + 1)
