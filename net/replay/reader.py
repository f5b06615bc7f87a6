"""Reads a recording: to watch any tick of it, or to play its inputs again and compare."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ecs import EcsError, Entity, Event, Game, MatchState, Member
from ecs.internal import Batch, Kind, Values, from_records
from net.protocol.state import known_kinds
from net.protocol.text import plain
from net.replay import blocks, sheets
from net.replay.blocks import Chunk, ReplayError


class Verdict(NamedTuple):
    """`reason` says why a replay is not `verified`."""

    verified: bool
    reason: str = ""


class Replay:
    """An opened file. `game` is only a name: the caller decides what code stands behind it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._naming_the_file():
            if not path.is_file():
                raise ValueError("there is no such file")
            if path.stat().st_size > blocks.LARGEST_FILE:
                raise ValueError(f"it is over the limit of {blocks.LARGEST_FILE >> 20} MiB")
            found, self.cut_short = blocks.split(path.read_bytes())
            if len(found) < 2:
                raise ValueError("it ends before its first ticks")
        self._blocks = found[1:]
        with self._naming_the_file("it is damaged: "):
            self._header = found[0].unpack(blocks.Header)
            if not all(block.ticks for block in self._blocks):
                raise ValueError("a block has no ticks")
            last = self._blocks[-1].unpack(Chunk)
        self._ends = list(accumulate(block.ticks for block in self._blocks))
        self.game, self.seed = plain(self._header.game), self._header.seed
        self.rules_version, self.tick_rate = self._header.rules, self._header.tick_rate
        self.ticks, self.score, self.checksum = self._ends[-1], last.score, last.checksum

    @contextmanager
    def _naming_the_file(self, lead: str = "") -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, EcsError) as error:
            raise ReplayError(f"cannot open {self.path}: {lead}{plain(str(error))}") from None

    def _check_game(self, game: Game) -> None:
        if game.name != self._header.game:
            raise ReplayError(f"{self.path} is a replay of {self.game!r}, not of {game.name!r}")

    def verify(self, game: Game, on_tick: Callable[[int], object] = lambda tick: None) -> Verdict:
        """Play the inputs from the seed, and compare every recorded checksum."""
        self._check_game(game)
        if game.rules_version != self.rules_version:
            return Verdict(
                False,
                f"it cannot be checked: it was played under rules version {self.rules_version}, "
                f"and {game.name} now has version {game.rules_version}",
            )
        world = game.new_world()
        with self._naming_the_file(f"it does not fit {game.name}: "):
            chosen = _only(self._header.settings, game.settings)[0]
            settings = game.settings(**{name: chosen[name] for name in game.settings._fields})
            (match,) = game.open(world, self.seed, settings).tolist()
            for block, end in zip(self._blocks, self._ends, strict=True):
                chunk = block.unpack(Chunk)
                for inputs in _only(chunk.inputs, game.input).reshape(block.ticks, 1, game.seats):
                    game.step(world, from_records(game.input, inputs))
                same_score = game.results(world).score[0].tolist() == chunk.score
                if world.matches.checksum(match) != chunk.checksum or not same_score:
                    ticks = f"ticks {end - block.ticks + 1:,} to {end:,}"
                    return Verdict(False, f"the match comes out differently in {ticks}")
                on_tick(end)
        return Verdict(True)

    def watch(self, game: Game) -> "Playback":
        self._check_game(game)
        return Playback(self, game)


def _only(sheet: sheets.Sheet, kind: Kind) -> np.ndarray:
    """Read a sheet of one component, whatever its class was called."""
    found = sheets.read(sheet, dict.fromkeys(sheet.components, kind))
    if not found:
        raise ValueError(f"it has no {kind.__name__}")
    return found[kind]


class Playback:
    """A world that shows the recorded track. No rule runs, so any tick is as near as any other."""

    def __init__(self, replay: Replay, game: Game) -> None:
        self._replay, self._game = replay, game
        self._kinds = known_kinds(game)
        self.world = game.new_world()
        self._empty = self.world.snapshot()
        (match,) = game.open(self.world, 0).tolist()
        self._fresh = self.world.matches.export(match)
        self._states: list[MatchState] = []
        self._loaded = -1
        self.names: list[str] = []
        self.seek(1)

    def seek(self, tick: int) -> None:
        """Show the state after a tick, from 1 to the replay's last, with that tick's events."""
        replay = self._replay
        self.tick = min(max(tick, 1), replay.ticks)
        number = bisect_right(replay._ends, self.tick - 1)
        with replay._naming_the_file(f"it does not fit {self._game.name}: "):
            if number != self._loaded:
                self._load(replay._blocks[number])
                self._loaded = number
            self.world.restore(self._empty)
            self.world.matches.adopt(self._states[self.tick - 1 - replay._ends[number]])
            self.world.validate()

    def _load(self, block: blocks.Block) -> None:
        chunk, seats = block.unpack(Chunk), self._game.seats
        self.names = [plain(name) for name in [*chunk.names, *[""] * seats][:seats]]
        states = [MatchState([], [], self._fresh._scenery) for _ in range(block.ticks)]
        tables = self._completed([sheets.read(sheet, self._kinds) for sheet in chunk.tables])
        for sheet, values in zip(chunk.tables, tables, strict=True):
            for state, rows in _by_tick(states, sheet):
                state._tables.append({kind: records[rows] for kind, records in values.items()})
        for sheet in chunk.events:
            for kind, records in sheets.read(sheet, self._kinds).items():
                if issubclass(kind, Event):
                    for state, rows in _by_tick(states, sheet):
                        state._events.append((kind, Batch(0, records[rows])))
        self._states = states

    def _completed(self, tables: list[Values]) -> list[Values]:
        """Add the components that today's set-up gives to the same entities, as it first does."""
        for values in tables:
            if Member not in values or any(issubclass(kind, Event | Entity) for kind in values):
                raise ValueError("a table holds what no entity can")
        completed = list(tables)
        for fresh in self._fresh._tables:
            if any(values.keys() == fresh.keys() for values in completed):
                continue
            for place, values in enumerate(completed):
                serials = np.unique(values[Member]["serial"])
                # Serials shift when set-up spawns more, so equally many will do too.
                same = np.isin(serials, fresh[Member]["serial"]).all()
                alike = len(values) > 1 and len(serials) == len(fresh[Member])
                if values.keys() < fresh.keys() and (same or alike) and not self._is_whole(values):
                    count = len(values[Member])
                    firsts = {kind: records[:1].repeat(count) for kind, records in fresh.items()}
                    completed[place] = firsts | values
                    break
        return completed

    def _is_whole(self, values: Values) -> bool:
        return any(values.keys() == fresh.keys() for fresh in self._fresh._tables)


def _by_tick(states: list[MatchState], sheet: sheets.Sheet) -> Iterator[tuple[MatchState, slice]]:
    for state, (start, end) in zip(states, pairwise([0, *accumulate(sheet.rows)]), strict=True):
        if end > start:
            yield state, slice(start, end)
