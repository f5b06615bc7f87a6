"""Chat in an online match: the lines that have been said, and the one being typed."""

import textwrap
from collections import deque
from collections.abc import Iterator

from games.app.online.local_players import local_clients
from net import Client, NetError
from net.protocol.text import CHAT_LENGTH
from net.protocol.wire import Person
from render import Canvas, fade, theme
from render.menus.text_entry import TextEntry
from render.window import Window

LEFT, BOTTOM, ROW = 24, 204, 22
ROWS, COLUMNS, LETTER_WIDTH = 7, 70, 9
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
        at: tuple[float, float] = (LEFT, BOTTOM),
        width: float = 900,
    ) -> None:
        """Draw the chat. `at` is where the newest line starts."""
        left, bottom = at
        rows = [*self._rows(min(int(width / LETTER_WIDTH), COLUMNS))][-ROWS:]
        for place, (when, speaker, text) in enumerate(reversed(rows)):
            opacity = 1.0 if typing else min(max(when + SHOWN_SECONDS - self._time, 0.0), 1.0)
            y, indent = bottom - place * ROW, canvas.measure(speaker, 15)
            used = min(indent + canvas.measure(text, 15, bold=False), width)
            canvas.box(left + used / 2, y, used + 16, ROW - 1, fade(theme.INK, 0.8 * opacity))
            canvas.text(speaker, left, y, 15, fade(theme.ACCENT, opacity), align="left")
            ink = fade(theme.WHITE, opacity)
            canvas.text(
                text, left + indent, y, 15, ink, align="left", bold=False, fit=width - indent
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
    size = 16

    def __init__(
        self,
        window: Window,
        client: Client,
        at: tuple[float, float] = (LEFT - 8, BOTTOM + 34),
        width: float = 600,
    ) -> None:
        def say(text: str) -> None:
            if text:
                client.say(text)

        super().__init__(window, "", say, longest=CHAT_LENGTH, refusal=NetError)
        self.x, self.y, self.width = at[0] + width / 2, at[1], width

    def draw(self, canvas: Canvas) -> None:
        canvas.show(*theme.PAGE)
        self.draw_field(canvas)
        canvas.text(
            self.problem,
            self.x - self.width / 2 + 8,
            self.y + 32,
            14,
            theme.BAD,
            align="left",
            bold=False,
        )
