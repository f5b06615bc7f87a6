"""A camera for flat games, which follows, zooms and shakes."""

import math

from render.drawing.canvas import Canvas

SHAKE_SECONDS = 0.12
"""A shake falls to about a third in this time."""
SHAKE_RATES = (71, 89)
"""A shake's radians a second along x and y. With no common factor, they trace no visible figure."""


class Camera2D:
    """Shows `width` by `height` of the game's units about (`x`, `y`), or less by `zoom`.

    It takes about `lag` seconds to catch up with what it follows. It shows nothing outside the
    rectangle `within` (left, top, right, bottom), which is centred if the window sees more.
    """

    def __init__(
        self,
        width: float,
        height: float,
        *,
        within: tuple[float, float, float, float] | None = None,
        lag: float = 0.15,
    ) -> None:
        self.width, self.height, self.within, self.lag = width, height, within, lag
        self.x, self.y, self.zoom = width / 2, height / 2, 1.0
        self._goal: tuple[float, float, float] | None = None
        self._shown = False
        self._shake = self._time = 0.0

    def follow(self, x: float, y: float, zoom: float | None = None) -> None:
        """Ease towards this point and zoom. Before the first frame, go straight there."""
        self._goal = float(x), float(y), self.zoom if zoom is None else zoom

    def shake(self, amount: float) -> None:
        """Tremble by up to `amount` of the game's units, and then settle."""
        self._shake = max(self._shake, amount)

    def show(self, canvas: Canvas, seconds: float) -> None:
        """Move on by a frame's time, and call `canvas.show`."""
        if self._goal:
            share = 1 - math.exp(-seconds / self.lag) if self._shown and self.lag > 0 else 1
            pairs = zip((self.x, self.y, self.zoom), self._goal, strict=True)
            self.x, self.y, self.zoom = (now + (goal - now) * share for now, goal in pairs)
        if not min(self.width, self.height, self.zoom) > 0:
            raise ValueError("a camera needs a width, a height and a zoom above 0")
        self._shown = True
        self._time += seconds
        self._shake *= math.exp(-seconds / SHAKE_SECONDS)
        scale = min(canvas.pixels[0] / self.width, canvas.pixels[1] / self.height) * self.zoom
        left, top = (self._edge(axis, canvas.pixels[axis], scale) for axis in (0, 1))
        canvas.show(left, top, left + canvas.pixels[0] / scale, top + canvas.pixels[1] / scale)

    def _edge(self, axis: int, pixels: int, scale: float) -> float:
        """Return the least x or y that is seen: a whole pixel, so that scenery does not shimmer."""
        seen = pixels / scale
        edge = (self.x, self.y)[axis] - seen / 2
        if self.within:
            least, most = self.within[axis], self.within[axis + 2] - seen
            edge = min(max(edge, least), most) if least < most else (least + most) / 2
        edge += self._shake * math.sin(self._time * SHAKE_RATES[axis])
        return round(edge * scale) / scale
