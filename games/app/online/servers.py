"""Choosing a server: one on the local network, a recent one, a typed address, or one's own."""

import time
from functools import partial

from ecs import Game
from games.app.online.hosted_server import HostedServer
from games.app.online.lobby import Lobby
from net import Address, NetError
from net.discovery import Found, ServerBrowser
from net.protocol.text import NAME_LENGTH, plain, player_name
from render.menus.menu import Item, Menu
from render.menus.text_entry import TextEntry
from render.window import Window

SERVERS_A_PAGE = 4


class ServersMenu(Menu):
    heading = "Play online"
    top, width, row_height = 170, 720, 52

    def __init__(self, window: Window, game: Game) -> None:
        super().__init__(window)
        self._game = game
        self._hosted: HostedServer | None = None
        self._starting = False
        self._problem = ""
        self._nearby: list[Found] = []
        self._browser: ServerBrowser | None = None
        try:
            self._browser = ServerBrowser()
        except NetError as error:
            self._problem = str(error)

    def items(self) -> list[Item]:
        chosen = self.window.preferences.values
        heard = {each.address.endpoint for each in self._nearby}
        servers = [
            *map(self._nearby_item, self._nearby),
            *(Item(each, partial(self._try, each)) for each in chosen.servers if each not in heard),
        ]
        return [
            *self.paged(servers, SERVERS_A_PAGE),
            Item("Type an address", self._ask_address),
            Item("Host a game", self._host),
            Item("Name", self._ask_name, chosen.name or "none yet"),
            Item("Back", self.window.pop),
        ]

    def note(self) -> str:
        if self._starting:
            return "Starting your server…"
        return self._problem or (
            "" if self._nearby else "Servers on your network will appear here."
        )

    def update(self, seconds: float) -> None:
        self._look()
        if not self.on_top:
            return
        if (hosted := self._hosted) and not self._starting:
            self._stop_hosting()
        elif hosted:
            try:
                if addresses := hosted.addresses():
                    self._starting = False
                    local, *invites = addresses
                    lobby = Lobby(
                        self.window,
                        self._game,
                        local,
                        invite=invites[0],
                        guests=lambda: hosted.guests,
                    )
                    self.window.push(lobby)
                    lobby.client.create_room(public=True)
            except NetError as error:
                self._problem = str(error)
                self._stop_hosting()

    def on_close(self) -> None:
        self._stop_hosting()
        if self._browser:
            self._browser.close()

    def _look(self) -> None:
        """Refresh the nearby servers, and keep selected the row that the player has moved to."""
        found = self._browser.poll(time.perf_counter()) if self._browser else []
        before = [(item.label, item.value) for item in self.items()]
        self._nearby = [each for each in found if self._game.name in each.beacon.games]
        after = [(item.label, item.value) for item in self.items()]
        if 0 < self.selected < len(before) and before[self.selected] in after:
            self.selected = after.index(before[self.selected])

    def _nearby_item(self, found: Found) -> Item:
        beacon, endpoint = found.beacon, found.address.endpoint
        label = plain(beacon.name)[:40] + (" (password)" if beacon.password else "")
        return Item(label, partial(self._try, endpoint, enter=beacon.hosted), endpoint)

    def _stop_hosting(self) -> None:
        if self._hosted:
            self._hosted.stop()
        self._hosted, self._starting = None, False

    def _host(self) -> None:
        if not self._hosted:
            name = f"{player_name(self.window.preferences.values.name)}'s game"
            self._hosted, self._starting = HostedServer(self._game.name, name), True

    def _connect(self, address: str, *, enter: bool = False) -> None:
        self.window.push(lobby := Lobby(self.window, self._game, Address.parse(address)))
        if enter:
            lobby.client.quick_match()

    def _try(self, address: str, *, enter: bool = False) -> None:
        try:
            self._connect(address, enter=enter)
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
