"""The replays of a player's recent matches, in their data folder."""

import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ecs import Game, World
from net.replay import SUFFIX, Recorder, Replay, ReplayError, file_name
from net.stored import data_folder

KEPT = 20
SHORTEST_SECONDS = 10
"""A scoreless match that is left within this many seconds is not kept as a recent replay."""


def _folder() -> Path:
    return data_folder() / "recent"


def recent() -> list[Path]:
    """Return the recordings, the latest first."""
    found = []
    for path in _folder().glob(f"*{SUFFIX}"):
        with suppress(OSError):
            found.append((path.stat().st_mtime, path))
    return [path for _, path in sorted(found, reverse=True)]


def new_path(game: Game, folder: Path | None = None) -> Path:
    """Name a recording that starts now."""
    return (folder or _folder()) / file_name(game, time.strftime("%Y-%m-%d-%H%M%S"))


class RecentRecorder(Recorder):
    """Records a match. On closing, it deletes a brief recording, or else the oldest recent ones."""

    def __init__(self, game: Game, world: World) -> None:
        super().__init__(game, world, report)
        self._path: Path | None = None

    def start(
        self, match: int, path: Path, names: Sequence[str] = (), *, online: bool = False
    ) -> Path:
        self._path = super().start(match, path, names, online=online)
        return self._path

    def discard(self) -> None:
        """Close the recording of a match that was never played, and delete it."""
        path = self._path
        self.close()
        if path:
            path.unlink(missing_ok=True)

    def close(self) -> None:
        super().close()
        path, self._path = self._path, None
        if path and path.parent == _folder():
            for each in [path] if _brief(path) else recent()[KEPT:]:
                with suppress(OSError):
                    each.unlink()


def _brief(path: Path) -> bool:
    try:
        replay = Replay(path)
    except ReplayError:
        return True
    return replay.ticks < SHORTEST_SECONDS * replay.tick_rate and not any(replay.score)


def report(error: OSError) -> None:
    print(f"backcourt: the match goes on unrecorded: {error}", file=sys.stderr)
