"""Writing a file whole, or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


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
                draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
