"""A short cut for one entity at a time, in plain Python.

On one row, numpy's calls are the whole cost, so this copies bytes instead. It takes only the plain
case: a living id and, for a move, an entity that is in no match or family. Anything else it
declines, and the world's general path does it or says what is wrong. Both leave the same world.
"""

from collections.abc import Iterable

import numpy as np

from ecs.schema.component import Component, ComponentT, Kind, fields_of
from ecs.schema.identity import Entity, Scenery
from ecs.storage.access import Access
from ecs.storage.storage import Storage, Values
from ecs.storage.table import Table

_ID_TYPES = (int, np.int64)
_ONLY_ENTITY: frozenset[Kind] = frozenset([Entity])


class Single:
    """A method that declines returns None or False, and has changed nothing."""

    def __init__(self, storage: Storage, access: Access) -> None:
        self._storage, self._entities, self._access = storage, storage.entities, access

    def spawn(self, components: Iterable[Component]) -> int:
        values = self._access.values(components, 1)
        self._storage.begin_change()
        table = self._storage.table(_ONLY_ENTITY.union(values))
        entity = self._entities.allocate_one()
        self._write(table, self._push(table, entity), values)
        return entity

    def get(self, entity: object, kind: type[ComponentT]) -> ComponentT | None:
        table, row = self._find(entity)
        if table is None or type(kind) is not type or kind not in table.column_bytes:
            return None
        size = kind.dtype.itemsize
        record = np.ndarray(
            (), kind.dtype, bytes(table.column_bytes[kind][row * size : (row + 1) * size])
        )
        component = object.__new__(kind)  # `from_fields`, inlined: a call and a dict cost time.
        for name, field in fields_of(kind).items():
            component.__dict__[name] = record[name] if field.shape else record[name][()]
        return component

    def set(self, entity: object, components: Iterable[Component]) -> bool:
        table, row = self._find(entity)
        if table is None or Scenery in table.kinds:
            return False
        values = self._access.values(components, 1)
        self._access.check_writes(values)
        if present := table.kinds.issuperset(values):
            self._write(table, row, values)
        return present

    def change(self, entity: object, added: Iterable[Component], removed: Iterable[Kind]) -> bool:
        """Move an entity to the table with `added` and without `removed`."""
        table, row = self._find(entity)
        if table is None or table.ordered or Scenery in table.kinds:
            return False
        values = self._access.values(added, 1)
        self._access.check_writes((*values, *removed))
        if not table.kinds.issuperset(removed):
            return False
        self._storage.begin_change()
        target, new_row = self._storage.table(table.kinds.union(values).difference(removed)), row
        if target is not table:
            new_row = self._push(target, table.all_ids.item(row))
            target.copy_row(new_row, table, row)
            self._pop(table, row)
        self._write(target, new_row, values)
        return True

    def despawn(self, entity: object) -> bool:
        table, row = self._find(entity)
        if table is None or table.ordered or Scenery in table.kinds or self._storage.has_children:
            return False
        self._storage.begin_change()
        self._entities.release_one(table.all_ids.item(row))
        self._pop(table, row)
        return True

    def _find(self, entity: object) -> tuple[Table | None, int]:
        if type(entity) in _ID_TYPES and not self._access.read_tracer:
            entities = self._entities
            if slot := entities.slot_of(int(entity)):  # type: ignore[call-overload]
                return self._storage.numbered[entities.table.item(slot)], entities.row.item(slot)
        return None, 0

    def _push(self, table: Table, entity: int) -> int:
        row = table.count
        table.resize(row + 1)
        table.all_ids[row] = entity
        self._entities.place_one(entity, table.number, row)
        return row

    def _pop(self, table: Table, row: int) -> None:
        last = table.count - 1
        if row != last:
            table.copy_row(row, table, last)
            self._entities.place_one(table.all_ids.item(row), table.number, row)
        table.resize(last)

    def _write(self, table: Table, row: int, values: Values) -> None:
        for kind, records in values.items():
            if size := records.itemsize:
                table.column_bytes[kind][row * size : (row + 1) * size] = records.tobytes()
