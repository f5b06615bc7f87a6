"""Turns a drag, keys or a stick into moves, as `steering.js` does for the page."""

from games.pong import constants as c
from render import Pad

KEY_SPEED = 0.025
SETTLE_TICKS = 6
"""Ticks of standing still after which a paddle that has moved in this drag counts as stopped."""
NO_RESPONSE_TICKS = 60
"""Ticks after which a paddle that has not yet moved in this drag counts as stopped."""


class Steering:
    """A drag sets a goal, which is sent as moves no longer than a paddle makes in a tick.

    Moves that reach a server in one tick are limited together, so the paddle may stop short. Once
    it has stopped, the rest is sent again.
    """

    def __init__(self) -> None:
        self._goal: float | None = None
        self._remaining = self._still = 0.0
        self._seen, self._responded = c.CENTRE, False

    def move(self, pad: Pad, y: float, field_pixels: float) -> float:
        """Return this frame's move, for a paddle that was last seen at `y`."""
        ticks = pad.seconds * c.TICK_RATE
        self._still += ticks
        if y != self._seen:
            self._seen, self._still, self._responded = y, 0, True
        patience = SETTLE_TICKS if self._responded else NO_RESPONSE_TICKS
        if pad.move[1]:
            self._goal, self._remaining = None, 0
            return _limited(-pad.move[1] * KEY_SPEED * ticks, c.LONGEST_MOVE)
        if pad.drag[1]:
            self._drag(y, -pad.drag[1] / field_pixels)
        elif self._goal is not None and self._still > patience:
            self._remaining, self._responded = self._goal - y, False
            if abs(self._remaining) < 1e-6:
                self._goal, self._remaining = None, 0
        dy = _limited(self._remaining, c.LONGEST_MOVE * min(ticks, 1))
        self._remaining -= dy
        self._still *= not dy
        return dy

    def _drag(self, y: float, dy: float) -> None:
        start = y if self._goal is None else self._goal
        self._responded &= self._goal is not None
        self._goal = c.CENTRE + _limited(start + dy - c.CENTRE, c.CENTRE - c.HALF_PADDLE)
        self._remaining += self._goal - start


def _limited(value: float, most: float) -> float:
    return min(max(value, -most), most)
