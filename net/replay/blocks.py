"""The file: a signature, a version, and compressed blocks that are only ever appended."""

import struct
import zlib
from typing import Annotated, Generic, NamedTuple, TypeVar

from isal import isal_zlib
from msgspec import DecodeError, Meta, Raw, Struct, msgpack

from net.errors import NetError
from net.replay.sheets import MOST_ROWS, MOST_TICKS, Sheet

SUFFIX = ".replay"
SIGNATURE = b"BCREPLAY"
VERSION = 3
"""Version 2 adds `Header.online`, and 3 `Chunk.orders`. A file has the lowest that it needs."""
LARGEST_FILE = 256 * 2**20
LARGEST_BLOCK = 64 * 2**20
"""The most bytes of a block once it is decompressed."""
LARGEST_IN_MEMORY = 256 * 2**20
"""The most bytes that a block's rows may take as records of the game's current classes."""
MOST_ENTRIES = 2**20
"""The most components, fields and row counts in a block's sheets. Each becomes an object."""
UNFINISHED = bytes(16)
"""Follows the last block until the recording is finished, so any other end reads as cut short."""

_START = struct.Struct("<8sI")
_PREFIX = struct.Struct("<III")
"""A block's length, ticks and CRC. A CRC of the prefix follows, and then the block."""
_CRC = struct.Struct("<I")
Body = TypeVar("Body", bound=Struct)
SheetT = TypeVar("SheetT", Sheet, Raw)
_SHORT = Meta(max_length=2**16)


class ReplayError(NetError):
    """A recording that cannot be read."""


class Header(Struct, omit_defaults=True):
    game: Annotated[str, Meta(max_length=200)]
    rules: int
    tick_rate: Annotated[int, Meta(ge=1, le=10_000)]
    seed: Annotated[int, Meta(ge=0)]
    settings: Sheet
    online: bool = False
    """Whether a client recorded it, so that its inputs do not reproduce the match."""


class Chunk(Struct, Generic[SheetT], omit_defaults=True):
    """A run of ticks. The checksum and the score are as they stand after its last tick."""

    checksum: int
    score: Annotated[list[int | float], _SHORT]
    names: Annotated[list[str], _SHORT]
    inputs: Sheet
    tables: Annotated[list[SheetT], _SHORT]
    events: Annotated[list[SheetT], _SHORT]
    orders: Annotated[list[SheetT], _SHORT] = []


class Block(NamedTuple):
    """A compressed part of a replay. Reading a damaged one raises `ValueError`."""

    ticks: int
    packed: memoryview

    def header(self) -> Header:
        header = _decode(self._inflate(), Header)
        header.settings.check()
        return header

    def chunk(self) -> Chunk[Sheet]:
        """Decode the sheets one at a time, so that a block that claims too much stops early."""
        raw, rows, entries = _decode(self._inflate(), Chunk[Raw]), 0, 0
        raw.inputs.check()
        chunk = Chunk[Sheet](raw.checksum, raw.score, raw.names, raw.inputs, [], [])
        groups = (raw.tables, chunk.tables), (raw.events, chunk.events), (raw.orders, chunk.orders)
        for encoded, decoded in groups:
            for each in encoded:
                decoded.append(sheet := _decode(each, Sheet))
                sheet.check()
                rows += sum(sheet.rows)
                entries += len(sheet.rows) + sum(1 + len(f) for f in sheet.components.values())
                if rows > MOST_ROWS:
                    raise ValueError(f"a block claims over {MOST_ROWS:,} rows")
                if entries > MOST_ENTRIES:
                    raise ValueError("a block describes too many tables and fields")
                if len(sheet.rows) != self.ticks:
                    raise ValueError("a table does not cover its block's ticks")
        return chunk

    def _inflate(self) -> bytes:
        inflater = zlib.decompressobj()
        try:
            plain = inflater.decompress(self.packed, LARGEST_BLOCK)
        except zlib.error as error:
            raise ValueError(error) from None
        if not inflater.eof:
            raise ValueError(f"a block is unfinished, or over {LARGEST_BLOCK >> 20} MiB")
        return plain


def _decode(data: bytes | Raw, kind: type[Body]) -> Body:
    try:
        return msgpack.decode(data, type=kind)
    except (DecodeError, RecursionError) as error:
        raise ValueError(error) from None


def opening(header: Header, *, orders: bool = False) -> bytes:
    return _START.pack(SIGNATURE, 2 if header.online else 3 if orders else 1) + pack(header, 0)


def pack(body: Struct, ticks: int) -> bytes:
    packed = isal_zlib.compress(msgpack.encode(body))  # zlib's format, at six times its speed.
    prefix = _PREFIX.pack(len(packed), ticks, zlib.crc32(packed))
    return prefix + _CRC.pack(zlib.crc32(prefix)) + packed


def split(data: bytes) -> tuple[list[Block], bool]:
    """Return the whole blocks, and whether the recording was cut short. Raises `ValueError`."""
    if len(data) < _START.size or not data.startswith(SIGNATURE):
        raise ValueError("it is not a Backcourt replay")
    if (version := _START.unpack_from(data)[1]) > VERSION:
        raise ValueError(f"it is of version {version}, from a newer Backcourt than this one")
    blocks, at, view = [], _START.size, memoryview(data)
    while (start := at + _PREFIX.size + _CRC.size) <= len(data):
        length, ticks, crc = _PREFIX.unpack_from(data, at)
        (prefix_crc,) = _CRC.unpack_from(data, at + _PREFIX.size)
        if prefix_crc != zlib.crc32(view[at : at + _PREFIX.size]) or ticks > MOST_TICKS:
            if _never_written(data, start):
                break
            raise ValueError(f"it is damaged at byte {at:,}")
        end = start + length
        if end > len(data) or crc != zlib.crc32(view[start:end]):
            if _never_written(data, end):
                break
            raise ValueError(f"it is damaged after byte {start:,}")
        blocks.append(Block(ticks, view[start:end]))
        at = end
    return blocks, at != len(data)


def _never_written(data: bytes, end: int) -> bool:
    """Tell whether the writing stopped before `end`. A power cut leaves the rest as zeros."""
    return len(data.rstrip(b"\0")) < end
