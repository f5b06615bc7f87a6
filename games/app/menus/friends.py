"""The records between friends: a list of people, and the career of the one who is selected."""

from collections.abc import Sequence

from ecs import Game
from games.app.friends import head_to_head, streak_in_words
from games.app.records import RecordBook
from render import Canvas, theme
from render.menus.menu import Item, Menu
from render.window import Window

CARD_X, CARD_WIDTH, COLUMN = 900, 620, 270
CARD_TOP, ROW, MOST_ROWS = 136, 31, 11


class FriendsMenu(Menu):
    """Those who are `present` come first, and then the others from the last one met."""

    heading = "Records"
    x, top, width, row_height = 310.0, 160.0, 480.0, 50.0
    bottom, pinned = 620, 1

    def __init__(self, window: Window, game: Game, present: Sequence[str] = ()) -> None:
        super().__init__(window)
        self._book = RecordBook()
        self._people = people = self._book.friends(game)
        self._names = [
            name for name in dict.fromkeys([*present, *reversed(people)]) if name in people
        ]
        self._rows = [Item(n, None, f"{people[n].won}-{people[n].lost}") for n in self._names]

    def items(self) -> list[Item]:
        return [*self._rows, Item("Back", self.window.pop)]

    def draw_behind(self, canvas: Canvas) -> None:
        super().draw_behind(canvas)
        empty = (
            "" if self._names else "An online match counts here if two or more people finish it."
        )
        theme.paragraph(canvas, self._book.problem or empty, 660, theme.WHITE)
        if self.selected < len(self._names):
            self._draw_career(canvas, self._names[self.selected])

    def _draw_career(self, canvas: Canvas, name: str) -> None:
        career = self._people[name]
        theme.panel(canvas, CARD_X, CARD_TOP + 245, CARD_WIDTH, 490)
        canvas.text(name, CARD_X, CARD_TOP + 38, 32, theme.WHITE, fit=CARD_WIDTH - 40)
        canvas.text(streak_in_words(career).capitalize(), CARD_X, CARD_TOP + 74, 18, theme.ACCENT)
        totals = [
            ("Matches", f"{career.played:,}"),
            ("Most wins in a row", f"{career.best_streak:,}"),
        ]
        totals += [
            (figure.capitalize(), f"{total:,} ({total / max(career.played, 1):.1f})")
            for figure, total in career.figures.items()
        ]
        wins = ((other, head_to_head(self._people, name, other)) for other in self._names)
        rivals = [(other, f"{won}-{lost}") for other, (won, lost) in wins if won or lost]
        columns = {
            "CAREER (A MATCH)" if career.figures else "CAREER": totals,
            "HEAD TO HEAD": rivals,
        }
        for left, (title, rows) in zip(
            (CARD_X - COLUMN - 16, CARD_X + 16), columns.items(), strict=True
        ):
            canvas.text(title, left, CARD_TOP + 112, 14, theme.MUTED, align="left")
            for place, (label, value) in enumerate(rows[:MOST_ROWS]):
                y = CARD_TOP + 146 + place * ROW
                used = canvas.text(value, left + COLUMN, y, 18, theme.WHITE, align="right", fit=170)
                room = COLUMN - used - 10
                canvas.text(label, left, y, 18, theme.WHITE, align="left", bold=False, fit=room)
