"""The screens between the matches of a waiting room: the room itself, and the vote on a rematch."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ecs import BOT_LEVELS, Component, EcsError, Game
from games.app.friends import room_lines
from games.app.menus.friends import FriendsMenu
from games.app.menus.options import setting_items
from games.app.menus.result import IGNORE_INPUT_SECONDS, draw_summary
from games.app.menus.setup import panel_before, setup_items
from games.app.online.chat import ChatEntry, ChatLog
from games.app.online.invite import Invite
from games.app.online.local_players import local_clients
from games.app.online.people import ROTATIONS, people_item
from games.app.presenter import view_of
from games.app.records import RecordBook
from net import Client
from net.client.waiting_room import ClientWaitingRoom
from net.protocol.wire import Configure, Person, RoomStatus
from render import Canvas, Color, Panel, Setup, Summary, View, fade, theme
from render.menus.menu import Item, Menu
from render.window import Window

LEFT, RIGHT, TOP = 70, 650, 128
SEATS_HEIGHT, CHAT_HEIGHT = 196, 190
LINES, LINE_HEIGHT = 4, 20
"""The room between the seats and the chat, for lines of text."""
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

    def brought_to(self, seat: int | None) -> str:
        """Name the order that a seat's player brings, such as a character."""
        order = None if seat is None else self.client.brought[seat]
        return "" if order is None else self.view.order_label(order)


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

    def _next_players(self) -> list[Person]:
        return [each for each in self._client.people if each.plays_next]

    def _missing(self) -> list[str]:
        return [each.name for each in self._next_players() if not each.ready]

    def _voters(self) -> list[Client]:
        """Return those at this machine who play the next match. One key votes for them all."""
        return [each for each in local_clients(self._client) if each.me and each.me.plays_next]

    def _vote(self, ready: bool) -> None:
        for client in self._voters():
            if client.waiting_room:
                client.waiting_room.set_ready(ready)


