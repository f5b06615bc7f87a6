"""Read-only reports on a world, for profilers and inspectors."""

from typing import NamedTuple

from ecs.schema.component import Kind
from ecs.storage.table import Table


class TableInfo(NamedTuple):
    """One archetype table at one moment."""

    name: str
    kinds: tuple[Kind, ...]
    """The table's components in order of name, with tags and `Entity`."""
    rows: int
    bytes_used: int
    bytes_held: int
    """`bytes_used`, and the room that is kept for more rows."""


def by_name(table: Table) -> tuple[Kind, ...]:
    return tuple(sorted(table.kinds, key=lambda kind: kind.__name__))


def describe(table: Table) -> TableInfo:
    used = table.count * sum(column.itemsize for column in table.columns.values())
    held = sum(column.nbytes for column in table.columns.values())
    return TableInfo(table.name, by_name(table), table.count, used, held)
