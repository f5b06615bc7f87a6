"""A player's records, in `records.json` in their data folder."""

import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from msgspec import Struct

from ecs import Game
from net import NetError
from net.stored import VersionedFile, data_folder, read_stored, write_stored

VERSION = 2
LOCK_TIMEOUT = 2


class Meetings(Struct):
    """How the matches against one team of the ladder have gone."""

    won: int = 0
    lost: int = 0
    best_margin: int = 0
    fastest_seconds: int = 0


class HighScore(Struct):
    score: int
    level: int
    date: str


class Career(Struct):
    """One person's online matches with other people, as far as this machine has seen them."""

    played: int = 0
    won: int = 0
    lost: int = 0
    streak: int = 0
    """The present run of wins; or, below 0, of losses."""
    best_streak: int = 0
    figures: dict[str, int] = {}
    """The sums of the view's `figures`."""
    beat: dict[str, int] = {}
    """The wins over each other person."""


class Circle(Struct):
    """The people who have played one game."""

    people: dict[str, Career] = {}
    """By name, from the one who was met longest ago."""
    last_match: int = 0
    last_time: int = 0
    """A digest of the last result and its Unix time, so that a second window does not count it."""


class Records(VersionedFile):
    ladder: dict[str, Meetings] = {}  # noqa: RUF012
    """Wins and losses, by the name of the ladder's team."""
    match_bests: dict[str, int] = {}  # noqa: RUF012
    """The most dunks, and so on, in one match of the ladder."""
    breaker: list[HighScore] = []  # noqa: RUF012
    """Breaker's high scores, the best first."""
    friends: dict[str, Circle] = {}  # noqa: RUF012
    """By game. New in version 2."""


class RecordBook:
    """The records file. `problem` says why it cannot be used; an unreadable file is left alone."""

    def __init__(self) -> None:
        self.records, self.problem = Records(VERSION), ""
        try:
            self.records = read_stored(_path(), Records, VERSION)
        except NetError as error:
            self._report(error)

    def friends(self, game: Game) -> dict[str, Career]:
        return self.records.friends.get(game.name, Circle()).people

    def change(self, edit: Callable[[Records], None]) -> None:
        """Edit the records as they are now on disk, where another window may have added some."""
        edit(self.records)
        try:
            with FileLock(_path().with_suffix(".lock"), LOCK_TIMEOUT):
                stored = read_stored(_path(), Records, VERSION)
                edit(stored)
                write_stored(_path(), stored)
            self.records, self.problem = stored, ""
        except (NetError, OSError) as error:
            self._report(error)

    def _report(self, error: Exception) -> None:
        self.problem = f"Records are not being kept: {error}"
        print(f"backcourt: {self.problem}", file=sys.stderr)


def _path() -> Path:
    return data_folder() / "records.json"
