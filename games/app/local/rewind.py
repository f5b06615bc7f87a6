"""The last seconds of a local match, kept so that they can be stepped back through."""

from collections import deque

from ecs import Scenery, Snapshot, World
from ecs.internal import undo

SECONDS = 10
MOST_BYTES = 64 * 2**20
"""The most memory for rewinding, so a large world keeps fewer ticks. Scenery is not counted."""


class Rewind:
    def __init__(self, world: World, tick_rate: int) -> None:
        size = sum(table.bytes_used for table in world.tables() if Scenery not in table.kinds)
        self._world = world
        self._most = min(SECONDS * tick_rate, MOST_BYTES // max(size, 1) + 1)
        self._past: deque[Snapshot] = deque()

    def __len__(self) -> int:
        return len(self._past)

    def remember(self) -> None:
        """Keep a snapshot of the world. Call it before each tick."""
        oldest = self._past.popleft() if len(self._past) == self._most else None
        self._past.append(self._world.snapshot(oldest))

    def step_back(self) -> None:
        undo(self._world, self._past.pop())
