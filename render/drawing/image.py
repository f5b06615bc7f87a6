"""Picture files, decoded by Pillow and cut into frames."""

import warnings
from functools import cached_property
from pathlib import Path

import numpy as np

from ecs import Array
from systems.assets import AssetError, FileName, beside_caller, reading

LONGEST_SIDE = 8192
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP")
GREY_STEPS = {"L;2": 85, "L;4": 17}
"""What Pillow multiplies a PNG's 2-bit and 4-bit greys by, though not its transparent grey."""


class Image:
    """A picture, or a sheet of `frames` (columns, rows), for `Canvas.sprite`.

    A relative `file` is found beside the module that names it. It is read when it is first needed.
    Without `smooth`, its pixels stay sharp squares at any size.
    """

    def __init__(
        self, file: FileName, *, frames: tuple[int, int] = (1, 1), smooth: bool = True
    ) -> None:
        self.path, self.frames, self.smooth = beside_caller(file), frames, smooth
        counts = np.asarray(frames)
        if counts.shape != (2,) or counts.dtype.kind not in "iu" or counts.min() < 1:
            raise AssetError(f"{self.path}: frames is (columns, rows), as (4, 1), not {frames!r}")

    @cached_property
    def size(self) -> tuple[int, int]:
        """The width and height of one frame, in pixels."""
        _, _, height, width, _ = self._cut().shape
        return width, height

    def _cut(self) -> Array:
        """Return RGBA bytes in shape (rows, columns, y, x, 4)."""
        pixels, (columns, rows) = read_pixels(self.path), self.frames
        height, width, _ = pixels.shape
        if width % columns or height % rows:
            raise AssetError(
                f"{self.path} is {width} by {height} pixels, "
                f"which does not divide into {columns} by {rows} frames"
            )
        return pixels.reshape(rows, height // rows, columns, width // columns, 4).swapaxes(1, 2)


def read_pixels(path: Path) -> Array:
    """Return a file's RGBA bytes in shape (y, x, 4), the way up that a viewer shows them."""
    import PIL.Image  # Imported late, so that a process with no pictures loads no decoders.
    import PIL.ImageOps

    too_large = AssetError(f"{path} is over {LONGEST_SIDE} pixels wide or high")
    with reading(path, "a picture"), warnings.catch_warnings():
        warnings.simplefilter("ignore", PIL.Image.DecompressionBombWarning)
        try:
            opened = PIL.Image.open(path, formats=FORMATS)
        except PIL.Image.DecompressionBombError:
            raise too_large from None
        except PIL.UnidentifiedImageError:
            raise AssetError(f"{path} is not a picture in {', '.join(FORMATS)}") from None
        with opened:
            if max(opened.size) > LONGEST_SIDE:
                raise too_large
            packing = str(opened.tile[0].args) if opened.format == "PNG" else ""
            picture = PIL.ImageOps.exif_transpose(opened)
            key = picture.info.get("transparency")
            if picture.mode == "I;16":
                grey = np.asarray(picture)  # Pillow's own conversion would clip 16 bits to white.
                return np.dstack([*[grey >> 8] * 3, 255 * (grey != key)]).astype(np.uint8)
            if key is not None and packing == "RGB;16B":
                high = np.asarray(picture)
                shown = (high.astype(np.uint16) << 8 | _low_bytes(path)) != key
                return np.dstack([high, shown.any(axis=-1) * np.uint8(255)])
            if key is not None and packing in GREY_STEPS:
                picture.info["transparency"] = key * GREY_STEPS[packing]
            return np.asarray(picture.convert("RGBA"))


def _low_bytes(path: Path) -> Array:
    """Return the half of a 16-bit RGB PNG that Pillow drops, by reading it as little-endian."""
    import PIL.Image
    import PIL.ImageOps

    with PIL.Image.open(path, formats=["PNG"]) as opened:
        opened.tile = [each._replace(args="RGB;16L") for each in opened.tile]
        return np.asarray(PIL.ImageOps.exif_transpose(opened))
