"""Packs images into a few large textures, the *pages*, so that any mix of sprites is one draw call.

Frames must not bleed into each other, however far they are scaled down. So each lies in a *cell* of
its own, whose sides are multiples of 2^levels and whose spare texels repeat the frame's edge. No
texel of the first `levels` mipmaps then spans two cells, and the shader keeps inside the frame.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from pyglet import gl
from pyglet.image import Texture
from pyglet.image.atlas import Allocator, AllocatorException

from ecs import Array
from render.drawing.image import Image
from systems.assets import AssetError

PAGE_SIDE = 2048
MOST_LEVELS = 5
SHARP = -1
"""As a `Placement`'s `levels`, this means no filtering: take the nearest texel."""


class Placement(NamedTuple):
    """Where an image is, in texels. A page lasts as long as any image that is placed on it."""

    page: Texture
    origin: tuple[int, int]
    frame: tuple[int, int]
    cell: tuple[int, int]
    columns: int
    frames: int
    levels: int

    @property
    def sheet(self) -> tuple[int, int, int, int]:
        return *self.cell, self.columns, self.page.id

    @property
    def region(self) -> tuple[int, int, int, int]:
        return *self.origin, *self.frame


class Atlas:
    def __init__(self) -> None:
        self._placed: WeakKeyDictionary[Image, Placement] = WeakKeyDictionary()
        self._open: tuple[Texture, Allocator] | None = None

    def place(self, image: Image) -> Placement:
        """Return where an image is, after loading it if this is its first use."""
        if (placement := self._placed.get(image)) is None:
            placement = self._placed[image] = self._load(image)
        return placement

    def _load(self, image: Image) -> Placement:
        frames = image._cut()
        rows, columns, height, width, _ = frames.shape
        levels = min(max(min(width, height).bit_length() - 2, 0), MOST_LEVELS) * image.smooth
        spare_x, spare_y = -width % (1 << levels), -height % (1 << levels)
        cells = np.pad(frames, [(0, 0), (0, 0), (0, spare_y), (0, spare_x), (0, 0)], "edge")
        cell = (width + spare_x, height + spare_y)
        size = (columns * cell[0], rows * cell[1])
        largest = gl.GLint()
        gl.glGetIntegerv(gl.GL_MAX_TEXTURE_SIZE, largest)
        if max(size) > largest.value:
            raise AssetError(f"{image.path} is over this GPU's {largest.value} pixels a side")
        texels = _premultiplied(cells.swapaxes(1, 2))
        page, origin = self._find_room(*(each + -each % (1 << MOST_LEVELS) for each in size))
        page.bind()
        form = gl.GL_RGBA, gl.GL_UNSIGNED_BYTE
        gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, *origin, *size, *form, texels.ctypes.data)
        if levels:
            gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MAX_LEVEL, MOST_LEVELS)
            gl.glGenerateMipmap(gl.GL_TEXTURE_2D)
        filtering = levels if image.smooth else SHARP
        return Placement(page, origin, (width, height), cell, columns, rows * columns, filtering)

    def _find_room(self, width: int, height: int) -> tuple[Texture, tuple[int, int]]:
        if max(width, height) > PAGE_SIDE or width * height > PAGE_SIDE**2 // 4:
            return _blank_page(width, height), (0, 0)
        self._open = self._open or (_blank_page(PAGE_SIDE, PAGE_SIDE), Allocator(*[PAGE_SIDE] * 2))
        page, allocator = self._open
        try:
            return page, allocator.alloc(width, height)
        except AllocatorException:
            self._open = None
            return self._find_room(width, height)


def _blank_page(width: int, height: int) -> Texture:
    page = Texture.create(width, height, min_filter=gl.GL_LINEAR_MIPMAP_LINEAR)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MAX_LEVEL, 0)
    return page


def _premultiplied(rgba: Array) -> Array:
    """Weigh colours by their opacity, so that filtering draws no fringe from what is invisible."""
    texels = np.array(rgba, order="C")
    for channel in range(3):
        texels[..., channel] = (texels[..., channel].astype(np.uint16) * rgba[..., 3] + 127) // 255
    return texels