class WaitingRoom(BetweenMatches):
    x, top, width, row_height = 950.0, TOP + 21.0, 520.0, 47.0
    bottom, pinned = 650, 1

    def __init__(self, window: Window, room: RoomParts) -> None:
        super().__init__(window, room)
        self._draft: Configure | None = None
        self._drafted_at = 0.0
        self._careers = RecordBook().friends(room.client.game)

    def items(self) -> list[Item]:
        window, room, client = self.window, self._room, self._client
        items = self._place_items()
        for each in local_clients(client):
            if each.game is not client.game:  # A partner may hear of a new game a moment later.
                continue
            own = setup_items(window, partial(self._game_panel, each), room.brought_to(each.seat))
            if each.seat is not None:
                seats = partial(window.push, SeatMenu(window, room, each))
                own.append(Item("Change sides", seats, room.view.seat_label(each.seat)))
            whose = f"{each.name}: " if client.partners else ""
            items += [replace(item, label=whose + item.label) for item in own]
        entry = ChatEntry(window, client, at=(LEFT, 606), width=RIGHT - LEFT)
        return [
            *items,
            *room.invite.items(),
            people_item(window, client, room.view),
            Item("Chat", partial(window.push, entry)),
            Item("Records", lambda: window.push(FriendsMenu(window, client.game, self._present()))),
            *self._game_items(),
            *self._setting_items(),
            *self._bot_items(),
            Item("Leave", room.leave),
        ]

    @property
    def _ready(self) -> bool:
        return all(each.me and each.me.ready for each in self._voters())

    def _place_items(self) -> list[Item]:
        """The first row is where *Ready* was, so on the bench it must give nothing up."""
        client, ready = self._client, self._ready
        if self._voters():
            return [Item("Not ready" if ready else "Ready", partial(self._vote, not ready))]
        join, place = partial(client.join, client.room or ""), client.me.bench if client.me else 0
        if place or client.seat is not None:
            turn = f"You are number {place} on the bench" if place else "You sit the next one out"
            return [Item(turn, enabled=False), Item("Just watch", partial(join, spectate=True))]
        label = "Wait for a seat" if all(client.names) else "Take a seat"
        return [Item(label, partial(join, wait=True))]

    def _game_items(self) -> list[Item]:
        window, client = self.window, self._client
        games = [client.games[name] for name in self._room.status.games if name in client.games]
        if len(games) < 2 or not self._hosts:
            return []
        title = self._room.view.title or client.game.name.capitalize()
        return [Item("Game", lambda: window.push(GameMenu(window, self._room, games)), title)]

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
        return bool(self._client.me and self._client.me.hosts)

    def _change(self, settings: Component) -> None:
        values = {name: getattr(settings, name).item() for name in self._chosen.settings}
        if self._hosts and values != self._chosen.settings:
            self._choose(Configure(values, self._chosen.bots))

    def _setting_items(self) -> list[Item]:
        if (settings := self._settings) is None:
            return []
        offered = self._chosen.settings.keys() - set(self._room.view.own_settings)
        return [*map(self._for_the_host, setting_items(settings, self._change, offered))]

    def _game_panel(self, client: Client) -> Panel | None:
        settings = self._settings or client.game.settings()

        def change(**values: Any) -> None:
            if fixed := ", ".join(values.keys() - self._chosen.settings.keys()):
                raise EcsError(f"a host cannot change {fixed}; give it a range, with within=")
            self._change(client.game.settings(**self._chosen.settings | values))

        hosts = self._hosts and client is self._client
        setup = Setup(settings, change, hosts, client.bringing, client.bring, client.seat)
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
        for place, line in enumerate(self._lines()[:LINES]):
            y = TOP + client.game.seats * row + (place + 0.5) * LINE_HEIGHT
            canvas.text(line, LEFT, y, 15, theme.WHITE, align="left", bold=False, fit=RIGHT - LEFT)
        theme.panel(canvas, middle, 628 - CHAT_HEIGHT / 2 - 14, RIGHT - LEFT, CHAT_HEIGHT + 28)
        self._room.chat.draw(canvas, typing=True, at=(LEFT + 16, 562), width=RIGHT - LEFT - 32)
        theme.paragraph(canvas, self._room.invite.note(), 664, theme.MUTED)

    def _lines(self) -> list[str]:
        """Return what stands under the seats. The room itself takes at most two of the `LINES`."""
        people, lines = self._client.people, []
        if bench := sorted((each for each in people if each.bench), key=lambda each: each.bench):
            names = (
                f"{each.name} ({tags})" if (tags := _tags(each)) else each.name for each in bench
            )
            lines.append(f"Bench: {', '.join(names)}. {ROTATIONS[self._room.status.rotation]}.")
        if watching := [each.name for each in people if each.seat is None and not each.bench]:
            lines.append(f"Watching: {', '.join(watching)}")
        return lines + room_lines(self._careers, self._present())

    def _present(self) -> list[str]:
        """Name everyone in the room: this machine's player, the other players, and the rest."""
        client = self._client
        return [client.name, *filter(None, client.names), *(each.name for each in client.people)]

    def _next_step(self) -> tuple[str, Color]:
        client, status = self._client, self._room.status
        if client.status == "reconnecting":
            return "Reconnecting…", theme.BAD
        if status.starting:
            return f"Starting in {self._countdown()}", theme.GOOD
        if client.game.empty_seat == "wait" and not status.bots and not all(client.names):
            return "Waiting for players", theme.WHITE
        if not self._ready:
            return "Say when you are ready", theme.WHITE
        return f"Waiting for {', '.join(self._missing()) or 'players'}", theme.WHITE

    def _draw_seat(self, canvas: Canvas, seat: int, y: float, height: float) -> None:
        client, room, size = self._client, self._room, min(height * 0.6, 20)
        middle, person = (
            (LEFT + RIGHT) / 2,
            next((p for p in client.people if p.seat == seat), None),
        )
        fill = fade(theme.RAISED, 0.9 if person else 0.4)
        canvas.box(middle, y, RIGHT - LEFT, height, fill, corner=10)
        if any(seat == each.seat for each in local_clients(client)):
            canvas.box(middle, y, RIGHT - LEFT, height, theme.ACCENT, corner=10, stroke=2)
        label, ink = room.view.seat_label(seat), theme.WHITE if person else theme.MUTED
        canvas.text(label, LEFT + 16, y, size * 0.8, theme.MUTED, align="left", fit=120)
        x = LEFT + 150.0
        x += canvas.text(room.occupant(seat), x, y, size, ink, align="left", fit=200) + 10
        if person:
            tags = ", ".join(filter(None, (room.brought_to(seat), _tags(person))))
            canvas.text(
                tags,
                x,
                y + 2,
                size * 0.7,
                theme.MUTED,
                align="left",
                bold=False,
                fit=RIGHT - 116 - x,
            )
            state = ("Ready", theme.GOOD) if person.ready else ("Not ready", theme.MUTED)
            words, color = ("Dropped", theme.BAD) if person.away else state
            canvas.text(words, RIGHT - 16, y, size * 0.85, color, align="right")


