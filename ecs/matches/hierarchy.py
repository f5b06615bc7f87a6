"""Parents and children. The only state is each child's `ChildOf`; the rest is worked out from it.

Since a rule may write `ChildOf` like any component, nothing here counts on the links being sound.
A link to nobody is no link, and a cycle is never reached from a root.
"""

import numpy as np
from numpy.typing import ArrayLike

from ecs.errors import EntityError
from ecs.schema.event import NO_MATCH
from ecs.schema.fields import Array
from ecs.schema.identity import ChildOf, Match, Scenery
from ecs.state import WorldState
from ecs.storage.ids import SLOT_MASK, as_ids, is_single
from ecs.storage.links import Links, links_of


class Hierarchy:
    """`world.hierarchy`. Despawning an entity despawns its descendants."""

    def __init__(self, state: WorldState) -> None:
        self._storage, self._access = state.storage, state.access

    def attach(self, children: ArrayLike, parents: ArrayLike) -> None:
        """Give entities one parent, or one each. To detach them, remove `ChildOf`."""
        storage, ids, above = self._storage, as_ids(children), as_ids(parents)
        if not is_single(parents) and len(above) != len(ids):
            raise EntityError(f"got {len(above)} parents; give one, or {len(ids)} of them")
        above = np.broadcast_to(above, ids.shape)
        self._access.check_writes([ChildOf])
        if storage.has(ids, Match).any():
            raise EntityError("a match's own entity can be a parent, but not a child")
        (match_rows, _), (parent_rows, serials) = storage.addresses(ids), storage.addresses(above)
        # Scenery is in every match, and goes by its serial there.
        shared = storage.has(above, Scenery) & (match_rows != NO_MATCH)
        parent_rows[shared] = match_rows[shared]
        serials[shared] = storage.read(above[shared], Scenery)["serial"]
        if (apart := match_rows != parent_rows).any():
            raise EntityError(
                f"entity {ids[apart][0]} and its parent {above[apart][0]} must be in the same "
                "match, or both in none"
            )
        self._check_no_cycle(ids, above)
        values = self._access.values([ChildOf(parent=serials)], len(ids))
        self._access.note_entities(ids)
        storage.apply("add", ids, values)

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
        self._storage.table_numbers(flat)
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

    def _links(self) -> Links:
        return links_of(self._access)
