"""A game's own saved progress: a typed, versioned record in the player's data folder."""

import re
import sys
from itertools import count
from json import dumps
from pathlib import Path
from typing import TypeVar

import numpy as np
from msgspec import DecodeError, json, to_builtins

from net import NetError
from net.stored import NewerFileError, VersionedFile, data_folder, read_stored, write_stored

__all__ = ["Progress", "load_progress", "save_progress"]


class Progress(VersionedFile, dict=True, forbid_unknown_fields=True):
    """Subclass this, with typed fields that each have a default.

    When the fields change, raise the default of `version`, and define `upgrade`.
    """

    version: int = 1
    problem = ""
    """Why this record was not loaded or saved, with the file's name. It is not stored."""
    _stand_in = False
    """Whether this record holds defaults, in place of a file that could not be read."""


Record = TypeVar("Record", bound=Progress)


def load_progress(name: str, kind: type[Record]) -> Record:
    """Return the record saved under a name; or if there is none that can be read, the defaults."""
    if not (isinstance(kind, type) and issubclass(kind, Progress)):
        raise TypeError(f"load_progress() takes a subclass of Progress, not {kind!r:.60}")
    record = kind()
    try:
        return read_stored(_path(name), kind, record.version)
    except NetError as error:
        record._stand_in = True
        _report(record, f"Progress was not loaded: {error}")
        return record


def save_progress(name: str, record: Progress) -> bool:
    """Save a record whole, and tell whether it was saved. If not, its `problem` says why.

    A file from a newer version is left as it is. One that cannot be read is first renamed.
    """
    path, checked, record.problem = _path(name), _checked(record), ""
    try:
        if _would_lose(path, record):
            names = (f".{number}.unread" for number in count(1))
            kept = next(each for each in map(path.with_suffix, names) if not each.exists())
            path.rename(kept)
            _report(record, f"Progress that could not be read is kept in {kept}")
        write_stored(path, checked)
    except (NetError, OSError) as error:
        _report(record, f"Progress was not saved: {error}")
        return False
    record._stand_in = False
    return True


def _would_lose(path: Path, record: Progress) -> bool:
    """Tell whether a file holds something that a record was not loaded from."""
    try:
        read_stored(path, type(record), type(record)().version)
    except NewerFileError:
        raise
    except NetError:
        return True
    return record._stand_in and path.exists()


def _checked(record: Progress) -> Progress:
    """Return a record as it would be loaded, so that none is saved which could not be."""
    kind = type(record)
    if "problem" in kind.__struct_fields__:
        raise TypeError(f"{kind.__name__}.problem is the engine's; give the field another name")
    shared = [name for name, each in vars(kind).items() if isinstance(each, list | dict | set)]
    for name in (*vars(record), *shared):
        if name != "problem" and name[0].islower():
            raise TypeError(f"{kind.__name__}.{name} would not be saved; declare it with a type")
    try:
        fields = to_builtins(record, enc_hook=_plain, str_keys=True) | {"version": kind().version}
        # msgspec would write an infinity or a NaN as null.
        return json.decode(dumps(fields, allow_nan=False), type=kind)
    except (DecodeError, ValueError) as error:
        raise TypeError(f"this {kind.__name__} does not fit its own fields: {error}") from None


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"progress cannot hold {value!r:.60}")


def _path(name: str) -> Path:
    if not (isinstance(name, str) and re.fullmatch(r"\w[\w -]{0,59}", name)):
        raise ValueError(f"progress is named by 1 to 60 letters, digits, spaces, _ and -: {name!r}")
    return data_folder() / "progress" / f"{name}.json"


def _report(record: Progress, problem: str) -> None:
    record.problem = problem
    print(f"backcourt: {problem}", file=sys.stderr)
