"""Flames, for a hot player and their ball. They depend on the time alone, so they keep no state."""

import numpy as np

from render import Canvas, fade, mix, rgb

TONGUES = 26
RISES_A_SECOND = 2.1
_chance = np.random.default_rng(5)
PHASES = np.arange(TONGUES) / TONGUES
ACROSS, ROOTS = _chance.uniform(-1, 1, TONGUES), _chance.uniform(0, 0.5, TONGUES)
COLORS = np.array([[rgb("#f0330f")], [rgb("#ff8a1a")], [rgb("#ffe96b")]])
LAYER_SIZES = np.array([[1.0], [0.72], [0.42]])
SMOKE = rgb("#7a1608")


def draw_fire(
    canvas: Canvas, foot: complex, size: complex, wind: float, time: float, depth: float
) -> None:
    """Draw a fire of a width and a height, given as one complex `size`. `wind` bends its top."""
    age = (time * RISES_A_SECOND + PHASES) % 1
    height = ROOTS + age * (1 - ROOTS)
    sway = ACROSS * (1 - 0.7 * age) + 0.16 * np.sin(time * 13 + PHASES * 40)
    x = foot.real + sway * size.real * 0.42 + wind * height**2
    radius = size.real * 0.3 * np.minimum(age * 7, 1) * (1 - age) * LAYER_SIZES
    tint = fade(mix(COLORS, SMOKE, 0.5 * age**3), 0.92)
    canvas.disc(x, foot.imag - height * size.imag, radius, tint, squash=1.7, depth=depth)
