"""Records any number of one world's matches, each to a file of its own."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ecs import Array, Game, Input, Match, Member, World
from ecs.internal import Kind, last_events, member_tables, naming_errors, to_records
from net.errors import NetError
from net.replay import blocks, sheets

CHUNK_SECONDS = 3
"""How often a recording is written to, and so the most that a crash can lose."""
CHUNK_BYTES = 4 * 2**20
"""A large match is written to more often, so that its blocks stay within their limit."""
Kinds = tuple[Kind, ...]
ByTick = dict[int, Array]


@dataclass
class _Recording:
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
        self._recordings: dict[int, _Recording] = {}
        self._chunk_ticks = min(CHUNK_SECONDS * game.tick_rate, sheets.MOST_TICKS)

    def start(
        self, match: int, path: Path, names: Sequence[str] = (), *, online: bool = False
    ) -> Path:
        """Begin a new file at `path`, or beside it if that name is taken. Return where."""
        game, played = self._game, self._world.get(match, Match)
        if played.tick and not online:
            raise NetError("a recording must start before its match's first tick")
        chosen = to_records(self._world.get(match, game.settings))
        settings = sheets.write((game.settings,), {0: sheets.as_bytes(chosen)}, 1, exact=True)
        header = blocks.Header(
            game.name, game.rules_version, game.tick_rate, int(played.seed), settings, online
        )
        recording = self._recordings[match] = _Recording(path, list(names))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            recording.path = _create_unused(path)
        except OSError as error:
            self._give_up(match, error)
        else:
            self._append(match, blocks.opening(header))
        return recording.path

    def rename(self, match: int, names: Sequence[str]) -> None:
        """Set the names, by seat, that are shown from about now on."""
        if match in self._recordings:
            self._recordings[match].names = list(names)

    def follow(self, old: int, new: int) -> None:
        """Go on with the recording of a match that has been adopted under another id."""
        if old in self._recordings:
            self._recordings[new] = self._recordings.pop(old)

    def record(self, inputs: Input) -> None:
        """Take the tick that has just been played, with its inputs: shape (matches, seats)."""
        if not self._recordings:
            return
        world, seats = self._world, self._game.seats
        matches = list(self._recordings)
        rows = world.matches.rows(matches)
        recordings = list(zip(self._recordings.values(), rows.tolist(), strict=True))

        pressed = np.zeros(inputs.occupant.shape, inputs.dtype)
        for name, column in vars(inputs).items():
            pressed[name] = column
        data = sheets.as_bytes(pressed.ravel())
        for recording, row in recordings:
            recording.inputs[recording.ticks] = data[row * seats : (row + 1) * seats]

        for kinds, columns in member_tables(world):
            data = sheets.as_bytes(*columns.values())
            for recording, part in _split_by_match(data, columns[Member]["match"], recordings):
                recording.tables[kinds][recording.ticks] = part
                recording.waiting_bytes += part.nbytes
        for kind, sent in last_events(world):
            events = sent[np.argsort(sent["match"], kind="stable")]
            for recording, part in _split_by_match(
                sheets.as_bytes(events), events["match"], recordings
            ):
                recording.events[kind,][recording.ticks] = part
                recording.waiting_bytes += part.nbytes

        for recording, _ in recordings:
            recording.ticks += 1
        self._flush(
            [match for match, recording in self._recordings.items() if self._full(recording)]
        )

    def finish(self, *matches: int) -> None:
        """Write out the rest of these matches, which must still be open, and end their files.

        A file with no tick in it is removed.
        """
        self._flush(
            [each for each in matches if each in self._recordings and self._recordings[each].ticks]
        )
        for match in matches:
            recording = self._recordings.pop(match, None)
            if recording and recording.chunks:
                try:
                    os.truncate(recording.path, recording.size)
                except OSError as error:
                    self._on_error(error)
            elif recording:
                with suppress(OSError):
                    recording.path.unlink()

    def close(self) -> None:
        self.finish(*self._recordings)

    def _full(self, recording: _Recording) -> bool:
        return recording.ticks >= self._chunk_ticks or recording.waiting_bytes > CHUNK_BYTES

    def _flush(self, matches: list[int]) -> None:
        if not matches:
            return
        scores = self._game.results(self._world).score[self._world.matches.rows(matches)].tolist()
        checksums = self._world.matches.checksum(matches)
        for match, checksum, score in zip(matches, checksums, scores, strict=True):
            recording = self._recordings[match]
            inputs = sheets.write(
                (self._game.input,), recording.inputs, recording.ticks, exact=True
            )
            tables, events = (
                [sheets.write(*each, recording.ticks, exact=False) for each in group.items()]
                for group in (recording.tables, recording.events)
            )
            chunk = blocks.Chunk(checksum, score, recording.names, inputs, tables, events)
            self._recordings[match] = _Recording(
                recording.path, recording.names, recording.size, recording.chunks + 1
            )
            self._append(match, blocks.pack(chunk, recording.ticks))

    def _append(self, match: int, data: bytes) -> None:
        recording = self._recordings[match]
        try:
            if recording.size + len(data) + len(blocks.UNFINISHED) > blocks.LARGEST_FILE:
                raise OSError(f"{recording.path} has reached {blocks.LARGEST_FILE >> 20} MiB")
            with naming_errors(recording.path), recording.path.open("r+b") as file:
                file.seek(recording.size)
                file.write(data + blocks.UNFINISHED)
            recording.size += len(data)
        except OSError as error:
            with suppress(OSError):  # The write may have stopped exactly at the block's end.
                os.truncate(recording.path, recording.size + len(blocks.UNFINISHED))
            self._give_up(match, error)

    def _give_up(self, match: int, error: OSError) -> None:
        del self._recordings[match]
        self._on_error(error)


def _split_by_match(
    data: Array, match_rows: Array, recordings: list[tuple[_Recording, int]]
) -> list[tuple[_Recording, Array]]:
    """Slice rows that are sorted by their match, for each recorded match that has any."""
    edges = np.searchsorted(match_rows, np.arange(max(row for _, row in recordings) + 2)).tolist()
    return [
        (recording, data[edges[row] : edges[row + 1]])
        for recording, row in recordings
        if edges[row] < edges[row + 1]
    ]


def _create_unused(path: Path) -> Path:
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
