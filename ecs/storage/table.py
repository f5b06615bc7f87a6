"""An archetype table: the entities that have one set of components, as one array a component.

A table of match members is *ordered*: its rows are sorted by (match, serial). A match's rows are
then adjacent, and in the same order in every world. Other tables fill a hole from their end.
"""

from collections.abc import Iterable

import numpy as np

from ecs.schema.component import Kind, fields_of
from ecs.schema.fields import Array
from ecs.schema.identity import Entity, Member
from ecs.storage.entities import as_run, grown


def member_keys(match: Array, serial: Array) -> Array:
    """Combine match rows and serials into integers that sort as an ordered table does."""
    keys: Array = (match.astype(np.int64) << 32) + serial
    return keys


def opaque(kind: Kind) -> np.dtype[np.void]:
    """Return the type of a record as plain bytes, which numpy copies faster than it does fields."""
    return np.dtype((np.void, kind.dtype.itemsize))


def _fill(column: Array, record: Array) -> None:
    """Repeat a record by doubling, as numpy would call `memmove` for each row."""
    done = min(len(column), 256)
    column[:done] = record
    while done < len(column):
        more = min(done, len(column) - done)
        column[done : done + more] = column[:more]
        done += more


class Table:
    """Rows `0..count` of every column are in use. A tag is in `kinds` but has no column."""

    def __init__(self, number: int, kinds: frozenset[Kind]) -> None:
        self.number = number
        self.kinds = kinds
        by_name = sorted(kinds, key=lambda kind: kind.__name__)
        self.name = "+".join(kind.__name__ for kind in by_name if kind is not Entity)
        self.columns: dict[Kind, Array] = {
            kind: np.empty(0, kind.dtype) for kind in by_name if fields_of(kind)
        }
        self.ordered = Member in kinds
        self.count = 0
        self._arrays: dict[tuple[Kind, bool, tuple[int, ...]], dict[str, Array]] = {}
        self._bytes: list[memoryview] = []
        self._reserve(0)

    def _reserve(self, count: int) -> None:
        for kind, column in self.columns.items():
            self.columns[kind] = grown(column, self.count, count)
        self.all_ids = self.columns[Entity]["id"]
        self._opaque = {kind: column.view(opaque(kind)) for kind, column in self.columns.items()}
        self.column_bytes = {
            kind: column.view(np.uint8).data for kind, column in self.columns.items()
        }

    def records(self, kind: Kind) -> Array:
        return self.columns[kind][: self.count]

    @property
    def ids(self) -> Array:
        return self.all_ids[: self.count]

    def bytes_in_use(self) -> list[memoryview]:
        """Return the rows of each column as writable bytes."""
        if not self._bytes:
            self._bytes = [
                column_bytes[: self.count * kind.dtype.itemsize]
                for kind, column_bytes in self.column_bytes.items()
            ]
        return self._bytes

    def keys(self) -> Array:
        members = self.records(Member)
        return member_keys(members["match"], members["serial"])

    def arrays(self, kind: Kind, writable: bool, shape: tuple[int, ...]) -> dict[str, Array]:
        """Return a view of each field, with the rows folded into `shape`."""
        key = (kind, writable, shape)
        arrays = self._arrays.get(key)
        if arrays is None:
            arrays = self._arrays[key] = {}
            if fields_of(kind):
                records = self.records(kind).reshape(shape)
                records.setflags(write=writable)
                arrays.update((name, records[name]) for name in fields_of(kind))
        return arrays

    def resize(self, count: int) -> None:
        """Change the number of rows in use. New rows hold anything until they are written."""
        if count != self.count:
            if count > len(self.all_ids):
                self._reserve(count)
            self.count = count
            self._arrays, self._bytes = {}, []

    def write(self, kind: Kind, rows: Array | slice, records: Array) -> None:
        if not fields_of(kind):
            return
        column, given = self._opaque[kind], records.view(opaque(kind))
        if len(given) == 1 and isinstance(rows, slice):
            _fill(column[rows], given)
        else:
            column[rows] = given

    def copy_rows(self, first: int, source: "Table", rows: Array, kinds: Iterable[Kind]) -> None:
        """Copy some columns of another table's rows to the rows from `first` on."""
        run = as_run(rows)
        for kind in kinds:
            theirs, ours = source._opaque[kind], self._opaque[kind][first : first + len(rows)]
            if isinstance(run, slice):
                ours[:] = theirs[run]
            else:
                theirs.take(rows, out=ours, mode="clip")  # In the default mode, `out` is buffered.

    def copy_row(self, row: int, source: "Table", source_row: int) -> None:
        """Copy a row's components that both tables have."""
        for kind, ours in self.column_bytes.items():
            if theirs := source.column_bytes.get(kind):
                size = kind.dtype.itemsize
                start, source_start = row * size, source_row * size
                ours[start : start + size] = theirs[source_start : source_start + size]

    def remove(self, rows: Array) -> Array:
        """Take out distinct rows, and return the rows that now hold another entity."""
        count = self.count - len(rows)
        if not count:
            holes = sources = rows[:0]
        elif len(rows) == 1:
            row = rows.item()
            holes = np.arange(row, count if self.ordered else min(row + 1, count))
            sources = np.arange(self.count - len(holes), self.count)
        else:
            first = int(rows.min()) if self.ordered else count
            kept = np.ones(self.count - first, np.bool_)
            kept[rows.compress(rows >= first) - first] = False
            holes = np.arange(first, count) if self.ordered else rows.compress(rows < count)
            sources = kept.nonzero()[0] + first
        self._shift(sources, holes)
        self.resize(count)
        return holes

    def sort(self) -> Array:
        """Put an ordered table back in order, and return the rows that now hold another entity."""
        order = self.keys().argsort(kind="stable")
        moved: Array = (order != np.arange(self.count)).nonzero()[0]
        self._shift(order[moved], moved)
        return moved

    def _shift(self, sources: Array, targets: Array) -> None:
        if len(sources):
            for column in self._opaque.values():
                column[targets] = column.take(sources)
