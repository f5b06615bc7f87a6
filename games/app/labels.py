"""The parts of the page that are kept for what the engine writes over a match.

They have fixed sizes, whatever is written there, so a HUD that avoids them stays still.
"""

from render.drawing.canvas import Bounds

ROOM_WIDTH, STATS_WIDTH = 350, 250
CHAT_ROWS, CHAT_ROW = 4, 19
PAUSE_BUTTON = 26
PROMPT_ROW = 28


def frame_rate(page: Bounds) -> Bounds:
    return Bounds(page.right - 80, page.top, page.right, page.top + 28)


def prompts(page: Bounds, rows: int = 1) -> Bounds:
    return Bounds(page.left, page.bottom - 8 - rows * PROMPT_ROW, page.right, page.bottom)


def pause_button(page: Bounds) -> Bounds:
    side = 28 + 2 * PAUSE_BUTTON
    return Bounds(page.left, page.top, page.left + side, page.top + side)


def room(page: Bounds) -> Bounds:
    """Return the area of the room's label and the chat, which start after any pause button."""
    return Bounds(page.left, page.top, page.left + ROOM_WIDTH, page.top + 33 + CHAT_ROWS * CHAT_ROW)


def connection(page: Bounds) -> Bounds:
    return Bounds(page.right - STATS_WIDTH, page.top, page.right, page.top + 86)


def seek_bar(page: Bounds) -> Bounds:
    return Bounds(page.left, page.bottom - 56, page.right, page.bottom)
