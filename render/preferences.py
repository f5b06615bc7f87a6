"""What a player has chosen, kept in a versioned JSON file in their settings folder."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import platformdirs

from ecs.internal import write_whole

LARGEST_FILE = 1_000_000


class Preferences(msgspec.Struct):
    version: Literal[1] = 1
    volume: Annotated[int, msgspec.Meta(ge=0, le=100)] = 70
    hints: bool = True
    bot_level: Literal["easy", "normal", "hard"] = "normal"
    full_screen: bool = False
    touch_controls: bool = False
    bindings: dict[str, dict[str, list[str]]] = {}
    """By game and action, the keys that replace the usual ones."""
    games: dict[str, dict[str, bool | int | float]] = {}
    """By game, the settings of local matches that are not the usual ones."""
    name: str = ""
    servers: list[str] = []
    """The addresses that were reached last, the latest first."""


class PreferenceFile:
    """Loads on creation. A file that cannot be read is left as it is until something is changed,
    and is then moved aside, so nothing is lost. `problem` says what went wrong, if anything."""

    def __init__(self, path: Path | None = None) -> None:
        folder = platformdirs.user_config_path("backcourt", appauthor=False)
        self.path = path or folder / "settings.json"
        self.values = Preferences()
        self.problem = ""
        self._unread = False
        try:
            with self.path.open(encoding="utf-8-sig") as file:
                self.values = msgspec.json.decode(file.read(LARGEST_FILE), type=Preferences)
        except FileNotFoundError:
            pass
        except (OSError, ValueError, RecursionError) as error:
            self._unread = True
            self._report(f"{self.path} was not read, so the usual settings apply: {error}")

    def save(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if self._unread:
                self.path.rename(self.path.with_suffix(f".{self.path.stat().st_mtime_ns}.unread"))
                self._unread = False
            write_whole(self.path, msgspec.json.format(msgspec.json.encode(self.values)), b"\n")
        except OSError as error:
            self._report(f"Settings were not saved: {error}")

    def _report(self, problem: str) -> None:
        self.problem = problem
        print(f"backcourt: {problem}", file=sys.stderr)
