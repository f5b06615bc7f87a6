"""Boxes of text over the court, and how they keep clear of each other and of the play."""

from collections.abc import Sequence
from typing import NamedTuple

GAP = 0.6


class Box(NamedTuple):
    x: float
    bottom: float
    width: float
    height: float

    @property
    def top(self) -> float:
        return self.bottom - self.height

    def overlaps(self, other: "Box", margin: float = 0) -> bool:
        """Tell whether two boxes meet, or come within `margin` of each other sideways."""
        beside = abs(self.x - other.x) >= (self.width + other.width) / 2 + margin
        return not beside and other.top < self.bottom and self.top < other.bottom


def stacked(boxes: Sequence[Box], obstacles: Sequence[Box], margin: float = 0) -> list[Box]:
    """Lift each box clear of the obstacles, and of the boxes before it in the list."""
    placed = [*obstacles]
    for box in boxes:
        for other in sorted(placed, key=lambda each: -each.bottom):
            if box.overlaps(other, margin):
                box = box._replace(bottom=other.top - GAP)
        placed.append(box)
    return placed[len(obstacles) :]
