"""The world: the public face of all state, with the verbs that change it."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs.errors import EcsError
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
    fields_of,
    from_fields,
    to_records,
)
from ecs.schema.event import CLOSED, NO_MATCH, Event, EventT
from ecs.schema.fields import extremes
from ecs.state import BaseWorld
from ecs.storage.access import check_distinct, check_portable, check_present, match_for_each
from ecs.storage.checksum import world_checksum
from ecs.storage.entities import as_ids, is_single
from ecs.storage.events import Batch
from ecs.storage.inspection import TableInfo, by_name, describe
from ecs.storage.single import Single
from ecs.storage.snapshot import Snapshot
from ecs.storage.validate import validate_index, validate_matches

Kinds = Iterable[Kind]
T = TypeVar("T")


class World(BaseWorld):
    """Entities and their components, stored by archetype.

    A method that takes `ids` takes one id or an array of them, in any tables. A component given
    with them holds one value for all, or one for each.
    """

    def __init__(self) -> None:
        super().__init__()
        state = self._state
        self._storage = storage = state.storage
        self._access = access = state.access
        self._events = state.events
        self._single = Single(storage, access)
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
        if match is None:
            return self._single.spawn(components)
        return int(self.spawn_batch(1, *components, match=match).item())

    def spawn_batch(
        self, count: int, *components: Component, match: ArrayLike | None = None
    ) -> NDArray[np.int64]:
        """Create entities and return their ids. `match` is one match's id, or one for each."""
        values = self._access.values(components, count)
        if match is None:
            return self._storage.spawn(count, values)
        check_portable(values)
        return self._state.spawn_in(match_for_each(match, count), values)

    def despawn(self, ids: ArrayLike) -> None:
        """Destroy entities and their descendants. Their ids are not given out again."""
        if self._single.despawn(ids):
            return
        flat = as_ids(ids)
        check_distinct(flat)
        self._state.despawn(self._access.targets(flat))

    def add(self, ids: ArrayLike, *components: Component) -> None:
        """Give entities components, replacing any of the same class."""
        if self._single.change(ids, components, ()):
            return
        flat = as_ids(ids)
        check_distinct(flat)
        values = self._access.values(components, len(flat))
        self._access.check_writes(values)
        self._storage.change(self._access.targets(flat, values), values, frozenset())

    def remove(self, ids: ArrayLike, *kinds: Kind) -> None:
        """Take components away from entities, which must all have them."""
        if self._single.change(ids, (), kinds):
            return
        flat = as_ids(ids)
        check_distinct(flat)
        self._access.check_writes(kinds)
        groups = self._access.targets(flat)
        check_present(groups, kinds)
        self._storage.change(groups, {}, frozenset(kinds))

    def set(self, ids: ArrayLike, *components: Component) -> None:
        """Replace components that entities have. A field that is not named takes its default."""
        if self._single.set(ids, components):
            return
        flat = as_ids(ids)
        check_distinct(flat)
        values = self._access.values(components, len(flat))
        self._access.check_writes(values)
        groups = self._access.targets(flat)
        check_present(groups, values)
        self._storage.write(groups, values)

    def get(self, ids: ArrayLike, kind: type[ComponentT]) -> ComponentT:
        """Return a read-only copy of a component, in the order of the ids."""
        if (found := self._single.get(ids, kind)) is not None:
            return found
        flat = as_ids(ids)
        check_kinds([kind])
        groups = self._storage.groups(flat)
        check_present(groups, [kind])
        if self._access.read_tracer:
            for group in groups:
                self._access.read_tracer(group.table, [kind], len(group.rows))
        if not fields_of(kind):
            return kind()
        records = self._storage.read(groups, kind, len(flat))
        records.setflags(write=False)
        rows = 0 if is_single(ids) else slice(None)
        return from_fields(kind, {name: records[name][rows] for name in fields_of(kind)})

    @overload
    def alive(self, ids: int) -> bool: ...
    @overload
    def alive(self, ids: ArrayLike) -> NDArray[np.bool_]: ...

    def alive(self, ids: ArrayLike) -> bool | NDArray[np.bool_]:
        """Tell which ids name a living entity."""
        flat, entities = as_ids(ids), self._storage.entities
        return entities.slot_of(flat.item()) > 0 if is_single(ids) else entities.alive(flat)

    @overload
    def has(self, ids: int, kind: Kind) -> bool: ...
    @overload
    def has(self, ids: ArrayLike, kind: Kind) -> NDArray[np.bool_]: ...

    def has(self, ids: ArrayLike, kind: Kind) -> bool | NDArray[np.bool_]:
        """Tell which living entities have a component."""
        check_kinds([kind])
        numbers, _ = self._storage.entities.locate(as_ids(ids))
        tables = self._storage.numbered
        if is_single(ids):
            return kind in tables[numbers.item()].kinds
        return np.array([kind in table.kinds for table in tables], np.bool_).take(numbers)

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

        Its views are void after the next structural change, and none is allowed inside its loop.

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
        if len(records):
            (lowest, highest), matches = extremes(records["match"]), len(self.matches)
            if lowest < (CLOSED if kind.outlives_match else NO_MATCH) or highest >= matches:
                raise EcsError(
                    f"{kind.__name__}.match must be the row of one of the {matches} "
                    "open matches, or -1; world.matches.rows() turns ids into rows"
                )
            if highest > NO_MATCH:
                check_portable([kind])
            self._storage.register([kind])
            self._events.add(kind, Batch(self._events.place, records))

    def events(self, kind: type[EventT], *, closed: bool = False) -> EventT:
        """Return the events that the running system has not seen, or else the last tick's.

        A system gets those that have outlived their match only if it asks for `closed` ones.
        """
        if not (isinstance(kind, type) and issubclass(kind, Event)):
            raise EcsError(f"events() takes an Event subclass, but got {kind!r}")
        events = self._events.read(kind, closed)
        if self._access.read_tracer:
            self._access.read_tracer(kind, [kind], len(events))
        return events

    def removed(self, kind: type[ComponentT]) -> Removed[ComponentT]:
        """Return who has lost a component, or died with it, since the watching system last ran."""
        check_kinds([kind])
        return recall(self._access, kind).removed()

    def add_resource(self, value: Component) -> None:
        """Give the world a constant resource. No match may be open."""
        add_constant(self._storage, self.matches, value)

    def resource(self, kind: type[ComponentT]) -> ComponentT:
        """Return the constant of this class, or else a view of each match's own: (matches,)."""
        return find_resource(self._storage, self._access, self.per_match, kind)

    def tables(self) -> list[TableInfo]:
        """List the tables by name, with their rows and memory. Empty ones hold memory too."""
        return [describe(table) for table in self._storage.tables]

    def components(self, entity: int) -> list[Component]:
        """Return a read-only copy of each component of one entity, by name."""
        if not is_single(entity):
            raise EcsError("components() takes one id; for several, use world.get()")
        (group,) = self._storage.groups(as_ids(entity))
        return [self.get(entity, kind) for kind in by_name(group.table)]

    def derived(self, build: Callable[["World"], T]) -> T:
        """Return `build(world)`, worked out once and kept until the next structural change.

        It is for indexes over rows. Nothing in it may decide the future: no snapshot holds it.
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
        self._access.check_between_ticks("take a snapshot")
        return self._state.timer("snapshot", self._state.snapshot, into)

    def restore(self, snapshot: Snapshot) -> None:
        """Go to a snapshot, any number of times. Ids that were given out after it are void."""
        self._access.check_between_ticks("restore a snapshot")
        self._state.timer("restore", self._state.restore, snapshot)

    def checksum(self) -> int:
        """Return 64 bits that cover all that a snapshot does."""
        state = self._state
        return state.timer(
            "checksum", world_checksum, state.storage, state.events.current, state.queue.commands()
        )

    def validate(self) -> None:
        """Check the engine's invariants, and raise `EcsError` naming the first that is broken."""
        validate_index(self._storage)
        validate_matches(self._storage, self._events.current)
