"""A shader whose vertex inputs are the columns of one float32 table, with a row per instance."""

import ctypes
from importlib.resources import files

import numpy as np
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram
from pyglet.graphics.vertexarray import VertexArray
from pyglet.graphics.vertexbuffer import BufferObject

from ecs import Array


def load_program(name: str) -> ShaderProgram:
    """Compile `shaders/NAME.vert` and `.frag`."""
    folder = files("render.drawing") / "shaders"
    return ShaderProgram(
        Shader((folder / f"{name}.vert").read_text(encoding="utf-8"), "vertex"),
        Shader((folder / f"{name}.frag").read_text(encoding="utf-8"), "fragment"),
    )


class VertexBuffer:
    """A buffer on the GPU that feeds inputs of these names and widths, in this order.

    `width` is the floats in a row, which may be more than the inputs fill.
    """

    def __init__(
        self,
        program: ShaderProgram,
        vertex_array: VertexArray,
        inputs: dict[str, int],
        divisor: int = 1,
        width: int | None = None,
    ) -> None:
        self._buffer = BufferObject(4)
        stride, offset = 4 * (width or sum(inputs.values())), 0
        with vertex_array:
            self._buffer.bind()
            for name, size in inputs.items():
                place = program.attributes[name]["location"]
                gl.glEnableVertexAttribArray(place)
                gl.glVertexAttribPointer(place, size, gl.GL_FLOAT, False, stride, offset)
                gl.glVertexAttribDivisor(place, divisor)
                offset += 4 * size

    def upload(self, rows: Array) -> None:
        rows = np.ascontiguousarray(rows, np.float32)
        self._buffer.bind()
        data = rows.ctypes.data_as(ctypes.c_void_p)
        gl.glBufferData(gl.GL_ARRAY_BUFFER, rows.nbytes, data, gl.GL_STREAM_DRAW)
