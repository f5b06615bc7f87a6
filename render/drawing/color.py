"""Colours: red, green, blue and opacity from 0 to 1. An array of shape (n, 4) is one per row."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array

Color = Sequence[float] | Sequence[Sequence[float]] | Array


def rgb(code: str, opacity: float = 1.0) -> tuple[float, float, float, float]:
    """Read a colour such as "#ffd479"."""
    red, green, blue = bytes.fromhex(code.removeprefix("#"))
    return red / 255, green / 255, blue / 255, opacity


def color_array(color: Color) -> Array:
    """Return one colour, or one for each row, as an array. An empty list is no rows."""
    array = np.asarray(color)
    if array.shape == (0,):
        return array.reshape(0, 4)
    if array.shape[-1:] != (4,) or array.dtype.kind not in "biuf":
        raise ValueError(f"a shape takes colours of 4 numbers, not {color!r:.60}")
    return array


def fade(color: Color, opacity: ArrayLike) -> Color:
    """Multiply a colour's opacity by one number, or by one for each row."""
    if isinstance(color, tuple) and isinstance(opacity, float | int):
        match color:
            case red, green, blue, float(alpha):
                return red, green, blue, alpha * opacity
    share = np.ones((*np.shape(opacity), 4))
    share[..., 3] = opacity
    return share * color_array(color)


def mix(first: Color, second: Color, share: ArrayLike) -> Color:
    """Go a share of the way from the first colour to the second."""
    mixed: Array = first + np.subtract(second, first) * np.asarray(share)[..., None]
    return mixed
