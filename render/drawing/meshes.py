"""The meshes of solids, and the multisampled picture that they are drawn into.

A sphere, a capsule and a box are all the points within a radius of a core: a point, a segment, or
a slightly smaller box. So one mesh serves for all three. It is a sphere cut into its eight octants,
each of which the vertex shader moves to its own corner of the core; the cuts stretch into faces.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from pyglet import gl
from pyglet.graphics.shader import ShaderProgram
from pyglet.graphics.vertexarray import VertexArray
from pyglet.graphics.vertexbuffer import BufferObject
from pyglet.image.buffer import Framebuffer

from ecs import Array
from render.drawing.instances import VertexBuffer, load_program

INSTANCE = {"centre": 3, "core": 4, "rotation": 4, "paint": 4, "finish": 2}
SAMPLES = 4


def rounded_box(steps: int) -> tuple[Array, Array]:
    """Return vertices (normal, corner) and triangles, with `steps` to each eighth of a circle."""
    half = np.tan(np.linspace(0, np.pi / 4, steps + 1))
    across, side = np.concatenate([-half[::-1], half]), np.repeat([-1, 1], steps + 1)
    count = len(across)
    u, v = np.mgrid[:count, :count].reshape(2, -1)
    one = np.ones(len(u))
    front = np.array([[across[u], across[v], one], [side[u], side[v], one]]).transpose(2, 0, 1)
    front[:, 0] /= np.linalg.norm(front[:, 0], axis=1, keepdims=True)
    back = front * (-1, 1, -1)
    faces = np.array([np.roll(face, axis, axis=2) for face in (front, back) for axis in range(3)])
    cells = np.arange(6 * count * count).reshape(6, count, count)[:, :-1, :-1].reshape(-1, 1)
    triangles = cells + np.array([0, count, count + 1, 0, count + 1, 1])
    return faces.reshape(-1, 6), triangles.reshape(-1, 3).astype(np.uint16)


class Mesh:
    """Draws a rounded box once for each row of a table with the columns of `INSTANCE`."""

    def __init__(self, program: ShaderProgram, steps: int) -> None:
        vertices, triangles = rounded_box(steps)
        self._vertex_array, self._count = VertexArray(), triangles.size
        self._vertices = VertexBuffer(
            program, self._vertex_array, {"normal": 3, "corner": 3}, divisor=0
        )
        self._vertices.upload(vertices)
        self._instances = VertexBuffer(program, self._vertex_array, INSTANCE)
        self._triangles = BufferObject(triangles.nbytes)
        with self._vertex_array:
            gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, self._triangles.id)
            data = triangles.ctypes.data_as(ctypes.c_void_p)
            gl.glBufferData(gl.GL_ELEMENT_ARRAY_BUFFER, triangles.nbytes, data, gl.GL_STATIC_DRAW)

    def draw(self, rows: Array) -> None:
        self._instances.upload(rows)
        with self._vertex_array:
            gl.glDrawElementsInstanced(
                gl.GL_TRIANGLES, self._count, gl.GL_UNSIGNED_SHORT, None, len(rows)
            )


class MultisampleTarget:
    """A transparent, multisampled framebuffer, which is resolved and blended over the window."""

    def __init__(self) -> None:
        self._program, self._vertex_array = load_program("resolve"), VertexArray()
        self._framebuffer, self._size = Framebuffer(), (0, 0)
        self._textures = (gl.GLuint * 2)()
        gl.glGenTextures(2, self._textures)

    @contextmanager
    def blended_at(self, left: int, bottom: int, width: int, height: int) -> Iterator[None]:
        """Draw the block with a depth test, and blend the result into these pixels."""
        whole, window = (gl.GLint * 4)(), gl.GLint()
        gl.glGetIntegerv(gl.GL_VIEWPORT, whole)
        gl.glGetIntegerv(gl.GL_DRAW_FRAMEBUFFER_BINDING, window)
        self._framebuffer.bind()
        if self._size != (width, height):
            self._resize(width, height)
        gl.glViewport(0, 0, width, height)
        gl.glClearBufferfv(gl.GL_COLOR, 0, (gl.GLfloat * 4)())
        gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
        gl.glEnable(gl.GL_DEPTH_TEST)
        gl.glEnable(gl.GL_CULL_FACE)
        gl.glDisable(gl.GL_BLEND)
        yield
        gl.glDisable(gl.GL_DEPTH_TEST)
        gl.glDisable(gl.GL_CULL_FACE)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, window.value)
        gl.glViewport(left, bottom, width, height)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFuncSeparate(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA, gl.GL_ONE, gl.GL_ONE)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        gl.glBindTexture(gl.GL_TEXTURE_2D_MULTISAMPLE, self._textures[0])
        self._program["origin"] = (left, bottom)
        with self._program, self._vertex_array:
            gl.glDrawArrays(gl.GL_TRIANGLE_STRIP, 0, 4)
        gl.glViewport(*whole)

    def _resize(self, width: int, height: int) -> None:
        self._size, kind = (width, height), gl.GL_TEXTURE_2D_MULTISAMPLE
        parts = (
            (gl.GL_COLOR_ATTACHMENT0, gl.GL_RGBA8),
            (gl.GL_DEPTH_ATTACHMENT, gl.GL_DEPTH_COMPONENT24),
        )
        for texture, (attachment, form) in zip(self._textures, parts, strict=True):
            gl.glBindTexture(kind, texture)
            gl.glTexImage2DMultisample(kind, SAMPLES, form, width, height, gl.GL_TRUE)
            gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, attachment, kind, texture, 0)
