"""Chat in an online match: the lines that have been said, and the one being typed."""

import textwrap
from collections import deque
from collections.abc import Iterator

from games.app import labels
from games.app.online.local_players import local_clients
from net import Client, NetError
from net.protocol.text import CHAT_LENGTH
from net.protocol.wire import Person
from render import Canvas, fade, theme
from render.menus.text_entry import TextEntry
from render.window import Window

ROWS, ROW = 7, 22
TEXT_SIZE, LETTER_WIDTH = 0.68, 0.37
"""The size of the text, and the width of an average letter, as shares of a row's height."""
SHOWN_SECONDS = 10


class ChatLog:
    """The recent chat, as lines of arrival time, speaker and text. A notice has no speaker."""

    def __init__(self, client: Client, read: int) -> None:
        """`read` is the number of the last line that was said in another room."""
        self._client = client
        self._lines: deque[tuple[float, str, str]] = deque(maxlen=ROWS)
        self._read = read
        self._people = self._present()
        self._time = 0.0

    def update(self, seconds: float) -> None:
        client = self._client
        self._time += seconds
        for line in client.chat:
            if line.number > self._read:
                self._read = line.number
                self._add(f"{line.name}: ", line.text)
        before, self._people = self._people, self._present()
        for number in before | self._people:
            if news := _news(before.get(number), self._people.get(number)):
                self._add("", news)
        for each in local_clients(client):
            if each.refusal and not each.obstacle:
                self._add("", each.refusal)
                each.refusal = ""

    def draw(
        self,
        canvas: Canvas,
        *,
        typing: bool,
        at: tuple[float, float],
        width: float,
        rows: int = ROWS,
        row: float = ROW,
    ) -> None:
        """Draw the last `rows` of the chat, each `row` high. `at` is where the newest starts."""
        (left, bottom), size = at, round(row * TEXT_SIZE)
        shown = [*self._rows(int(width / row / LETTER_WIDTH))][-rows:]
        for place, (when, speaker, text) in enumerate(reversed(shown)):
            opacity = 1.0 if typing else min(max(when + SHOWN_SECONDS - self._time, 0.0), 1.0)
            y, indent = bottom - place * row, min(canvas.measure(speaker, size), width / 2)
            used = min(indent + canvas.measure(text, size, bold=False), width)
            canvas.box(left + used / 2, y, used + 16, row - 1, fade(theme.INK, 0.8 * opacity))
            accent, ink = fade(theme.ACCENT, opacity), fade(theme.WHITE, opacity)
            canvas.text(speaker, left, y, size, accent, align="left", fit=width / 2)
            canvas.text(
                text, left + indent, y, size, ink, align="left", bold=False, fit=width - indent
            )

    def _add(self, speaker: str, text: str) -> None:
        self._lines.append((self._time, speaker, text))

    def _rows(self, columns: int) -> Iterator[tuple[float, str, str]]:
        for when, speaker, text in self._lines:
            parts = textwrap.wrap(text, columns, initial_indent=" " * len(speaker))
            for place, part in enumerate(parts):
                yield when, "" if place else speaker, part.lstrip()

    def _present(self) -> dict[int, Person]:
        return {each.number: each for each in self._client.people}


def _news(before: Person | None, now: Person | None) -> str:
    """Say how a person has come, gone or changed. Mere spectators come and go unannounced."""
    if before and now and before.name != now.name:
        return f"{before.name} is now {now.name}"
    if before and now and before.away != now.away:
        return f"{now.name} {'lost the connection' if now.away else 'is back'}"
    person = before or now
    if (before and now) or not person or (person.seat is None and not person.bench):
        return ""
    return f"{person.name} {'joined' if now else 'left'}"


class ChatEntry(TextEntry):
    """The line being typed. With no place `at`, it takes the place of a match's hints."""

    size = 16

    def __init__(
        self,
        window: Window,
        client: Client,
        at: tuple[float, float] | None = None,
        width: float = 760,
    ) -> None:
        def say(text: str) -> None:
            if text:
                client.say(text)

        super().__init__(window, "", say, longest=CHAT_LENGTH, refusal=NetError)
        self._at, self.width = at, width

    def draw(self, canvas: Canvas) -> None:
        canvas.show(*theme.PAGE)
        band = labels.prompts(canvas.bounds)
        left, self.y = self._at or (16, (band.top + band.bottom) / 2)
        self.x = left + self.width / 2
        if not self._at:
            canvas.box(
                theme.MIDDLE, self.y, band.right - band.left, band.bottom - band.top, theme.INK
            )
        self.draw_field(canvas)
        x, y = (left + 8, self.y + 32) if self._at else (left + self.width + 16, self.y)
        canvas.text(self.problem, x, y, 14, theme.BAD, align="left", bold=False, fit=1270 - x)
