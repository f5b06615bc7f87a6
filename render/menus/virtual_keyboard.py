"""A keyboard on the screen, for typing by gamepad, touch or mouse."""

import math

from render import theme
from render.drawing.canvas import Canvas

LOWER = ("1234567890-=", "qwertyuiop[]", "asdfghjkl;'\\", "`zxcvbnm,./")
UPPER = ("!@#$%^&*()_+", "QWERTYUIOP{}", 'ASDFGHJKL:"|', "~ZXCVBNM<>?")
COMMANDS = ("Shift", "Space", "Left", "Right", "Erase", "Cancel", "Done")
WIDTH, ROW = 720, 46
HEIGHT = ROW * (len(LOWER) + 1)


class VirtualKeyboard:
    """Rows of keys, one of them selected. A key is a character, or one of `COMMANDS`."""

    def __init__(self) -> None:
        self.top, self.shifted = 0.0, False
        self._row, self._across = 1, 0.01
        """The selected row, and how far along it the selection is, from 0 to 1."""

    @property
    def _rows(self) -> list[str | tuple[str, ...]]:
        return [*(UPPER if self.shifted else LOWER), COMMANDS]

    @property
    def selected(self) -> str:
        row = self._rows[self._row]
        return row[int(self._across * len(row))]

    def step(self, right: int, down: int) -> None:
        self._row = (self._row + down) % len(self._rows)
        if right:
            count = len(self._rows[self._row])
            self._across = ((int(self._across * count) + right) % count + 0.5) / count

    def select_at(self, x: float, y: float) -> bool:
        """Select the key at a point of the page, and tell whether there is one."""
        across, row = (x - theme.MIDDLE) / WIDTH + 0.5, math.floor((y - self.top) / ROW)
        if inside := 0 <= across < 1 and 0 <= row < len(self._rows):
            self._row, self._across = row, across
        return inside

    def draw(self, canvas: Canvas) -> None:
        theme.panel(canvas, theme.MIDDLE, self.top + HEIGHT / 2, WIDTH + 16, HEIGHT + 16, 1)
        for row, keys in enumerate(self._rows):
            width, y = WIDTH / len(keys), self.top + (row + 0.5) * ROW
            for place, label in enumerate(keys):
                x, lit = theme.MIDDLE - WIDTH / 2 + (place + 0.5) * width, label == self.selected
                fill, ink = (theme.ACCENT, theme.INK) if lit else (theme.RAISED, theme.WHITE)
                canvas.box(x, y, width - 6, ROW - 6, fill, corner=8)
                canvas.text(label, x, y, 20, ink, bold=False)
