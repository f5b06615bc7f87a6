"""Breaker's camera, light and colours."""

import numpy as np

from games.breaker.levels import PIECES
from render import Camera, Light, rgb

CAMERA = Camera(position=(0, 0, 10), forward=(0, 0, -1), field_of_view=60, aspect=16 / 9)
LIGHT = Light(hemisphere=0.6, directional=2, direction=(-0.4, -1, -0.6), dusk=(9.45, 10.95))

BACKGROUND = rgb("#0b0f16")
BALL = rgb("#7fd1ff")
BALL_ROUGHNESS = 0.4
SLATE = rgb("#39465c")
HINT = rgb("#ffffff")
PIECE_COLORS = np.array([rgb(piece.color) for piece in PIECES])
