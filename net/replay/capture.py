"""Copies each tick's rows out of a world, with one call into C for each table."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ecs import Array, Entity, Event, Game, Input, Member, World
from ecs.internal import (
    Kind,
    Table,
    by_name,
    fields_of,
    last_events,
    records_under,
    state_of,
    to_records,
)
from net.native import ffi, lib
from net.native.batch import check_memory, new_table
from net.replay import sheets


class Sheets(NamedTuple):
    inputs: sheets.Sheet
    tables: list[sheets.Sheet]
    events: list[sheets.Sheet]
    orders: list[sheets.Sheet]


class _Source:
    """A table, a class of events or the inputs, as C reads it."""

    def __init__(self, number: int, kinds: tuple[Kind, ...], stored: Sequence[Kind]) -> None:
        """`stored` are the classes that have a column. One of them names each row's match."""
        self.kinds = kinds
        self.columns: Any = None
        """Whatever owns the memory that C is pointed at."""
        widths = [kind.dtype.itemsize for kind in stored]
        self.width = sheets.TICK_BYTES + sum(widths)
        self._pointers = ffi.new("uint8_t *[]", len(stored))
        self._widths = ffi.new("uint32_t[]", widths)
        place = next(i for i, kind in enumerate(stored) if issubclass(kind, Member | Event))
        offset = stored[place].dtype.fields["match"][1]  # type: ignore[index]
        columns = len(stored), self._pointers, self._widths
        self.c = ffi.new("bn_table *", (number, *columns, place, offset, self.width))

    def point_at(self, *columns: Array) -> None:
        for place, column in enumerate(columns):
            self._pointers[place] = ffi.from_buffer(column)

    def take(self, sheet: Any, ticks: int, *, exact: bool) -> sheets.Sheet:
        """Empty a `bn_sheet` of this source's rows."""
        rows, sheet.size = ffi.buffer(sheet.rows, sheet.size), 0
        return sheets.write(self.kinds, rows, self.width, ticks, exact=exact)


class Capture:
    """Each recorded match has a `bn_track`, in which its rows wait until they are taken."""

    def __init__(self, game: Game, world: World) -> None:
        self.tick = 0
        """How many ticks have been added."""
        self._world, self._seats, self._has_orders = world, game.seats, bool(game.orders)
        self._inputs = _Source(0, (game.input,), [game.input, Member])
        self._sources: dict[Table | Kind, _Source] = {}
        """The tables and classes of events, in the order of their sheets' numbers, from 1."""
        self._tracks: dict[int, Any] = {}
        self._orders: dict[int, dict[Kind, bytearray]] = {}
        """The rows of each class of order that wait, by match."""
        self._ids: bytes | None = None
        """The world's matches, as they were when `_arrange` was last called."""
        self._tracks_by_row: Any = None
        self._seats_members = np.zeros(0, Member.dtype)
        self._storage, self._version = state_of(world).storage, 0
        self._filled: list[tuple[_Source, int]] = []
        """Each table that has rows, and how many, until the storage's version changes."""

    @property
    def kinds(self) -> set[Kind]:
        """Every class that has been met."""
        return {kind for source in self._sources.values() for kind in source.kinds}

    def start(self, match: int) -> None:
        self._tracks[match] = track = new_table("bn_track", lib.bn_track_free)
        track.first_tick, self._ids = self.tick, None

    def follow(self, old: int, new: int) -> None:
        self._tracks[new], self._ids = self._tracks.pop(old), None

    def end(self, match: int) -> None:
        del self._tracks[match]
        self._orders.pop(match, None)
        self._ids = None

    def ticks(self, match: int) -> int:
        """Return how many of a match's ticks wait."""
        return self.tick - int(self._tracks[match].first_tick)

    def size(self, match: int) -> int:
        return int(self._tracks[match].size)

    def add(self, inputs: Input) -> int:
        """Add the tick that has just been played. Return the largest `size` that it has led to."""
        if self._ids is None or self._storage.c.version != self._version:
            self._find_rows()
        members, pressed = self._seats_members, _records(inputs)
        self._inputs.point_at(pressed.reshape(len(members)), members)
        largest = self._add(self._inputs, len(members))
        for source, count in self._filled:
            largest = max(largest, self._add(source, count))
        for kind, sent in last_events(self._world):
            source = self._sources.get(kind) or self._new_source(kind, (kind,))
            source.point_at(sent)
            largest = max(largest, self._add(source, len(sent)))
        if self._has_orders:
            self._add_orders(inputs)
        self.tick += 1
        return largest

    def take(self, match: int) -> Sheets:
        """Return the ticks that wait, of which there must be some, and start again."""
        track, ticks = self._tracks[match], self.ticks(match)
        track.first_tick, track.size = self.tick, 0
        taken = Sheets(self._inputs.take(track.sheets[0], ticks, exact=True), [], [], [])
        for kind, rows in self._orders.pop(match, {}).items():
            width = sheets.TICK_BYTES + kind.dtype.itemsize
            taken.orders.append(sheets.write((kind,), bytes(rows), width, ticks, exact=True))
        for source, number in zip(
            self._sources.values(), range(1, track.sheet_limit), strict=False
        ):
            if track.sheets[number].size:
                group = taken.events if issubclass(source.kinds[0], Event) else taken.tables
                group.append(source.take(track.sheets[number], ticks, exact=False))
        return taken

    def _add_orders(self, inputs: Input) -> None:
        ids = np.frombuffer(self._ids or b"", np.int64)
        for (row, seat), order in inputs.get_orders().items():
            if (match := ids.item(row)) in self._tracks:
                record = to_records(order).copy()
                record["seat"] = seat
                rows = self._orders.setdefault(match, {}).setdefault(type(order), bytearray())
                rows += self.ticks(match).to_bytes(sheets.TICK_BYTES, "little") + record.tobytes()

    def _add(self, source: _Source, rows: int) -> int:
        tracks = self._tracks_by_row
        largest: int = lib.bn_tracks_add(tracks, len(tracks), source.c, rows, self.tick)
        check_memory(largest >= 0)
        return largest

    def _find_rows(self) -> None:
        if (ids := self._world.matches.ids).tobytes() != self._ids:
            self._arrange(ids)
        self._version, self._filled = self._storage.c.version, []
        for table in self._storage.filled(Member):
            source = self._sources.get(table) or self._new_source(table, by_name(table))
            if source.columns is not table.columns:  # The table has grown, or is new.
                source.columns = columns = table.columns
                source.point_at(*(columns[kind] for kind in source.kinds if fields_of(kind)))
            self._filled.append((source, table.count))

    def _arrange(self, ids: Array) -> None:
        tracks = [self._tracks.get(match, ffi.NULL) for match in ids.tolist()]
        self._tracks_by_row = ffi.new("bn_track *[]", tracks)
        self._seats_members = np.zeros(len(ids) * self._seats, Member.dtype)
        self._seats_members["match"] = np.arange(len(ids)).repeat(self._seats)
        self._ids = ids.tobytes()

    def _new_source(self, key: Table | Kind, kinds: tuple[Kind, ...]) -> _Source:
        kinds = tuple(kind for kind in kinds if kind is not Entity)
        stored = [kind for kind in kinds if fields_of(kind)]
        self._sources[key] = source = _Source(len(self._sources) + 1, kinds, stored)
        return source


def _records(inputs: Input) -> Array:
    if (records := records_under(inputs)) is None:
        records = np.zeros(inputs.occupant.shape, inputs.dtype)
        for name, column in vars(inputs).items():
            records[name] = column
    return records
