"""Records any number of one world's matches, each to a file of its own."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ecs import Array, Entity, Game, Input, Match, Member, World
from ecs.internal import Kind, to_records
from net.errors import NetError
from net.replay import blocks, sheets

CHUNK_SECONDS = 3
"""How often a recording is written to, and so the most that a crash can lose."""
CHUNK_BYTES = 4 * 2**20
"""A large match is written to more often, so that its blocks stay within their limit."""
Kinds = tuple[Kind, ...]
ByTick = dict[int, Array]


@dataclass
class _Tape:
    """One match's file, and the rows of the ticks that are not in it yet."""

    path: Path
    names: list[str]
    size: int = 0
    chunks: int = 0
    ticks: int = 0
    waiting_bytes: int = 0
    inputs: ByTick = field(default_factory=dict)
    tables: dict[Kinds, ByTick] = field(default_factory=lambda: defaultdict(dict))
    events: dict[Kinds, ByTick] = field(default_factory=lambda: defaultdict(dict))


def file_name(game: Game, label: str) -> str:
    """Name a recording. A game's name may hold anything, so only its plain letters are used."""
    return re.sub(r"[^\w-]", "_", f"{game.name[:40]}-{label}") + blocks.SUFFIX


def _raise(error: OSError) -> None:
    raise error


class Recorder:
    """Call `start` for a match that has just opened, and `record` after every step of the world.

    If a file cannot be written, that recording ends, and `on_error` is told.
    """

    def __init__(
        self, game: Game, world: World, on_error: Callable[[OSError], None] = _raise
    ) -> None:
        self._game, self._world, self._on_error = game, world, on_error
        self._tapes: dict[int, _Tape] = {}
        self._chunk_ticks = min(CHUNK_SECONDS * game.tick_rate, blocks.MOST_TICKS_A_BLOCK)

    def start(self, match: int, path: Path, names: Sequence[str] = ()) -> Path:
        """Begin a new file at `path`, or beside it if that name is taken. Return where."""
        game, played = self._game, self._world.get(match, Match)
        if played.tick:
            raise NetError("a recording must start before its match's first tick")
        chosen = to_records(self._world.get(match, game.settings))
        settings = sheets.write((game.settings,), {0: sheets.as_bytes(chosen)}, 1, exact=True)
        header = blocks.Header(
            game.name, game.rules_version, game.tick_rate, int(played.seed), settings
        )
        tape = self._tapes[match] = _Tape(path, list(names))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            tape.path = _claim(path)
        except OSError as error:
            self._give_up(match, error)
        else:
            self._append(match, blocks.opening(header))
        return tape.path

    def rename(self, match: int, names: Sequence[str]) -> None:
        """Set the names, by seat, that are shown from about now on."""
        if match in self._tapes:
            self._tapes[match].names = list(names)

    def record(self, inputs: Input) -> None:
        """Take the tick that has just been played, with its inputs: shape (matches, seats)."""
        if not self._tapes:
            return
        world, seats = self._world, self._game.seats
        matches = list(self._tapes)
        rows = world.matches.rows(matches)
        tapes = list(zip(self._tapes.values(), rows.tolist(), strict=True))

        pressed = np.zeros(inputs.occupant.shape, inputs.dtype)
        for name, column in vars(inputs).items():
            pressed[name] = column
        data = sheets.as_bytes(pressed.ravel())
        for tape, row in tapes:
            tape.inputs[tape.ticks] = data[row * seats : (row + 1) * seats]

        for table in world._storage.filled(Member):
            kinds = tuple(sorted(table.kinds - {Entity}, key=lambda kind: kind.__name__))
            data = sheets.as_bytes(*(table.records(kind) for kind in kinds if kind._fields))
            for tape, part in _share_out(data, table.records(Member)["match"], tapes):
                tape.tables[kinds][tape.ticks] = part
                tape.waiting_bytes += part.nbytes
        for kind in world._events.current:
            events = to_records(world.events(kind))
            events = events[np.argsort(events["match"], kind="stable")]
            for tape, part in _share_out(sheets.as_bytes(events), events["match"], tapes):
                tape.events[kind,][tape.ticks] = part
                tape.waiting_bytes += part.nbytes

        for tape, _ in tapes:
            tape.ticks += 1
        self._flush([match for match, tape in self._tapes.items() if self._full(tape)])

    def finish(self, *matches: int) -> None:
        """Write out the rest of these matches, which must still be open, and end their files.

        A file with no tick in it is removed.
        """
        self._flush([each for each in matches if each in self._tapes and self._tapes[each].ticks])
        for match in matches:
            tape = self._tapes.pop(match, None)
            if tape and tape.chunks:
                try:
                    os.truncate(tape.path, tape.size)
                except OSError as error:
                    self._on_error(error)
            elif tape:
                with suppress(OSError):
                    tape.path.unlink()

    def close(self) -> None:
        self.finish(*self._tapes)

    def _full(self, tape: _Tape) -> bool:
        return tape.ticks >= self._chunk_ticks or tape.waiting_bytes > CHUNK_BYTES

    def _flush(self, matches: list[int]) -> None:
        if not matches:
            return
        scores = self._game.results(self._world).score[self._world.matches.rows(matches)].tolist()
        checksums = self._world.matches.checksum(matches)
        for match, checksum, score in zip(matches, checksums, scores, strict=True):
            tape = self._tapes[match]
            inputs = sheets.write((self._game.input,), tape.inputs, tape.ticks, exact=True)
            tables, events = (
                [sheets.write(*each, tape.ticks, exact=False) for each in group.items()]
                for group in (tape.tables, tape.events)
            )
            chunk = blocks.Chunk(checksum, score, tape.names, inputs, tables, events)
            self._tapes[match] = _Tape(tape.path, tape.names, tape.size, tape.chunks + 1)
            self._append(match, blocks.pack(chunk, tape.ticks))

    def _append(self, match: int, data: bytes) -> None:
        tape = self._tapes[match]
        try:
            if tape.size + len(data) + len(blocks.UNFINISHED) > blocks.LARGEST_FILE:
                raise OSError(f"{tape.path} has reached {blocks.LARGEST_FILE >> 20} MiB")
            with tape.path.open("r+b") as file:
                file.seek(tape.size)
                file.write(data + blocks.UNFINISHED)
            tape.size += len(data)
        except OSError as error:
            with suppress(OSError):  # The write may have stopped exactly at the block's end.
                os.truncate(tape.path, tape.size + len(blocks.UNFINISHED))
            self._give_up(match, error)

    def _give_up(self, match: int, error: OSError) -> None:
        del self._tapes[match]
        self._on_error(error)


def _share_out(
    data: Array, owners: Array, tapes: list[tuple[_Tape, int]]
) -> list[tuple[_Tape, Array]]:
    """Slice rows that are sorted by their match, for each recorded match that has any."""
    edges = np.searchsorted(owners, np.arange(max(row for _, row in tapes) + 2)).tolist()
    return [
        (tape, data[edges[row] : edges[row + 1]])
        for tape, row in tapes
        if edges[row] < edges[row + 1]
    ]


def _claim(path: Path) -> Path:
    """Create a file, with a number after its name if need be, so that none is overwritten."""
    free, number = path, 1
    while True:
        try:
            free.touch(exist_ok=False)
        except FileExistsError:
            number += 1
            free = path.with_stem(f"{path.stem}-{number}")
        else:
            return free
