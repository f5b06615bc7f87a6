"""Finds a game's *assets*, its pictures, sounds, fonts and maps, and names one that is unusable."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from pathlib import Path

from ecs import EcsError

LARGEST_FILE = 256 << 20
FileName = str | os.PathLike[str]
named_files: set[Path] = set()
"""Every asset that has been named or read, for reloading and packing."""


class AssetError(EcsError):
    """A game's file cannot be used. The message is one line: the file, and then the cause."""


def beside_caller(name: FileName) -> Path:
    """Resolve a file's name against the folder of the module that is constructing the asset."""
    module = sys._getframe(2).f_globals.get("__file__", "")
    path = Path(module).resolve().parent / name if module else Path(name).absolute()
    named_files.add(path)
    return path


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Check that a file is there, and turn whatever goes wrong in decoding it into one line."""
    named_files.add(path)
    try:
        if not path.is_file():
            raise AssetError(f"{path}: no such file{_near_miss(path)}")
        if path.stat().st_size > LARGEST_FILE:
            raise AssetError(f"{path} is over {LARGEST_FILE >> 20} MiB")
        yield
    except AssetError:
        raise
    except Exception as error:  # A decoder fails in any way that a file can be damaged.
        label = "" if type(error) is ValueError else f"{type(error).__name__}: "
        cause = getattr(error, "strerror", None) or f"{label}{error}"
        if (other := getattr(error, "filename", None)) and Path(other) != path:
            cause = f"{other}: {cause}"  # The fault is in a file that `path` refers to.
        raise AssetError(f"{path} cannot be read as {kind} ({cause:.400})") from error


def _near_miss(path: Path) -> str:
    """Suggest a file with a similar name, such as one whose case differs, which Linux minds."""
    with suppress(OSError):
        names = {each.name.casefold(): each.name for each in path.parent.iterdir()}
        for near in get_close_matches(path.name.casefold(), names, 1, cutoff=0.8):
            return f"; there is {names[near]!r}"
    return ""
