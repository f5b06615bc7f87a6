"""The ball, with its seams, its trail, and a guide to the floor when it is high."""

import cmath
from collections import deque

import numpy as np

from games.hoops.constants import BALL
from games.hoops.view.camera import JUMP_SHOWN, TILT, screen_y
from games.hoops.view.moment import Moment
from games.hoops.view.teams import AMBER, FLAME
from games.hoops.view.venue.fire import draw_fire
from render import Canvas, fade, mix, rgb
from systems.basketball.components import HELD, LOOSE, MAKE, MISS, NOBODY

ORANGE, RUST, SEAM = rgb("#ffab47"), rgb("#ee6a14"), rgb("#3a1a0a")
BOWS = np.array([[1], [-1]]) * (1.38 - 0.92 * np.exp(1j * np.linspace(-0.8, 0.8, 5)))
SEAMS = np.array([[-0.95, -0.95j, *BOWS[:, :-1].flat], [0.95, 0.95j, *BOWS[:, 1:].flat]])
"""The starts and the ends of the lines on a ball of radius 1: a cross, and two bows."""
TRAIL_SECONDS = 0.32
SPIN_SHOWN = 2.0
FURTHEST_GLIDE = 50
"""The furthest that the drawn ball glides when it changes hands. Over more, it jumps."""


class BallSprite:
    """The drawn ball. The rules carry the ball at the feet, but it is drawn in the hands."""

    def __init__(self) -> None:
        self.at = self._offset = 0j
        self._holder = NOBODY
        self._trail: deque[tuple[float, float, float]] = deque()
        self._time = 0.0

    def place(self, now: Moment, in_hands: complex | None, seconds: float) -> complex:
        """Work out where the ball is on screen in this frame."""
        x, y, z = now.ball_at.tolist()
        self._radius = BALL.radius * (1.3 + min(max(z - 40, 0) / 200, 0.5))
        down = y * TILT - z * JUMP_SHOWN if now.state == HELD else screen_y(y, z)
        true = complex(x, down - self._radius)
        if now.holder != self._holder:
            self._offset = (self.at - true) * (abs(self.at - true) < FURTHEST_GLIDE)
        wanted = 0 if in_hands is None else in_hands - true
        rate = 8 if now.state in (MAKE, MISS) and now.ball_at[2] > 40 else 30
        self._offset += (wanted - self._offset) * (min(seconds * rate, 1) if self.at else 1)
        if abs(true + self._offset - self.at) > FURTHEST_GLIDE:
            self._trail.clear()
        self.at, self._holder = true + self._offset, now.holder
        self._floor, self._height = (x, y), z * (now.state != HELD)
        self._spin = now.spin * SPIN_SHOWN
        who = now.holder if now.state == HELD else now.thrower
        self._hot = who != NOBODY and now.state != LOOSE and now.hot[who]
        self._time += seconds
        if seconds and (now.state not in (HELD, LOOSE) or now.soaring[now.holder]):
            self._trail.append((self._time, self.at.real, self.at.imag))
        while self._trail and self._trail[0][0] < self._time - TRAIL_SECONDS:
            self._trail.popleft()
        return self.at

    def draw_shadow(self, canvas: Canvas) -> None:
        x, y = self._floor[0], self._floor[1] * TILT
        high = min(self._height / 120, 1)
        shade = rgb("#1a0e04", 0.45 - 0.2 * high)
        canvas.disc(x, y, 3.4 + high, shade, squash=0.5, blur=1 + high)
        if self._height > 25:
            canvas.disc(x, y, 5 + 5 * high, rgb("#ffffff", 0.55), squash=TILT, stroke=0.8)

    def draw(self, canvas: Canvas) -> None:
        x, y, r, depth = self.at.real, self.at.imag, self._radius, self._floor[1] + 0.5
        if len(self._trail) > 1:
            when, tx, ty = np.array(self._trail).T
            fresh = 1 - (self._time - when[1:]) / TRAIL_SECONDS
            tint = mix(FLAME, AMBER, fresh) if self._hot else rgb("#ffe6bd")
            glow = fade(tint, (0.9 if self._hot else 0.45) * fresh)
            width = r * (2.2 if self._hot else 1.5) * fresh
            canvas.line(tx[:-1], ty[:-1], tx[1:], ty[1:], width, glow, depth=depth)
        if self._hot:
            draw_fire(canvas, self.at + 2j, complex(r * 3.2, r * 5.5), 0, self._time, depth)
        elif self._height > 8:  # A dark patch and a white rim set the ball off from the crowd.
            canvas.disc(x, y, r + 4, rgb("#05070d", 0.45), blur=5, depth=depth)
            canvas.disc(x, y, r + 1.3, rgb("#ffffff"), depth=depth)
        canvas.disc(x, y, r + 0.5, SEAM, depth=depth)
        canvas.disc(x, y, r, ORANGE, shade=RUST, depth=depth)
        start, end = self.at + SEAMS * cmath.rect(r, self._spin)
        canvas.line(start.real, start.imag, end.real, end.imag, 0.4, SEAM, depth=depth)
        shine = rgb("#ffffff", 0.4)
        canvas.disc(x - r * 0.35, y - r * 0.4, r * 0.25, shine, blur=r * 0.3, depth=depth)
