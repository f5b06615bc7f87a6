"""A live graph of the time that each system takes, and of rollbacks."""

import colorsys
from collections import deque

import numpy as np

from ecs import Profiler, World
from render import theme
from render.drawing.canvas import Canvas
from render.drawing.color import fade
from render.view import View

FRAMES = 120
LEFT, TOP, WIDTH, HEIGHT = 330, 96, 360, 130
NAMED = 7
PALETTE = np.array([(*colorsys.hsv_to_rgb(n * 0.382 % 1, 0.62, 1), 1) for n in range(64)])


class TimingGraph:
    """A bar is one frame that ran ticks, stacked by system. A red mark under it is a rollback."""

    def __init__(self, world: World, view: View) -> None:
        self._profiler = Profiler(world)
        self._profiler.start()
        self.frames: deque[tuple[dict[str, float], int, int]] = deque(maxlen=FRAMES)

    def close(self) -> None:
        self._profiler.stop()

    def draw(self, canvas: Canvas, seconds: float) -> None:
        frame = self._profiler.frame()
        if frame.ticks:
            times = {name: float(runs.sum()) for name, runs in frame.times().items()}
            self.frames.append((times, frame.ticks, frame.rollbacks))
        canvas.show(*theme.PAGE)
        theme.panel(canvas, LEFT + 310, TOP + 88, 650, 200, 0.9)
        if not self.frames:
            canvas.text("No tick has run yet", LEFT + 310, TOP + 88, 16, theme.MUTED)
            return
        names = list(self.frames[-1][0])
        spent = np.array([[times.get(name, 0) for name in names] for times, _, _ in self.frames])
        ticks, rollbacks = np.array([counts for _, *counts in self.frames]).T
        colors = PALETTE[np.arange(len(names)) % len(PALETTE)]

        ceiling = max(np.percentile(spent.sum(axis=1), 97) * 1.2, 1)
        tops = np.minimum(spent.cumsum(axis=1) / ceiling, 1) * HEIGHT
        heights = np.diff(tops, axis=1, prepend=0)
        step, floor = WIDTH / FRAMES, TOP + 26 + HEIGHT
        x = LEFT + (np.arange(len(spent)) + 0.5) * step
        canvas.box(x[:, None], floor - tops + heights / 2, step, heights, fade(colors, heights > 0))
        canvas.box(x[rollbacks > 0], floor + 8, step, 8, theme.BAD)

        means = spent.sum(axis=0) / ticks.sum()
        title = f"{means.sum():.1f} µs a tick, {rollbacks.sum()} rollbacks"
        canvas.text(title, LEFT, TOP + 8, 14, theme.WHITE, align="left")
        top = f"top: {ceiling:,.0f} µs"
        canvas.text(top, LEFT + WIDTH, TOP + 8, 12, theme.MUTED, align="right", bold=False)
        for place, system in enumerate(np.argsort(-means)[:NAMED]):
            left, y = LEFT + WIDTH + 26, TOP + 12 + place * 25
            canvas.box(left, y, 10, 10, colors[system], corner=2)
            canvas.text(
                names[system], left + 12, y, 14, theme.WHITE, align="left", bold=False, fit=150
            )
            canvas.text(f"{means[system]:.2f} µs", left + 232, y, 14, theme.WHITE, align="right")
