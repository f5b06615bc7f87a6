"""The table, the paddles and the ball."""

import numpy as np

from ecs import Array
from games.pong import constants as c
from games.pong.view.style import BALL, HEIGHT, LEFT, PADDLE_WIDTH, RADIUS, SIDES, TOP, WIDTH
from render import Canvas, fade, mix, rgb, theme

X, Y = LEFT + WIDTH / 2, TOP + HEIGHT / 2
SIZE = (WIDTH + 4 * RADIUS, HEIGHT + 2 * RADIUS)
LINES = rgb("#8fa6d8")
LENGTH = 2 * c.HALF_PADDLE * HEIGHT


def paint_table(canvas: Canvas) -> None:
    width, height = SIZE
    canvas.fill(rgb("#101623"), theme.INK)
    canvas.box(X, Y + 14, width + 20, height + 20, (0, 0, 0, 0.6), corner=24, blur=26)
    canvas.box(X, Y, width + 14, height + 14, rgb("#46536f"), corner=20, shade=rgb("#252e42"))
    canvas.box(X, Y, width, height, rgb("#16223d"), corner=14, shade=rgb("#0e1526"))
    for way, color in zip((-1, 1), SIDES, strict=True):
        canvas.disc(X + way * width * 0.33, Y, 130, fade(color, 0.09), squash=1.4, blur=90)
        edge = X + way * (width / 2 + 3.5)
        canvas.box(edge, Y, 12, height - 40, fade(color, 0.3), corner=6, blur=14)
        canvas.box(edge, Y, 4, height - 40, color, corner=2)
    across, down = np.meshgrid(np.arange(-13, 14) * 40.0, np.arange(-6.5, 7) * 40)
    canvas.disc(X + across, Y + down, 1.1, fade(LINES, 0.14))
    dashes = np.arange(-8, 9) * 32.0
    canvas.box(X, Y + dashes[np.abs(dashes) > 80], 4, 16, fade(LINES, 0.3), corner=2)
    canvas.disc(X, Y, 72, fade(LINES, 0.3), stroke=3)


def draw_paddle(canvas: Canvas, seat: int, face: Array, flash: float) -> None:
    """Draw a paddle, which `flash` lights and knocks back."""
    way, color = 2 * seat - 1, SIDES[seat]
    x, y = face[0] + way * (RADIUS + PADDLE_WIDTH / 2 + 5 * flash), face[1]
    glow = fade(color, 0.3 + 0.5 * flash)
    canvas.box(x, y, PADDLE_WIDTH + 14, LENGTH + 14, glow, corner=15, blur=20)
    top, bottom = mix(color, theme.WHITE, 0.35 + 0.6 * flash), mix(color, theme.WHITE, 0.6 * flash)
    canvas.box(x, y, PADDLE_WIDTH, LENGTH, top, corner=8, shade=bottom)
    canvas.box(x - way * 3, y, 3, LENGTH - 20, fade(theme.WHITE, 0.55), corner=2)


def draw_ball(canvas: Canvas, at: Array) -> None:
    canvas.disc(at[0], at[1], RADIUS * 2.4, fade(BALL, 0.25), blur=24)
    canvas.disc(at[0], at[1], RADIUS, theme.WHITE, shade=mix(BALL, SIDES[1], 0.25))


def draw_serve(canvas: Canvas, velocity: Array, waited: float) -> None:
    """Close a ring in on the ball, and show which way it will go."""
    canvas.disc(X, Y, RADIUS + 61 * (1 - waited), fade(BALL, 0.7 * waited), stroke=2.5)
    way = velocity * (WIDTH, -HEIGHT)
    steps = np.arange(1, 5)
    x, y = np.outer(way / (np.hypot(*way) or 1), 14 + 18 * steps)
    canvas.disc(X + x, Y + y, 4.6 - steps / 2, fade(BALL, np.clip(waited * 6 - steps, 0, 0.8)))
