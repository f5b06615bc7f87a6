"""An index between parents and children, worked out from every `ChildOf`.

Its size goes by the number of children, whatever else the world holds.
"""

import numpy as np

from ecs.schema.event import NO_MATCH
from ecs.schema.fields import Array
from ecs.schema.identity import ChildOf, Match, Scenery
from ecs.storage.access import Access
from ecs.storage.ids import SLOT_MASK
from ecs.storage.storage import Storage
from ecs.storage.table import Table


class IdMap:
    """Maps some living ids to integers, and other ids to 0. Of two equal keys, the later wins."""

    def __init__(self, keys: Array, values: Array) -> None:
        slots = keys & SLOT_MASK
        self._before = slots.min(initial=SLOT_MASK) - 1
        self._values = np.zeros(max(slots.max(initial=0) - self._before, 0) + 2, np.int64)
        self._values[slots - self._before] = values

    def __call__(self, ids: Array) -> Array:
        values: Array = self._values.take((ids & SLOT_MASK) - self._before, mode="clip")
        return values


class FamilyIndex:
    """Every child that has a living parent, grouped by parent, and oldest first in each group."""

    def __init__(self, storage: Storage, tables: list[Table], written: Array) -> None:
        children = np.concatenate([written[:0], *(table.ids for table in tables)])
        match_rows, serials = storage.addresses(children)
        parents = storage.find(match_rows, written)
        (loose,) = ((match_rows == NO_MATCH) & (parents != 0)).nonzero()
        parents[loose[storage.addresses(parents[loose])[0] != NO_MATCH]] = 0
        (linked,) = parents.nonzero()
        order = linked[np.lexsort((serials[linked], parents[linked] & SLOT_MASK))]
        self.children, self.parents = children[order], parents[order]
        self.parents_of = IdMap(self.children, self.parents)
        self.levels: list[tuple[Array, Array]] | None = None
        (lasts,) = np.diff(self.parents, append=0).nonzero()
        self._ends = IdMap(self.parents[lasts], lasts + 1)
        self._counts = IdMap(self.parents[lasts], np.diff(lasts, prepend=-1))

        # Any spawn may bring the parent that a link to nobody names. Other links depend only on
        # the tables of the children and of their parents.
        self._tables, self._written = tables, written
        self._version = storage.version if (written[parents == 0] >= 0).any() else None
        (numbers,) = np.bincount(storage.table_numbers(self.parents)).nonzero()
        sources = [*tables, *(storage.numbered[number] for number in numbers)]
        self._versions = [(table, table.version) for table in sources]

    def holds_for(self, storage: Storage, tables: list[Table], written: Array) -> bool:
        return (
            self._tables == tables
            and self._version in (None, storage.version)
            and all(table.version == version for table, version in self._versions)
            and np.array_equal(self._written, written)
        )

    def children_of(self, ids: Array) -> Array:
        counts, ends = self._counts(ids), self._ends(ids)
        places: Array = np.arange(counts.sum()) + (ends - counts.cumsum()).repeat(counts)
        return self.children[places]

    def below(self, ids: Array) -> list[Array]:
        """Return each generation under some entities, leaving out those entities themselves."""
        given = IdMap(ids, ids)
        generations: list[Array] = []
        while True:
            ids = self.children_of(ids)
            ids = ids[given(ids) == 0]
            if not len(ids):
                return generations
            generations.append(ids)


def family_index(access: Access, last: FamilyIndex | None) -> FamilyIndex:
    """Return the index of the present links, which is `last` if that still holds."""
    storage = access.storage
    tables = [each for each in storage.matching((ChildOf,), (Match, Scenery)) if each.count]
    for table in tables:
        access.note(table, [ChildOf])
    none = np.empty(0, np.int64)
    written = np.concatenate([none, *(table.records(ChildOf)["parent"] for table in tables)])
    if last and last.holds_for(storage, tables, written):
        return last
    return FamilyIndex(storage, tables, written)
