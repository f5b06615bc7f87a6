"""How a player tells others where their room is."""

from dataclasses import replace
from ipaddress import ip_address

from net import Address, Client
from render.menus.menu import Item
from render.window import Window


class Invite:
    """The invite to the client's current room. `server` is the address that others must use."""

    def __init__(self, window: Window, client: Client, server: Address, *, hosting: bool) -> None:
        self._window, self._client, self._server, self._hosting = window, client, server, hosting
        self._copied = False

    @property
    def address(self) -> Address:
        return replace(self._server, room=self._client.room)

    def item(self) -> Item:
        return Item("Copied" if self._copied else "Copy the invite", self._copy)

    def note(self) -> str:
        server = self._server
        note = f"Others can join at {server.endpoint}/{self._client.room}"
        if self._hosting and not ip_address(server.host).is_global:
            note += (
                f", on your local network only. For the internet, forward UDP and TCP port "
                f"{server.port} on your router, and share your public address"
            )
        return note + "."

    def _copy(self) -> None:
        self._window.native.set_clipboard_text(str(self.address))
        self._copied = True
