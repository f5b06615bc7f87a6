"""How a player tells others where their room is."""

from dataclasses import replace

from games.app.online.internet import InternetMenu, Reach
from games.catalog import own_server
from net import Address, Client
from render.menus.menu import Item
from render.window import Window


class Invite:
    """The invite to the client's current room. A host passes their server's `reach`."""

    def __init__(self, window: Window, client: Client, reach: Reach | None) -> None:
        self._window, self._client, self._reach = window, client, reach
        self._by_code = replace(client.address, room=None) == own_server()
        """Whether the server is the game's own, so that a room's code is the whole invite."""
        self._copied: Address | None = None

    @property
    def address(self) -> Address:
        server = self._reach.invite if self._reach else self._client.address
        return replace(server, room=self._client.room)

    def items(self) -> list[Item]:
        if not (reach := self._reach):
            return [self._copy_item()]
        label = "Internet" if reach.opener else "Open to the internet"
        window, outcome = self._window, reach.opener and reach.opener.outcome
        state = ("Open" if outcome.is_open else "Not open") if outcome else "Asking…"
        return [
            self._copy_item(),
            Item(
                label,
                lambda: window.push(InternetMenu(window, reach, self._copy_item)),
                state if reach.opener else "",
            ),
        ]

    def note(self) -> str:
        address = self.address
        if self._by_code:
            return f"Friends choose Play online, then Join by code, and type {address.room}."
        where = f"{address.endpoint}/{address.room}"
        if self._reach:
            return f"On your network, others can join at {where}. {self._reach.sentence()}"
        if address.others or address.key:
            return "Others can join by the invite."
        return f"Others can join at {where}."

    def _copy_item(self) -> Item:
        what = "code" if self._by_code else "invite"
        return Item("Copied" if self._copied == self.address else f"Copy the {what}", self._copy)

    def _copy(self) -> None:
        self._copied = address = self.address
        self._window.native.set_clipboard_text(str(address.room if self._by_code else address))
