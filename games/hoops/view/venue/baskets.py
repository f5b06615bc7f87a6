"""Both hoops: stand, backboard, rim, and a net that moves."""

from typing import Any

import numpy as np

from ecs import Array
from games.hoops.constants import COURT
from games.hoops.view.camera import TILT, screen_y
from render import Canvas, fade, mix, rgb
from render.drawing.canvas import ShapeCache

SIDES = np.array([-1.0, 1.0])
HOOPS_X = COURT.centre + SIDES * COURT.hoop_reach
RIM_Y = screen_y(0.0, COURT.hoop_height)
RIMS = HOOPS_X + 1j * RIM_Y
BOARD_TURN = 0.34
"""How far a backboard is drawn turned toward the viewer, since it is really edge-on."""
RIM_TILT = 0.46
STRANDS = 10
NET_RADII = np.array([1.0, 0.78, 0.6, 0.52]) * COURT.rim_radius
NET_DROPS = np.array([0.0, 4, 8, 11.5])
STEEL, WHITE, ORANGE = rgb("#8793ad"), rgb("#ffffff"), rgb("#ff6a1f")
BEHIND = -20.0
AT_REST = 2.0
"""The seconds after which a hoop's swing can no longer be seen."""
AROUND = np.exp(1j * np.linspace(0, 2 * np.pi, 21))[:, None]
RIM_X, RIM_DEPTH = HOOPS_X + COURT.rim_radius * AROUND.real, COURT.rim_radius * AROUND.imag
RIM_COLORS = mix(rgb("#c8440c"), ORANGE, (RIM_DEPTH[1:] > 0) * np.ones(2))
RINGS = np.arange(len(NET_RADII))[:, None, None]
KNOTS = np.exp(1j * (np.arange(STRANDS)[:, None] + RINGS / 2) * 2 * np.pi / STRANDS)
CORD_COLORS = fade(WHITE, np.where(KNOTS.imag[:-1] > 0, 0.95, 0.5))
TIES = np.arange(STRANDS) - np.array([[0], [1]])
"""For each knot of a net, the two strands in the ring below that it is tied to."""


class Baskets:
    """Each hoop swings, less and less, from when it was last scored in or struck."""

    def __init__(self, colors: Array) -> None:
        self._colors, self._shades = colors, mix(colors, rgb("#10182c"), 0.6)
        self._since = np.full((3, 2), AT_REST)
        self._since_basket, self._since_clang, self._since_dunk = self._since
        self._shapes = ShapeCache(self._paint)

    def bend(self, hoop: int) -> None:
        self._since_dunk[hoop] = 0

    def swish(self, hoop: int) -> None:
        self._since_basket[hoop] = 0

    def clang(self, hoop: int) -> None:
        self._since_clang[hoop] = 0

    def draw(self, canvas: Canvas, seconds: float) -> None:
        np.minimum(self._since + seconds, AT_REST, out=self._since)
        self._shapes.draw(canvas, self._since.tobytes())

    def _paint(self, canvas: Canvas) -> None:
        shake = np.exp(-7 * self._since_clang) * np.sin(48 * self._since_clang)
        bend = 4 * np.exp(-4.5 * self._since_dunk) * np.cos(20 * self._since_dunk)
        self._stands(canvas)
        self._boards(canvas, shake * 0.5 - SIDES * bend * 0.4)
        rim_y = RIM_Y + shake
        canvas.line(HOOPS_X + SIDES * 6.5, rim_y, HOOPS_X + SIDES * 10, rim_y + 1.5, 2, ORANGE)
        self._nets(canvas, rim_y + bend * 0.6, shake)
        x, y = RIM_X, RIM_DEPTH
        up = rim_y + y * RIM_TILT + bend * 0.6 * (1 - SIDES * AROUND.real)
        canvas.line(x[:-1], up[:-1], x[1:], up[1:], 1.4, RIM_COLORS, depth=(y[1:] + y[:-1]) * 0.6)

    def _stands(self, canvas: Canvas) -> None:
        post, board = HOOPS_X + SIDES * 33, HOOPS_X + SIDES * (COURT.board_setback + 2)
        canvas.line(post, -6, post, RIM_Y - 2, 4, STEEL, depth=BEHIND)
        canvas.line(post, RIM_Y - 2, board, RIM_Y - 11, 3.2, STEEL, depth=BEHIND)
        canvas.line(post, RIM_Y + 14, board, RIM_Y - 2, 1.6, STEEL, depth=BEHIND)
        canvas.box(post, -13, 8, 32, self._colors, corner=2.5, shade=self._shades, depth=BEHIND)
        canvas.box(post + SIDES, 2, 13, 9, self._shades, corner=2, depth=BEHIND)

    def _boards(self, canvas: Canvas, shake: Array) -> None:
        x = HOOPS_X + SIDES * COURT.board_setback + shake
        height = COURT.board_top - COURT.board_bottom
        y = RIM_Y + COURT.hoop_height - COURT.board_bottom - height / 2
        lying: dict[str, Any] = {
            "axes": (SIDES * BOARD_TURN, TILT * 0.62, 0, 1),
            "depth": BEHIND + 1,
        }
        lit = np.clip(1.6 - self._since_basket * 1.4, 0, 1)
        frame = mix(WHITE, rgb("#ffd84a"), lit)
        glass = mix(rgb("#bfe2ff", 0.36), rgb("#ffd84a", 0.6), lit)
        width = COURT.board_width
        canvas.box(x + SIDES * 1.2, y, width, height, STEEL, corner=2, stroke=2, **lying)
        canvas.box(x, y, width, height, glass, corner=2, **lying)
        canvas.box(x, y, width, height, frame, corner=2, stroke=1.7, **lying)
        canvas.box(x, y + 3.5, 15, 10, frame, stroke=1.4, **lying)

    def _nets(self, canvas: Canvas, rim_y: Array, shake: Array) -> None:
        """Draw the nets. Knots have the axes (ring, strand, hoop); each is tied to two below."""
        since = self._since_basket
        pull = np.exp(-3.2 * since) * np.sin(9 * since)
        sway = np.exp(-2.2 * since) * np.sin(13 * since) * 2.6 + shake * 2
        low = RINGS / (len(RINGS) - 1)
        radius = NET_RADII[RINGS] * (1 - 0.3 * pull * low)
        x, toward = HOOPS_X + radius * KNOTS.real + sway * low**2, radius * KNOTS.imag
        y = rim_y + NET_DROPS[RINGS] * (1 + 0.6 * pull) + toward * RIM_TILT
        for tie in TIES:
            canvas.line(x[:-1], y[:-1], x[1:, tie], y[1:, tie], 0.5, CORD_COLORS, depth=toward[:-1])
