"""Pong's colours, and where the unit square lies on the page."""

from ecs import Array
from render import rgb

SIDES = (rgb("#4cc9ff"), rgb("#ff9636"))
BALL = rgb("#fff6dc")

LEFT, TOP, WIDTH, HEIGHT = 110, 104, 1060, 552
RADIUS = 11
"""The ball's drawn radius. The ball is really a point, so walls and paddles are drawn set back."""
PADDLE_WIDTH = 16


def on_page(xy: Array) -> Array:
    """Turn places on the field into places on the page."""
    placed: Array = xy * (WIDTH, -HEIGHT) + (LEFT, TOP + HEIGHT)
    return placed
