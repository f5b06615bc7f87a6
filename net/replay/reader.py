"""Reads a recording: to watch any tick of it, or to play its inputs again and compare."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ecs import Array, EcsError, Event, Game, Order
from ecs.internal import Kind, MatchContents, MemoryBudget, classes_by_name, from_records
from net.protocol.text import plain
from net.replay import blocks, sheets
from net.replay.blocks import ReplayError
from net.replay.track import TrackBlock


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
            self._header = found[0].header()
            if not all(block.ticks for block in self._blocks):
                raise ValueError("a block has no ticks")
            last = self._blocks[-1].chunk()
        self._ends = list(accumulate(block.ticks for block in self._blocks))
        self.game, self.seed = plain(self._header.game), self._header.seed
        self.rules_version, self.tick_rate = self._header.rules, self._header.tick_rate
        self.online = self._header.online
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
        if self.online:
            return Verdict(False, "it cannot be checked: only a server's replay has every input")
        if game.rules_version != self.rules_version:
            return Verdict(
                False,
                f"it cannot be checked: it was played under rules version {self.rules_version}, "
                f"and {game.name} now has version {game.rules_version}",
            )
        world = game.new_world()
        with self._naming_the_file(f"it does not fit {game.name}: "):
            chosen = _read_as(game.settings, self._header.settings, 1)
            settings = game.settings(**vars(from_records(game.settings, chosen.reshape(()))))
            (match,) = game.open(world, self.seed, settings).tolist()
            for block, end in zip(self._blocks, self._ends, strict=True):
                chunk = block.chunk()
                pressed = _read_as(game.input, chunk.inputs, block.ticks * game.seats)
                orders = _orders_by_tick(game, chunk.orders)
                for tick, records in enumerate(pressed.reshape(block.ticks, 1, game.seats)):
                    inputs = from_records(game.input, records)
                    for order in orders.get(tick, ()):
                        inputs.add_order(order)
                    game.step(world, inputs)
                same_score = game.results(world).score[0].tolist() == chunk.score
                if world.matches.checksum(match) != chunk.checksum or not same_score:
                    ticks = f"ticks {end - block.ticks + 1:,} to {end:,}"
                    return Verdict(False, f"the match comes out differently in {ticks}")
                on_tick(end)
        return Verdict(True)

    def events(self, kinds: Collection[type[Event]]) -> Iterator[list[tuple[int, Event]]]:
        """Yield, for each block, its events of some kinds with their ticks. No state is built."""
        classes: dict[str, Kind] = {kind.__name__: kind for kind in kinds}
        for block, end in zip(self._blocks, self._ends, strict=True):
            found, budget = [], MemoryBudget(blocks.LARGEST_IN_MEMORY)
            with self._naming_the_file("it is damaged: "):
                for sheet in block.chunk().events:
                    for kind in (each for each in kinds if each.__name__ in sheet.components):
                        records = sheets.read(sheet, classes, budget)[kind]
                        ticks = np.repeat(np.arange(end - block.ticks, end) + 1, sheet.rows)
                        found += [
                            (tick, from_records(kind, record))
                            for tick, record in zip(ticks.tolist(), records, strict=True)
                        ]
            yield found

    def watch(self, game: Game, tick: int = 1) -> "Playback":
        self._check_game(game)
        return Playback(self, game, tick)


def _read_as(kind: Kind, sheet: sheets.Sheet, rows: int) -> Array:
    """Read a sheet of one component, whatever its class was called."""
    if len(sheet.components) != 1 or sum(sheet.rows) != rows:
        raise ValueError(f"it does not have {rows:,} of {kind.__name__}")
    budget = MemoryBudget(blocks.LARGEST_IN_MEMORY)
    return sheets.read(sheet, dict.fromkeys(sheet.components, kind), budget)[kind]


def _orders_by_tick(game: Game, recorded: list[sheets.Sheet]) -> dict[int, list[Order]]:
    kinds, orders = {kind.__name__: kind for kind in game.orders}, dict[int, list[Order]]()
    for sheet in recorded:
        if (kind := kinds.get(name := next(iter(sheet.components), ""))) is None:
            raise ValueError(f"the game has no order {name[:40]!r}")
        runs = np.split(_read_as(kind, sheet, sum(sheet.rows)), np.cumsum(sheet.rows)[:-1])
        for tick in np.flatnonzero(sheet.rows).tolist():
            orders.setdefault(tick, []).append(from_records(kind, runs[tick]))
    return orders


class Playback:
    """A world that shows the recorded track. No rule runs, so any tick is as near as any other."""

    def __init__(self, replay: Replay, game: Game, tick: int) -> None:
        self._replay, self._game = replay, game
        self._classes = classes_by_name(game)
        self.world = game.new_world()
        self._empty = self.world.snapshot()
        (match,) = game.open(self.world, 0).tolist()
        self._fresh = MatchContents.of(self.world.matches.export(match))
        self._loaded = -1
        self.names: list[str] = []
        self.seek(tick)

    def seek(self, tick: int) -> None:
        """Show the state after a tick, from 1 to the replay's last, with that tick's events."""
        replay = self._replay
        self.tick = min(max(tick, 1), replay.ticks)
        number = bisect_right(replay._ends, self.tick - 1)
        with replay._naming_the_file(f"it does not fit {self._game.name}: "):
            if number != self._loaded:
                self._load(replay._blocks[number])
                self._loaded = number
            block_start = replay._ends[number] - replay._blocks[number].ticks
            state = self._track.state(self.tick - 1 - block_start)
            self.world.restore(self._empty)
            self.world.matches.adopt(state)
            self.world.validate()

    def _load(self, block: blocks.Block) -> None:
        chunk, seats = block.chunk(), self._game.seats
        self._track = TrackBlock(chunk, self._classes, self._fresh)
        self.names = [plain(name) for name in [*chunk.names, *[""] * seats][:seats]]
