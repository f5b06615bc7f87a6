"""The screens between the matches of a waiting room: the room itself, and the vote on a rematch."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from ecs import BOT_LEVELS, Component, EcsError
from games.app.menus.options import setting_items
from games.app.menus.result import IGNORE_INPUT_SECONDS, draw_summary
from games.app.menus.setup import panel_before, setup_items
from games.app.online.chat import ChatEntry, ChatLog
from games.app.online.invite import Invite
from net import Client
from net.client.waiting_room import ClientWaitingRoom
from net.protocol.wire import Configure, RoomStatus
from render import Canvas, Color, Panel, Setup, Summary, View, fade, theme
from render.menus.menu import Item, Menu
from render.window import Window

LEFT, RIGHT, TOP = 70, 650, 128
SEATS_HEIGHT, CHAT_HEIGHT = 236, 214
VOTE_CHAT_WIDTH = 336
DRAFT_SECONDS = 1.5
"""Seconds for which the host's change of settings shows before the server has confirmed it."""


@dataclass(frozen=True)
class RoomParts:
    """The parts of an online match that the screens above it also use."""

    client: Client
    chat: ChatLog
    invite: Invite
    view: View
    leave: Callable[[], None]

    @property
    def waiting(self) -> ClientWaitingRoom:
        assert self.client.waiting_room is not None
        return self.client.waiting_room

    @property
    def status(self) -> RoomStatus:
        return self.waiting.status

    def occupant(self, seat: int) -> str:
        return self.client.names[seat] or ("Bot" if self.status.bots else "Nobody yet")


class BetweenMatches(Menu):
    """A screen between matches. It stays up while chat is typed, and Esc only selects *Leave*."""

    def __init__(self, window: Window, room: RoomParts) -> None:
        super().__init__(window)
        self._room, self._client = room, room.client
        self._age = 0.0

    @property
    def on_top(self) -> bool:
        return super().on_top or isinstance(self.window.screens[-1], ChatEntry)

    def update(self, seconds: float) -> None:
        self._age += seconds

    def cancel(self) -> None:
        self.selected = len(self.items()) - 1

    @property
    def series(self) -> str:
        wins = self._room.status.series
        return f"Series {'-'.join(map(str, wins))}" if wins else ""

    def _countdown(self) -> int:
        return max(math.ceil(self._client.countdown), 1)

    def _missing(self) -> list[str]:
        ready = self._room.status.ready
        return [name for seat, name in enumerate(self._client.names) if name and seat not in ready]


