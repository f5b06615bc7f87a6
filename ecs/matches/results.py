"""How matches stand: their scores, and who has won."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ecs.errors import EcsError
from ecs.schema.fields import Array


@dataclass(frozen=True)
class Results:
    """How every match stands, by row.

    A function of a `OneMatch` gives that match's alone: a tuple as `score`, and plain numbers.
    """

    score: Array
    """Shape (matches, sides)."""
    over: Array
    """Whether the match has a result."""
    winner: Array
    """The side that has won, from 1, or 0 for none."""
    stats: Mapping[str, Array] = field(default_factory=dict)
    """Further totals by name, each with one number for each match."""

    if TYPE_CHECKING:

        def __init__(
            self,
            score: ArrayLike,
            over: ArrayLike,
            winner: ArrayLike,
            stats: Mapping[str, ArrayLike] = ...,
        ) -> None: ...

    def __post_init__(self) -> None:
        over: object = self.over
        if isinstance(over, bool) and np.ndim(self.score) == 1:  # They are one match's.
            return
        if not (isinstance(self.score, np.ndarray) and self.score.ndim == 2):
            raise EcsError(_misshapen("score", "(matches, sides)", self.score))
        rows = self.score.shape[:1]
        stats = self.stats.items() if isinstance(self.stats, dict) else ()  # Others may be lazy.
        for name, column in (("over", self.over), ("winner", self.winner), *stats):
            if not (isinstance(column, np.ndarray) and column.shape == rows):
                raise EcsError(_misshapen(name, f"(matches,), which is {rows} in score", column))
        if self.over.dtype != np.bool_:
            raise EcsError(f"in Results, over must hold bools, not {self.over.dtype}; compare it")


def _misshapen(name: str, shape: str, value: object) -> str:
    found = f"has {value.shape}" if isinstance(value, np.ndarray) else f"is {value!r:.40}"
    return f"in Results, {name} must be an array of shape {shape}; it {found}"
