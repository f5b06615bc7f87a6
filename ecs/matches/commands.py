"""Deferred commands: changes that wait for the end of the tick, so a query loop can ask for them.

A command is checked when it is queued. When applied, it passes over entities that have died or lost
the component meanwhile. A command holds whole ids, so it cannot land on a slot's next owner.
"""

from numpy.typing import ArrayLike

from ecs.schema.component import Component, Kind
from ecs.state import WorldState
from ecs.storage.changes import Changes


class Commands:
    """`world.commands`. The methods mirror the world's, but a spawn has no id to return yet."""

    def __init__(self, state: WorldState) -> None:
        self._queue, self._changes = state.queue, Changes(state.access, state.queue)

    def __len__(self) -> int:
        return len(self._queue)

    def spawn(self, *components: Component, match: int | None = None) -> None:
        self._changes.spawn(components, match)

    def spawn_batch(
        self, count: int, *components: Component, match: ArrayLike | None = None
    ) -> None:
        self._changes.spawn_batch(count, components, match)

    def despawn(self, ids: ArrayLike) -> None:
        self._changes.change("despawn", ids)

    def add(self, ids: ArrayLike, *components: Component) -> None:
        self._changes.change("add", ids, components)

    def set(self, ids: ArrayLike, *components: Component) -> None:
        self._changes.change("set", ids, components)

    def remove(self, ids: ArrayLike, *kinds: Kind) -> None:
        self._changes.change("remove", ids, kinds)
