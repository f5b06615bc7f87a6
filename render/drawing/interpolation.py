"""Turns positions at whole ticks into smooth motion at any frame rate."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array, EcsError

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


class Pose(NamedTuple):
    """Things that may come and go, each known from tick to tick by a key, such as its serial."""

    keys: ArrayLike
    """A different integer for each thing."""
    coordinates: ArrayLike
    """Where each thing is, in shape (things, coordinates)."""
    angles: ArrayLike | None = None
    """Radians, one or a row for each thing. They follow the coordinates, and turn the short way."""


AnyPose = Array | Pose | Sequence[Pose]


class PoseInterpolator:
    """Blends the last two poses. A row that moves further than `leap` teleports instead.

    Rows are paired by key. A bare array's rows are paired by place, while its shape lasts.
    """

    def __init__(self, pose: AnyPose, leap: float) -> None:
        self._leap = leap
        self.keys, self._now, self._first_angle = _joined(pose)
        self._before, self._error = self._now, np.zeros_like(self._now)

    def push(self, pose: AnyPose) -> None:
        """Go on to the next tick."""
        now = self._pair_with(pose)
        step = self._shortest(now - self._now)
        slides = ~self._far(step)
        self._before, self._now = np.where(slides, now - step, now), now
        self._error *= slides

    def amend(self, pose: AnyPose) -> None:
        """Replace the present tick after a rollback, spreading the jump over the next frames."""
        now = self._pair_with(pose)
        shift = now - self._now
        error = self._shortest(self._error - shift)
        self._before, self._now = self._before + shift, now
        self._error = error * ~self._far(error)

    def at(self, fraction: float, seconds: float) -> Array:
        """Return the pose for a frame that comes `seconds` after the last."""
        self._error *= math.exp(-seconds / SMOOTHING_SECONDS)
        pose: Array = self._before + (self._now - self._before) * fraction + self._error
        return pose

    def _pair_with(self, pose: AnyPose) -> Array:
        """Put the stored rows in a new pose's order, and return its rows. New things are still."""
        keys, now, self._first_angle = _joined(pose)
        past, old_keys = (self._before, self._now, self._error), self.keys
        self.keys = keys
        if now.shape == self._now.shape and (keys is old_keys or np.array_equal(keys, old_keys)):  # type: ignore[arg-type]
            return now
        self._before, self._now, self._error = present = now.copy(), now.copy(), np.zeros_like(now)
        if keys is not None and old_keys is not None and now.shape[1:] == past[0].shape[1:]:
            _, rows, old_rows = np.intersect1d(keys, old_keys, True, return_indices=True)
            for new, old in zip(present, past, strict=True):
                new[rows] = old[old_rows]
        return now

    def _shortest(self, shift: Array) -> Array:
        if (turns := shift[..., self._first_angle :]).size:
            turns -= math.tau * np.round(turns / math.tau)
        return shift

    def _far(self, shift: Array) -> Array:
        moves = np.abs(shift[..., : self._first_angle])
        far: Array = moves.max(axis=-1, keepdims=True, initial=0) > self._leap
        return far


def _joined(pose: AnyPose) -> tuple[Array | None, Array, int]:
    """Return a pose's keys if it has any, its rows, and the column where their angles begin."""
    parts = [pose] if isinstance(pose, Pose) else pose
    if not (isinstance(parts, list | tuple) and all(isinstance(each, Pose) for each in parts)):
        rows = np.array(pose, np.float64)
        return None, rows, rows.shape[-1]
    if not parts:
        return np.zeros(0, np.int64), np.zeros((0, 1)), 1
    tables = [_table(part) for part in parts]
    if len({(rows.shape[1], first_angle) for _, rows, first_angle in tables}) > 1:
        raise EcsError("the Poses of a view need equally many coordinates, and equally many angles")
    keys, rows = (np.concatenate([table[place] for table in tables]) for place in (0, 1))
    ordered = np.sort(keys)
    if len(twice := ordered[1:][ordered[1:] == ordered[:-1]]):
        raise EcsError(f"a view's pose has the key {twice[0]} twice; give each thing its own")
    return keys, rows, tables[0][2]


def _table(pose: Pose) -> tuple[Array, Array, int]:
    keys, rows = np.array(pose.keys, np.int64), np.array(pose.coordinates, np.float64)
    angles = rows[..., :0] if pose.angles is None else np.asarray(pose.angles)
    if rows.ndim != 2 or not keys.shape == rows.shape[:1] == angles.shape[:1]:
        raise EcsError(
            f"a Pose needs a row of coordinates for each key, and of any angles, but its keys have "
            f"the shape {keys.shape}, its coordinates {rows.shape} and its angles {angles.shape}"
        )
    return keys, np.column_stack([rows, angles]), rows.shape[1]
