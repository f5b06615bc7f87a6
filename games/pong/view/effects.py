"""The ball's trail, and sparks. Both are in the page's units, and outside the world."""

import numpy as np

from ecs import Array
from games.pong.view.style import RADIUS
from render import Canvas, Color, fade

TRAIL_SECONDS = 0.2
TRAIL_DISCS = 70
DRAG = 4.0
MOST_SPARKS = 400
SPARK = np.dtype([("at", float, 2), ("velocity", float, 2), ("left", float), ("color", float, 4)])


class Trail:
    def __init__(self) -> None:
        self._points = np.zeros((0, 3))
        """The trail's points, as rows of age, x and y, newest first."""

    def clear(self) -> None:
        self._points = self._points[:0]

    def draw(self, canvas: Canvas, ball: Array, seconds: float, color: Color) -> None:
        if seconds:
            kept = self._points[self._points[:, 0] < TRAIL_SECONDS]
            kept[:, 0] += seconds
            self._points = np.vstack([(0, *ball), kept])
        if len(self._points) > 1:
            ages, xs, ys = self._points.T
            age = np.linspace(min(ages[-1], TRAIL_SECONDS), 0, TRAIL_DISCS)
            left = 1 - age / TRAIL_SECONDS
            x, y = np.interp(age, ages, xs), np.interp(age, ages, ys)
            canvas.disc(x, y, RADIUS * (0.2 + 0.8 * left), fade(color, 0.22 * left), blur=3)


class Sparks:
    def __init__(self) -> None:
        self._sparks = np.zeros(0, SPARK)
        self._dice = np.random.default_rng()

    def burst(self, at: Array, count: int, speed: float, color: Color, life: float = 0.5) -> None:
        new, dice = np.zeros(count, SPARK), self._dice
        angle, pace = dice.uniform(0, 2 * np.pi, count), dice.uniform(0.2, 1, count) * speed
        new["at"], new["color"], new["left"] = at, color, dice.uniform(0.5, 1, count) * life
        new["velocity"] = np.stack([np.cos(angle) * pace, np.sin(angle) * pace], axis=1)
        self._sparks = np.concatenate([self._sparks, new])[-MOST_SPARKS:]

    def draw(self, canvas: Canvas, seconds: float) -> None:
        self._sparks["left"] -= seconds
        self._sparks = sparks = self._sparks[self._sparks["left"] > 0]
        if len(sparks):
            sparks["velocity"] *= np.exp(-DRAG * seconds)
            sparks["at"] += sparks["velocity"] * seconds
            head, tail = sparks["at"], sparks["at"] - sparks["velocity"] * 0.03
            color = fade(sparks["color"], np.minimum(sparks["left"] * 4, 1))
            canvas.line(tail[:, 0], tail[:, 1], head[:, 0], head[:, 1], 3, color)
