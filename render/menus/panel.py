"""The menu that shows a game's `Panel`."""

import textwrap
from collections.abc import Sequence

from render import theme
from render.drawing.canvas import Canvas
from render.menus.items import Item, Panel
from render.menus.menu import BAR_ROOM, Menu

HEADING_HEIGHT, NOTE_SIZE, NOTE_ROW, MOST_NOTE_ROWS = 52, 15, 20, 6
LETTER_WIDTH = 8.2


class PanelMenu(Menu):
    """A menu in a panel's area. Call `show` before using it, and after each change."""

    row_height = 48.0
    panel: Panel

    def show(self, panel: Panel) -> None:
        left, top, right, bottom = panel.area
        self.panel, self.heading = panel, panel.heading
        self.x, self.width = (left + right) / 2, right - left - 2 * BAR_ROOM
        self.top = top + (HEADING_HEIGHT if panel.heading else 12) + self.row_height / 2
        # Room is kept for the longest words, so that the rows stay still as the selection moves.
        longest = max([panel.note, *(item.hint for item in panel.items)], key=len)
        self.bottom = bottom - 12 - len(self._wrapped(longest)) * NOTE_ROW

    def items(self) -> Sequence[Item]:
        return self.panel.items

    def note(self) -> str:
        return self.panel.note

    @property
    def under_pointer(self) -> bool:
        (left, top, right, bottom), (x, y) = self.panel.area, self.pointer()
        return left <= x < right and top <= y < bottom

    def draw_behind(self, canvas: Canvas) -> None:
        left, top, right, bottom = self.panel.area
        theme.panel(canvas, self.x, (top + bottom) / 2, right - left, bottom - top)
        canvas.text(self.heading, self.x, top + 28, 24, theme.WHITE, fit=self.width)
        if self.panel.draw:
            self.panel.draw(canvas)
            canvas.show(*theme.PAGE)

    def draw_note(self, canvas: Canvas, note: str, y: float) -> None:
        lines = self._wrapped(note)
        for place, line in enumerate(lines):
            y = self.panel.area[3] - (len(lines) - place) * NOTE_ROW
            canvas.text(line, self.x, y, NOTE_SIZE, theme.MUTED, bold=False, fit=self.width)

    def _wrapped(self, text: str) -> list[str]:
        return textwrap.wrap(text, int(self.width / LETTER_WIDTH), max_lines=MOST_NOTE_ROWS)
