"""An index from parents to children, worked out from every `ChildOf`."""

import numpy as np

from ecs.schema.event import NO_MATCH
from ecs.schema.fields import Array
from ecs.schema.identity import ChildOf, Match, Scenery
from ecs.storage.access import Access
from ecs.storage.ids import SLOT_MASK


class Links:
    """Every child that has a living parent, grouped by parent, and oldest first in each group."""

    def __init__(
        self, written: Array, children: Array, serials: Array, parents: Array, slots: int
    ) -> None:
        self.written = written
        order = np.lexsort((serials, parents & SLOT_MASK))
        self.children, self.parents = children[order], parents[order]
        self.parent_at = np.zeros(slots, np.int64)
        self.parent_at[children & SLOT_MASK] = parents
        self._counts = np.bincount(parents & SLOT_MASK, minlength=slots)
        self._ends = self._counts.cumsum()
        self.levels: list[tuple[Array, Array]] | None = None

    def children_of(self, ids: Array) -> Array:
        counts, ends = self._counts[ids & SLOT_MASK], self._ends[ids & SLOT_MASK]
        places: Array = np.arange(counts.sum()) + (ends - counts.cumsum()).repeat(counts)
        return self.children[places]

    def below(self, ids: Array) -> list[Array]:
        """Return each generation under some entities, leaving out those entities themselves."""
        met = np.zeros(len(self.parent_at), np.bool_)
        met[ids & SLOT_MASK] = True
        generations: list[Array] = []
        while True:
            ids = self.children_of(ids)
            ids = ids[~met[ids & SLOT_MASK]]
            if not len(ids):
                return generations
            generations.append(ids)


def links_of(access: Access) -> Links:
    storage = access.storage
    tables = [each for each in storage.matching((ChildOf,), (Match, Scenery)) if each.count]
    for table in tables:
        access.note(table, [ChildOf])
    none = np.empty(0, np.int64)
    written = np.concatenate([none, *(table.records(ChildOf)["parent"] for table in tables)])
    links: Links | None = storage.cache.get(Links)
    if links is None or not np.array_equal(links.written, written):
        children = np.concatenate([none, *(table.ids for table in tables)])
        match_rows, serials = storage.addresses(children)
        parents = storage.find(match_rows, written)
        (loose,) = ((match_rows == NO_MATCH) & (parents != 0)).nonzero()
        parents[loose[storage.addresses(parents[loose])[0] != NO_MATCH]] = 0
        linked = parents != 0
        links = storage.cache[Links] = Links(
            written, children[linked], serials[linked], parents[linked], storage.c.slot_count
        )
    return links
