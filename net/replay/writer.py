"""A replay's file while it is being recorded. All that touches the disk is here."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from ecs.internal import naming_errors
from net.replay import blocks


class Writer(Protocol):
    """Takes a recording's opening, and then its blocks."""

    @property
    def failed(self) -> bool:
        """Whether the writer has given up, and ignores what it is given."""

    def append(self, data: bytes) -> None: ...

    def finish(self) -> None: ...


class FileWriter:
    """A `Writer` to a new file at `path`, or beside it if that name is taken.

    If the file cannot be written, it is left cut short, and `on_error` is told.
    """

    def __init__(self, path: Path, on_error: Callable[[OSError], object]) -> None:
        self.path, self.failed = path, False
        self._on_error, self._size, self._blocks = on_error, 0, 0

    def append(self, data: bytes) -> None:
        if self.failed:
            return
        try:
            if not self._blocks:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self.path = _create_unused(self.path)
            self._write(data)
        except OSError as error:
            self.failed = True
            self._on_error(error)

    def finish(self) -> None:
        """A file with no tick in it is removed."""
        if self.failed:
            return
        if self._blocks < 2:
            with suppress(OSError):
                self.path.unlink()
            return
        try:
            os.truncate(self.path, self._size)
        except OSError as error:
            self._on_error(error)

    def _write(self, data: bytes) -> None:
        path, unfinished = self.path, len(blocks.UNFINISHED)
        if self._size + len(data) + unfinished > blocks.LARGEST_FILE:
            raise OSError(f"{path} has reached {blocks.LARGEST_FILE >> 20} MiB")
        try:
            with naming_errors(path), path.open("r+b") as file:
                file.seek(self._size)
                file.write(data + blocks.UNFINISHED)
        except OSError:
            with suppress(OSError):  # The write may have stopped exactly at the block's end.
                os.truncate(path, self._size + unfinished)
            raise
        self._size += len(data)
        self._blocks += 1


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
