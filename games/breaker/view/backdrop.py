"""What is drawn flat behind the solids: the back of the arena, shadows and glows."""

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array
from games.breaker import constants as c
from games.breaker.view.style import BACKGROUND, BALL, CAMERA, LIGHT
from render import Canvas, Color, fade, rgb, theme
from systems.collision import BOX, CAPSULE, Shape

BACK = -c.HALF_DEPTH
SHADOW_SHIFT = np.multiply(LIGHT.direction, 0.3) * (1, 1, 0) + (0, 0, BACK)


def paint_backdrop(canvas: Canvas) -> None:
    canvas.fill(BACKGROUND)
    x, y, unit = map(float, CAMERA.project(canvas, (0, 0, BACK)))
    width, height = 2 * c.SIDE * unit, 2 * c.TOP * unit
    canvas.box(x, y, width + 4, height + 4, rgb("#1a2540"), shade=BACKGROUND)
    canvas.disc(x, y - 0.8 * unit, 4.6 * unit, rgb("#3559a8", 0.2), squash=0.42, blur=3.6 * unit)
    across, down = np.mgrid[-15:16, -8:9] / 2
    dots = fade(BALL, 0.11 - down * 0.02)
    canvas.disc(x + across * unit, y + down * unit, 1.1, dots)
    canvas.box(x, y - height / 2, width, 0.7 * unit, rgb("#000000", 0.5), blur=0.5 * unit)
    canvas.box(x + width / 2, y, 0.4 * unit, height, fade(BACKGROUND, 0.6), blur=0.3 * unit)


def draw_floor_line(canvas: Canvas, alarm: float) -> None:
    """Glow where a ball is lost; brightly, as `alarm` nears 1. The floor itself is not drawn."""
    x, y, unit = map(float, CAMERA.project(canvas, (0, c.BOTTOM, 0)))
    height = unit * (0.5 + 2 * alarm)
    glow = fade(theme.BAD, 0.09 + 0.45 * alarm)
    canvas.box(x, y - height / 2, 2 * c.SIDE * unit, height, fade(glow, 0), shade=glow)


def draw_shadows(
    canvas: Canvas, shape: Shape, position: Array, rotation: Array, scale: Array
) -> None:
    """Darken the back of the arena where the light would fall through each solid's outline."""
    x, y, unit = CAMERA.project(canvas, position + SHADOW_SHIFT)
    half_x, half_y, _ = shape.size.T * unit * scale
    is_box = shape.kind == BOX
    half_y = np.where(is_box, half_y, half_x + half_y * (shape.kind == CAPSULE))
    _, _, z, w = rotation.T
    style = {"corner": np.where(is_box, 4, half_x), "angle": -2 * np.arctan2(z, w), "blur": 11}
    canvas.box(x, y, 2 * half_x, 2 * half_y, fade(rgb("#02040a", 0.55), scale), **style)


def draw_glow(canvas: Canvas, position: ArrayLike, radius: float | Array, color: Color) -> None:
    x, y, unit = CAMERA.project(canvas, position)
    canvas.disc(x, y, radius * unit, color, blur=radius * unit)
