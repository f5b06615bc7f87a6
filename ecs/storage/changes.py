"""The verbs that change entities, at once or through the queue.

One entity and many take one path in C. A single entity's values go as bytes under a *bundle*: a
verb and its classes, which are checked only the first time that a system uses them together.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ecs.extension import ffi, lib, pack_all
from ecs.schema.component import Component, Kind, to_records
from ecs.schema.fields import Array
from ecs.storage.access import Access, match_for_each
from ecs.storage.ids import LAST_ID, ONE_ID, as_ids
from ecs.storage.queue import CommandQueue
from ecs.storage.storage import VERBS, Command, Values, Verb, check_portable


class Changes:
    def __init__(self, access: Access, queue: CommandQueue | None = None) -> None:
        self._access, self._storage, self._queue = access, access.storage, queue
        self._c, self._call = (
            access.storage.c,
            lib.ecs_apply_bundle if queue is None else lib.ecs_queue_bundle,
        )
        self._bundles: dict[object, tuple[Any, tuple[int, ...]]] = {}

    def spawn(self, components: tuple[Component, ...], match: Any) -> int:
        """Spawn one entity. Return its id, or 0 if the spawn is queued."""
        if match is None or (type(match) in ONE_ID and 0 < match <= LAST_ID):
            return self._one("spawn", match or 0, components)
        return sum(self.spawn_batch(1, components, match).tolist())

    def spawn_batch(
        self, count: int, components: Sequence[Component], match: ArrayLike | None
    ) -> Array:
        values = self._values("spawn", components, count, match is not None)
        match_ids = None if match is None else match_for_each(match, count)
        if self._queue is None:
            return self._storage.spawn(count, values, match_ids)
        homes = np.zeros(count, np.int64) if match_ids is None else match_ids
        self._queue.push(Command("spawn", homes, values))
        return homes[:0]

    def change(self, verb: Verb, ids: Any, given: tuple[Any, ...] = ()) -> None:
        """Despawn, add, set or remove. `given` holds values; or for a remove, classes."""
        if type(ids) in ONE_ID and 0 < ids <= LAST_ID and not self._access.read_tracer:
            self._one(verb, ids, given)
            return
        flat = as_ids(ids)
        values = self._values(verb, given, len(flat), False)
        self._access.note_entities(flat)
        if self._queue is None:
            self._storage.apply(verb, flat, values)
        else:
            self._queue.push(Command(verb, flat, values))

    def _values(self, verb: Verb, given: Sequence[Any], count: int, in_match: bool) -> Values:
        if verb == "remove":
            self._access.check_writes(given)
            return {kind: np.zeros(1, kind.dtype) for kind in given}
        values = self._access.values(given, count)
        if verb != "spawn":
            self._access.check_writes(values)
        elif in_match:
            check_portable(values)
        return values

    def _one(self, verb: Verb, entity: int, given: tuple[Any, ...]) -> int:
        storage, removes = self._storage, verb == "remove"
        key: tuple[object, ...] = (verb, self._access.writes, not entity)
        for each in given:
            key += (each if removes else type(each),)
        try:
            bundle, starts = self._bundles[key]
        except (KeyError, TypeError):  # The checks say what is wrong with an unhashable class.
            values = self._values(verb, given, 1, bool(entity))
            bundle, starts = self._bundles[key] = self._bundle(verb, values)
        records = b"" if removes or not given else pack_all(given, starts)
        if records is None:
            records = b"".join(to_records(each, 1).tobytes() for each in given)
        moves = self._queue is None and verb != "set"
        with storage.sealed:
            if moves and storage.loops:
                storage.check_unlocked()
            result: int = self._call(self._c, bundle, entity, records)
            if moves:
                storage.sync()
            if result < 0:
                storage.refuse(result)
        return result

    def _bundle(self, verb: Verb, kinds: dict[Kind, Array]) -> tuple[Any, tuple[int, ...]]:
        """Return an `ecs_bundle`, and where each of its records starts."""
        numbers = list(map(self._storage.kinds.number, kinds))
        starts = accumulate((kind.dtype.itemsize for kind in kinds), initial=0)
        return ffi.new("ecs_bundle *", [VERBS.index(verb), len(numbers), numbers]), tuple(starts)
