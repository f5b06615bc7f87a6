"""Colours: red, green, blue and opacity from 0 to 1. An array of shape (n, 4) is one per row."""

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array

Color = tuple[float, float, float, float] | Array


def rgb(code: str, opacity: float = 1.0) -> tuple[float, float, float, float]:
    """Read a colour such as "#ffd479"."""
    red, green, blue = bytes.fromhex(code.removeprefix("#"))
    return red / 255, green / 255, blue / 255, opacity


def fade(color: Color, opacity: ArrayLike) -> Color:
    """Multiply a colour's opacity by one number, or by one for each row."""
    if isinstance(color, tuple) and isinstance(opacity, float | int):
        return color[0], color[1], color[2], color[3] * opacity
    share = np.ones((*np.shape(opacity), 4))
    share[..., 3] = opacity
    return share * color


def mix(first: Color, second: Color, share: ArrayLike) -> Color:
    """Go a share of the way from the first colour to the second."""
    mixed: Array = first + np.subtract(second, first) * np.asarray(share)[..., None]
    return mixed
