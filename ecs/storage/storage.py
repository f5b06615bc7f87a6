"""A world's tables. The C in `c/` makes every change; `Storage` feeds it and words its refusals.

A *structural change* is anything that can move a row: a spawn, despawn, add, remove or restore.
`access` has decided beforehand that the running system may make a change.
"""

from bisect import insort
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, NoReturn, get_args
from weakref import ref

import numpy as np
from numpy.typing import ArrayLike

from ecs.errors import EcsError, EntityError, StructureError
from ecs.extension import ffi, lib
from ecs.schema.component import Component, Kind, check_kinds, fields_of
from ecs.schema.fields import Array
from ecs.schema.identity import Entity, Scenery
from ecs.storage.guards import new_guards
from ecs.storage.ids import LAST_GENERATION, LAST_SERIAL, SLOT_MASK
from ecs.storage.kinds import Kinds
from ecs.storage.table import Table

Values = dict[Kind, Array]
"""Records by component: a single record for all rows, or one for each row."""
Verb = Literal["spawn", "spawn child", "despawn", "add", "remove", "set"]
VERBS: tuple[Verb, ...] = get_args(Verb)
"""The verbs, in the order of their numbers in world.h."""
_SLOT = np.dtype([("id", np.int64), ("table", np.int32), ("row", np.int32)])
_INT64S = ffi.typeof("int64_t[]")


class Command(NamedTuple):
    """One change. For a spawn, `ids` holds each new entity's match, or 0 for none.

    A prefab's queued children follow their root's spawn, depth first. Their parents have no serials
    yet, so their `ChildOf` holds their depth instead.
    """

    verb: Verb
    ids: Array
    values: Values
    serial: int = 0
    """Only a rule's commands have a serial. `ecs_queue_one` in world.h says what it means."""


@dataclass
class SceneryState:
    """Stands for a world's scenery until more is added, or a restore brings other scenery."""

    checksum: int | None = None
    in_snapshot: bool = False
    copy: Any = ffi.NULL
    """The scenery's rows, once a world that has a snapshot among them has moved on."""


def pick(values: Values, places: Array | slice) -> Values:
    """Narrow values to some of their rows."""
    return {kind: each if len(each) == 1 else each[places] for kind, each in values.items()}


def int64s(array: Array) -> Any:
    return ffi.from_buffer(_INT64S, np.ascontiguousarray(array, np.int64))


def check_portable(kinds: Iterable[Kind]) -> None:
    """Refuse ids inside a match, where they would differ from one world to the next."""
    for kind in kinds:
        for field in fields_of(kind).values():
            if field.holds_id:
                raise EcsError(
                    f"{field.label} is an Id, which means nothing in another world; inside a "
                    "match, store Member.serial and look it up with world.matches.find()"
                )


_host_errors: list[BaseException] = []


def _note_error(_class: object, error: BaseException, _traceback: object) -> None:
    _host_errors.append(error)


@ffi.def_extern(onerror=_note_error, error=False)  # type: ignore[untyped-decorator]
def ecs_grow_table(host: Any, table: Any, rows: int) -> bool:
    storage: Storage = ffi.from_handle(host)()
    storage.meet_new_tables()
    if rows:
        storage.numbered[table.number].grow(rows)
    return True


