"""The file: a signature, a version, and compressed blocks that are only ever appended."""

import struct
import zlib
from typing import Annotated, NamedTuple, TypeVar

from msgspec import DecodeError, Meta, Struct, msgpack

from net.errors import NetError
from net.replay.sheets import Sheet

SUFFIX = ".replay"
SIGNATURE = b"BCREPLAY"
VERSION = 1
LARGEST_FILE = 256 * 2**20
LARGEST_BLOCK = 64 * 2**20
"""Once decompressed."""
MOST_TICKS_A_BLOCK = 10_000
UNFINISHED = bytes(16)
"""Follows the last block until the recording is finished, so any other end reads as cut short."""

_START = struct.Struct("<8sI")
_PREFIX = struct.Struct("<III")
"""A block's length, ticks and CRC. A CRC of these three follows, and then the block."""
_CRC = struct.Struct("<I")
Body = TypeVar("Body", bound=Struct)


class ReplayError(NetError):
    """A recording that cannot be read."""


class Header(Struct):
    game: Annotated[str, Meta(max_length=200)]
    rules: int
    tick_rate: Annotated[int, Meta(ge=1, le=10_000)]
    seed: Annotated[int, Meta(ge=0)]
    settings: Sheet


class Chunk(Struct):
    """A run of ticks. The checksum and the score are those after its last."""

    checksum: int
    score: list[int | float]
    names: list[str]
    inputs: Sheet
    tables: list[Sheet]
    events: list[Sheet]


class Block(NamedTuple):
    ticks: int
    packed: memoryview

    def unpack(self, kind: type[Body]) -> Body:
        inflater = zlib.decompressobj()
        try:
            plain = inflater.decompress(self.packed, LARGEST_BLOCK)
            if not inflater.eof:
                raise ValueError(f"a block is unfinished, or over {LARGEST_BLOCK >> 20} MiB")
            return msgpack.decode(plain, type=kind)
        except (zlib.error, DecodeError, RecursionError) as error:
            raise ValueError(error) from None


def opening(header: Header) -> bytes:
    return _START.pack(SIGNATURE, VERSION) + pack(header, 0)


def pack(body: Struct, ticks: int) -> bytes:
    packed = zlib.compress(msgpack.encode(body), 2)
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
        if prefix_crc != zlib.crc32(view[at : at + _PREFIX.size]) or ticks > MOST_TICKS_A_BLOCK:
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
