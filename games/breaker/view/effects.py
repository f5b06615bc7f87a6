"""Feedback that plays out by itself: tumbling debris, ripples and rising points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from games.breaker.levels import PIECES
from games.breaker.view.style import CAMERA, PIECE_COLORS
from render import Canvas, Color, Scene, fade, theme
from systems.collision import Shape

GRAVITY = 14
RIPPLE_SECONDS = 0.4
POINTS_SECONDS = 0.9
MOST_RIPPLES, MOST_DEBRIS = 30, 600
"""Limits, since effects expire only while drawn and a minimised window would pile them up."""
CHIP = Shape.box((1, 0.7, 0.7))
DEBRIS = np.dtype(
    [
        ("at", "f4", 3),
        ("velocity", "f4", 3),
        ("axis", "f4", 3),
        ("color", "f4", 4),
        ("size", "f4"),
        ("glow", "f4"),
        ("life", "f4"),
    ]
)


@dataclass
class _Ripple:
    at: ArrayLike
    color: Color
    text: str
    age: float = 0


class Effects:
    def __init__(self) -> None:
        self.alarm = 0.0
        """The floor's glow, which is set to 1 when a ball is lost, and dies away."""
        self._chance = np.random.default_rng(0)
        self._debris = np.zeros(0, DEBRIS)
        self._ripples: list[_Ripple] = []

    def ripple(self, at: ArrayLike, color: Color, text: str = "") -> None:
        self._ripples = [*self._ripples, _Ripple(at, color, text)][-MOST_RIPPLES:]

    def sparks(
        self, at: ArrayLike, count: int, color: Color, *, speed: float = 4, life: float = 0.45
    ) -> None:
        self._throw(at, count, color, speed, life, size=0.04 + life / 40, glow=1)

    def shatter(self, piece: int, points: int) -> None:
        at, color = PIECES[piece].at, PIECE_COLORS[piece]
        spread = self._chance.uniform(-1, 1, (14, 3)) * (max(PIECES[piece].size), 0.2, 0.3)
        self._throw(spread + at, 14, color, speed=3.5, life=0.9, size=0.13, glow=0.25)
        self.ripple(at, color, f"+{points}")

    def _throw(
        self,
        at: ArrayLike,
        count: int,
        color: Color,
        speed: float,
        life: float,
        size: float,
        glow: float,
    ) -> None:
        chance, new = self._chance, np.zeros(count, DEBRIS)
        new["at"], new["color"], new["glow"] = at, color, glow
        new["velocity"] = speed * chance.normal((0, 0.4, 0.3), 0.55, (count, 3))
        new["axis"] = chance.normal(size=(count, 3))
        new["size"], new["life"] = ([size], [life]) * chance.uniform(0.5, 1, (2, count))
        self._debris = np.concatenate([self._debris, new])[-MOST_DEBRIS:]

    def add_debris(self, scene: Scene, seconds: float) -> None:
        debris = self._debris = self._debris[self._debris["life"] > seconds]
        if not len(debris):
            return
        debris["life"] -= seconds
        debris["velocity"][:, 1] -= GRAVITY * seconds
        debris["at"] += debris["velocity"] * seconds
        angle = 6 * debris["life"][:, None]
        scene.add(
            CHIP,
            debris["at"],
            debris["color"],
            rotation=np.hstack([debris["axis"] * np.sin(angle), np.cos(angle)]),
            scale=debris["size"] * np.minimum(debris["life"] * 4, 1),
            unlit=debris["glow"],
        )

    def draw(self, canvas: Canvas, seconds: float, *, points: bool) -> None:
        self.alarm = max(self.alarm - 1.4 * seconds, 0)
        self._ripples = [each for each in self._ripples if each.age + seconds < POINTS_SECONDS]
        for ripple in self._ripples:
            ripple.age += seconds
            x, y, unit = map(float, CAMERA.project(canvas, ripple.at))
            left = max(1 - ripple.age / RIPPLE_SECONDS, 0)
            radius = unit * (1.2 - 0.9 * left * left)
            canvas.disc(x, y, radius, fade(ripple.color, 0.6 * left), stroke=1 + 4 * left)
            if ripple.text and points:
                opacity = min((POINTS_SECONDS - ripple.age) * 4, 1)
                y -= 26 * ripple.age
                canvas.text(ripple.text, x + 1.5, y + 2, 22, fade(theme.INK, 0.85 * opacity))
                canvas.text(ripple.text, x, y, 22, fade(theme.WHITE, opacity))
