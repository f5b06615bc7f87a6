"""Letting friends from other homes into a hosted server."""

from collections.abc import Callable, Sequence

from net import Address, NetError
from net.portmap.opener import PortOpener
from net.transport.invite_code import Endpoint
from render.menus.menu import Item, Menu
from render.menus.text_entry import TextEntry
from render.window import Window


class Reach:
    """How far a hosted server reaches. The router is asked nothing until `open`."""

    def __init__(self, local: Address, hosts: Sequence[str]) -> None:
        self._local, self._hosts = local, hosts
        self._added: list[Endpoint] = []
        self.opener: PortOpener | None = None

    @property
    def invite(self) -> Address:
        outcome = self.opener and self.opener.outcome
        return self._local.also_at([*(outcome.endpoints if outcome else []), *self._added])

    def sentence(self) -> str:
        added = "".join(f" The invite has {host} too." for host, _ in self._added)
        if not self.opener:
            return f"For friends in other homes, open the game to the internet.{added}"
        if not (outcome := self.opener.outcome):
            return "Asking your router…"
        return outcome.sentence(f"port {self._local.port}") + added

    def add(self, text: str) -> None:
        """Put an address that the host knows into the invite, in place of the last such."""
        typed = Address.parse(text)
        port = typed.port if text.endswith(f":{typed.port}") else self._local.port
        str(self._local.also_at([(typed.host, port)]))  # It raises if a name does not fit.
        self._added = [(typed.host, port)]

    def open(self) -> None:
        self.close()
        self.opener = PortOpener(self._hosts, [self._local.port])

    def close(self) -> None:
        if self.opener:
            self.opener.close()
        self.opener = None


class InternetMenu(Menu):
    """Showing this screen is the host's request to open the game."""

    heading = "Open to the internet"
    top = 230

    def __init__(self, window: Window, reach: Reach, copy: Callable[[], Item]) -> None:
        super().__init__(window)
        self._reach, self._copy = reach, copy
        if not reach.opener:
            reach.open()

    def items(self) -> list[Item]:
        window, reach = self.window, self._reach
        if not (reach.opener and reach.opener.outcome):
            return [Item("Cancel", self._close)]
        return [
            self._copy(),
            Item("Ask the router again", reach.open),
            Item("Add an address to the invite", self._ask_address),
            Item("Close to the internet", self._close),
            Item("Back", window.pop),
        ]

    def note(self) -> str:
        outcome = self._reach.opener and self._reach.opener.outcome
        send = " Copy the invite now: only those who have it get in from outside."
        return self._reach.sentence() + (send if outcome and outcome.is_open else "")

    def _ask_address(self) -> None:
        prompt = "Your public address or name, or your address in a VPN"
        self.window.push(TextEntry(self.window, prompt, self._reach.add, refusal=NetError))

    def _close(self) -> None:
        self._reach.close()
        self.window.pop()
