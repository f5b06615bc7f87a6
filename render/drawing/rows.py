"""The layout of a canvas's table, where a shape is one row. `canvas.vert` explains each input."""

INPUTS = {"place": 4, "axes": 4, "edge": 4, "top": 4, "bottom": 4, "region": 4}
WIDTH = sum(INPUTS.values())
CENTRE, AXES, TOP, BOTTOM = slice(0, 2), slice(4, 8), slice(12, 16), slice(16, 20)
KIND, PAGE = 11, 19
"""The columns that say what a row is, and which texture a sprite is on."""
GLYPH, PICTURE, SPRITE = 1, 2, 3
UPRIGHT = (1, 0, 0, 1)
