"""Turns positions at whole ticks into smooth motion at any frame rate."""

import math

import numpy as np

from ecs import Array

LONGEST_FRAME = 0.25
"""Time lost to a longer stall is dropped, so that the game never races to catch up."""
SMOOTHING_SECONDS = 0.07


class TickClock:
    """Counts out fixed ticks from frames of any length."""

    def __init__(self, tick_rate: int) -> None:
        self._tick_rate = tick_rate
        self.fraction = 0.0
        """How much of the next tick has passed."""

    def advance(self, seconds: float) -> int:
        ticks, self.fraction = divmod(
            self.fraction + min(seconds, LONGEST_FRAME) * self._tick_rate, 1
        )
        return int(ticks)


class PoseInterpolator:
    """Blends the last two poses. A row that moves further than `leap` teleports instead."""

    def __init__(self, pose: Array, leap: float) -> None:
        self._leap = leap
        self._before = self._now = np.array(pose, np.float64)
        self._error = np.zeros_like(self._now)

    def push(self, pose: Array) -> None:
        """Go on to the next tick."""
        now = np.array(pose, np.float64)
        if now.shape != self._now.shape:
            self._now, self._error = now, np.zeros_like(now)
        placed = self._far(now - self._now)
        self._before, self._now = np.where(placed, now, self._now), now
        self._error *= ~placed

    def amend(self, pose: Array) -> None:
        """Replace the present tick after a rollback, spreading the jump over the next frames."""
        now = np.array(pose, np.float64)
        if now.shape != self._now.shape:
            self.push(now)
        shift = now - self._now
        self._before, self._now = self._before + shift, now
        self._error = (self._error - shift) * ~self._far(self._error - shift)

    def at(self, fraction: float, seconds: float) -> Array:
        """Return the pose for a frame that comes `seconds` after the last."""
        self._error *= math.exp(-seconds / SMOOTHING_SECONDS)
        pose: Array = self._before + (self._now - self._before) * fraction + self._error
        return pose

    def _far(self, shift: Array) -> Array:
        far: Array = np.abs(shift).max(axis=-1, keepdims=True, initial=0) > self._leap
        return far
