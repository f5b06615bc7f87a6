"""Choosing a server: a typed address, a recent one, or one's own."""

from functools import partial

from ecs import Game
from games.app.online.hosted_server import HostedServer
from games.app.online.lobby import Lobby
from net import Address, NetError
from net.protocol.text import NAME_LENGTH, player_name
from render.menus.menu import Item, Menu
from render.menus.text_entry import TextEntry
from render.window import Window


class ServersMenu(Menu):
    heading = "Play online"
    top, width, row_height = 170, 600, 52

    def __init__(self, window: Window, game: Game) -> None:
        super().__init__(window)
        self._game = game
        self._hosted: HostedServer | None = None
        self._starting = False
        self._problem = ""

    def items(self) -> list[Item]:
        chosen = self.window.preferences.values
        return [
            *(Item(each, partial(self._try, each)) for each in chosen.servers),
            Item("Type an address", self._ask_address),
            Item("Host a game", self._host),
            Item("Name", self._ask_name, chosen.name or "none yet"),
            Item("Back", self.window.pop),
        ]

    def note(self) -> str:
        return "Starting your server…" if self._starting else self._problem

    def update(self, seconds: float) -> None:
        if self._hosted and not self._starting and self.on_top:
            self.on_close()
        elif self._hosted and self._starting and self.on_top:
            try:
                if addresses := self._hosted.addresses():
                    self._starting = False
                    local, *invites = addresses
                    lobby = Lobby(self.window, self._game, local, invite=invites[0])
                    self.window.push(lobby)
                    lobby.client.quick_match()
            except NetError as error:
                self._problem = str(error)
                self.on_close()

    def on_close(self) -> None:
        if self._hosted:
            self._hosted.stop()
        self._hosted, self._starting = None, False

    def _host(self) -> None:
        if not self._hosted:
            self._hosted, self._starting = HostedServer(self._game.name), True

    def _connect(self, address: str) -> None:
        self.window.push(Lobby(self.window, self._game, Address.parse(address)))

    def _try(self, address: str) -> None:
        try:
            self._connect(address)
        except NetError as error:
            self._problem = str(error)

    def _ask_address(self) -> None:
        prompt = "The server's address, or an invite"
        self.window.push(TextEntry(self.window, prompt, self._connect, refusal=NetError))

    def _ask_name(self) -> None:
        window = self.window

        def rename(name: str) -> None:
            window.preferences.values.name = player_name(name)
            window.preferences.save()

        name = window.preferences.values.name
        window.push(
            TextEntry(window, "Your name", rename, text=name, longest=NAME_LENGTH, refusal=NetError)
        )
