"""Chat in an online match: the lines that have been said, and the one being typed."""

import textwrap
from collections import deque

from net import Client, NetError
from net.protocol.text import CHAT_LENGTH
from render import Canvas, fade, theme
from render.menus.text_entry import TextEntry
from render.window import Window

LEFT, BOTTOM, ROW = 24, 204, 22
ROWS = 6
SHOWN_SECONDS = 10


class ChatLog:
    """A row is the time it came, who said it, and its text. Notices have no speaker."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._rows: deque[tuple[float, str, str]] = deque(maxlen=ROWS)
        self._read = client.chat[-1].number if client.chat else 0
        self._people = self._present()
        self._refusal, self._time = "", 0.0

    def update(self, seconds: float) -> None:
        client = self._client
        self._time += seconds
        for line in client.chat:
            if line.number > self._read:
                self._read = line.number
                self._add(f"{line.name}: ", line.text)
        people = self._present()
        for seat, name in sorted(self._people - people):
            self._add("", f"{name} {'lost the connection' if seat in client.away else 'left'}")
        for _, name in sorted(people - self._people):
            self._add("", f"{name} joined")
        if client.refusal not in ("", self._refusal):
            self._add("", client.refusal)
        self._people, self._refusal = people, client.refusal

    def draw(self, canvas: Canvas, *, typing: bool) -> None:
        for place, (when, speaker, text) in enumerate(reversed(self._rows)):
            opacity = 1.0 if typing else min(max(when + SHOWN_SECONDS - self._time, 0.0), 1.0)
            y, indent = BOTTOM - place * ROW, canvas.measure(speaker, 15)
            width = min(indent + canvas.measure(text, 15, bold=False), 900)
            canvas.box(LEFT + width / 2, y, width + 16, ROW - 1, fade(theme.INK, 0.8 * opacity))
            canvas.text(speaker, LEFT, y, 15, fade(theme.ACCENT, opacity), align="left")
            ink = fade(theme.WHITE, opacity)
            canvas.text(text, LEFT + indent, y, 15, ink, align="left", bold=False, fit=900 - indent)

    def _add(self, speaker: str, text: str) -> None:
        for place, part in enumerate(textwrap.wrap(text, 70)):
            self._rows.append((self._time, "" if place else speaker, part))

    def _present(self) -> set[tuple[int, str]]:
        names, away = self._client.names, self._client.away
        return {(seat, name) for seat, name in enumerate(names) if name and seat not in away}


class ChatEntry(TextEntry):
    x, y, width, size = LEFT - 8 + 300, BOTTOM + 34, 600, 16

    def __init__(self, window: Window, client: Client) -> None:
        def say(text: str) -> None:
            if text:
                client.say(text)

        super().__init__(window, "", say, longest=CHAT_LENGTH, refusal=NetError)

    def draw(self, canvas: Canvas) -> None:
        canvas.show(*theme.PAGE)
        self.draw_field(canvas)
        canvas.text(self.problem, LEFT, self.y + 32, 14, theme.BAD, align="left", bold=False)
