"""The replays of a player's recent matches, in their data folder."""

import sys
import time
from contextlib import suppress
from pathlib import Path

from ecs import Game
from net.replay import SUFFIX, file_name
from net.stored import data_folder

KEPT = 20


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
    """Name a recording that starts now. Among the recent ones, the oldest makes room for it."""
    if folder is None:
        for old in recent()[KEPT - 1 :]:
            with suppress(OSError):
                old.unlink()
    return (folder or _folder()) / file_name(game, time.strftime("%Y-%m-%d-%H%M%S"))


def report(error: OSError) -> None:
    print(f"backcourt: the match goes on unrecorded: {error}", file=sys.stderr)
