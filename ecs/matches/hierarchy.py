"""Parents and children. The only state is each child's `ChildOf`; all else is derived from it.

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
from ecs.storage.families import FamilyIndex, IdMap, family_index
from ecs.storage.ids import as_ids, is_single


class Hierarchy:
    """`world.hierarchy`. Despawning an entity despawns its descendants."""

    def __init__(self, state: WorldState) -> None:
        self._storage, self._access = state.storage, state.access
        self._last_index: FamilyIndex | None = None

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
        parents = self._index().parents_of(self._living(ids))
        return parents[0] if is_single(ids) else parents

    def children(self, ids: ArrayLike) -> Array:
        """Return the ids of each entity's children in turn, each entity's in order of serial."""
        return self._index().children_of(self._living(ids))

    def descendants(self, ids: ArrayLike) -> Array:
        """Return the children's ids, then their children's, and so on: each once, none of `ids`."""
        given = self._living(ids)
        firsts = np.sort(np.unique(given, return_index=True)[1])
        return np.concatenate([given[:0], *self._index().below(given[firsts])])

    def levels(self) -> list[tuple[Array, Array]]:
        """Return read-only ids of (children, their parents) for each depth, from the roots down."""
        index = self._index()
        if index.levels is None:
            roots = np.unique(index.parents[index.parents_of(index.parents) == 0])
            index.levels = [(ids, index.parents_of(ids)) for ids in index.below(roots)]
            for children, parents in index.levels:
                children.flags.writeable = parents.flags.writeable = False
        return list(index.levels)

    def _living(self, ids: ArrayLike) -> Array:
        flat = as_ids(ids)
        self._storage.table_numbers(flat)
        return flat

    def _check_no_cycle(self, ids: Array, parents: Array) -> None:
        # Each pass doubles how far up `above` looks. Above a root, and above id 0, lies id 0.
        index = self._index()
        children = np.concatenate([index.children, ids])
        above = IdMap(children, np.concatenate([index.parents, parents]))
        for _ in range(len(children).bit_length() + 1):
            if not (endless := above(above(ids)) != 0).any():
                return
            above = IdMap(children, above(above(children)))
        raise EntityError(
            f"entity {ids[endless][0]} would hang from a cycle; detach a parent first"
        )

    def _index(self) -> FamilyIndex:
        self._last_index = family_index(self._access, self._last_index)
        return self._last_index