class WaitingRoom(BetweenMatches):
    x, top, width, row_height = 950.0, TOP + 21.0, 520.0, 47.0
    bottom, pinned = 650, 1

    def __init__(self, window: Window, room: RoomParts) -> None:
        super().__init__(window, room)
        self._draft: Configure | None = None
        self._drafted_at = 0.0

    def items(self) -> list[Item]:
        window, room, client = self.window, self._room, self._client
        if client.seat is None:
            items = [Item("Take a seat", partial(client.join, client.room or ""))]
        else:
            ready = client.seat in room.status.ready
            seats = partial(window.push, SeatMenu(window, room))
            items = [
                Item("Not ready" if ready else "Ready", partial(room.waiting.set_ready, not ready)),
                *setup_items(window, self._game_panel),
                Item("Change sides", seats, room.view.seat_label(client.seat)),
            ]
        entry = ChatEntry(window, client, at=(LEFT, 606), width=RIGHT - LEFT)
        choices = [*self._setting_items(), *self._bot_items()]
        return [
            *items,
            *choices,
            Item("Chat", partial(window.push, entry)),
            *room.invite.items(),
            Item("Leave", room.leave),
        ]

    @property
    def _chosen(self) -> Configure:
        if self._draft and self._age < self._drafted_at + DRAFT_SECONDS:
            return self._draft
        return Configure(self._room.status.settings, self._room.status.bots)

    @property
    def _settings(self) -> Component | None:
        with suppress(EcsError, TypeError):  # The server's game may have other settings.
            return self._client.game.settings(**self._chosen.settings)
        return None

    @property
    def _hosts(self) -> bool:
        return self._client.seat is not None and self._client.seat == self._room.status.host

    def _change(self, settings: Component) -> None:
        values = {name: getattr(settings, name).item() for name in self._chosen.settings}
        if self._hosts and values != self._chosen.settings:
            self._choose(Configure(values, self._chosen.bots))

    def _setting_items(self) -> list[Item]:
        if (settings := self._settings) is None:
            return []
        offered = self._chosen.settings.keys() - set(self._room.view.own_settings)
        return [*map(self._for_the_host, setting_items(settings, self._change, offered))]

    def _game_panel(self) -> Panel | None:
        client = self._client
        settings = self._settings or client.game.settings()

        def change(**values: Any) -> None:
            if fixed := ", ".join(values.keys() - self._chosen.settings.keys()):
                raise EcsError(f"a host cannot change {fixed}; give it a range, with within=")
            self._change(client.game.settings(**self._chosen.settings | values))

        setup = Setup(settings, change, self._hosts, client.bringing, client.bring, client.seat)
        return panel_before(self._room.view, setup)

    def _bot_items(self) -> list[Item]:
        game, chosen = self._client.game, self._chosen
        levels = [*([None] if game.empty_seat == "wait" else []), *BOT_LEVELS]
        if not game.bots or chosen.bots not in levels:
            return []

        def turn(way: int) -> None:
            level = levels[(levels.index(chosen.bots) + way) % len(levels)]
            self._choose(Configure(chosen.settings, level))

        return [self._for_the_host(Item("Bots", None, (chosen.bots or "none").capitalize(), turn))]

    def _for_the_host(self, item: Item) -> Item:
        return item if self._hosts else Item(item.label, None, item.value)

    def _choose(self, chosen: Configure) -> None:
        self._draft, self._drafted_at = chosen, self._age
        self._room.waiting.configure(chosen.settings, chosen.bots)

    def draw_behind(self, canvas: Canvas) -> None:
        client, middle = self._client, (LEFT + RIGHT) / 2
        canvas.fill(fade(theme.INK, 0.93))
        canvas.text(f"Room {client.room}", LEFT, 70, 44, theme.WHITE, align="left")
        canvas.text(self.series, RIGHT, 76, 26, theme.ACCENT, align="right")
        words, color = self._next_step()
        canvas.text(words, self.x, 76, 26, color, fit=self.width)
        row = min(SEATS_HEIGHT / client.game.seats, 59)
        for seat in range(client.game.seats):
            self._draw_seat(canvas, seat, TOP + (seat + 0.5) * row - 3, row - 6)
        if client.spectators:
            watching, y = f"Watching: {', '.join(client.spectators)}", TOP + SEATS_HEIGHT + 8
            canvas.text(watching, LEFT, y, 15, theme.MUTED, align="left", bold=False, fit=580)
        theme.panel(canvas, middle, 628 - CHAT_HEIGHT / 2 - 14, RIGHT - LEFT, CHAT_HEIGHT + 28)
        self._room.chat.draw(canvas, typing=True, at=(LEFT + 16, 562), width=RIGHT - LEFT - 32)
        theme.paragraph(canvas, self._room.invite.note(), 664, theme.MUTED)

    def _next_step(self) -> tuple[str, Color]:
        client, status = self._client, self._room.status
        if client.status == "reconnecting":
            return "Reconnecting…", theme.BAD
        if status.starting:
            return f"Starting in {self._countdown()}", theme.GOOD
        if client.game.empty_seat == "wait" and not status.bots and not all(client.names):
            return "Waiting for players", theme.WHITE
        if client.seat is not None and client.seat not in status.ready:
            return "Say when you are ready", theme.WHITE
        return f"Waiting for {', '.join(self._missing()) or 'players'}", theme.WHITE

    def _draw_seat(self, canvas: Canvas, seat: int, y: float, height: float) -> None:
        client, room, size = self._client, self._room, min(height * 0.6, 20)
        middle, person = (LEFT + RIGHT) / 2, bool(client.names[seat])
        canvas.box(middle, y, RIGHT - LEFT, height, fade(theme.RAISED, 0.4 + person / 2), corner=10)
        if seat == client.seat:
            canvas.box(middle, y, RIGHT - LEFT, height, theme.ACCENT, corner=10, stroke=2)
        label, ink = room.view.seat_label(seat), theme.WHITE if person else theme.MUTED
        canvas.text(label, LEFT + 16, y, size * 0.8, theme.MUTED, align="left", fit=120)
        x = LEFT + 150.0
        x += canvas.text(room.occupant(seat), x, y, size, ink, align="left", fit=240) + 10
        if seat == room.status.host:
            canvas.text("host", x, y + 2, size * 0.7, theme.MUTED, align="left", bold=False)
        if seat in client.away:
            state = "Dropped", theme.BAD
        else:
            state = (
                ("Ready", theme.GOOD) if seat in room.status.ready else ("Not ready", theme.MUTED)
            )
        if person:
            canvas.text(state[0], RIGHT - 16, y, size * 0.85, state[1], align="right")


