"""Parents and children. The only state is each child's `ChildOf`; the rest is worked out from it.

Since a rule may write `ChildOf` like any component, nothing here counts on the links being sound.
A link to nobody is no link, and a cycle is never reached from a root.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ecs.errors import EntityError
from ecs.schema.event import NO_MATCH
from ecs.schema.fields import Array
from ecs.schema.identity import ChildOf, Match, Scenery
from ecs.storage.access import Access, check_distinct
from ecs.storage.entities import SLOT_MASK, as_ids, is_single
from ecs.storage.storage import Storage

Find = Callable[[ArrayLike, ArrayLike], Array]


class _Links:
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


class Hierarchy:
    """`world.hierarchy`. Despawning an entity despawns its descendants."""

    def __init__(self, storage: Storage, access: Access, find: Find) -> None:
        self._storage, self._access, self._find = storage, access, find

    def attach(self, children: ArrayLike, parents: ArrayLike) -> None:
        """Give entities one parent, or one each. To detach them, remove `ChildOf`."""
        storage, ids, above = self._storage, as_ids(children), as_ids(parents)
        if not is_single(parents) and len(above) != len(ids):
            raise EntityError(f"got {len(above)} parents; give one, or {len(ids)} of them")
        above = np.broadcast_to(above, ids.shape)
        check_distinct(ids)
        self._access.check_writes([ChildOf])
        groups = self._access.targets(ids)
        if any(Match in group.table.kinds for group in groups):
            raise EntityError("a match's own entity can be a parent, but not a child")
        (homes, _), (parent_homes, serials) = storage.addresses(ids), storage.addresses(above)
        for table, rows, places in storage.groups(above):
            if Scenery in table.kinds:  # It stands in every match, under its serial.
                parent_homes[places] = homes[places]
                in_match = homes[places] != NO_MATCH
                own = table.records(Scenery)["serial"][rows]
                serials[places] = np.where(in_match, own, serials[places])
        if (apart := homes != parent_homes).any():
            raise EntityError(
                f"entity {ids[apart][0]} and its parent {above[apart][0]} must be in the same "
                "match, or both in none"
            )
        self._check_no_cycle(ids, above)
        values = self._access.values([ChildOf(parent=serials)], len(ids))
        storage.change(groups, values, frozenset())

    def parents(self, ids: ArrayLike) -> Array:
        """Return the id of each entity's parent, or 0 where it has none."""
        parents: Array = self._links().parent_at[self._living(ids) & SLOT_MASK]
        return parents[0] if is_single(ids) else parents

    def children(self, ids: ArrayLike) -> Array:
        """Return the ids of the children of each entity in turn, by serial."""
        return self._links().children_of(self._living(ids))

    def descendants(self, ids: ArrayLike) -> Array:
        """Return the children's ids, then their children's, and so on: each once, none of `ids`."""
        given = self._living(ids)
        firsts = np.sort(np.unique(given, return_index=True)[1])
        return np.concatenate([given[:0], *self._links().below(given[firsts])])

    def levels(self) -> list[tuple[Array, Array]]:
        """Return read-only ids of (children, their parents) for each depth, from the roots down."""
        links = self._links()
        if links.levels is None:
            roots = np.unique(links.parents[links.parent_at[links.parents & SLOT_MASK] == 0])
            links.levels = [(ids, links.parent_at[ids & SLOT_MASK]) for ids in links.below(roots)]
            for children, parents in links.levels:
                children.flags.writeable = parents.flags.writeable = False
        return list(links.levels)

    def _living(self, ids: ArrayLike) -> Array:
        flat = as_ids(ids)
        self._storage.entities.locate(flat)
        return flat

    def _check_no_cycle(self, ids: Array, parents: Array) -> None:
        # Each pass doubles how far up `above` looks. Every root leads to slot 0, and stays there.
        above = self._links().parent_at & SLOT_MASK
        above[ids & SLOT_MASK] = parents & SLOT_MASK
        for _ in range(len(above).bit_length()):
            above = above.take(above)
            if not (endless := above[ids & SLOT_MASK] != 0).any():
                return
        raise EntityError(
            f"entity {ids[endless][0]} would hang from a cycle; detach a parent first"
        )

    def _links(self) -> _Links:
        storage = self._storage
        tables = [each for each in storage.matching((ChildOf,), (Match, Scenery)) if each.count]
        for table in tables:
            self._access.note(table, [ChildOf])
        none = np.empty(0, np.int64)
        written = np.concatenate([none, *(table.records(ChildOf)["parent"] for table in tables)])
        links: _Links | None = storage.cache.get(_Links)
        if links is None or not np.array_equal(links.written, written):
            children = np.concatenate([none, *(table.ids for table in tables)])
            homes, serials = storage.addresses(children)
            # A number beyond the serials would reach into the next match.
            possible = (homes == NO_MATCH) | (written >> 31 == 0)
            parents = np.where(possible, self._find(homes, written), 0)
            (loose,) = ((homes == NO_MATCH) & (parents != 0)).nonzero()
            parents[loose[storage.addresses(parents[loose])[0] != NO_MATCH]] = 0
            linked = parents != 0
            links = storage.cache[_Links] = _Links(
                written, children[linked], serials[linked], parents[linked], storage.entities.used
            )
        return links
