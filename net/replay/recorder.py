"""Records any number of one world's matches, each to a file of its own."""

import logging
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from ecs import Game, Input, Match, World
from ecs.internal import Kind, classes_by_name, to_records
from net.errors import NetError
from net.log import log_event
from net.replay import blocks, sheets
from net.replay.capture import Capture
from net.replay.writer import FileWriter, Writer

CHUNK_SECONDS = 3
"""How often a recording is written to, and so the most that a crash can lose."""
CHUNK_BYTES = 4 * 2**20
"""A large match is written to more often, so that its blocks stay within their limit."""


@dataclass
class _Recording:
    writer: Writer
    names: list[str]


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
        self._capture = Capture(game, world)
        self._recordings: dict[int, _Recording] = {}
        """The open recordings by match, with the one that was written to longest ago first."""
        self._checked: set[Kind] = set()
        self._chunk_ticks = min(CHUNK_SECONDS * game.tick_rate, sheets.MOST_TICKS)

    def start(
        self, match: int, path: Path, names: Sequence[str] = (), *, online: bool = False
    ) -> Path:
        """Begin a new file at `path`, or beside it if that name is taken. Return where."""
        self.start_with(match, writer := FileWriter(path, self._on_error), names, online=online)
        return writer.path

    def start_with(
        self, match: int, writer: Writer, names: Sequence[str], *, online: bool = False
    ) -> None:
        game, played = self._game, self._world.get(match, Match)
        if played.tick and not online:
            raise NetError("a recording must start before its match's first tick")
        chosen = to_records(self._world.get(match, game.settings))
        row = bytes(sheets.TICK_BYTES) + chosen.tobytes()
        settings = sheets.write((game.settings,), row, len(row), 1, exact=True)
        header = blocks.Header(
            game.name, game.rules_version, game.tick_rate, int(played.seed), settings, online
        )
        writer.append(blocks.opening(header, orders=bool(game.orders)))
        self._capture.start(match)
        self._recordings[match] = _Recording(writer, list(names))

    def rename(self, match: int, names: Sequence[str]) -> None:
        """Set the names, by seat, that are shown from about now on."""
        if match in self._recordings:
            self._recordings[match].names = list(names)

    def follow(self, old: int, new: int) -> None:
        """Go on with the recording of a match that has been adopted under another id."""
        if old in self._recordings:
            self._recordings[new] = self._recordings.pop(old)
            self._capture.follow(old, new)

    def record(self, inputs: Input) -> None:
        """Take the tick that has just been played, with its inputs: shape (matches, seats)."""
        self.capture(inputs)
        self.write_chunks()

    def capture(self, inputs: Input) -> None:
        """Do the part of `record` that cannot wait. `write_chunks` must follow before a step."""
        capture, matches = self._capture, self._recordings
        if matches and capture.add(inputs) > CHUNK_BYTES:
            self._flush([each for each in matches if capture.size(each) > CHUNK_BYTES])

    def write_chunks(self) -> None:
        """Write to the recordings that have waited for `CHUNK_SECONDS`."""
        ticks, due = self._capture.ticks, self._chunk_ticks
        self._flush([*takewhile(lambda match: ticks(match) >= due, self._recordings)])

    def finish(self, *matches: int) -> None:
        """Write out the rest of these matches, which must still be open, and end their files.

        A file with no tick in it is removed.
        """
        recordings = self._recordings
        self._flush([each for each in matches if each in recordings and self._capture.ticks(each)])
        for match in matches:
            if recording := recordings.pop(match, None):
                self._capture.end(match)
                recording.writer.finish()

    def close(self) -> None:
        self.finish(*self._recordings)

    @cached_property
    def _listed(self) -> dict[str, Kind] | None:
        """The game's classes by name; or None if set-up fails, which ends no recording."""
        with suppress(Exception):
            return classes_by_name(self._game)
        return None

    def _warn_of_unlisted(self) -> None:
        """Warn of a class that is recorded, but that a reader cannot find by its name."""
        for kind in self._capture.kinds - self._checked:
            self._checked.add(kind)
            if self._listed and self._listed.get(kind.__name__) is not kind:
                cause = (
                    f"{kind.__name__} is recorded, but a replay will not show it until you list "
                    "it in Game(classes=[...])"
                )
                log_event("class_not_listed", logging.WARNING, game=self._game.name, cause=cause)

    def _flush(self, matches: list[int]) -> None:
        if not matches:
            return
        self._warn_of_unlisted()
        scores = self._game.results(self._world).score[self._world.matches.rows(matches)].tolist()
        checksums = self._world.matches.checksum(matches)
        # Appending may wake a thread, which would interrupt the packing. So it comes last, and each
        # block that has been taken is appended, whatever raises.
        with ExitStack() as last:
            for match, checksum, score in zip(matches, checksums, scores, strict=True):
                recording, ticks = self._recordings.pop(match), self._capture.ticks(match)
                if recording.writer.failed:
                    self._capture.end(match)
                    continue
                self._recordings[match] = recording
                chunk = blocks.Chunk(checksum, score, recording.names, *self._capture.take(match))
                last.callback(recording.writer.append, blocks.pack(chunk, ticks))
