"""Finds what belongs to a game, and so goes into its packed program."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from importlib.metadata import distribution, entry_points
from pathlib import Path

from games.catalog import (
    ENTRY_POINTS,
    IMPORT_NAMES,
    installed,
    is_beside,
    is_file,
    module_files,
    read_source,
)
from games.errors import UsageError

MOST_FILES, MOST_BYTES = 20_000, 2**31
ENGINE_ROOT = Path(__file__).resolve().parents[3]
CONTENTS = "_internal"
"""The folder beside a packed program's executable."""
LEFT_OUT = (
    ".*", "*~", "__pycache__", "*.pyc", "*.egg-info", "*.dist-info", "pyproject.toml", "uv.lock",
    "*.replay", "*.pem", "*.key", "server.toml", "bans.json",
)  # fmt: skip
"""Files that are never packed: what tools leave behind, and a server's secrets."""
LEFT_OUT_AT_TOP = ("build", "dist", "tests")


@dataclass(frozen=True)
class OwnFiles:
    root: Path
    """The folder from which the game is imported."""
    source: str
    """The game file's name, or `module:name`."""
    files: list[str]
    """Paths from `root`. Loose modules are not listed; they are packed if the game imports them."""
    loose: bool
    """Whether the modules in the root are the game's own, and not those of other packages."""


def built_in_games() -> list[str]:
    names = distribution("backcourt").entry_points.select(group=ENTRY_POINTS).names
    return [name for name in installed() if name in names]


def own_files(game: str, exclude: Sequence[str]) -> OwnFiles:
    """Find the files that belong to a game, which must already be loaded."""
    if is_file(game):
        path = Path(game).resolve()
        return _in_folder(path.parent, path.name, exclude)
    entry = entry_points(group=ENTRY_POINTS)[game]
    source, top = f"{entry.module}:{entry.attr}", entry.module.partition(".")[0]
    module = sys.modules[top]
    home = Path(module.__path__[0] if hasattr(module, "__path__") else module.__file__ or "")
    root = home.parent
    if top in IMPORT_NAMES:
        return OwnFiles(root, source, [], loose=False)
    if home.is_dir():
        return OwnFiles(root, source, _limited(root, _walk(root, home, exclude)), loose=False)
    listed = (entry.dist and entry.dist.files) or []
    if home.name not in map(str, listed):  # The game is an editable install.
        return _in_folder(root, source, exclude)
    inside = (root / each for each in listed if not _left_out(Path(each), exclude))
    return OwnFiles(root, source, _limited(root, inside), loose=False)


def check_packed(own: OwnFiles, assets: Iterable[Path]) -> None:
    """Refuse an asset that would not be packed: it is read lazily, so only players would see."""
    packed = {own.root.resolve() / file for file in own.files}
    engine = [ENGINE_ROOT / name for name in IMPORT_NAMES]
    for path in sorted(Path(os.path.normpath(each)) for each in assets):
        if not path.is_file():
            raise UsageError(f"the game names {path}, and there is no such file")
        if path not in packed and not any(map(path.is_relative_to, engine)):
            inside = path.is_relative_to(own.root.resolve())
            cause = "is among the files that are left out" if inside else f"is outside {own.root}"
            raise UsageError(f"the game needs {path}, which {cause}; move it beside the game")


def check_sources(own: OwnFiles) -> None:
    """Refuse a module of the game that is not in UTF-8, on which PyInstaller would fail."""
    listed = {own.root / file for file in own.files}
    for name, file in module_files().items():
        path = Path(file)
        if is_file(file) and (path in listed or (own.loose and is_beside(name, path, own.root))):
            read_source(path)


def _in_folder(root: Path, source: str, exclude: Sequence[str]) -> OwnFiles:
    data = (each for each in _walk(root, root, exclude) if not is_file(each.name))
    return OwnFiles(root, source, _limited(root, data), loose=True)


def _left_out(relative: Path, exclude: Sequence[str]) -> bool:
    names = [*relative.parts, *(each.as_posix() for each in (relative, *relative.parents[:-1]))]
    patterns = [*LEFT_OUT, *(Path(each).as_posix() for each in exclude)]
    return relative.parts[0] in LEFT_OUT_AT_TOP or any(
        fnmatch(name, pattern) for name in names for pattern in patterns
    )


def _walk(root: Path, start: Path, exclude: Sequence[str]) -> Iterator[Path]:
    """List the files to pack. Links are followed, unless one leads back to a folder above it."""

    def wanted(folder: Path) -> bool:
        foreign = (folder / "pyvenv.cfg", folder / "conda-meta", folder / CONTENTS)
        above = (each.resolve() for each in folder.parents)
        return not (
            _left_out(folder.relative_to(root), exclude)
            or any(map(Path.exists, foreign))
            or folder.resolve() in above
        )

    for place, folders, names in os.walk(start, followlinks=True):
        folders[:] = sorted(name for name in folders if wanted(Path(place, name)))
        for path in sorted(Path(place, name) for name in names):
            if path.is_file() and not _left_out(path.relative_to(root), exclude):
                yield path


def _limited(root: Path, paths: Iterator[Path]) -> list[str]:
    files, size = [], 0
    for path in paths:
        files.append(path.relative_to(root).as_posix())
        size += path.stat().st_size
        if len(files) > MOST_FILES or size > MOST_BYTES:
            raise UsageError(
                f"{root} holds over {MOST_FILES:,} files or {MOST_BYTES >> 30} GiB, and all would "
                "be packed; give the game a folder of its own, or leave some out with --exclude"
            )
    return files
