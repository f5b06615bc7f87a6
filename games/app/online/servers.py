"""Choosing a server: one on the local network, a recent one, a typed address, or one's own."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from ecs import Game
from games.app.menus.friends import FriendsMenu
from games.app.online.hosted_server import HostedServer
from games.app.online.internet import Reach
from games.app.online.lobby import Lobby, recent_label
from games.app.online.people import ask_own_name
from games.catalog import own_server, server_address
from net import Client, NetError
from net.discovery import Found, ServerBrowser
from net.protocol.text import plain, player_name
from net.transport.address import LONGEST_TEXT
from render.menus.menu import Item, Menu
from render.menus.text_entry import TextEntry
from render.window import Window


def _stay(client: Client) -> None:
    """Ask for no place, so that the player chooses one in the lobby."""


class ServersMenu(Menu):
    heading = "Play online"
    top, width, row_height = 170, 720, 52
    bottom, pinned = 640, 5

    def __init__(self, window: Window, game: Game, games: Sequence[Game] = ()) -> None:
        """`game` is the chosen one. A room may play any of `games` instead."""
        super().__init__(window)
        self._game, self._games = game, games
        self._names = [game.name, *(each.name for each in games)]
        self._hosted: HostedServer | None = None
        self._reach: Reach | None = None
        """How far the hosted server reaches, once it has started."""
        self._own_server = own_server()
        self._problem = self._typed = ""
        self._guest: Lobby | None = None
        """The lobby of the address that was typed last."""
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
            *(
                Item(recent_label(each), partial(self._try, each))
                for each in chosen.servers
                if each not in heard
            ),
        ]
        own = self._own_server_items()
        return [
            *own,
            *servers,
            Item("Type an address", self._ask_address),
            Item("Host on this machine" if own else "Host a game", self._host),
            Item(
                "Name",
                partial(ask_own_name, self.window, lambda _: None),
                chosen.name or "none yet",
            ),
            Item("Records", lambda: self.window.push(FriendsMenu(self.window, self._game))),
            Item("Back", self.window.pop),
        ]

    def _own_server_items(self) -> list[Item]:
        if not (server := self._own_server):
            return []
        return [
            Item("Host a game", partial(self._try, str(server), Client.create_room)),
            Item("Join by code", partial(self._ask_address, "The room's code")),
        ]

    def note(self) -> str:
        if self._hosted and not self._reach:
            return "Starting your server…"
        return self._problem or (
            "" if self._nearby else "Servers on your network will appear here."
        )

    def update(self, seconds: float) -> None:
        self._look()
        if self._reach and self._reach.opener:
            self._reach.opener.poll()
        if not self.on_top:
            return
        if (hosted := self._hosted) and self._reach:
            self._stop_hosting()
        elif hosted:
            try:
                if addresses := hosted.addresses():
                    local, invite = addresses
                    self._reach = Reach(invite, hosted.hosts)
                    lobby = Lobby(
                        self.window,
                        self._game,
                        local,
                        self._games,
                        enter=partial(Client.create_room, public=True),
                        reach=self._reach,
                        guests=lambda: hosted.guests,
                    )
                    self.window.push(lobby)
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
        self._nearby = [each for each in found if {*self._names} & {*each.beacon.games}]
        after = [(item.label, item.value) for item in self.items()]
        if 0 < self.selected < len(before) and before[self.selected] in after:
            self.selected = after.index(before[self.selected])

    def _nearby_item(self, found: Found) -> Item:
        beacon, endpoint = found.beacon, found.address.endpoint
        label = plain(beacon.name)[:40] + (" (password)" if beacon.password else "")
        if self._game.name not in beacon.games:
            label += f": {next(name for name in beacon.games if name in self._names).capitalize()}"
        enter = Client.quick_match if beacon.hosted else _stay
        return Item(label, partial(self._try, endpoint, enter), endpoint)

    def _stop_hosting(self) -> None:
        if self._reach:
            self._reach.close()
        if self._hosted:
            self._hosted.stop()
        self._hosted = self._reach = None

    def _host(self) -> None:
        if not self._hosted:
            name = f"{player_name(self.window.preferences.values.name)}'s game"
            self._hosted = HostedServer(self._game.name, name, others=self._names)

    def _try(self, address: str, enter: Callable[[Client], object] = _stay) -> None:
        try:
            server = server_address(address)
            self.window.push(Lobby(self.window, self._game, server, self._games, enter=enter))
        except NetError as error:
            self._problem = str(error)

    def _ask_address(self, prompt: str = "The server's address, or an invite") -> None:
        """The text that was typed last is offered again, if it led to a failure."""
        window = self.window

        def connect(text: str) -> None:
            self._guest = Lobby(window, self._game, server_address(text), self._games, edit=edit)
            self._typed = text
            window.push(self._guest)

        def edit() -> None:
            window.pop()
            self._ask_address(prompt)

        text = self._typed if self._guest and self._guest.failure else ""
        entry = TextEntry(
            window, prompt, connect, text=text, longest=LONGEST_TEXT, refusal=NetError
        )
        entry.line.select_all()
        window.push(entry)
