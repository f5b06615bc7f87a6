"""A game's own screen before a match, with the engine's rows to go on and to go back."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ecs import EcsError
from render import Canvas, Item, Panel, Setup, View, fade, theme
from render.menus.keys import TURNS
from render.menus.panel import PanelMenu
from render.window import Window


def panel_before(view: View, setup: Setup) -> Panel | None:
    if setup.order is None:
        setup = replace(setup, order=view.brings(setup.seat or 0))
    panel = view.before_match(setup)
    if not isinstance(panel, Panel | None):
        raise EcsError(f"a view's before_match() must return a Panel or None, not {panel!r:.60}")
    return panel


def setup_items(window: Window, ask: Callable[[], Panel | None], value: str = "") -> list[Item]:
    """Return the row that opens a game's screen online, if the game has such a screen."""
    if panel := ask():
        rows = [Item("Done", window.pop)]
        return [
            Item(
                panel.heading or "Choose", lambda: window.push(SetupMenu(window, ask, rows)), value
            )
        ]
    return []


class SetupMenu(PanelMenu):
    """Shows the panel that `ask` returns, above some `rows`. Esc chooses the last of the rows."""

    def __init__(
        self, window: Window, ask: Callable[[], Panel | None], rows: Sequence[Item], whose: str = ""
    ) -> None:
        super().__init__(window)
        self._ask, self._rows, self._whose = ask, rows, whose
        self.pinned = len(rows)
        self._refresh()
        usual = self._onward if self.panel.quick else 0
        self.selected = next((n for n, item in enumerate(self.items()) if item.marked), usual)

    @property
    def _onward(self) -> int:
        """The place of the first of the engine's rows."""
        return len(self.items()) - self.pinned

    def _refresh(self) -> None:
        panel = self._ask() or Panel("", ())
        heading = ": ".join(filter(None, (self._whose, panel.heading)))
        self.show(replace(panel, heading=heading, items=(*panel.items, *self._rows)))

    def update(self, seconds: float) -> None:
        if self.on_top:
            self._refresh()

    def on_key(self, name: str) -> None:
        self._refresh()
        first, (x, y) = self.items()[0], self.pointer()
        if name in TURNS and self.selected == self._onward and self.panel.quick:
            self._accept(replace(first, choose=None, retype=None), TURNS[name])
            return
        for (left, top, right, bottom), choose in self.panel.hotspots.items():
            if name == "MOUSE_LEFT" and left <= x < right and top <= y < bottom:
                self._accept(Item("", choose), 1)
        super().on_key(name)

    def cancel(self) -> None:
        self._accept(self._rows[-1], 1)

    def draw_behind(self, canvas: Canvas) -> None:
        canvas.fill(fade(theme.INK, 0.7))
        super().draw_behind(canvas)
