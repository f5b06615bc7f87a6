"""Notices when a game file, a module beside it or an asset is saved, and loads the game anew."""

import os
import sys
import traceback
from contextlib import suppress
from importlib import invalidate_caches
from importlib.util import cache_from_source
from pathlib import Path

from ecs import Game, RuleError
from games.catalog import IMPORT_NAMES, find_game, is_beside, module_files
from games.errors import UsageError
from systems.assets import named_files

POLL_INTERVAL = 0.15
Stamp = tuple[int, int] | None


class GameFileWatcher:
    def __init__(self, file: str) -> None:
        self._file, self._path = file, Path(file).resolve()
        self._loaded: dict[Path, Stamp] = {}
        self._waited = 0.0
        self._watch(self._path, *self._own_modules().values(), *named_files)
        self._polled = dict(self._loaded)

    def saved(self, seconds: float) -> bool:
        """Tell whether files have changed and then stayed so: an editor may write in steps."""
        self._waited += seconds
        if self._waited < POLL_INTERVAL:
            return False
        self._waited = 0
        self._watch(*named_files)
        before, self._polled = self._polled, {path: _stamp(path) for path in self._loaded}
        return before == self._polled != self._loaded

    def load(self) -> Game:
        """Run the file again, and the modules beside it, whose rules and constants it may hold."""
        self._loaded = dict(self._polled)
        for name in self._own_modules():
            del sys.modules[name]
        for path in self._loaded:
            # Python trusts bytecode whose source has the same size, and its time to the second.
            with suppress(OSError):
                if path.suffix == ".py":
                    Path(cache_from_source(str(path))).unlink()
        invalidate_caches()
        return find_game(self._file)

    def watch_modules(self) -> None:
        """Watch the game's own modules. Call it after making the view, which may import more."""
        self._watch(*self._own_modules().values())

    def describe(self, error: BaseException) -> str:
        """Name an error and the game's last line in its traceback, whose files are then watched."""
        self.watch_modules()
        frames = traceback.extract_tb(error.__traceback__)
        places = [(each.filename, each.lineno, each.line) for each in frames]
        syntax = error.__context__ if isinstance(error, UsageError) else error
        if isinstance(syntax, SyntaxError):
            places.append((syntax.filename or "", syntax.lineno, syntax.text))
        own = [place for place in places if self._owns(Path(place[0]).resolve())]
        self._watch(*(Path(file).resolve() for file, _, _ in own))
        if isinstance(error, ModuleNotFoundError) and error.name:
            self._watch(self._path.parent / f"{error.name.replace('.', '/')}.py")
        if isinstance(error, UsageError) or (isinstance(error, RuleError) and error.file):
            return str(error).removeprefix(f"{self._path.parent}{os.sep}")
        cause = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
        if not own:
            return cause
        file, line, text = own[-1]
        return f"{Path(file).name}:{line}: {cause}\n    {(text or '').strip()}".rstrip()

    def _watch(self, *paths: Path) -> None:
        self._loaded |= {path: _stamp(path) for path in paths if path not in self._loaded}

    def _owns(self, path: Path) -> bool:
        """Tell by its path whether a file is the game's: `sys.modules` lacks a failed import."""
        inside = path.is_file() and path.is_relative_to(self._path.parent)
        parts = path.relative_to(self._path.parent).parts if inside else ()
        return inside and parts[0] not in IMPORT_NAMES and "site-packages" not in parts

    def _own_modules(self) -> dict[str, Path]:
        files = {name: Path(file) for name, file in module_files().items()}
        return {
            name: file for name, file in files.items() if is_beside(name, file, self._path.parent)
        }


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
