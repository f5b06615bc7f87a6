"""The ball, with its seams, its trail, and a guide to the floor when it is high."""

from collections import deque

import numpy as np

from ecs import Array, World
from games.hoops.constants import BALL
from games.hoops.view.camera import TILT, screen_y
from render import Canvas, fade, rgb
from systems.basketball.components import HELD, MAKE, MISS, PASS, Ball

ORANGE, RUST, SEAM = rgb("#ff9a3c"), rgb("#dd5f14"), rgb("#3a1a0a")
RAISED = 25.0
"""The simulation carries the ball at the feet. It is drawn lifted into the hands."""
TRAIL_SECONDS = 0.28
SPIN_SHOWN = 2.0


class BallSprite:
    def __init__(self) -> None:
        self._lift = 0.0
        self._trail: deque[tuple[float, float, float]] = deque()
        self._time = 0.0

    def place(self, world: World, xyz: Array, seconds: float) -> complex:
        """Work out where the ball is on screen in this frame."""
        (ball,) = world.per_match(Ball)
        state = ball.state[0]
        wanted = RAISED if state == HELD and ball.gathered[0] else 4 * (state == PASS)
        # A shot rises fast, so the lift can fade out slowly and the ball still seems to rise.
        self._lift += (wanted - self._lift) * min(seconds * (4 if state in (MAKE, MISS) else 14), 1)
        self._floor, self._height = (xyz[0], xyz[1]), xyz[2] + self._lift
        self._radius = BALL.radius * (1.25 + min(max(xyz[2] - 50, 0) / 260, 0.6))
        self._at = complex(xyz[0], screen_y(xyz[1], self._height + BALL.radius))
        self._spin = float(ball.spin[0]) * SPIN_SHOWN
        self._time += seconds
        if seconds and state in (MAKE, MISS, PASS):
            self._trail.append((self._time, self._at.real, self._at.imag))
        while self._trail and self._trail[0][0] < self._time - TRAIL_SECONDS:
            self._trail.popleft()
        return self._at

    def draw_shadow(self, canvas: Canvas) -> None:
        x, y = self._floor[0], self._floor[1] * TILT
        high = min(self._height / 120, 1)
        shade = rgb("#1a0e04", 0.45 - 0.2 * high)
        canvas.disc(x, y, 3.4 + high, shade, squash=0.5, blur=1 + high)
        if self._height > 40:
            canvas.disc(x, y, 5 + 5 * high, rgb("#ffffff", 0.55), squash=TILT, stroke=0.8)

    def draw(self, canvas: Canvas) -> None:
        x, y, r, depth = self._at.real, self._at.imag, self._radius, self._floor[1] + 0.5
        if len(self._trail) > 1:
            when, tx, ty = np.array(self._trail).T
            fresh = 1 - (self._time - when[1:]) / TRAIL_SECONDS
            glow = fade(rgb("#ffd9a0"), 0.3 * fresh)
            canvas.line(tx[:-1], ty[:-1], tx[1:], ty[1:], r * 1.5 * fresh, glow, depth=depth)
        canvas.disc(x, y, r + 0.5, SEAM, depth=depth)
        canvas.disc(x, y, r, ORANGE, shade=RUST, depth=depth)
        canvas.box(
            x, y, 2 * r, 0.42, SEAM, angle=self._spin + np.array([0, np.pi / 2]), depth=depth
        )
        bow = np.array([[1], [-1]]) * (1.38 - 0.92 * np.exp(1j * np.linspace(-0.8, 0.8, 5)))
        seam = self._at + r * bow * np.exp(1j * self._spin)
        start, end = seam[:, :-1], seam[:, 1:]
        canvas.line(start.real, start.imag, end.real, end.imag, 0.4, SEAM, depth=depth)
        shine = rgb("#ffffff", 0.4)
        canvas.disc(x - r * 0.35, y - r * 0.4, r * 0.25, shine, blur=r * 0.3, depth=depth)
