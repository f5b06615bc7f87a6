"""`OneMatch`: what a rule can ask of its match. These bodies are what the interpreter runs."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar, overload

import numpy as np

from ecs.errors import EcsError, StructureError
from ecs.extension import lib
from ecs.matches.chance import roll
from ecs.matches.prefab import Prefab
from ecs.rules import commands, watches
from ecs.rules.faults import Fault
from ecs.rules.runtime import admit, call_native, runtime_of
from ecs.rules.types.definitions import BOOL, INT
from ecs.rules.values import View, Whereabouts, bytes_of, kind_of, view_class
from ecs.schema.component import Component, Kind, fields_of, from_records, to_records
from ecs.schema.event import Event
from ecs.schema.identity import Constant, Entity, Level, Match, Member, Scenery
from ecs.schema.order import Order
from ecs.state import state_of
from ecs.storage.table import Table
from ecs.world import World

A = TypeVar("A", bound=Component)
B = TypeVar("B", bound=Component)
C = TypeVar("C", bound=Component)
D = TypeVar("D", bound=Component)
E = TypeVar("E", bound=Component)
F = TypeVar("F", bound=Component)
EventT = TypeVar("EventT", bound=Event)
Kinds = Iterable[Kind]
_LOW_63_BITS, _LOW_64_BITS = 2**63 - 1, 2**64 - 1


class _Row(NamedTuple):
    table: Table
    row: int


class Rows:
    """Where every entity is, while one rule is interpreted. Each component has one view, so that
    `is` tells whether two belong to the same entity."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._storage = state_of(world).storage
        self._version = self._storage.c.version
        self._views: dict[tuple[Table, int, Kind], View] = {}
        self._found: dict[object, dict[int, dict[int, _Row]]] = {}
        self._events: dict[Kind, dict[int, list[View]]] = {}

    def by_match(
        self, kinds: tuple[Kind, ...], without: tuple[Kind, ...] = ()
    ) -> dict[int, dict[int, _Row]]:
        """Return the members that have some components, by match row and then in serial order."""
        if self._version != self._storage.c.version:
            raise StructureError("entities have come or gone; call OneMatch.of() again")
        if (kinds, without) not in self._found:
            entities: list[tuple[int, int, _Row]] = []
            for table in self._storage.matching(kinds, without):
                places = table.records(Member).tolist() if table.ordered else []
                entities += [(m, serial, _Row(table, n)) for n, (m, serial) in enumerate(places)]
            found = self._found[kinds, without] = defaultdict(dict)
            for match, serial, row in sorted(entities, key=lambda each: each[:2]):
                found[match][serial] = row
        return self._found[kinds, without]

    def scenery(self, kinds: tuple[Kind, ...], serial: int | None = None) -> _Row | None:
        """Find the scenery that has some components and a serial; with no serial, the first."""
        for table in self._storage.filled(Scenery, *kinds):
            serials = table.records(Scenery)["serial"]
            row = 0 if serial is None else bisect_left(serials, serial, key=int)
            if row < len(serials) and serial in (None, serials.item(row)):
                return _Row(table, row)
        return None

    def views(self, table: Table, row: int, kinds: Iterable[Kind]) -> tuple[Any, ...]:
        return tuple(
            self._views.get((table, row, kind)) or self._view(table, row, kind) for kind in kinds
        )

    def _view(self, table: Table, row: int, kind: Kind) -> View:
        if Scenery in table.kinds:
            where = Whereabouts(None, table.records(Scenery).item(row)[0], scenery=True)
        elif table.ordered:
            where = Whereabouts(*table.records(Member).item(row))
        else:
            where = Whereabouts(None, table.ids.item(row))
        data = table.records(kind)[row : row + 1].view(np.uint8).data if fields_of(kind) else b""
        view = self._views[table, row, kind] = view_class(kind)(data, 0, where)
        return view

    def events(self, kind: type[Event]) -> dict[int, list[View]]:
        if kind not in self._events:
            found = self._events[kind] = defaultdict(list)
            sent = self.world.events(kind)
            data = to_records(sent, len(sent)).tobytes()
            for row, match in enumerate(sent.match.tolist()):
                found[match].append(view_class(kind)(data, row * kind.dtype.itemsize))
        return self._events[kind]


