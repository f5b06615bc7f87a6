"""A match's state as bytes: plain numbers under the names of components and fields.

Names are looked up among the game's own classes, so nothing that arrives can make an object of
any other kind, and nothing is adopted until all of it has been checked.
"""

from math import prod

import numpy as np
from msgspec import Struct, msgpack

from ecs import Array, EcsError, Entity, Event, Game, Match, MatchState, Member, Scenery
from ecs.internal import Batch, Kind, Values, kinds_of
from net.errors import WireError
from net.protocol.controls import wire_type
from net.protocol.wire import Count, decode, encode

CHANGED = "; if the game has been changed, raise its rules_version and update both sides"
Fields = dict[str, bytes]
"""Each field's values for all rows, little-endian."""


class _Table(Struct, array_like=True):
    rows: Count
    components: dict[str, Fields]


class _Events(Struct, array_like=True):
    name: str
    sender: Count
    rows: Count
    fields: Fields


class _Match(Struct, array_like=True):
    scenery: int
    tables: list[_Table]
    events: list[_Events]


_DECODER = msgpack.Decoder(_Match)


def encode_state(state: MatchState) -> bytes:
    tables = [
        _Table(len(values[Member]), {kind.__name__: _fields(kind, values[kind]) for kind in values})
        for values in state._tables
    ]
    events = [
        _Events(kind.__name__, sender, len(records), _fields(kind, records))
        for kind, (sender, records) in state._events
        if len(records)
    ]
    return encode(_Match(state._scenery, tables, events))


def _fields(kind: Kind, records: Array) -> Fields:
    return {
        name: records[name].astype(wire_type(field)).tobytes()
        for name, field in kind._fields.items()
    }


def known_kinds(game: Game) -> dict[str, Kind]:
    return {kind.__name__: kind for kind in kinds_of(game) if kind not in (Entity, Scenery)}


class StateDecoder:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._kinds = known_kinds(game)

    def decode(self, data: bytes, tick: int) -> MatchState:
        """Return a match of this game that stands at `tick`, or raise `WireError`."""
        sent = decode(_DECODER, data)
        tables: list[Values] = []
        for table in sent.tables:
            values = dict(self._records(*each, table.rows) for each in table.components.items())
            if Member not in values or not table.rows:
                raise WireError("the state has a table without members")
            if any(issubclass(kind, Event) for kind in values):
                raise WireError("the state has an event in a table")
            tables.append(values)
        events = []
        for batch in sent.events:
            kind, records = self._records(batch.name, batch.fields, batch.rows)
            if not issubclass(kind, Event) or batch.sender >= 2**31:
                raise WireError(f"the state has {kind.__name__} out of place among its events")
            events.append((kind, Batch(batch.sender, records)))
        state = MatchState(tables, events, sent.scenery)
        self._check(state, tick)
        return state

    def _records(self, name: str, fields: Fields, rows: int) -> tuple[Kind, Array]:
        kind = self._kinds.get(name)
        if kind is None:
            raise WireError(f"the state holds {name[:40]!r}, unknown to {self._game.name}{CHANGED}")
        if fields.keys() != kind._fields.keys():
            raise WireError(f"the state's {name} has other fields than this game's{CHANGED}")
        for field in kind._fields.values():
            if len(fields[field.name]) != rows * field.dtype.itemsize * prod(field.shape):
                raise WireError(f"the state's {field.label} has the wrong size")
        records = np.zeros(rows if fields else 1, kind.dtype)
        for field in kind._fields.values():
            column = np.frombuffer(fields[field.name], wire_type(field))
            records[field.name] = column.reshape(rows, *field.shape)
        return kind, records

    def _check(self, state: MatchState, tick: int) -> None:
        ticks = [t for each in state._tables if Match in each for t in each[Match]["tick"].tolist()]
        if ticks != [tick]:
            raise WireError(f"the state is not that of one match at tick {tick}")
        world = self._game.new_world()
        try:
            world.matches.adopt(state)
            world.validate()
            (seats,) = world.grid(self._game.input)
        except EcsError as error:
            raise WireError(f"the state does not fit {self._game.name}: {error}") from None
        if seats.occupant.shape != (1, self._game.seats):
            raise WireError(f"the state does not have {self._game.seats} seats")
