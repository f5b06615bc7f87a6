"""Writing a file whole, or not at all."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import sleep  # noqa: TID251
from typing import TypeVar
from uuid import uuid4

SHARING_PAUSES = (0.001,) * 50 + (0.02,) * 100 if sys.platform == "win32" else ()
"""Seconds between tries at a file that another process is using: two in all."""

Result = TypeVar("Result")


def when_free(use_file: Callable[[], Result]) -> Result:
    """Call a function, and again while its file is in use.

    Windows refuses to replace a file that is open, and to open a file that is being replaced.
    """
    for pause in SHARING_PAUSES:
        with suppress(PermissionError):
            return use_file()
        sleep(pause)
    return use_file()


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    """Put a path in any `OSError`. An error from a write, as on a full disk, names no file."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None


def write_whole(path: Path, *parts: bytes, private: bool = False, replace: bool = True) -> None:
    """Write a file in one step. A `private` file is readable by its owner alone.

    Without `replace`, a file that exists by the end of the writing is left as it is.
    """
    draft, mode = path.parent / f".{uuid4().hex}.tmp", 0o600 if private else 0o666
    with naming_errors(path):
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.writelines(parts)
                file.flush()
                os.fsync(file.fileno())
            if replace or not path.exists():
                when_free(lambda: draft.replace(path))
        finally:
            draft.unlink(missing_ok=True)