class Storage:
    def __init__(self) -> None:
        self._host = ffi.new_handle(ref(self))  # Weak, so that a world needs no collector to go.
        world = lib.ecs_new_world(lib.ecs_grow_table, self._host)
        if not world:
            raise MemoryError
        self.c = ffi.gc(world, lib.ecs_free_world)
        self.reading, self.holding, self.sealed, self.usage = new_guards()
        self.kinds = Kinds(self.c, self.sealed)
        self.numbered: list[Table] = []
        # Sorted by name, so that no query tells which table was made first.
        self.tables: list[Table] = []
        self._matching: dict[object, list[Table]] = {}
        self.loops: set[object] = set()
        """A token for each query loop that is running. While there is one, no row may move."""
        self.cache: dict[object, Any] = {}
        """Whatever has been worked out from the present rows. A structural change empties it."""
        self.views: list[Component] = []
        self.lent: list[Array] = []
        """The writable arrays of the views. A caller may have kept one apart from its view."""
        self.version = self.c.version
        self.scenery = SceneryState()

    def meet_new_tables(self) -> None:
        for number in range(len(self.numbered), self.c.table_count):
            table = Table(self.c, number, self.kinds.listed)
            for kind in table.kinds:
                self.kinds.claim_name(kind)
            self.numbered.append(table)
            insort(self.tables, table, key=lambda each: each.name)
            self._matching.clear()

    def matching(self, kinds: tuple[Kind, ...], without: tuple[Kind, ...] = ()) -> list[Table]:
        """Return the tables, empty ones too, that have all of `kinds` and none of `without`."""
        tables = self._matching.get((kinds, without))
        if tables is None:
            check_kinds(kinds + without)
            tables = self._matching[kinds, without] = [
                table
                for table in self.tables
                if table.kinds.issuperset(kinds) and table.kinds.isdisjoint(without)
            ]
        return tables

    def filled(self, *kinds: Kind) -> list[Table]:
        """Return the tables that have rows, and all of `kinds`."""
        return [table for table in self.matching(kinds) if table.count]

    def match_count(self) -> int:
        count: int = self.c.match_count
        return count

    def check_unlocked(self) -> None:
        if self.loops:
            raise StructureError(
                "a structural change inside a query loop, or in a system with a run condition, "
                "would move rows that are in use; queue it with world.commands, or make it after "
                "the loop"
            )

    def sync(self) -> None:
        """After a call into C that may have moved rows, void the views if rows did move."""
        if self.version != (version := self.c.version):
            self.version = version
            if self.views or self.cache:
                self.void_views()

    def void_views(self) -> None:
        for view in self.views:
            view.__dict__.clear()
        for array in self.lent:
            array.setflags(write=False)
        self.views.clear()
        self.lent.clear()
        self.cache.clear()

    def encode(self, verb: Verb, count: int, ids: Array | None, values: Values) -> tuple[Any, ...]:
        """Return an `ecs_command`, and then the buffers that must live as long as it does."""
        given = [
            (
                self.kinds.number(kind),
                len(each) != 1,
                ffi.from_buffer(each) if each.itemsize else ffi.NULL,
            )
            for kind, each in values.items()
        ]
        listed, entities = ffi.new("ecs_value[]", given), ffi.NULL if ids is None else int64s(ids)
        fields = [VERBS.index(verb), len(given), int(count), entities, listed]
        return ffi.new("ecs_command *", fields), given, listed, entities

    def apply(self, verb: Verb, ids: Array, values: Values) -> None:
        """Despawn, add, remove or set at once."""
        self._apply(self.encode(verb, len(ids), ids, values), ffi.NULL)

    def spawn(self, count: int, values: Values, match_ids: Array | None = None) -> Array:
        """Spawn outside matches, or else one entity in each of `match_ids`."""
        ids, encoded = np.empty(count, np.int64), self.encode("spawn", count, match_ids, values)
        self._apply(encoded, ffi.from_buffer(_INT64S, ids), adds_scenery=Scenery in values)
        return ids

    def open_matches(self, seeds: Array, values: Values) -> Array:
        """Open a match for each of some U64s, with the values on its own entity. Return the ids."""
        ids, encoded = (
            np.empty(len(seeds), np.int64),
            self.encode("spawn", len(seeds), None, values),
        )
        words = ffi.from_buffer("uint64_t[]", np.ascontiguousarray(seeds))
        with self.sealed:
            self.check_unlocked()
            try:
                self.check(lib.ecs_open_matches(self.c, encoded[0], words, int64s(ids)))
            finally:
                self.sync()
        return ids

    def retire_scenery(self) -> None:
        """Call this before the scenery changes, so that each snapshot keeps its own scenery."""
        if self.scenery.in_snapshot and not self.scenery.copy:
            copy = ffi.from_buffer(np.empty(lib.ecs_copy_scenery(self.c, ffi.NULL), np.uint8))
            lib.ecs_copy_scenery(self.c, copy)
            self.scenery.copy = copy
        self.scenery = SceneryState()

    def _apply(self, encoded: tuple[Any, ...], spawned: Any, *, adds_scenery: bool = False) -> None:
        with self.sealed:
            if encoded[0].verb != lib.ECS_SET:
                self.check_unlocked()
            if adds_scenery:
                self.retire_scenery()
            try:
                self.check(lib.ecs_apply(self.c, encoded[0], spawned))
            finally:
                self.sync()

    def alive(self, ids: Array) -> Array:
        living = np.empty(ids.shape, np.bool_)
        with self.reading:
            lib.ecs_which_alive(self.c, int64s(ids), ids.size, ffi.from_buffer("bool[]", living))
        return living

    def table_numbers(self, ids: Array) -> Array:
        """Return the number of each entity's table, refusing any that is not alive."""
        numbers = np.empty(len(ids), np.int32)
        out = ffi.from_buffer("int32_t[]", numbers)
        with self.reading:
            self.check(lib.ecs_tables_of(self.c, int64s(ids), len(ids), out))
        return numbers

    def has(self, ids: Array, kind: Kind) -> Array:
        numbers = self.table_numbers(ids)
        return np.array([kind in table.kinds for table in self.numbered], np.bool_).take(numbers)

    def read(self, ids: Array, kind: Kind) -> Array:
        """Copy a component of some entities, in the order of the ids."""
        records = np.empty(len(ids), kind.dtype)
        out = ffi.from_buffer(records) if records.itemsize else ffi.NULL
        number = self.kinds.numbers.get(kind, -1)
        with self.reading:
            self.check(lib.ecs_read(self.c, int64s(ids), len(ids), number, out), kind)
        return records

    def addresses(self, ids: Array) -> tuple[Array, Array]:
        """Return the match row and serial of living ids; or, outside matches, -1 and the id."""
        matches, serials = np.empty((2, len(ids)), np.int64)
        with self.reading:
            self.check(
                lib.ecs_addresses(self.c, int64s(ids), len(ids), int64s(matches), int64s(serials))
            )
        return matches, serials

    def find(self, rows: ArrayLike, serials: ArrayLike) -> Array:
        match, serial = np.broadcast_arrays(
            np.asarray(rows, np.int64), np.asarray(serials, np.int64)
        )
        ids = np.empty(match.shape, np.int64)
        with self.reading:
            lib.ecs_find_all(
                self.c, int64s(match), int64s(serial), ids.size, ffi.from_buffer(_INT64S, ids)
            )
        return ids

    def index(self) -> tuple[Array, Array, int]:
        """Return copies of the slots and of the free list, and the generation."""
        c = self.c
        slots = np.frombuffer(ffi.buffer(c.slots, c.slot_count * _SLOT.itemsize)[:], _SLOT)
        return (
            slots,
            np.frombuffer(ffi.buffer(c.free_slots, 4 * c.free_count)[:], np.uint32),
            c.generation,
        )

    def load_ids(self, ids: Array, free: Array, generation: int) -> None:
        """Give a new world the ids and free slots of a saved one."""
        slots = ffi.from_buffer("uint32_t[]", np.array(free, np.uint32))
        self.check(
            lib.ecs_load_ids(self.c, int64s(ids.copy()), len(ids), slots, len(free), generation)
        )

    def load_rows(self, values: Values) -> None:
        """Fill a table from a file. `values` has `Entity`, with ids from `load_ids`."""
        ids = values[Entity]["id"]
        encoded = self.encode("spawn", len(ids), None, values)
        self.check(lib.ecs_load_rows(self.c, encoded[0], int64s(ids)))
        self.sync()

    def check(self, status: int, kind: Kind | None = None) -> None:
        if status < 0:
            self.refuse(status, kind)

    def refuse(self, status: int, kind: Kind | None = None) -> NoReturn:
        """Raise the error for a status. `kind` is to blame if C has no number for the class."""
        self.meet_new_tables()
        entity = self.c.fault_id
        if status in (lib.ECS_LACKS_KIND, lib.ECS_ID_IN_MATCH):
            kind = kind or self.kinds.listed[self.c.fault_kind]
            check_portable([kind] if status == lib.ECS_ID_IN_MATCH else [])
            table = self.numbered[lib.ecs_table_of(self.c, entity)]
            raise EntityError(
                f"entity {entity} has no {kind.__name__} (it has: {table.name or 'nothing'}); "
                "add it, or filter with world.has()"
            )
        if status in _REFUSALS:
            raise EntityError(_REFUSALS[status].format(entity))
        raise _host_errors.pop() if status == lib.ECS_HOST_FAILED else MemoryError()


_REFUSALS = {
    lib.ECS_NO_IDS_LEFT: f"this world has run out of ids: it holds {SLOT_MASK:,} entities at once, "
    f"and reuses slots in {LAST_GENERATION:,} spawns; move to a new world",
    lib.ECS_NO_SERIALS_LEFT: f"a match has used its {LAST_SERIAL:,} serials; open a new one",
    lib.ECS_UNKNOWN_ID: "id {} was never given out by this world, or was given out after the "
    "snapshot that has been restored; use an id that this world's spawn() returned",
    lib.ECS_DEAD_ID: "entity {} has been despawned; filter with ids[world.alive(ids)]",
    lib.ECS_REPEATED_ID: "entity {} is named twice; pass np.unique(ids)",
    lib.ECS_IS_SCENERY: "entity {} is scenery, which never changes; spawn it in a match instead",
}
