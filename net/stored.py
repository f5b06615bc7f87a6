"""The user's data folder, and its small JSON files, which each hold their format's version."""

import errno
import os
from pathlib import Path
from typing import Any, TypeVar

from msgspec import DecodeError, Struct, convert, json
from platformdirs import user_data_path

from ecs.internal import when_free, write_whole
from net.errors import NetError

MAX_FILE_BYTES = 8 * 2**20
APPLICATION = "BACKCOURT_APPLICATION"
"""The variable that names a standalone game, which the processes that it starts inherit."""


class VersionedFile(Struct):
    """A subclass adds the fields, each with a default, and may raise `ValueError` once made."""

    version: int

    @staticmethod
    def upgrade(fields: dict[str, Any], version: int) -> None:
        """Change the decoded JSON of an older `version`, in place, into that of the next one."""


class NewerFileError(NetError):
    """A file is of a later version than this program knows."""


File = TypeVar("File", bound=VersionedFile)


def application_name() -> str:
    """Return the name of this program, and so of its folders."""
    return os.environ.get(APPLICATION) or "backcourt"


def data_folder(chosen: Path | None = None) -> Path:
    return chosen or user_data_path(application_name(), appauthor=False)


def read_small(path: Path) -> bytes:
    """Read a file that a user names, which may be a device that never ends."""
    with when_free(lambda: path.open("rb")) as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise OSError(errno.EFBIG, f"it is over {MAX_FILE_BYTES >> 20} MiB", str(path))
    return data


def read_stored(path: Path, kind: type[File], version: int) -> File:
    """Return a file of this version or an older one. A missing or blank file holds nothing."""
    try:
        text = read_small(path).decode("utf-8-sig")
        if not text.strip():
            return kind(version)
        if (found := json.decode(text, type=VersionedFile).version) > version:
            raise NewerFileError(f"{path} is of version {found}, from a newer release")
        return json.decode(text, type=kind) if found == version else _upgraded(text, kind, version)
    except (FileNotFoundError, NotADirectoryError):
        return kind(version)
    except UnicodeDecodeError:
        raise NetError(f"{path} is not in UTF-8, as JSON must be; save it so") from None
    except (OSError, DecodeError, ValueError, RecursionError) as error:
        raise NetError(f"cannot read {path} ({error}); mend or delete it") from None


def _upgraded(text: str, kind: type[File], version: int) -> File:
    fields = json.decode(text)
    for older in range(max(fields["version"], 1), version):
        try:
            kind.upgrade(fields, older)
        except Exception as error:  # A game's own code, on fields that may have been edited.
            raise ValueError(f"upgrading version {older} raised {error!r}") from error
    return convert(fields | {"version": version}, kind, str_keys=True)


def write_stored(path: Path, file: VersionedFile) -> None:
    data = json.format(json.encode(file))
    if len(data) > MAX_FILE_BYTES:
        raise OSError(errno.EFBIG, f"it would be over {MAX_FILE_BYTES >> 20} MiB", str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, data, private=True)
