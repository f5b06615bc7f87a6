"""Change detection: what a watched component is now, against what its system last saw.

Systems write to bare numpy arrays, so no write can be noticed as it happens. Instead, a system that
watches a component ends each run by sending itself an event for each entity that has it. Being an
event, this *memory* rolls back, is exported, saved and summed, and goes when its match closes.
`c/memories.c` makes and compares memories, for column systems and for rules.
"""

from dataclasses import dataclass
from types import GenericAlias
from typing import Annotated, Any, Generic

import numpy as np

from ecs.errors import EcsError
from ecs.extension import ffi, lib
from ecs.schema.component import ComponentT, Kind, fields_of, from_fields
from ecs.schema.event import Event
from ecs.schema.fields import I64, Array, Column, Options
from ecs.schema.identity import Scenery
from ecs.schema.layout import check_layout
from ecs.storage.access import Access
from ecs.storage.storage import Storage
from ecs.storage.table import Table


class Seen(Event):
    """The base class of change detection's memories. Outside matches, `serial` is an id."""

    serial: I64


check_layout(ffi, "ecs_memory", Seen)
_MEMORIES: dict[Kind, type[Seen]] = {}


def seen(kind: Kind) -> type[Seen]:
    """Return the class of the memories of a component. It has `last_x` for each field `x`."""
    if kind in _MEMORIES:
        return _MEMORIES[kind]
    hints: dict[str, Any] = {}
    defaults = {}
    for name, field in fields_of(kind).items():
        hint: Any = GenericAlias(Column, field.dtype.type)
        if field.shape:
            hint = Annotated[hint, field.shape]
        hints[f"last_{name}"], defaults[f"last_{name}"] = hint, Options(field.default)
    memory = type(f"Seen({kind.__name__})", (Seen,), {"__annotations__": hints, **defaults})
    return _MEMORIES.setdefault(kind, memory)


@dataclass(frozen=True)
class Removed(Generic[ComponentT]):
    """Entities that have lost a component, or died with it.

    `world.matches.find(match, serial)` gives the ids of the entities that still live.
    """

    match: Array
    """The row of each entity's match, or -1."""
    serial: Array
    """Each entity's serial; or, outside matches, its id."""
    last: ComponentT
    """The component as the system last saw it."""

    def __len__(self) -> int:
        return len(self.match)


class Memory:
    """What the running system last saw of a component."""

    def __init__(self, storage: Storage, kind: Kind) -> None:
        self._storage, self._kind = storage, kind
        self._watch = ffi.new("ecs_watch *", [*map(storage.kinds.number, (kind, seen(kind)))])

    def _call(self, function: Any, *arguments: object) -> int:
        with self._storage.sealed:
            result: int = function(self._storage.c, self._watch, *arguments)
        self._storage.check(result)
        return result

    def mask(self, table: Table, *, values: bool) -> Array:
        """Tell which rows of a table are new; or, with `values`, new or different."""
        mask = np.zeros(table.count, np.bool_)
        if Scenery not in table.kinds:
            rows = self._storage.c.numbered[table.number], 0, len(mask)
            self._call(lib.ecs_find_changes, *rows, values, ffi.from_buffer("bool[]", mask))
        return mask

    def removed(self) -> Removed[Any]:
        gone = np.empty(self._call(lib.ecs_find_removed, 0, ffi.NULL), seen(self._kind).dtype)
        self._call(lib.ecs_find_removed, 0, ffi.from_buffer(gone))
        gone.setflags(write=False)
        last = {name: gone[f"last_{name}"] for name in fields_of(self._kind)}
        return Removed(gone["match"], gone["serial"], from_fields(self._kind, last))

    def renew(self, ran: Array | None) -> None:
        """Remember the present. `ran` is from `where_to_run`, if the system has conditions."""
        from_closed = ffi.NULL if ran is None else ffi.from_buffer("bool[]", np.roll(ran, 2))
        self._call(lib.ecs_remember, from_closed)


def recall(access: Access, kind: Kind) -> Memory:
    """Return what the running system last saw of a component that it watches."""
    if seen(kind) not in (access.writes or ()):
        raise EcsError(
            f"only a system that watches {kind.__name__} can ask how it has changed; "
            f"declare @system(watches=[{kind.__name__}])"
        )
    return Memory(access.storage, kind)
