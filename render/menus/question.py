"""A question before something that cannot be undone."""

from collections.abc import Callable

from render.menus.menu import Item, Menu
from render.window import Window


class Question(Menu):
    """A menu of no and yes. It opens on no, which loses nothing, and is also what Esc gives."""

    top, width = 320, 440

    def __init__(
        self, window: Window, heading: str, loss: str, yes: str, action: Callable[[], object]
    ) -> None:
        super().__init__(window)
        self.heading, self._loss, self._yes, self._action = heading, loss, yes, action

    def items(self) -> list[Item]:
        return [Item("No, go back", self.window.pop), Item(self._yes, self._agree)]

    def note(self) -> str:
        return self._loss

    def _agree(self) -> None:
        self.window.pop()
        self._action()
