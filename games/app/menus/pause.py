"""The menu that Esc opens over a match."""

from collections.abc import Callable

from ecs import Game
from games.app.menus.settings import SettingsMenu
from render.menus.menu import Item, Menu
from render.window import Window


class MatchMenu(Menu):
    """A menu that is directly above a match on the stack of screens."""

    def leave(self) -> Item:
        depth = len(self.window.screens) - 2
        return Item("Leave match" if depth else "Quit", lambda: self.window.unwind(depth))

    def closing(self, label: str, action: Callable[[], None]) -> Item:
        def choose() -> None:
            self.window.pop()
            action()

        return Item(label, choose)


class PauseMenu(MatchMenu):
    heading = "Paused"
    top, width = 290, 400

    def __init__(
        self, window: Window, game: Game, restart: Callable[[], None], other: Item | None
    ) -> None:
        super().__init__(window)
        self._game, self._restart, self._other = game, restart, other

    def items(self) -> list[Item]:
        window = self.window
        return [
            Item("Resume", window.pop),
            Item("Settings", lambda: window.push(SettingsMenu(window, [self._game]))),
            self.closing("Restart", self._restart),
            *filter(None, [self._other]),
            self.leave(),
        ]
