"""Breaker's high scores. A game counts if it has the usual settings, and was never stepped."""

import time

from ecs import World
from games.app.local.together import DropInMatch
from games.app.menus.result import ResultMenu, draw_summary
from games.app.presenter import MatchPresenter
from games.app.records import HighScore, RecordBook, Records
from games.breaker.components import Progress
from render import Canvas, Summary, fade, theme
from render.menus.menu import Item, Menu
from render.window import Window

KEPT = 8


class ScoredMatch(DropInMatch):
    """A match of Breaker whose score joins the high scores when the game ends, or is left."""

    def _show(self, world: World, presenter: MatchPresenter) -> None:
        super()._show(world, presenter)
        self._book = RecordBook()
        self._entry: HighScore | None = None

    @property
    def _counts(self) -> bool:
        usual = vars(self.game.settings())
        unchanged = all(value == usual[name] for name, value in vars(self.settings).items())
        return unchanged and bool(self.presenter.players) and not self.stepped

    def _enter(self) -> None:
        (progress,) = self.world.per_match(Progress)
        if self._entry or not (self._counts and progress.score[0]):
            return
        score, level = progress.score.item(), progress.level.item()
        self._entry = entry = HighScore(score, level, time.strftime("%Y-%m-%d"))

        def add(records: Records) -> None:
            records.breaker = sorted([*records.breaker, entry], key=lambda e: -e.score)[:KEPT]

        self._book.change(add)

    def on_close(self) -> None:
        self._enter()
        super().on_close()

    def rematch(self) -> None:
        self._enter()
        super().rematch()

    def _result(self, summary: Summary) -> ResultMenu:
        self._enter()
        best = self._book.records.breaker
        place = next((n for n, each in enumerate(best, 1) if each is self._entry), 0)
        if not self._counts:
            note = "A high score needs the usual settings, and no stepping or rewinding."
        elif place == 1:
            note = "A new high score!"
        else:
            note = f"Number {place} of your high scores. " * bool(place)
            note += f"The best is {best[0].score:,}." if best else ""
        return ResultMenu(self.window, summary, self.rematch, self._book.problem or note)

    def draw(self, canvas: Canvas, *, hud: bool | None = None) -> None:
        super().draw(canvas, hud=hud)
        if self.on_top and self._counts and (best := self._book.records.breaker):
            canvas.show(*theme.PAGE)
            theme.panel(canvas, 1040, 34, 160, 36, 1)
            canvas.text(f"BEST {best[0].score:,}", 1040, 34, 16, theme.MUTED, fit=140)


class HighScoresMenu(Menu):
    width = 400

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._book = RecordBook()

    def items(self) -> list[Item]:
        return [Item("Back", self.window.pop)]

    def note(self) -> str:
        return self._book.problem

    def draw_behind(self, canvas: Canvas) -> None:
        canvas.fill(fade(theme.INK, 0.84))
        rows = [
            (
                theme.ACCENT if place == 1 else theme.MUTED,
                [str(place), f"{each.score:,}", str(each.level), each.date],
            )
            for place, each in enumerate(self._book.records.breaker[:KEPT], 1)
        ]
        headline = "High scores" if rows else "No high scores yet"
        self.top = (
            draw_summary(canvas, Summary(headline, ("", "SCORE", "LEVEL", "DATE"), rows)) + 44
        )