class SeatMenu(Menu):
    heading = "Choose a seat"
    width, bottom, pinned = 600, 630, 1

    def __init__(self, window: Window, room: RoomParts) -> None:
        super().__init__(window)
        self._room = room
        self.selected = room.client.seat or 0

    def items(self) -> list[Item]:
        room = self._room
        rows = [
            Item(room.view.seat_label(seat), partial(self._take, seat), room.occupant(seat))
            for seat in range(room.client.game.seats)
        ]
        return [*rows, Item("Back", self.window.pop)]

    def note(self) -> str:
        return "You change places with whoever is there, unless they are ready."

    def _take(self, seat: int) -> None:
        self.window.pop()
        self._room.waiting.take_seat(seat)


class RematchVote(BetweenMatches):
    width, row_height = 520, 44

    def __init__(self, window: Window, room: RoomParts, summary: Summary) -> None:
        super().__init__(window, room)
        self._summary = summary

    def items(self) -> list[Item]:
        room, client = self._room, self._client
        people = sum(map(bool, client.names))
        votes = f"{people - len(self._missing())} of {people} say yes"
        choices = [
            Item("Rematch", partial(room.waiting.set_ready, True), votes),
            Item("Back to the waiting room", partial(room.waiting.set_ready, False)),
        ]
        entry = ChatEntry(self.window, client, at=(16, 684), width=VOTE_CHAT_WIDTH + 16)
        return [
            *(choices if client.seat is not None else []),
            Item("Chat", partial(self.window.push, entry)),
            Item("Leave", room.leave),
        ]

    def on_key(self, name: str) -> None:
        if self._age > IGNORE_INPUT_SECONDS:
            super().on_key(name)

    def draw_behind(self, canvas: Canvas) -> None:
        canvas.fill(fade(theme.INK, 0.84))
        self.top = draw_summary(canvas, self._summary) + 40
        canvas.text(self.series, theme.MIDDLE, 54, 40, theme.ACCENT)
        if self._room.status.starting:
            words, color = f"Rematch in {self._countdown()}", theme.GOOD
        else:
            words = f"{self._countdown()} s to vote. Waiting for {', '.join(self._missing())}"
            color = theme.WHITE
        canvas.text(words, theme.MIDDLE, 106, 22, color, fit=860)
        typing = self.window.screens[-1] is not self
        self._room.chat.draw(canvas, typing=typing, at=(24, 650), width=VOTE_CHAT_WIDTH)
