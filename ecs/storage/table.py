"""An archetype table: the entities that have one set of components, as one array a component.

A table of match members is *ordered*: its rows are sorted by (match, serial). A match's rows are
then adjacent, and in the same order in every world. Other tables fill a hole from their end.

C moves the rows, but numpy owns their memory, so an array that outlives a change is stale and
never dangling.
"""

from typing import Any

import numpy as np

from ecs.extension import ffi, lib
from ecs.schema.component import Kind, fields_of
from ecs.schema.fields import Array
from ecs.schema.identity import Entity, Member


def member_keys(match: Array, serial: Array) -> Array:
    """Combine match rows and serials into integers that sort as an ordered table does."""
    keys: Array = (match.astype(np.int64) << 32) + serial
    return keys


def opaque(kind: Kind) -> np.dtype[np.void]:
    """Return the type of a record as plain bytes, which numpy copies faster than it does fields."""
    return np.dtype((np.void, kind.dtype.itemsize))


class Table:
    """One archetype's columns, of which `count` rows are in use. A tag has no column."""

    def __init__(self, world: Any, number: int, all_kinds: list[Kind]) -> None:
        self._world = world  # The C world owns the memory that `_c` points to.
        self._c = c = world.numbered[number]
        self.number, self.ordered = number, bool(c.ordered)
        self.name: str = ffi.string(c.name).decode()
        self.kinds = frozenset(
            all_kinds[kind] for kind in range(c.kind_limit) if c.mask[kind // 64] >> kind % 64 & 1
        )
        stored = [all_kinds[c.stored[place].kind] for place in range(c.stored_count)]
        self.columns: dict[Kind, Array] = {kind: np.empty(0, kind.dtype) for kind in stored}
        self._arrays: dict[tuple[Kind, bool, tuple[int, ...]], dict[str, Array]] = {}
        self._arrays_count = 0

    @property
    def count(self) -> int:
        count: int = self._c.count
        return count

    @property
    def version(self) -> int:
        """A number that rises whenever a row of this table comes, goes or moves."""
        version: int = self._c.version
        return version

    def grow(self, rows: int) -> None:
        capacity = max(rows, self._c.capacity * 3 // 2, 8)
        columns = {kind: np.empty(capacity, kind.dtype) for kind in self.columns}
        pointers = ffi.new("char *[]", [ffi.from_buffer(each) for each in columns.values()])
        try:
            lib.ecs_move_table(self._c, pointers, capacity)
        finally:  # Ctrl-C must not come between the move and the keeping of what it moved to.
            self.columns, self._arrays = columns, {}

    def records(self, kind: Kind) -> Array:
        return self.columns[kind][: self._c.count]

    @property
    def ids(self) -> Array:
        return self.records(Entity)["id"]

    def keys(self) -> Array:
        members = self.records(Member)
        return member_keys(members["match"], members["serial"])

    def arrays(self, kind: Kind, writable: bool, shape: tuple[int, ...]) -> dict[str, Array]:
        """Return a view of each field, with the rows folded into `shape`."""
        if self._arrays_count != self._c.count:
            self._arrays, self._arrays_count = {}, self._c.count
        key = (kind, writable, shape)
        arrays = self._arrays.get(key)
        if arrays is None:
            arrays = self._arrays[key] = {}
            if fields_of(kind):
                records = self.records(kind).reshape(shape)
                records.setflags(write=writable)
                arrays.update((name, records[name]) for name in fields_of(kind))
        return arrays

    def write(self, kind: Kind, rows: Array, records: Array) -> None:
        self.columns[kind].view(opaque(kind))[rows] = records.view(opaque(kind))