def _names(kinds: Iterable[Kind]) -> str:
    return ", ".join(kind.__name__ for kind in kinds)


def _record(view: Any) -> np.ndarray[Any, Any]:
    kind = kind_of(view)
    return (
        np.frombuffer(bytearray(bytes_of(view)), kind.dtype)
        if fields_of(kind)
        else np.zeros(1, kind.dtype)
    )


class OneMatch:
    """One match, as a rule sees it. The engine makes it; a rule names the class as a type.

    Where a method takes several classes, it gives a tuple of components; for one class, it gives
    that component alone. Only `query` always gives tuples.
    """

    def __init__(self, rows: Rows, row: int) -> None:
        self._rows, self._row = rows, row
        ((self._serial, own),) = rows.by_match((Match,))[row].items()
        self._id: int = own.table.ids.item(own.row)
        self._seed, self._tick, _ = own.table.records(Match).item(own.row)

    @staticmethod
    def of(world: World, row: int = 0) -> "OneMatch":
        """Return the match in a row, so that a view or a test can ask a rule's helpers about it.

        The result is for reading, and lasts until the next tick, or until entities come or go.
        """
        if not 0 <= row < len(world.matches):
            raise EcsError(f"there is no match in row {row}; the world has {len(world.matches)}")
        return OneMatch(Rows(world), row)

    @property
    def tick(self) -> int:
        """How many ticks the match has finished."""
        return int(self._tick)

    @property
    def seed(self) -> int:
        """The low 63 bits of the match's seed, since a rule's integers have a sign."""
        return int(self._seed & _LOW_63_BITS)

    @property
    def serial(self) -> int:
        """The serial of the match's own entity, which holds its settings."""
        return int(self._serial)

    def roll(
        self, purpose: str, seat: int = 0, stamp: int = 0, *, tick: int | None = None
    ) -> float:
        """Return what `ecs.roll` does for this match: from 0 up to, but never, 1.

        With a `tick` of your own, the number stays the same for as long as that does.
        """
        when, who, word = (
            n & _LOW_64_BITS for n in (self._tick if tick is None else tick, seat, stamp)
        )
        return float(roll(self._seed, when, purpose, who, word).item())

    # fmt: off
    @overload
    def query(self, a: type[A], /, *, without: Kinds = ()) -> Sequence[tuple[A]]: ...
    @overload
    def query(self, a: type[A], b: type[B], /, *, without: Kinds = ()) -> Sequence[tuple[A, B]]: ...
    @overload
    def query(self, a: type[A], b: type[B], c: type[C], /, *,
              without: Kinds = ()) -> Sequence[tuple[A, B, C]]: ...
    @overload
    def query(self, a: type[A], b: type[B], c: type[C], d: type[D], /, *,
              without: Kinds = ()) -> Sequence[tuple[A, B, C, D]]: ...
    @overload
    def query(self, a: type[A], b: type[B], c: type[C], d: type[D], e: type[E], /, *,
              without: Kinds = ()) -> Sequence[tuple[A, B, C, D, E]]: ...
    @overload
    def query(self, a: type[A], b: type[B], c: type[C], d: type[D], e: type[E], f: type[F], /, *,
              without: Kinds = ()) -> Sequence[tuple[A, B, C, D, E, F]]: ...
    @overload
    def query(self, *kinds: Kind, without: Kinds = ()) -> Sequence[tuple[Any, ...]]: ...
    # fmt: on

    def query(self, *kinds: Kind, without: Kinds = ()) -> Sequence[tuple[Any, ...]]:
        """Return a tuple of components for each of the match's entities with `kinds`, by serial."""
        found = self._rows.by_match(kinds, tuple(without))[self._row]
        return tuple(self._rows.views(*each, kinds) for each in found.values())

    # fmt: off
    @overload
    def single(self, a: type[A], /) -> A: ...
    @overload
    def single(self, a: type[A], b: type[B], /) -> tuple[A, B]: ...
    @overload
    def single(self, a: type[A], b: type[B], c: type[C], /) -> tuple[A, B, C]: ...
    @overload
    def single(self, a: type[A], b: type[B], c: type[C], d: type[D], /) -> tuple[A, B, C, D]: ...
    @overload
    def single(self, a: type[A], b: type[B], c: type[C],
               d: type[D], e: type[E], /) -> tuple[A, B, C, D, E]: ...
    @overload
    def single(self, a: type[A], b: type[B], c: type[C], d: type[D],
               e: type[E], f: type[F], /) -> tuple[A, B, C, D, E, F]: ...
    @overload
    def single(self, *kinds: Kind) -> Any: ...
    # fmt: on

    def single(self, *kinds: Kind) -> Any:
        """Return the components of the one entity in the match that has them."""
        found = self.query(*kinds)
        if len(found) != 1:
            raise Fault(lib.RULE_NOT_SINGLE, len(found), _names(kinds))
        return found[0] if len(kinds) > 1 else found[0][0]

    # fmt: off
    @overload
    def player(self, seat: int, a: type[A], /) -> A: ...
    @overload
    def player(self, seat: int, a: type[A], b: type[B], /) -> tuple[A, B]: ...
    @overload
    def player(self, seat: int, a: type[A], b: type[B], c: type[C], /) -> tuple[A, B, C]: ...
    @overload
    def player(self, seat: int, a: type[A], b: type[B],
               c: type[C], d: type[D], /) -> tuple[A, B, C, D]: ...
    @overload
    def player(self, seat: int, a: type[A], b: type[B], c: type[C],
               d: type[D], e: type[E], /) -> tuple[A, B, C, D, E]: ...
    @overload
    def player(self, seat: int, a: type[A], b: type[B], c: type[C], d: type[D],
               e: type[E], f: type[F], /) -> tuple[A, B, C, D, E, F]: ...
    @overload
    def player(self, seat: int, /, *kinds: Kind) -> Any: ...
    # fmt: on

    def player(self, seat: int, /, *kinds: Kind) -> Any:
        """Return a seat's components, from the entity at index `seat` in `query(*kinds)`."""
        found = self.query(*kinds)
        if not 0 <= seat < len(found):
            raise Fault(lib.RULE_NO_PLAYER, int(seat), _names(kinds))
        return found[seat] if len(kinds) > 1 else found[seat][0]

    # fmt: off
    @overload
    def get(self, serial: int, a: type[A], /) -> A: ...
    @overload
    def get(self, serial: int, a: type[A], b: type[B], /) -> tuple[A, B]: ...
    @overload
    def get(self, serial: int, a: type[A], b: type[B], c: type[C], /) -> tuple[A, B, C]: ...
    @overload
    def get(self, serial: int, a: type[A], b: type[B],
            c: type[C], d: type[D], /) -> tuple[A, B, C, D]: ...
    @overload
    def get(self, serial: int, a: type[A], b: type[B], c: type[C],
            d: type[D], e: type[E], /) -> tuple[A, B, C, D, E]: ...
    @overload
    def get(self, serial: int, a: type[A], b: type[B], c: type[C], d: type[D],
            e: type[E], f: type[F], /) -> tuple[A, B, C, D, E, F]: ...
    @overload
    def get(self, serial: int, /, *kinds: Kind) -> Any: ...
    # fmt: on

    def get(self, serial: int, /, *kinds: Kind) -> Any:
        """Return components of the entity with a serial, which may be the level's scenery."""
        if (found := self._find(serial, kinds)) is None:
            raise Fault(lib.RULE_MISSING, int(serial), _names(kinds))
        views = self._rows.views(*found, kinds)
        return views if len(kinds) > 1 else views[0]

    def has(self, serial: int, /, *kinds: Kind) -> bool:
        """Tell whether there is an entity with a serial, and it has all of some components."""
        return self._find(serial, kinds) is not None

    def resource(self, kind: type[A], /) -> A:
        """Return the world's constant of this class, or else the one on the match's own entity."""
        found = self._rows.scenery((kind, Constant))
        resource: A = (self._rows.views(*found, [kind]) if found else self.single(kind, Match))[0]
        return resource

    def events(self, kind: type[EventT], /) -> EventT:
        """Return the match's events that this rule has not yet seen, oldest first, to loop over."""
        return tuple(self._rows.events(kind)[self._row])  # type: ignore[return-value]

    def emit(self, event: Event, /) -> None:
        record = _record(event)
        record["match"] = self._row
        admit(record.itemsize)
        self._rows.world.emit(from_records(kind_of(event), record))  # type: ignore[arg-type]

    def send(self, order: Order, /) -> None:
        """In a bot, send an order for its seat, beside the input that it returns. One a tick."""
        record = _record(order)
        record["seat"] = runtime_of(state_of(self._rows.world)).run.seat
        self.emit(view_class(kind_of(order))(record.tobytes()))  # type: ignore[arg-type]

    def spawn(self, *components: Component | Prefab) -> int:
        """Make an entity in the match at the end of the tick, and return its serial.

        A prefab may come first. Its children are spawned too, and the components go on its root.
        """
        return self._queue(commands.SPAWN, self._id, components)

    def despawn(self, serial: int, /) -> None:
        """Destroy an entity and its descendants at the end of the tick, if it is still there."""
        if entity := self._target(serial):
            self._queue(commands.DESPAWN, entity, ())

    def add(self, serial: int, /, *components: Component) -> None:
        """Give an entity components at the end of the tick, replacing any of the same class."""
        if entity := self._target(serial):
            self._queue(commands.ADD, entity, components)

    def remove(self, serial: int, /, *kinds: Kind) -> None:
        """Take components from an entity at the end of the tick, if it has them."""
        if entity := self._target(serial):
            commands.queue(
                state_of(self._rows.world), commands.REMOVE, entity, dict.fromkeys(kinds, b"")
            )

    def added(self, serial: int, kind: Kind, /) -> bool:
        """Tell whether an entity has gained a component since this rule last ran in the match."""
        return bool(call_native(watches.native("added", kind), [(serial, INT)], BOOL))

    def changed(self, serial: int, kind: Kind, /) -> bool:
        """Tell whether an entity's component is new, or differs from what this rule last left."""
        return bool(call_native(watches.native("changed", kind), [(serial, INT)], BOOL))

    def removed(self, kind: type[A], /) -> Sequence[tuple[int, A]]:
        """Return the serial and last value for each entity that has lost a component, or died."""
        return tuple(call_native(watches.native("removed", kind), [], watches.removed_type(kind)))

    def _find(self, serial: int, kinds: tuple[Kind, ...]) -> _Row | None:
        if member := self._rows.by_match(kinds or (Entity,))[self._row].get(serial):
            return member
        found = self._rows.scenery(kinds, serial)
        if found and Level in found.table.kinds:
            (number,) = found.table.records(Level).item(found.row)
            return found if number == self._rows.world.matches.level(self._row) else None
        return found

    def _target(self, serial: int) -> int:
        found = self._rows.by_match((Entity,))[self._row].get(serial)
        if not found and self._rows.scenery((), serial):
            raise Fault(lib.RULE_SCENERY)
        return found.table.ids.item(found.row) if found else -max(int(serial), 0)

    def _queue(self, verb: int, target: int, components: Iterable[Any]) -> int:
        records = {kind_of(each): bytes_of(each) for each in components}
        return commands.queue(state_of(self._rows.world), verb, target, records)


def spawn_unnamed(match: OneMatch, *components: Component) -> None:
    """Spawn for a rule that drops the serial, which a later system's spawn may then take first."""
    match._queue(commands.SPAWN_UNNAMED, match._id, components)
