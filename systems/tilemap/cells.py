"""Decodes the gids of tile layers, within limits that are checked before memory is spent."""

import base64
import sys
import zlib

import numpy as np

from ecs import Array
from systems.tilemap.schema import Chunk, Layer

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MOST_TILES = 1 << 22
"""The most tiles in all of a map's layers, and the most cells, filled or empty, in one."""
MOST_CELLS = 1 << 26
"""The most cells in all of a map's layers."""
ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS


def check_size(what: str, width: int, height: int) -> None:
    if width * height > MOST_TILES:
        raise ValueError(f"{what} is {width} by {height}, which is over {MOST_TILES:,} cells")


class CellReader:
    """Reads the tile layers of one map."""

    def __init__(self) -> None:
        self._cells = self._tiles = 0

    def filled(self, layer: Layer) -> tuple[Array, Array]:
        """Return the column and row of each cell that is not empty, and its gid with the flags."""
        cells, gids = [np.zeros((0, 2), np.int64)], [np.zeros(0, np.int64)]
        for chunk in (layer, *layer.chunks):
            if not (chunk.data.strip() if isinstance(chunk.data, str) else chunk.data):
                continue
            check_size(f"the layer {layer.name!r}", chunk.width, chunk.height)
            self._cells += chunk.width * chunk.height
            if self._cells > MOST_CELLS:
                raise ValueError(f"its layers have over {MOST_CELLS:,} cells")
            grid = _grid(layer, chunk)
            self._tiles += int(np.count_nonzero(grid))
            if self._tiles > MOST_TILES:
                raise ValueError(f"its layers have over {MOST_TILES:,} tiles")
            cells.append(np.argwhere(grid)[:, ::-1] + (chunk.x, chunk.y))
            gids.append(grid[grid != 0])
        return np.concatenate(cells), np.concatenate(gids)


def _grid(layer: Layer, chunk: Chunk) -> Array:
    count = chunk.width * chunk.height
    try:
        if isinstance(chunk.data, list):
            gids = np.array(chunk.data, np.uint32)
        elif layer.encoding == "csv":
            gids = np.array(chunk.data.rstrip().removesuffix(",").split(",", count), np.uint32)
        else:
            packed = base64.b64decode(chunk.data)
            gids = np.frombuffer(_inflated(packed, layer.compression, 4 * count), "<u4")
        return gids.reshape(chunk.height, chunk.width)
    except (ValueError, OverflowError, zlib.error, zstd.ZstdError):
        size = f"{chunk.width} by {chunk.height}"
        cause = f"the layer {layer.name!r} is damaged, or does not have {size} tiles"
        raise ValueError(cause) from None


def _inflated(packed: bytes, compression: str, size: int) -> bytes:
    """Decompress at most one byte more than `size`, however much the data would give."""
    if not compression:
        return packed
    stream = zstd.ZstdDecompressor() if compression == "zstd" else zlib.decompressobj(ZLIB_OR_GZIP)
    inflated = stream.decompress(packed, size + 1)
    if not stream.eof:
        raise ValueError("the data is too long, or is cut short")
    return inflated
