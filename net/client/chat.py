"""A room's chat, as the client keeps it."""

from collections import deque
from typing import NamedTuple

from net.client.router import Router
from net.protocol import wire
from net.protocol.text import chat_line, plain

LINES_KEPT = 100


class ChatLine(NamedTuple):
    number: int
    """Counts from 1, so that a view can tell which lines are new."""
    name: str
    text: str


class Chat:
    def __init__(self, router: Router) -> None:
        self.lines: deque[ChatLine] = deque(maxlen=LINES_KEPT)
        self._router = router

    def say(self, text: str) -> None:
        self._router.queue(wire.Say(chat_line(text)))

    def receive(self, said: wire.Said) -> None:
        number = self.lines[-1].number + 1 if self.lines else 1
        self.lines.append(ChatLine(number, plain(said.name), plain(said.text)))
