"""Deferred commands: changes that wait for the end of the tick, so a query loop can ask for them.

A command is checked when it is queued. When it is applied, it passes over entities that have died
or lost the component meanwhile. It holds whole ids, so it cannot land on a slot's next owner.
"""

import numpy as np
from numpy.typing import ArrayLike

from ecs.schema.component import Component, Kind
from ecs.schema.fields import Array
from ecs.state import WorldState
from ecs.storage.access import check_portable, match_for_each
from ecs.storage.entities import as_ids
from ecs.storage.queue import Command, Verb
from ecs.storage.storage import Values


class Commands:
    """`world.commands`. The methods mirror the world's, but a spawn has no id to return yet."""

    def __init__(self, state: WorldState) -> None:
        self._access, self._queue = state.access, state.queue

    def __len__(self) -> int:
        return len(self._queue)

    def spawn(self, *components: Component, match: int | None = None) -> None:
        self.spawn_batch(1, *components, match=match)

    def spawn_batch(
        self, count: int, *components: Component, match: ArrayLike | None = None
    ) -> None:
        values = self._access.values(components, count)
        match_ids = np.zeros(count, np.int64)
        if match is not None:
            check_portable(values)
            match_ids = match_for_each(match, count)
        self._queue.push(Command("spawn", match_ids, values))

    def despawn(self, ids: ArrayLike) -> None:
        self._change("despawn", as_ids(ids), {})

    def add(self, ids: ArrayLike, *components: Component) -> None:
        flat = as_ids(ids)
        self._change("add", flat, self._access.values(components, len(flat)))

    def set(self, ids: ArrayLike, *components: Component) -> None:
        flat = as_ids(ids)
        self._change("set", flat, self._access.values(components, len(flat)))

    def remove(self, ids: ArrayLike, *kinds: Kind) -> None:
        self._access.check_writes(kinds)
        self._change("remove", as_ids(ids), {kind: np.zeros(1, kind.dtype) for kind in kinds})

    def _change(self, verb: Verb, ids: Array, values: Values) -> None:
        self._access.check_writes(values)
        self._queue.push(Command(verb, ids, values))
