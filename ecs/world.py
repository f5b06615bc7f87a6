"""The world: the public face of all state, with the verbs that change it."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn, TypeVar, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs.errors import EcsError
from ecs.extension import ffi, lib, read_one
from ecs.matches.commands import Commands
from ecs.matches.hierarchy import Hierarchy
from ecs.matches.matches import Matches
from ecs.matches.resources import add_constant, find_resource
from ecs.queries.changes import Removed, recall
from ecs.queries.per_match import PerMatchViews
from ecs.queries.query import Query
from ecs.queries.views import A, Ask, B, C, D, E, F
from ecs.schema.component import (
    Component,
    ComponentT,
    Kind,
    check_kinds,
    from_records,
    to_records,
)
from ecs.schema.event import CLOSED, NO_MATCH, Event, EventT
from ecs.schema.fields import extremes
from ecs.state import BaseWorld
from ecs.storage.changes import Changes
from ecs.storage.checksum import world_checksum
from ecs.storage.ids import LAST_ID, ONE_ID, as_ids, is_single
from ecs.storage.inspection import TableInfo, by_name, describe
from ecs.storage.snapshot import Snapshot, restore_snapshot, take_snapshot
from ecs.storage.storage import check_portable
from ecs.storage.validate import validate_index, validate_matches

Kinds = Iterable[Kind]
T = TypeVar("T")


class World(BaseWorld):
    """Entities and their components, stored by archetype.

    A method that takes `ids` takes one id or an array of them, in any tables. A component given
    with ids holds one value for all the entities, or one for each.
    """

    def __init__(self) -> None:
        super().__init__()
        state = self._state
        self._storage = storage = state.storage
        self._access = access = state.access
        self._events = state.events
        self._c, self._changes = state.c, Changes(access)
        self._address = int(ffi.cast("uintptr_t", state.c))
        self._numbers = storage.kinds.numbers
        self._reading, self._usage = storage.reading, storage.usage
        self._queries: dict[object, Query[Any]] = {}
        self.matches = Matches(state)
        self.commands = Commands(state)
        self.hierarchy = Hierarchy(state)
        self.per_match = PerMatchViews(storage, access, single=True)
        """Views of the one entity in each match that has these components: shape (matches,)."""
        self.grid = PerMatchViews(storage, access, single=False)
        """Views of the n entities in each match that have these components: (matches, n)."""

    def __len__(self) -> int:
        return sum(table.count for table in self._storage.tables)

    def __bool__(self) -> bool:
        return True

    def __reduce__(self) -> NoReturn:
        # A copy's cached views would no longer share memory with its columns.
        raise EcsError("a world cannot be copied; use world.snapshot() or world.matches.export()")

    def spawn(self, *components: Component, match: int | None = None) -> int:
        """Create an entity and return its id."""
        return self._changes.spawn(components, match)

    def spawn_batch(
        self, count: int, *components: Component, match: ArrayLike | None = None
    ) -> NDArray[np.int64]:
        """Create entities and return their ids. `match` is one match's id, or one for each."""
        return self._changes.spawn_batch(count, components, match)

    def despawn(self, ids: ArrayLike) -> None:
        """Destroy entities and their descendants. Their ids are not given out again."""
        self._changes.change("despawn", ids)

    def add(self, ids: ArrayLike, *components: Component) -> None:
        """Give entities components, replacing any of the same class."""
        self._changes.change("add", ids, components)

    def remove(self, ids: ArrayLike, *kinds: Kind) -> None:
        """Take components away from entities, which must all have them."""
        self._changes.change("remove", ids, kinds)

    def set(self, ids: ArrayLike, *components: Component) -> None:
        """Replace components that entities have. A field that is not named takes its default."""
        self._changes.change("set", ids, components)

    def get(self, ids: ArrayLike, kind: type[ComponentT]) -> ComponentT:
        """Return a read-only copy of a component, in the order of the ids."""
        if type(ids) in ONE_ID and type(kind) is type and not self._access.read_tracer:
            one = read_one(self._address, ids, kind, self._numbers, self._usage)
            if one is not None:
                return one
        flat = as_ids(ids)
        check_kinds([kind])
        with self._reading:
            records = self._storage.read(flat, kind)
            self._access.note_entities(flat, [kind])
            if is_single(ids):
                one = read_one(self._address, flat[0], kind, self._numbers, self._usage)
                return cast("ComponentT", one)
        records.setflags(write=False)
        return from_records(kind, records)

    @overload
    def alive(self, ids: int) -> bool: ...
    @overload
    def alive(self, ids: ArrayLike) -> NDArray[np.bool_]: ...

    def alive(self, ids: ArrayLike) -> bool | NDArray[np.bool_]:
        """Tell which ids name a living entity."""
        entity: Any = ids
        if type(ids) in ONE_ID and 0 < entity <= LAST_ID:
            with self._reading:
                return lib.ecs_alive(self._c, entity)  # type: ignore[no-any-return]
        living = self._storage.alive(as_ids(ids))
        return bool(living) if is_single(ids) else living

    @overload
    def has(self, ids: int, kind: Kind) -> bool: ...
    @overload
    def has(self, ids: ArrayLike, kind: Kind) -> NDArray[np.bool_]: ...

    def has(self, ids: ArrayLike, kind: Kind) -> bool | NDArray[np.bool_]:
        """Tell which living entities have a component."""
        entity: Any = ids
        if (
            isinstance(kind, type)
            and issubclass(kind, Component)
            and type(ids) in ONE_ID
            and 0 < entity <= LAST_ID
        ):
            with self._reading:
                number = lib.ecs_table_of(self._c, entity)
            if number >= 0:
                return kind in self._storage.numbered[number].kinds
        check_kinds([kind])
        has = self._storage.has(as_ids(ids), kind)
        return bool(has) if is_single(ids) else has

    # fmt: off
    @overload
    def query(self, a: Ask[A], /, *,
              without: Kinds = (), any_of: Kinds = ()) -> Query[tuple[A]]: ...
    @overload
    def query(self, a: Ask[A], b: Ask[B], /, *,
              without: Kinds = (), any_of: Kinds = ()) -> Query[tuple[A, B]]: ...
    @overload
    def query(self, a: Ask[A], b: Ask[B], c: Ask[C], /, *,
              without: Kinds = (), any_of: Kinds = ()) -> Query[tuple[A, B, C]]: ...
    @overload
    def query(self, a: Ask[A], b: Ask[B], c: Ask[C], d: Ask[D], /, *,
              without: Kinds = (), any_of: Kinds = ()) -> Query[tuple[A, B, C, D]]: ...
    @overload
    def query(self, a: Ask[A], b: Ask[B], c: Ask[C], d: Ask[D], e: Ask[E], /, *,
              without: Kinds = (), any_of: Kinds = ()) -> Query[tuple[A, B, C, D, E]]: ...
    @overload
    def query(self, a: Ask[A], b: Ask[B], c: Ask[C], d: Ask[D], e: Ask[E], f: Ask[F], /, *,
              without: Kinds = (), any_of: Kinds = ()) -> Query[tuple[A, B, C, D, E, F]]: ...
    @overload
    def query(self, *kinds: Ask[Any],
              without: Kinds = (), any_of: Kinds = ()) -> Query[tuple[Any, ...]]: ...
    # fmt: on

    def query(self, *kinds: Ask[Any], without: Kinds = (), any_of: Kinds = ()) -> Query[Any]:
        """Return the cached query for entities with `kinds`, one of `any_of` and none of `without`.

        A structural change voids the query's views, and is refused inside a loop over them.

            for pos, vel in world.query(Position, Velocity, without=[Frozen]):
                pos.xyz += vel.xyz * 0.025
        """
        try:
            key = (kinds, tuple(without), tuple(any_of))
        except TypeError:
            name, given = (
                ("any_of", any_of) if isinstance(without, Iterable) else ("without", without)
            )
            shown = getattr(given, "__name__", given)
            raise EcsError(f"{name}= takes a list; write {name}=[{shown}]") from None
        try:
            return self._queries[key]
        except (KeyError, TypeError):  # Query() says what is wrong with an unhashable argument.
            pass
        self._queries[key] = Query(self._storage, self._access, *key)
        return self._queries[key]

    def emit(self, event: Event) -> None:
        """Send one event, or one for each row of its fields."""
        if not isinstance(event, Event):
            raise EcsError(f"emit() takes a value of an Event subclass, but got {event!r}")
        kind, records = type(event), to_records(event)
        self._access.check_writes([kind])
        with self._storage.holding:
            if len(records):
                (lowest, highest), matches = extremes(records["match"]), len(self.matches)
                if lowest < (CLOSED if kind.outlives_match else NO_MATCH) or highest >= matches:
                    raise EcsError(
                        f"{kind.__name__}.match must be the row of one of the {matches} "
                        "open matches, or -1; world.matches.rows() turns ids into rows"
                    )
                if highest > NO_MATCH:
                    check_portable([kind])
                self._events.add(kind, records)

    def events(self, kind: type[EventT], *, closed: bool = False) -> EventT:
        """Return the events that the running system has not seen, or else the last tick's.

        A system gets the events that have outlived their match only with `closed`.
        """
        if not (isinstance(kind, type) and issubclass(kind, Event)):
            raise EcsError(f"events() takes an Event subclass, but got {kind!r}")
        events = self._events.read(kind, closed)
        if self._access.read_tracer:
            self._access.read_tracer(kind, [kind], len(events))
        return events

    def removed(self, kind: type[ComponentT]) -> Removed[ComponentT]:
        """Return the entities that lost a component, or died with it, since the system last ran."""
        check_kinds([kind])
        return recall(self._access, kind).removed()

    def add_resource(self, value: Component) -> None:
        """Give the world a constant resource. No match may be open."""
        add_constant(self._storage, self.matches, value)

    def resource(self, kind: type[ComponentT]) -> ComponentT:
        """Return the constant of this class, or else a view of each match's own: (matches,)."""
        return find_resource(self._storage, self._access, self.per_match, kind)

    def tables(self) -> list[TableInfo]:
        """List the tables by name, with their rows and memory. An empty table holds memory too."""
        return [describe(table) for table in self._storage.tables]

    def components(self, entity: int) -> list[Component]:
        """Return a read-only copy of each component of one entity, by name."""
        if not is_single(entity):
            raise EcsError("components() takes one id; for several, use world.get()")
        table = self._storage.numbered[self._storage.table_numbers(as_ids(entity)).item()]
        return [self.get(entity, kind) for kind in by_name(table)]

    def derived(self, build: Callable[["World"], T]) -> T:
        """Return `build(world)`, worked out once and kept until the next structural change.

        Use it for an index over rows. No snapshot holds the result, so it must hold no state.
        """
        cache = self._storage.cache
        if build not in cache:
            cache[build] = build(self)
        value: T = cache[build]
        return value

    def flush(self) -> None:
        """Apply the queued commands now, in order. A schedule does this at the end of each tick."""
        self._state.flush()

    def snapshot(self, into: Snapshot | None = None) -> Snapshot:
        """Copy everything that decides the future. `into` is an old snapshot to overwrite."""
        with self._storage.holding:
            self._access.check_settled("take a snapshot")
            return self._state.timer("snapshot", take_snapshot, self._storage, into)

    def restore(self, snapshot: Snapshot) -> None:
        """Go to a snapshot, any number of times. Ids given out since the snapshot are void."""
        with self._storage.holding:
            self._storage.check_unlocked()
            self._access.check_between_ticks("restore a snapshot")
            self._state.timer("restore", restore_snapshot, self._storage, snapshot)

    def checksum(self) -> int:
        """Return 64 bits that cover all of the world's state. It reads every row of scenery."""
        return self._state.timer("checksum", world_checksum, self._storage)

    def validate(self) -> None:
        """Check the engine's invariants, and raise `EcsError` naming the first that is broken."""
        with self._reading:
            validate_index(self._storage)
            validate_matches(self._storage, self._events)
