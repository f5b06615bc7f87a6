"""The first screen: a menu in front of a bot match of the chosen game."""

import secrets
from collections.abc import Sequence

from ecs import Game
from games.app.local.together import DropInMatch, TogetherMenu
from games.app.menus.options import OptionsMenu
from games.app.menus.settings import SettingsMenu
from games.app.modes import match_screen, mode_items
from games.app.online.people import once_named
from games.app.online.servers import ServersMenu
from games.app.presenter import Players
from games.app.replays.recent import ReplaysMenu
from render import Canvas, fade, theme
from render.menus.menu import Item, Menu
from render.window import Window


class TitleScreen(Menu):
    opaque = True
    top, width, row_height = 258, 400, 40
    bottom = 720

    def __init__(self, window: Window, games: Sequence[Game]) -> None:
        super().__init__(window)
        self._games = games
        self.heading = window.native.caption.upper()
        self._choose(games[0])

    def _choose(self, game: Game) -> None:
        self._game = game
        self._background = self._match({})

    def _match(self, players: Players) -> DropInMatch:
        return match_screen(self._game)(self.window, self._game, players, secrets.randbits(63))

    def _turn(self, way: int) -> None:
        self._choose(self._games[(self._games.index(self._game) + way) % len(self._games)])

    def items(self) -> list[Item]:
        window, game = self.window, self._game
        title = self._background.presenter.view.title or game.name.capitalize()
        items = [Item(f"Play {title}", lambda: self._match({0: None}).open())]
        items += mode_items(window, game)
        if game.seats > 1:
            items.append(Item("Play online", lambda: once_named(window, self._go_online)))
            items.append(Item("Play together", lambda: window.push(TogetherMenu(window, game))))
        items.append(Item("Match options", lambda: window.push(OptionsMenu(window, game))))
        items.append(Item("Watch the bots", lambda: window.push(self._match({}))))
        if len(self._games) > 1:
            items.insert(1, Item("Game", None, title, self._turn))
        return [
            *items,
            Item("Replays", lambda: window.push(ReplaysMenu(window, self._games))),
            Item("Settings", lambda: window.push(SettingsMenu(window, self._games))),
            Item("Quit", window.quit),
        ]

    def _go_online(self) -> None:
        self.window.push(ServersMenu(self.window, self._game, self._games))

    def note(self) -> str:
        return self.window.preferences.problem

    def cancel(self) -> None:
        self.selected = len(self.items()) - 1

    def update(self, seconds: float) -> None:
        if not any(screen.opaque for screen in self.window.screens[1:]):
            self._background.advance(seconds, quiet=True)

    def draw(self, canvas: Canvas) -> None:
        self._background.draw(canvas, hud=False)
        super().draw(canvas)

    def draw_behind(self, canvas: Canvas) -> None:
        canvas.fill(fade(theme.INK, 0.8), fade(theme.INK, 0.15))
        canvas.text(self.heading, self.x + 4, 139, 104, fade(theme.INK, 0.8), fit=1160)
        canvas.text(self.heading, self.x, 134, 104, theme.WHITE, fit=1160)
        canvas.text(self._background.presenter.view.tagline, self.x, 206, 22, theme.ACCENT, fit=900)
