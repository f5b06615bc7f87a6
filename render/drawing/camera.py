"""A perspective camera, whose picture is letterboxed in the middle of the window."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array
from render.drawing.canvas import Canvas

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Camera:
    """Sees from `near` to `far` along `forward`, and `field_of_view` degrees from top to bottom."""

    position: Vector
    forward: Vector = (0, 0, -1)
    up: Vector = (0, 1, 0)
    field_of_view: float = 60
    aspect: float = 16 / 9
    near: float = 0.1
    far: float = 200

    def __post_init__(self) -> None:
        if not np.cross(self.forward, self.up).any():
            raise ValueError("a camera's forward and up must be two different directions")
        if not (0 < self.field_of_view < 180 and self.aspect > 0 and 0 < self.near < self.far):
            raise ValueError(
                "a camera needs a field_of_view between 0 and 180, an aspect above 0, "
                "and 0 < near < far"
            )

    @cached_property
    def _axes(self) -> Array:
        """The camera's right, up and forward, as three rows of unit vectors."""
        right = np.cross(self.forward, self.up)
        axes = np.array([right, np.cross(right, self.forward), self.forward], float)
        units: Array = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        return units

    @cached_property
    def _zoom(self) -> float:
        return 1 / math.tan(math.radians(self.field_of_view) / 2)

    @cached_property
    def matrix(self) -> Array:
        """The view-projection matrix, from a point (x, y, z, 1) to OpenGL's clip space."""
        right, up, ahead = np.column_stack([self._axes, -self._axes @ self.position])
        depth = (self.far + self.near) * ahead - (0, 0, 0, 2 * self.far * self.near)
        zoom, span = self._zoom, self.far - self.near
        return np.array([right * zoom / self.aspect, up * zoom, depth / span, ahead])

    def viewport(self, pixels: tuple[int, int]) -> tuple[int, int, int, int]:
        """Return the picture's left, top, width and height in a window of this size."""
        height = min(pixels[1], pixels[0] / self.aspect)
        left, top = int((pixels[0] - height * self.aspect) / 2), int((pixels[1] - height) / 2)
        return left, top, pixels[0] - 2 * left, pixels[1] - 2 * top

    def project(self, canvas: Canvas, points: ArrayLike) -> tuple[Array, Array, Array]:
        """Return the x and y of points in the canvas's units, and how long one unit looks there."""
        width, height = canvas.pixels
        seen = np.subtract(points, self.position) @ self._axes.T
        focus = self._zoom * self.viewport(canvas.pixels)[3] / 2 / canvas.scale
        unit = focus / np.maximum(seen[..., 2], self.near)
        x, y = canvas.locate(width / 2, height / 2)
        return x + seen[..., 0] * unit, y - seen[..., 1] * unit, unit

    def on_plane(
        self,
        pointer: tuple[float, float],
        pixels: tuple[int, int],
        through: Vector = (0, 0, 0),
        normal: Vector = (0, 0, 1),
    ) -> Array | None:
        """Return the point of a plane that is under a pad's pointer, or None if there is none."""
        focus = self._zoom * self.viewport(pixels)[3] / 2
        ray = (pointer[0] - pixels[0] / 2, pixels[1] / 2 - pointer[1], focus) @ self._axes
        gap, closing = np.subtract(through, self.position) @ normal, ray @ normal
        if gap * closing <= 0:
            return None
        point: Array = self.position + ray * (gap / closing)
        return point
