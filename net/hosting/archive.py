"""The folder of a server's replays: it names them, and deletes the oldest."""

import logging
import re
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from ecs import Game
from net.errors import NetError
from net.log import describe_error, log_event
from net.replay import SUFFIX, file_name

_REPLAY_NAME = re.compile(r".*-(\d{8}T\d{6}Z)-[A-Z0-9]{5}(-\d+)?")
"""No file with another name is ever deleted."""
ERROR_LOG_INTERVAL = 60.0


class Archive:
    """A `ReplayStore`."""

    def __init__(self, folder: Path, keep: int) -> None:
        self._folder, self._keep = folder, keep
        self._opening_bytes: dict[Path, int] = {}
        self._logged_at = float("-inf")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except (PermissionError, FileExistsError, NotADirectoryError) as error:
            raise NetError(f"cannot record in {folder}: {error.strerror}") from None
        except OSError as error:  # A full disk is no reason not to start.
            self.failed(error)
        named = ((_REPLAY_NAME.fullmatch(path.stem), path) for path in folder.glob(f"*{SUFFIX}"))
        self._kept = deque(path for _, path in sorted((n[1], path) for n, path in named if n))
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
            self._kept.append(path)
            self._prune()
        else:
            _delete(path)

    def failed(self, error: Exception) -> None:
        if (now := time.perf_counter()) > self._logged_at + ERROR_LOG_INTERVAL:
            self._logged_at = now
            log_event("recording_failed", logging.ERROR, cause=describe_error(error))

    def _prune(self) -> None:
        while len(self._kept) > self._keep:
            _delete(self._kept.popleft())


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
