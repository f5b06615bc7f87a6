"""The folder of a server's replays: it names them, and deletes the shortest and the oldest."""

import errno
import logging
import re
import time
from collections import deque
from contextlib import suppress
from datetime import datetime
from math import inf
from pathlib import Path
from tempfile import TemporaryFile
from threading import RLock
from typing import NamedTuple

from ecs import Game
from net.errors import NetError
from net.log import describe_error, log_event
from net.replay import SUFFIX, blocks, file_name

_REPLAY_NAME = re.compile(r".*-(\d{8}T\d{6}Z)-[A-Z0-9]{5}(-\d+)?")
"""The name of a replay that a server has made. No file with another name is ever deleted."""
ERROR_LOG_INTERVAL = 60.0
SHORT_SECONDS = 20
"""A replay whose room closed in fewer seconds is deleted before any other."""


class _Kept(NamedTuple):
    path: Path
    size: int


class Archive:
    """A `ReplayStore` of at most `keep` finished replays and `keep_bytes`, for any thread.

    A full disk deletes none: whatever has filled it might take the space again, until all had gone.
    """

    def __init__(self, folder: Path, keep: int, keep_bytes: float = inf) -> None:
        self._folder, self._lock = folder, RLock()
        self._opening_bytes: dict[Path, int] = {}
        self._short: deque[_Kept] = deque()
        self._long: deque[_Kept] = deque()
        self._bytes = 0
        self._logged_at = -inf
        named = ((_REPLAY_NAME.fullmatch(path.stem), path) for path in folder.glob(f"*{SUFFIX}"))
        try:
            for _, path in sorted((name[1], path) for name, path in named if name):
                if _has_no_ticks(path):
                    _delete(path)
                else:
                    self._add(path)
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except OSError as error:
            if not _is_full(error):  # A full disk is no reason not to start.
                raise NetError(f"cannot record in {folder}: {error.strerror}") from None
            self.failed(error)
        self.set_limits(keep, keep_bytes)

    def set_limits(self, keep: int, keep_bytes: float) -> None:
        with self._lock:
            self._keep, self._keep_bytes = keep, keep_bytes
            self._prune()

    def name(self, game: Game, code: str) -> Path:
        when = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        return self._folder / file_name(game, f"{when}-{code}")

    def started(self, path: Path) -> None:
        self._opening_bytes[path] = _size(path)

    def finished(self, path: Path) -> None:
        """A file with no ticks is deleted, so that it takes no real replay's place."""
        if _size(path) > self._opening_bytes.pop(path, 0):
            log_event("recorded", file=path)
            with self._lock:
                self._add(path)
                self._prune()
        else:
            _delete(path)

    def failed(self, error: Exception) -> None:
        if (now := time.perf_counter()) > self._logged_at + ERROR_LOG_INTERVAL:
            self._logged_at = now
            log_event("recording_failed", logging.ERROR, cause=describe_error(error))

    def _add(self, path: Path) -> None:
        kept = _Kept(path, _size(path))
        (self._short if _seconds(path) < SHORT_SECONDS else self._long).append(kept)
        self._bytes += kept.size

    def _prune(self) -> None:
        while len(self._short) + len(self._long) > self._keep or self._bytes > self._keep_bytes:
            kept = (self._short or self._long).popleft()
            self._bytes -= kept.size
            _delete(kept.path)


def _is_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def _has_no_ticks(path: Path) -> bool:
    """A server that is killed in a room's first seconds leaves a header alone, or an empty file."""
    with suppress(OSError, ValueError):
        if _seconds(path) < SHORT_SECONDS:
            return not (data := path.read_bytes()) or len(blocks.split(data)[0]) == 1
    return False


def _seconds(path: Path) -> float:
    """From the time in a replay's name to its last write, which needs no reading of the file."""
    with suppress(OSError, ValueError):
        if name := _REPLAY_NAME.fullmatch(path.stem):
            return path.stat().st_mtime - datetime.fromisoformat(name[1]).timestamp()
    return inf


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
