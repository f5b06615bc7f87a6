"""The end of a match: its box score, and the offer of a rematch."""

from collections.abc import Callable

from games.app.menus.pause import MatchMenu
from render import Canvas, Summary, fade, theme
from render.menus.menu import Item
from render.window import Window

WIDTH, ROW, NAME_WIDTH = 960, 44, 220
RESULT_AFTER = 2.0
"""Seconds in which to enjoy the last point before the result covers it."""
IGNORE_INPUT_SECONDS = 0.6
"""Seconds for which the result ignores input, so that late presses do not dismiss it unseen."""


def draw_summary(canvas: Canvas, summary: Summary) -> float:
    """Draw a result, and return the y of its lower edge."""
    canvas.show(*theme.PAGE)
    height = 120 + (ROW * (len(summary.rows) + 1) if summary.rows else 0)
    top, left = 320 - height / 2, theme.MIDDLE - WIDTH / 2 + 30
    theme.panel(canvas, theme.MIDDLE, 320, WIDTH, height)
    canvas.text(summary.headline, theme.MIDDLE, top + 58, 42, theme.WHITE, fit=WIDTH - 60)
    step = (WIDTH - 60 - NAME_WIDTH) / max(len(summary.columns) - 1, 1)
    lines = [(theme.MUTED, summary.columns), *summary.rows] if summary.rows else []
    for place, (color, (name, *cells)) in enumerate(lines):
        y, size = top + 122 + place * ROW, 20 if place else 14
        if place:
            canvas.box(theme.MIDDLE, y, WIDTH - 40, ROW - 6, fade(color, 0.14), corner=8)
        canvas.text(name, left + 6, y, size, color, align="left", fit=NAME_WIDTH - 16)
        for column, cell in enumerate(cells):
            x = left + NAME_WIDTH + (column + 0.5) * step
            canvas.text(cell, x, y, size, theme.WHITE if place else color, fit=step - 6)
    return top + height


class ResultMenu(MatchMenu):
    width, row_height = 400, 44

    def __init__(
        self,
        window: Window,
        summary: Summary,
        rematch: Callable[[], None],
        news: str = "",
        onward: Item | None = None,
        other: Item | None = None,
    ) -> None:
        super().__init__(window)
        self._summary, self._rematch, self._news = summary, rematch, news
        self._onward, self._other = onward, other
        self._age = 0.0

    def items(self) -> list[Item]:
        rematch = self.closing("Rematch", self._rematch)
        return [*filter(None, (self._onward, rematch, self._other, self.leave()))]

    def note(self) -> str:
        return self._news

    def update(self, seconds: float) -> None:
        self._age += seconds

    def on_key(self, name: str) -> None:
        if self._age > IGNORE_INPUT_SECONDS:
            super().on_key(name)

    def cancel(self) -> None:
        self.selected = len(self.items()) - 1

    def draw_note(self, canvas: Canvas, note: str, y: float) -> None:
        """Put the news above the result, if the rows leave no room below."""
        super().draw_note(canvas, note, y if y < self.bottom else 100)

    def draw_behind(self, canvas: Canvas) -> None:
        canvas.fill(fade(theme.INK, 0.6))
        self.top = draw_summary(canvas, self._summary) + 42
