"""How the court is laid onto the screen, and the camera that moves over it."""

from collections.abc import Sequence
from typing import Any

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
SIDE_ROOM, HEAD_ROOM = 30, 42
"""The least room that the camera leaves beside the ball or a player, and above the ball."""
STRONGEST_SHAKE = 4


def screen_y(y: Any, z: Any = 0.0) -> Any:
    return y * TILT - CEILING * (1 - np.exp(-z / EASING))


def on_screen(feet: Any) -> Any:
    """Return where players' feet are drawn, as complex numbers."""
    return feet[..., 0] + 1j * (feet[..., 1] * TILT - feet[..., 2] * JUMP_SHOWN)


class CourtCamera(Camera2D):
    """The camera. At a zoom of 0 it shows the whole court; from 1 it is close, and follows play."""

    def __init__(self, zoom: float) -> None:
        whole = WHOLE.right - WHOLE.left, WHOLE.bottom - WHOLE.top
        super().__init__(*((CLOSE_WIDTH, CLOSE_HEIGHT) if zoom else whole), within=WHOLE, lag=0.22)
        self.zoom = zoom or 1

    def watch(self, now: Moment, ball: complex, players: Sequence[int]) -> None:
        """Keep the ball in view, and `players` too where there is room."""
        x = ball.real
        if now.possession != NOBODY:
            x += LOOK_AHEAD * FORWARD[now.possession] / self.zoom
        reach = self.width / self.zoom / 2 - SIDE_ROOM
        for kept in (*now.feet[list(players), 0], ball.real):
            x = min(max(x, kept - reach), kept + reach)
        rest = CLOSE_Y + DEPTH_FOLLOWED * now.ball_at[1] if self.zoom == 1 else ball.imag + 10
        self.follow(x, min(rest, ball.imag + self.height / self.zoom / 2 - HEAD_ROOM))

    def range(self, canvas: Canvas) -> Bounds:
        """Return the bounds of all that the camera may come to show in this window."""
        seen, shake = np.array(canvas.bounds), STRONGEST_SHAKE + 1
        least, most = np.minimum(seen, WHOLE)[:2], np.maximum(seen, WHOLE)[2:]
        return Bounds(*(least - shake), *(most + shake))
