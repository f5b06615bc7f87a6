"""How the court is laid onto the screen, and the camera that moves over it."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from games.hoops.constants import COURT
from games.hoops.view.moment import Moment
from render import Camera2D, Canvas
from render.drawing.canvas import Bounds
from systems.basketball.components import FORWARD, NOBODY

TILT = 0.72
CEILING, EASING = 150, 73.6
"""Heights are drawn stretched near the floor and squeezed under a ceiling. So the rim stands well
over the players, and a long shot stays on screen."""
JUMP_SHOWN = 0.8
"""The share of their height at which a player's feet are drawn."""

WHOLE = Bounds(COURT.centre - 296, -216, COURT.centre + 296, 117)
CLOSE_WIDTH, CLOSE_HEIGHT, CLOSE_Y = 384, 216, -17
DEPTH_FOLLOWED = 0.16
"""How far the camera moves up or down for each unit that the ball is from the floor's middle."""
LOOK_AHEAD = 70
"""How far beyond the ball the close camera looks, toward the hoop that is attacked."""
WIDEST = CLOSE_WIDTH / (WHOLE.right - WHOLE.left)
"""The zoom that shows the whole court. The close camera's is 1."""
SIDE_ROOM, LEAST_SIDE_ROOM = 44, 13
"""The room beside the ball or a person: what the camera aims for, and the least it leaves."""
HEAD_ROOM, FOOT_ROOM, BALL_ROOM = 58, 12, 26
"""The room above and below a player's feet, and above the ball, with tags and the turbo bar."""
RIM_TOP = -66
CLOSING_LAG = 0.7
"""About how many seconds the camera takes to close in again after it has widened."""
STRONGEST_SHAKE = 4


def screen_y(y: Any, z: Any = 0.0) -> Any:
    return y * TILT - CEILING * (1 - np.exp(-z / EASING))


def on_screen(feet: Any) -> Any:
    """Return where players' feet are drawn, as complex numbers."""
    return feet[..., 0] + 1j * (feet[..., 1] * TILT - feet[..., 2] * JUMP_SHOWN)


class Margins(NamedTuple):
    """The shares of the window's height that the HUD takes, at the top and at the bottom."""

    top: float = 0
    bottom: float = 0


NO_MARGINS = Margins()


class CourtCamera(Camera2D):
    """Follows the ball at its `closest` zoom, and widens up to `WIDEST` to keep people in view."""

    def __init__(self, closest: float) -> None:
        super().__init__(CLOSE_WIDTH, CLOSE_HEIGHT, within=WHOLE, lag=0.22)
        self.closest = closest

    def scale_at(self, canvas: Canvas, zoom: float) -> float:
        return min(canvas.pixels[0] / self.width, canvas.pixels[1] / self.height) * zoom

    def watch(
        self,
        canvas: Canvas,
        now: Moment,
        ball: complex,
        people: Sequence[int],
        margins: Margins,
        seconds: float,
    ) -> None:
        """Move on by a frame, and show the court. Nothing outruns the camera, even in a pause."""
        # The floor under the ball counts as a person, so that a catch never jolts the camera.
        places = np.vstack([now.feet[list(people)], now.ball_at * (1, 1, 0)])
        left, right = places[:, 0].min(), places[:, 0].max()
        top = min(on_screen(places).imag.min() - HEAD_ROOM, ball.imag - BALL_ROOM, RIM_TOP)
        bottom = places[:, 1].max() * TILT + FOOT_ROOM
        width, height = np.divide(canvas.pixels, self.scale_at(canvas, 1))

        def fitting(room: float) -> float:
            across, down = width / (right - left + 2 * room), height / (bottom - top)
            return float(max(min(across, down * (1 - sum(margins)), self.closest), WIDEST))

        def eased(value: float, goal: float, lag: float = self.lag) -> float:
            arrived = not self._shown or abs(goal - value) < 1e-3
            return goal if arrived else goal + (value - goal) * math.exp(-seconds / lag)

        def across(x: float, room: float) -> float:
            reach = width / self.zoom / 2 - room
            return float(min(max(x, right - reach), left + reach))

        def down(y: float, room: float) -> float:
            seen = height / self.zoom
            least, most = bottom - seen * (0.5 - margins.bottom), top + seen * (0.5 - margins.top)
            room = min(room, (most - least) / 2)
            return float(min(max(y, least + room), most - room))

        goal = fitting(SIDE_ROOM)
        zoom = eased(self.zoom, goal, CLOSING_LAG if goal > self.zoom else self.lag)
        self.zoom = min(zoom, fitting(LEAST_SIDE_ROOM))
        ahead = 0 if now.possession == NOBODY else FORWARD[now.possession] / self.closest
        x, y = ball.real + LOOK_AHEAD * ahead, CLOSE_Y + DEPTH_FOLLOWED * now.ball_at[1]
        self.x = across(eased(self.x, across(x, SIDE_ROOM)), LEAST_SIDE_ROOM)
        self.y = down(eased(self.y, down(y, FOOT_ROOM)), 0)
        self.show(canvas, seconds)

    def range(self, canvas: Canvas) -> Bounds:
        """Return the bounds of all that the camera may come to show in this window."""
        seen, shake = np.array(WHOLE.widened_to(canvas.pixels)[0]), STRONGEST_SHAKE + 1
        return Bounds(*(seen[:2] - shake), *(seen[2:] + shake))
