"""What a player has chosen, kept in a versioned JSON file in their settings folder."""

import sys
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs

from ecs.internal import write_whole

LARGEST_FILE = 1_000_000
MOST_NAMED = 5


class Preferences(msgspec.Struct):
    version: Literal[1, 2, 3] = 3
    """In version 1, `bindings` named a key by the symbol on it, and not by its position."""
    volume: Annotated[int, msgspec.Meta(ge=0, le=100)] = 70
    music_volume: Annotated[int, msgspec.Meta(ge=0, le=100)] = 70
    ambience_volume: Annotated[int, msgspec.Meta(ge=0, le=100)] = 100
    """New in version 3."""
    hints: bool = True
    bot_level: Literal["easy", "normal", "hard"] = "normal"
    full_screen: bool = False
    touch_controls: bool = False
    bindings: dict[str, dict[str, list[str]]] = {}
    """By game and action, the keys that replace the default bindings."""
    games: dict[str, dict[str, bool | int | float]] = {}
    """By game, the settings of local matches that differ from the defaults."""
    name: str = ""
    servers: list[str] = []
    """The addresses that were reached last, the latest first."""


class PreferenceFile:
    """The settings file, which is read on creation. `problem` says what went wrong, if anything.

    A setting that cannot be used is named and passed over. A file that was not read in full is left
    as it is until something is changed, and is then moved aside, so nothing is lost.
    """

    def __init__(self, path: Path | None = None) -> None:
        folder = platformdirs.user_config_path("backcourt", appauthor=False)
        self.path = path or folder / "settings.json"
        self.values = Preferences()
        self.problem = ""
        self._unread = False
        try:
            with self.path.open(encoding="utf-8-sig") as file:
                self._take(msgspec.json.decode(file.read(LARGEST_FILE), type=dict))
        except FileNotFoundError:
            pass
        except (OSError, ValueError, RecursionError) as error:
            self._unread = True
            self._report(f"{self.path} was not read, so the usual settings apply: {error}")

    def _take(self, stored: dict[str, Any]) -> None:
        stored = {"version": 1, **stored}
        msgspec.convert({"version": stored["version"]}, Preferences)
        mistakes: list[str] = []
        self.values = msgspec.convert(_usable(stored, (), mistakes), Preferences)
        if mistakes:
            self._unread = True
            more = f"; and {len(mistakes) - MOST_NAMED} more" if len(mistakes) > MOST_NAMED else ""
            named = "; ".join(mistakes[:MOST_NAMED])
            self._report(f"In {self.path}, {named}{more}. The other settings apply.")

    def pass_over(self, key: str, reason: str) -> None:
        """Report a game's own setting as unusable. Only the game can check such a setting."""
        if (mistake := f"{key!r:.60} is not used ({reason})") not in self.problem:
            self._report(f"{self.problem} In {self.path}, {mistake}.".strip())

    def upgrade(self, key_with_symbol: Callable[[str], str]) -> None:
        """Turn version 1's bindings from key symbols to positions. This needs an open window."""
        if self.values.version == 1:
            for actions in self.values.bindings.values():
                for keys in actions.values():
                    keys[:] = map(key_with_symbol, keys)
        self.values.version = Preferences().version

    def save(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if self._unread and self.path.exists():
                self.path.rename(self.path.with_suffix(f".{self.path.stat().st_mtime_ns}.unread"))
            self._unread = False
            text = msgspec.json.format(msgspec.json.encode(self.values))
            write_whole(self.path, text, b"\n", private=True)  # `servers` may hold invites' keys.
        except OSError as error:
            self._report(f"Settings were not saved: {error}")

    def _report(self, problem: str) -> None:
        self.problem = problem
        print(f"backcourt: {problem}", file=sys.stderr)


def _usable(stored: dict[str, Any], path: tuple[str, ...], mistakes: list[str]) -> dict[str, Any]:
    """Return the entries that fit at `path` in the settings, and describe the others."""
    kept = {}
    for key, value in stored.items():
        shown = f"{'.'.join((*path, key))!r:.60}"
        if not path and key not in Preferences.__struct_fields__:
            near = get_close_matches(key[:60].lower(), Preferences.__struct_fields__, 1)
            mistakes.append(f"{shown} is no setting" + "".join(f" (try {n!r})" for n in near))
        elif not (reason := _refusal((*path, key), value)):
            kept[key] = value
        elif isinstance(value, dict) and not _refusal((*path, key), {}):
            kept[key] = _usable(value, (*path, key), mistakes)
        else:
            mistakes.append(f"{shown} is not used ({reason})")
    return kept


def _refusal(path: tuple[str, ...], value: Any) -> str:
    for key in reversed(path):
        value = {key: value}
    try:
        msgspec.convert(value, Preferences)
    except msgspec.ValidationError as error:
        return str(error).partition(" - at ")[0][:100]
    return ""
