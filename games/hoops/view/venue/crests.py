"""Each team's crest, as lines through complex points within a radius of about 1."""

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array
from render import Canvas, Color


def _curl(centre: complex, radii: tuple[float, float], degrees: tuple[float, float]) -> Array:
    """Return an arc, or a spiral if its first and last radius differ. Angles run clockwise."""
    return centre + np.linspace(*radii, 40) * np.exp(1j * np.radians(np.linspace(*degrees, 40)))


def _ring(centre: complex, radius: float) -> Array:
    return _curl(centre, (radius, radius), (0, 360))


def _mirrored(*lines: ArrayLike) -> list[ArrayLike]:
    return [*lines, *(-np.conj(line) for line in lines)]


CRESTS: dict[str, list[ArrayLike]] = {
    "Tides": [_ring(0, 1), [-1, 1], [-1j, 1j], *_mirrored(_curl(-1.37, (1, 1), (-45, 45)))],
    "Snails": [
        _curl(-0.15 - 0.05j, (0.05, 0.68), (0, 810)),
        [-1 + 0.63j, 0.6 + 0.63j, 0.85 + 0.1j, 0.7 - 0.35j, 0.85 + 0.1j, 1.1 - 0.25j],
    ],
    "Moths": _mirrored(
        [0, 0.5 - 0.6j, 1.05 - 0.55j, 0.8 + 0.1j, 0, 0.7 + 0.4j, 0.4 + 0.85j, 0, 0.6j],
        [0, -0.45j, 0.22 - 0.9j],
        _ring(0.62 - 0.25j, 0.1),
    ),
    "Magpies": [
        [1.05 - 0.45j, 0.6 - 0.7j, 0.3 - 0.6j, -0.3 + 0.05j, -1.1 + 0.6j, 0.1 + 0.4j, 0.55 + 0.1j],
        [0.55 + 0.1j, 0.68 - 0.33j, 1.05 - 0.45j],
        [0.3 - 0.2j, -0.25 + 0.2j],
        [0.15 + 0.38j, 0.2 + 0.85j, 0.45 + 0.85j],
    ],
    "Otters": [
        _ring(0, 0.72),
        *_mirrored(
            _curl(0.6 - 0.55j, (0.22, 0.22), (190, 420)),
            _ring(0.28 - 0.18j, 0.04),
            [0.12 + 0.1j, 0.22j, 0.2 + 0.42j],
            [1.1 + 0.1j, 0.45 + 0.25j, 1.05 + 0.48j],
        ),
    ],
    "Hornets": _mirrored(
        [-0.3j, 0.32, 0.32 + 0.45j, 1.05j],
        [0.05j, 0.32 + 0.05j],
        [0.42j, 0.32 + 0.42j],
        _curl(-0.52j, (0.22, 0.22), (-90, 90)),
        [0.15 - 0.2j, 0.8 - 0.75j, 1.05 - 0.35j, 0.15 - 0.2j],
    ),
    "Rams": _mirrored(
        _curl(0.55 - 0.2j, (0.56, 0.06), (190, 720)), [-0.3j, 0.3 + 0.2j, 0.18 + 0.85j, 0.85j]
    ),
    "Wolves": _mirrored(
        [-0.5j, 0.3 - 0.5j, 0.7 - 1j, 0.72 - 0.25j, 0.92 + 0.1j, 0.3 + 0.6j, 0.15 + 0.95j, 0.95j],
        [0.5 - 0.1j, 0.2 + 0.08j],
    ),
    "Comets": [
        0.42 + 0.3j + 0.58 * np.exp(0.8j * np.pi * np.arange(6) - 0.5j * np.pi),
        [0.05 - 0.25j, -0.6 - 0.8j],
        [-0.3, -1 - 0.55j],
        [-0.25 + 0.45j, -0.9 - 0.05j],
    ],
}


def draw_crest(
    canvas: Canvas, team: str, at: complex, radius: float, color: Color, squash: float = 1
) -> None:
    for line in CRESTS[team]:
        points = np.asarray(line, complex) * radius
        x, y = at.real + points.real, at.imag + points.imag * squash
        canvas.line(x[:-1], y[:-1], x[1:], y[1:], radius * 0.08, color)
