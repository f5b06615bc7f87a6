"""Turns a drag, keys or a stick into moves."""

from games.pong import constants as c
from render import Pad

KEY_SPEED = 1.5
"""Heights of the field in a second."""


class Steering:
    """A drag that is faster than a paddle is paid out over the next frames, and is not lost."""

    def __init__(self) -> None:
        self._owed = 0.0

    def move(self, pad: Pad, field_pixels: float) -> float:
        wanted = self._owed - pad.drag[1] / field_pixels - pad.move[1] * KEY_SPEED * pad.seconds
        most = c.LONGEST_MOVE * min(pad.seconds * c.TICK_RATE, 1)
        dy = min(max(wanted, -most), most)
        self._owed = 0 if pad.move[1] else min(max(wanted - dy, -1), 1)
        return dy
