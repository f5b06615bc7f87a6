"""Draws a view into an array, with no window on show."""

from collections.abc import Sequence

import numpy as np
import pyglet
from pyglet import gl
from pyglet.image import Texture
from pyglet.image.buffer import Framebuffer

from ecs import Array, World
from render.drawing.canvas import Canvas
from render.drawing.interpolation import PoseInterpolator
from render.view import Frame, View


class Offscreen:
    """Draws into a framebuffer. A hidden window, which owns no pixels, lends the GL context."""

    def __init__(self, width: int, height: int) -> None:
        config = gl.Config(major_version=3, minor_version=3)  # type: ignore[abstract]
        self._window = pyglet.window.Window(width, height, visible=False, config=config)
        self._canvas, self._target = Canvas(), Framebuffer()
        self._texture = Texture.create(width, height)
        self._target.attach_texture(self._texture)

    def picture(self, view: View, world: World, names: Sequence[str]) -> Array:
        """Return a still of a world's one match, as rows of RGB pixels from the top."""
        size = width, height = self._texture.width, self._texture.height
        self._window.switch_to()
        self._target.bind()
        gl.glViewport(0, 0, *size)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        self._canvas.begin(*size)
        poses = PoseInterpolator(view.pose(world), view.leap)
        view.draw(self._canvas, Frame(world, poses.at(1, 0), 0, names, {}, keys=poses.keys))
        self._canvas.flush()
        pixels = np.empty((height, width, 4), np.uint8)
        self._target.bind()
        gl.glReadPixels(0, 0, *size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        return np.ascontiguousarray(pixels[::-1, :, :3])

    def close(self) -> None:
        self._window.close()
