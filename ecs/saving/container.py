"""The file around a saved world: a fixed prefix, a JSON outline, and the bytes of the arrays."""

import stat
import struct
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

from msgspec import DecodeError, json

from ecs.errors import SaveError
from ecs.saving.outline import Outline

MAGIC = b"\x89BCWORLD"
VERSION = 1
LARGEST = 2**30
LARGEST_OUTLINE = 2**24
_PREFIX = struct.Struct("<8sIIQ16s")  # Magic, version, outline's size, arrays' size, digest.


def file_parts(outline: Outline, arrays: Sequence[bytes], limit: int) -> list[bytes]:
    """Return the bytes of a file, in order."""
    text, size = json.encode(outline), sum(map(len, arrays))
    _check_size(_PREFIX.size + len(text) + size, len(text), limit)
    digest = blake2b(text, digest_size=16)
    for data in arrays:
        digest.update(data)
    return [_PREFIX.pack(MAGIC, VERSION, len(text), size, digest.digest()), text, *arrays]


def read_file(path: Path, limit: int) -> tuple[Outline, memoryview]:
    """Return the outline and the arrays' bytes of a file that is whole."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise SaveError("not a regular file")
    with path.open("rb") as file:
        prefix = file.read(_PREFIX.size)
        if not prefix.startswith(MAGIC):
            raise SaveError("not a saved world")
        if len(prefix) < _PREFIX.size:
            raise SaveError("damaged: it is cut short")
        _, version, text_size, size, digest = _PREFIX.unpack(prefix)
        if version > VERSION:
            raise SaveError(
                f"saved in format {version} by a newer Backcourt; this one reads up to {VERSION}"
            )
        _check_size(status.st_size, 0, limit)
        expected = _PREFIX.size + text_size + size
        if status.st_size != expected:
            raise SaveError(f"damaged: it has {status.st_size:,} bytes instead of {expected:,}")
        _check_size(0, text_size, limit)
        body = memoryview(file.read(text_size + size))
    if not version or blake2b(body, digest_size=16).digest() != digest:
        raise SaveError("damaged: its contents do not match their checksum")
    try:
        return json.decode(body[:text_size], type=Outline), body[text_size:]
    except (DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise SaveError(f"damaged: its outline describes no world: {str(error)!r:.160}") from None


def _check_size(whole: int, outline: int, limit: int) -> None:
    if whole > limit:
        raise SaveError(f"too large: {whole:,} bytes, where the limit is {limit:,}")
    if outline > LARGEST_OUTLINE:
        raise SaveError(f"too large: its outline is over {LARGEST_OUTLINE:,} bytes")
