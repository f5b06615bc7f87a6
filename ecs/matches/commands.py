"""Deferred commands: changes that wait for the end of the tick, so a query loop can ask for them.

A command is checked when it is queued. When it is applied, it passes over entities that have died
or lost the component meanwhile. It holds whole ids, so it cannot land on a slot's next owner.
"""

import numpy as np
from numpy.typing import ArrayLike

from ecs.matches.matches import Matches
from ecs.schema.component import Component, Kind
from ecs.schema.fields import Array
from ecs.schema.identity import ChildOf
from ecs.storage.access import Access, check_portable
from ecs.storage.entities import as_ids
from ecs.storage.queue import Command, Verb
from ecs.storage.storage import Storage, Values, pick


class Commands:
    """`world.commands`. The methods mirror the world's, but a spawn has no id to return yet."""

    def __init__(self, storage: Storage, access: Access, matches: Matches) -> None:
        self._storage = storage
        self._access = access
        self._matches = matches
        self._queue: list[Command] = []

    def __len__(self) -> int:
        return len(self._queue)

    def spawn(self, *components: Component, match: int | None = None) -> None:
        self.spawn_batch(1, *components, match=match)

    def spawn_batch(
        self, count: int, *components: Component, match: ArrayLike | None = None
    ) -> None:
        values = self._access.values(components, count)
        homes = np.zeros(count, np.int64)
        if match is not None:
            check_portable(values)
            homes = self._matches._spread(match, count)
            if count:
                self._matches.rows(self._living(homes))
        self._push("spawn", homes, values)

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

    def _living(self, ids: Array) -> Array:
        living: Array = ids[self._storage.entities.alive(ids)]
        if len(living) < len(ids):
            self._storage.entities.check_given(ids)
        return living

    def _change(self, verb: Verb, ids: Array, values: Values) -> None:
        self._access.check_writes(values)
        if len(ids):
            self._access.targets(self._living(ids), values if verb == "add" else ())
        self._push(verb, ids, values)

    def _push(self, verb: Verb, ids: Array, values: Values) -> None:
        if len(ids):
            self._queue.append(Command(verb, ids, values))

    def _flush(self) -> None:
        if self._queue:
            self._storage.check_unlocked()
            queue, self._queue = self._queue, []
            lineage: list[Array] = []
            for command in queue:
                if command.verb.startswith("spawn"):
                    self._spawn(*command, lineage)
                else:
                    self._apply(*command)

    def _spawn(self, verb: Verb, homes: Array, values: Values, lineage: list[Array]) -> None:
        """Apply a spawn. `lineage` keeps the ids that were last spawned at each depth."""
        storage, in_matches = self._storage, bool(homes[0])
        if in_matches:
            (places,) = storage.entities.alive(homes).nonzero()
            homes, values = homes[places], pick(values, places)
        depth = values[ChildOf]["parent"].item() if verb == "spawn child" else 0
        if depth:
            _, parents = storage.addresses(lineage[depth - 1])
            values = values | {ChildOf: parents.view(ChildOf.dtype)}
        lineage[depth:] = [
            self._matches._spawn(homes, values) if in_matches else storage.spawn(len(homes), values)
        ]

    def _apply(self, verb: Verb, ids: Array, values: Values) -> None:
        storage = self._storage
        (places,) = storage.entities.alive(ids).nonzero()
        if len(places) > 1:  # An entity that is named twice changes once, to the later value.
            places = places[::-1][np.unique(ids[places][::-1], return_index=True)[1]]
        groups, values = storage.groups(ids[places]), pick(values, places)
        if verb == "despawn":
            self._matches._despawn(groups)
        elif verb == "add":
            storage.change(groups, values, frozenset())
        elif verb == "remove":
            storage.change(groups, {}, frozenset(values))
        else:
            storage.write(groups, values)