def _tags(person: Person) -> str:
    wins = f"{person.wins} win{'s' * (person.wins > 1)}"
    tags = {"host": person.hosts, wins: person.wins, "dropped": person.away and person.bench}
    return ", ".join(tag for tag, applies in tags.items() if applies)


class GameMenu(Menu):
    heading = "Change the game"
    top, bottom, pinned = 250, 620, 1

    def __init__(self, window: Window, room: RoomParts, games: list[Game]) -> None:
        super().__init__(window)
        self._room = room
        self._titles = {game.name: view_of(game).title or game.name.capitalize() for game in games}

    def items(self) -> list[Item]:
        rows = [
            Item(title, partial(self._change, name), marked=name == self._room.client.game.name)
            for name, title in self._titles.items()
        ]
        return [*rows, Item("Back", self.window.pop)]

    def note(self) -> str:
        return "Everyone comes along, and the invite stays the same."

    def _change(self, name: str) -> None:
        self.window.pop()
        self._room.waiting.change_game(name)


class SeatMenu(Menu):
    heading = "Choose a seat"
    width, bottom, pinned = 600, 630, 1

    def __init__(self, window: Window, room: RoomParts, client: Client) -> None:
        super().__init__(window)
        self._room, self._client = room, client
        self.selected = client.seat or 0

    def items(self) -> list[Item]:
        room = self._room
        rows = [
            Item(room.view.seat_label(seat), partial(self._take, seat), room.occupant(seat))
            for seat in range(room.client.game.seats)
        ]
        return [*rows, *self._sit_out_items(), Item("Back", self.window.pop)]

    def _sit_out_items(self) -> list[Item]:
        def watch() -> None:
            self.window.pop()
            self._client.join(self._client.room or "", spectate=True)

        return [Item("Just watch", watch)] if self._client is self._room.client else []

    def note(self) -> str:
        return "You change places with whoever is there, unless they are ready."

    def _take(self, seat: int) -> None:
        self.window.pop()
        if self._client.waiting_room:
            self._client.waiting_room.take_seat(seat)


class RematchVote(BetweenMatches):
    width, row_height = 520, 44

    def __init__(self, window: Window, room: RoomParts, summary: Summary) -> None:
        super().__init__(window, room)
        self._summary = summary

    @property
    def _name(self) -> str:
        return "Next match" if any(each.bench for each in self._client.people) else "Rematch"

    def items(self) -> list[Item]:
        room, client = self._room, self._client
        people = len(self._next_players())
        votes = f"{people - len(self._missing())} of {people} say yes"
        choices = [
            Item(self._name, partial(self._vote, True), votes),
            Item("Back to the waiting room", partial(self._vote, False)),
        ]
        entry = ChatEntry(self.window, client, at=(16, 684), width=VOTE_CHAT_WIDTH + 16)
        return [
            *(choices if self._voters() else []),
            Item("Chat", partial(self.window.push, entry)),
            Item("Leave", room.leave),
        ]

    def on_key(self, name: str) -> None:
        if self._age > IGNORE_INPUT_SECONDS:
            super().on_key(name)

    def draw_behind(self, canvas: Canvas) -> None:
        canvas.fill(fade(theme.INK, 0.84))
        self.top = draw_summary(canvas, self._summary) + 40
        up_next = f"Next: {', '.join(each.name for each in self._next_players())}"
        heading = self.series if self._name == "Rematch" else up_next
        canvas.text(heading, theme.MIDDLE, 54, 40, theme.ACCENT, fit=1100)
        if self._room.status.starting:
            words, color = f"{self._name} in {self._countdown()}", theme.GOOD
        else:
            words = f"{self._countdown()} s to vote. Waiting for {', '.join(self._missing())}"
            color = theme.WHITE
        canvas.text(words, theme.MIDDLE, 106, 22, color, fit=860)
        typing = self.window.screens[-1] is not self
        self._room.chat.draw(canvas, typing=typing, at=(24, 650), width=VOTE_CHAT_WIDTH)
