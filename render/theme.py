"""The look that menus and HUDs share. They are laid out on a page of 1280 by 720."""

import textwrap

from render.drawing.canvas import Canvas
from render.drawing.color import Color, fade, rgb

__all__ = [  # noqa: RUF022
    "PAGE", "MIDDLE", "panel", "prompts",
    "INK", "PANEL", "RAISED", "WHITE", "MUTED", "ACCENT", "GOOD", "BAD",
]  # fmt: skip

PAGE = (0, 0, 1280, 720)
MIDDLE = 640

INK = rgb("#0b0f16")
PANEL = rgb("#131a28")
RAISED = rgb("#222d44")
WHITE = rgb("#f4f6fb")
MUTED = rgb("#93a0ba")
ACCENT = rgb("#ff9636")
GOOD = rgb("#5fe08f")
BAD = rgb("#ff5d5d")


def panel(
    canvas: Canvas, x: float, y: float, width: float, height: float, opacity: float = 0.95
) -> None:
    canvas.box(x, y, width, height, fade(PANEL, opacity), corner=14, shade=fade(INK, opacity))
    canvas.box(x, y, width, height, fade(WHITE, 0.12), corner=14, stroke=1.2)


def paragraph(canvas: Canvas, text: str, y: float, color: Color) -> None:
    """Draw up to six centred lines, the first at y."""
    for place, line in enumerate(textwrap.wrap(text, 110, max_lines=6)):
        canvas.text(line, MIDDLE, y + place * 23, 16, color, bold=False, fit=1200)


def prompts(canvas: Canvas, pairs: list[tuple[str, str]], y: float) -> None:
    """Draw a centred row of keys, each with what it does. A long row is made smaller to fit."""
    widths = [
        (canvas.measure(key, 13) + 16, canvas.measure(does, 14, bold=False)) for key, does in pairs
    ]
    whole = sum(key + does + 30 for key, does in widths) - 23
    size = min((PAGE[2] - 20) / whole, 1)
    x = MIDDLE - whole * size / 2
    for (key, does), width in zip(pairs, widths, strict=True):
        key_width, does_width = width[0] * size, width[1] * size
        canvas.box(x + key_width / 2, y, key_width, 24, fade(RAISED, 0.95), corner=6)
        canvas.text(key, x + key_width / 2, y, 13 * size, WHITE)
        start = x + key_width + 7 * size
        canvas.text(does, start, y, 14, MUTED, align="left", bold=False, fit=does_width)
        x += key_width + does_width + 30 * size
