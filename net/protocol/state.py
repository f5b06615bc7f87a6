"""A match's state as bytes: plain numbers under the names of components and fields.

Names are looked up among the game's own classes, so nothing that arrives can make an object of
any other kind, and nothing is adopted until all of it has been checked.
"""

from typing import Annotated

from msgspec import Meta, Struct, msgpack

from ecs import Array, EcsError, Game, Match, MatchState, Member
from ecs.internal import (
    Kind,
    MatchContents,
    Sender,
    SentEvents,
    classes_by_name,
    records_from_columns,
    scenery_of,
    stored_fields,
)
from net.errors import MismatchError, WireError
from net.protocol.wire import Count, decode, encode

IF_CHANGED = "if the game has been changed, raise its rules_version and update both sides"
MOST_PARTS = 2**14
"""The most tables in a state, and the most batches of events."""
Columns = dict[str, bytes]
"""Each field's values for all rows. Both sides have the same classes, so no type is sent."""


class _Table(Struct, array_like=True):
    rows: Count
    components: dict[str, Columns]


class _Events(Struct, array_like=True):
    name: str
    sender: Sender
    rows: Count
    columns: Columns


class _Match(Struct, array_like=True):
    scenery: int
    tables: Annotated[list[_Table], Meta(max_length=MOST_PARTS)]
    events: Annotated[list[_Events], Meta(max_length=MOST_PARTS)]


_DECODER = msgpack.Decoder(_Match)


def encode_state(state: MatchState) -> bytes:
    match = MatchContents.of(state)
    tables = [
        _Table(len(table[Member]), {kind.__name__: _columns(kind, table[kind]) for kind in table})
        for table in match.tables
    ]
    events = [
        _Events(kind.__name__, sender, len(records), _columns(kind, records))
        for kind, sender, records in match.events
    ]
    return encode(_Match(match.scenery, tables, events))


def _columns(kind: Kind, records: Array) -> Columns:
    return {field.name: field.encode(records[field.name]) for field in stored_fields(kind)}


class StateDecoder:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._classes = classes_by_name(game)

    def decode(self, data: bytes, tick: int) -> MatchState:
        """Return a match of this game that stands at `tick`.

        Raises `MismatchError` for a match of a game that differs, and `WireError` for no match.
        """
        sent, world = decode(_DECODER, data), self._game.new_world()
        if sent.scenery != scenery_of(world):
            raise MismatchError(
                f"your map differs from the server's: {self._game.name} has other scenery or "
                "constants there; get the same version of the game and its files"
            )
        try:
            state = self._contents(sent).to_state()
            world.matches.adopt(state)
            world.validate()
            ticks = [each for (match,) in world.query(Match) for each in match.tick.tolist()]
            if ticks != [tick]:
                raise WireError(f"the state is not that of one match at tick {tick}")
            (seats,) = world.grid(self._game.input)
        except EcsError as error:
            raise WireError(f"the state does not fit {self._game.name}: {error}") from None
        if seats.occupant.shape != (1, self._game.seats):
            raise WireError(f"the state does not have {self._game.seats} seats")
        return state

    def _contents(self, sent: _Match) -> MatchContents:
        tables = [
            dict(self._records(*each, table.rows) for each in table.components.items())
            for table in sent.tables
        ]
        events = []
        for batch in sent.events:
            kind, records = self._records(batch.name, batch.columns, batch.rows)
            events.append(SentEvents(kind, batch.sender, records))
        return MatchContents(tables, events, sent.scenery)

    def _records(self, name: str, columns: Columns, rows: int) -> tuple[Kind, Array]:
        kind = self._classes.get(name)
        if kind is None:
            raise MismatchError(
                f"the server's match holds {name[:40]!r}, which is unknown to your "
                f"{self._game.name}; list that class in Game(classes=[...]), or {IF_CHANGED}"
            )
        fields = stored_fields(kind)
        sizes = {field: len(data) for field, data in columns.items()}
        if sizes != {field.name: rows * field.row_bytes for field in fields}:
            raise MismatchError(f"the server's {name} has other fields than yours; {IF_CHANGED}")
        decoded = {field.name: field.decode(columns[field.name], rows) for field in fields}
        return kind, records_from_columns(kind, rows if fields else 1, decoded)
