"""The screen that holds a match still, and says what is wrong with its game."""

import textwrap
from collections.abc import Callable, Mapping
from functools import partial

from render import Canvas, fade, theme
from render.menus.menu import Item, Menu
from render.window import Window

COLUMNS, MOST_LINES, LINE_HEIGHT = 96, 9, 30
Choices = Mapping[str, Callable[[], object]]


class ProblemScreen(Menu):
    """Shows a problem and some choices. Esc picks the first choice, which must lose nothing."""

    top, width = 490, 440

    def __init__(
        self, window: Window, heading: str, text: str, choices: Choices, note: str = ""
    ) -> None:
        super().__init__(window)
        self.heading, self.text, self._choices, self._note = heading, text, choices, note

    def items(self) -> list[Item]:
        rows = [Item(label, partial(self._choose, does)) for label, does in self._choices.items()]
        return [*rows, Item("Quit", self.window.quit)]

    def note(self) -> str:
        return self._note

    def cancel(self) -> None:
        self._choose(next(iter(self._choices.values())))

    def _choose(self, action: Callable[[], object]) -> None:
        self.window.pop()
        action()

    def draw_behind(self, canvas: Canvas) -> None:
        canvas.fill(fade(theme.INK, 0.9))
        canvas.text(self.heading, self.x, 90, 38, theme.BAD, fit=1100)
        lines = [part for line in self.text.splitlines() for part in textwrap.wrap(line, COLUMNS)]
        lines[MOST_LINES:] = ["…"] * (len(lines) > MOST_LINES)
        theme.panel(canvas, self.x, 290, 1160, 320)
        for place, line in enumerate(lines):
            y = 155 + place * LINE_HEIGHT
            canvas.text(line, 84, y, 20, theme.WHITE, align="left", bold=False, fit=1112)
