"""A connection to one server, and the choice of a room on it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ecs import Game, Order
from games.app.menus.setup import panel_before, setup_items
from games.app.online.chat import ChatLog
from games.app.online.internet import Reach
from games.app.online.invite import Invite
from games.app.online.local_players import local_clients
from games.app.online.match import OnlineMatch
from games.app.presenter import view_of
from games.catalog import own_server
from net import Address, Client, NetError
from net.protocol.handshake import ROOM_PASSWORD_LENGTH
from net.protocol.wire import Obstacle
from render import Panel, Setup
from render.menus.menu import Item, Menu
from render.menus.question import Question
from render.menus.text_entry import TextEntry
from render.window import Window

RECENT_SERVERS = 4


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def server_label(address: Address) -> str:
    """Name a server. An invite's first address is its local one, and the next says more."""
    return Address(*address.endpoints[:2][-1]).endpoint


def recent_label(text: str) -> str:
    with suppress(NetError):
        return server_label(Address.parse(text))
    return text


class Lobby(Menu):
    """The screen that polls the client while it is on the stack, and opens and closes matches.

    A room that plays one of `games` is entered with that game, in place of `game`.
    `enter` asks for a place, on each new connection. `edit` lets the player change the address.
    A host passes their server's `reach`, and `guests`: how many others would lose it if they went.
    """

    top = 230

    def __init__(
        self,
        window: Window,
        game: Game,
        address: Address,
        games: Sequence[Game] = (),
        *,
        name: str | None = None,
        password: str | None = None,
        enter: Callable[[Client], object] = lambda client: None,
        edit: Callable[[], object] | None = None,
        reach: Reach | None = None,
        guests: Callable[[], int] = lambda: 0,
    ) -> None:
        super().__init__(window)
        self._games, self._address, self._reach = games, address, reach
        self._enter, self._edit = enter, edit
        self._guests: Callable[[], int] = lambda: max(guests() - len(self.client.partners), 0)
        self._match: OnlineMatch | None = None
        self._remembered = bool(reach) or replace(address, room=None) == own_server()
        self.heading = "Your server" if reach else server_label(address)
        self.failure, self._chat_read = "", 0
        self._connect(game, window.preferences.values.name if name is None else name, password)

    def items(self) -> list[Item]:
        window, client = self.window, self.client
        back = Item("Stop hosting" if self._reach else "Back", self.cancel)
        if client.status == "closed" and "password" in client.reason:
            ask = TextEntry(window, "Password", self._connect_again, refusal=NetError, secret=True)
            return [Item("Type the password", partial(window.push, ask)), back]
        if client.status == "closed":
            again = Item("Try again", partial(self._connect_again, self._password))
            return [again, *([Item("Change the address", self._edit)] if self._edit else []), back]
        ask = TextEntry(window, "The room's code", client.join, longest=20, refusal=NetError)
        first = [Item("Quick match", client.quick_match)]
        if self._reach:
            rejoin = [Item("Join your guests", client.quick_match)] if self._guests() else []
            first = [*rejoin, Item("Open a room", partial(client.create_room, public=True))]
        return [
            *first,
            Item("Create a private room", client.create_room),
            Item("Join by code", partial(window.push, ask)),
            Item("Browse rooms", self.browse),
            *setup_items(window, self._game_panel),
            back,
        ]

    def _game_panel(self) -> Panel | None:
        client, settings = self.client, self.client.game.settings()
        setup = Setup(settings, lambda **_: None, False, client.bringing, client.bring, None)
        return panel_before(self._view, setup)

    def note(self) -> str:
        if self.client.status == "connecting":
            return "Connecting…"
        if self.client.status == "lobby" and self.client.asking:
            return "Finding a place…"
        if self.client.advice:
            return f"{sentence(self.client.reason)}. {self.client.advice}"
        return sentence(self.client.reason or self.client.refusal)

    def cancel(self) -> None:
        leave = partial(self.window.unwind, self.window.screens.index(self))
        if question := self._question("Stop hosting", leave):
            self.window.push(question)
        else:
            leave()

    def question_before_quitting(self) -> Question | None:
        return self._question("Quit", self.window.quit)

    def _question(self, verb: str, action: Callable[[], object]) -> Question | None:
        if self.client.status == "closed" or not (guests := self._guests()):
            return None
        who = "One other player is" if guests == 1 else f"{guests} other players are"
        loss = f"{who} on your server, and will be disconnected."
        return Question(self.window, f"{verb}?", loss, verb, action)

    def browse(self, *, spectate: bool = False) -> None:
        self.window.push(RoomList(self.window, self.client, spectate))

    def update(self, seconds: float) -> None:
        client, window = self.client, self.window
        if self._match and self._match not in window.screens:
            self._match = None
            if client.status != "closed":
                client.leave()
                self._bring_usual()
        if self._match:
            self._match.before_poll(seconds)
        self._follow_clients()  # A player who was just added must greet with their order.
        client.poll()
        self._follow_clients()
        said = filter(None, (client.reason, client.advice))
        self.failure = ". ".join(said) if client.status == "closed" else ""
        if client.status in ("lobby", "playing") and not self._remembered:
            self._remember()
        above = window.screens.index(self) + 1
        if self._match and not self._match.is_current:
            window.unwind(above)
            self._match, self._chat_read = None, client.chat[-1].number if client.chat else 0
        elif not self._match and client.status == "playing":
            window.unwind(above)
            invite = Invite(window, client, self._reach)
            self._match = OnlineMatch(window, client, invite, ChatLog(client, self._chat_read))
            self._match.after_result = self._bring_usual
            window.push(self._match)
            self._match.update(0)
        elif client.room is None and client.chat:
            self._chat_read = client.chat[-1].number
        if obstacle := client.obstacle:
            self._ask_about(obstacle)

    def _ask_about(self, obstacle: Obstacle) -> None:
        window, client = self.window, self.client
        client.obstacle = None
        if obstacle.kind == "full":
            client.refusal = ""
            window.push(FullRoom(window, client, obstacle.room))
            return

        def join(password: str) -> None:
            client.join(obstacle.room, spectate=obstacle.spectate, password=password)

        prompt, longest = f"The password of room {obstacle.room}", ROOM_PASSWORD_LENGTH
        entry = TextEntry(window, prompt, join, longest=longest, secret=True)
        entry.problem = sentence(client.refusal)
        window.push(entry)

    def on_close(self) -> None:
        self.client.close()

    def _connect(self, game: Game, name: str, password: str | None) -> None:
        self.client = Client(
            game, self._address, name=name, password=password, votes=True, games=self._games
        )
        self._chat_read, self._password = 0, password
        self._usual: dict[tuple[Client, str], Order | None] = {}
        """What the view last gave each player here to bring, by their client and its game."""
        self._bring_usual()
        self._enter(self.client)

    def _connect_again(self, password: str | None) -> None:
        self._connect(self.client.game, self.client.name, password)

    def _follow_clients(self) -> None:
        """Renew the view and what is brought, if the game or the players here have changed."""
        if self._usual.keys() != {(each, each.game.name) for each in local_clients(self.client)}:
            self._bring_usual()

    def _bring_usual(self) -> None:
        """Bring what the view now says, such as saved progress, unless the player has chosen."""
        game, before, self._usual = self.client.game, self._usual, {}
        self._view = view_of(game)
        for client in local_clients(self.client):
            key = client, client.game.name
            self._usual[key] = before.get(key)
            if game.orders and client.game is game and client.bringing is before.get(key):
                self._usual[key] = self._view.brings(client.seat or 0)
                client.bring(self._usual[key])

    def _remember(self) -> None:
        """An invite is kept whole but for its room, since its first address alone would fail."""
        self._remembered = True
        chosen, address = self.window.preferences.values, self._address
        kept = (
            str(replace(address, room=None)) if address.others or address.key else address.endpoint
        )
        older = [each for each in chosen.servers if recent_label(each) != recent_label(kept)]
        chosen.servers = [kept, *older][:RECENT_SERVERS]
        self.window.preferences.save()


class FullRoom(Menu):
    top = 300

    def __init__(self, window: Window, client: Client, room: str) -> None:
        super().__init__(window)
        self._client, self._room = client, room
        self.heading = f"Room {room} is full: watch or wait?"

    def items(self) -> list[Item]:
        bench = "You watch from the bench, and play when your turn comes."
        return [
            Item("Wait for a seat", partial(self._join, spectate=False), hint=bench),
            Item("Watch", partial(self._join, spectate=True)),
            Item("Back", self.window.pop),
        ]

    def _join(self, *, spectate: bool) -> None:
        self.window.pop()
        self._client.join(self._room, spectate=spectate, wait=True)


class RoomList(Menu):
    heading = "Public rooms"
    top, width, row_height = 160, 860, 48
    bottom, pinned = 630, 3

    def __init__(self, window: Window, client: Client, spectate: bool) -> None:
        super().__init__(window)
        self._client, self._spectate = client, spectate
        client.list_rooms()

    def items(self) -> list[Item]:
        client = self._client
        items = []
        for room in client.rooms or []:
            people, seats = [name for name in room.names if name], len(room.names)
            label = f"{room.code}   {', '.join(people)}"
            verb = "Watch" if self._spectate else "Full" if len(people) == seats else "Join"
            join = partial(client.join, room.code, spectate=self._spectate)
            items.append(Item(label, join, f"{verb}: {len(people)} of {seats} playing"))
        return [
            *items,
            Item("Join as", None, "Spectator" if self._spectate else "Player", self._turn_mode),
            Item("Refresh", client.list_rooms),
            Item("Back", self.window.pop),
        ]

    def note(self) -> str:
        client = self._client
        quiet = {None: "Asking…", 0: "Nobody is playing in public. Quick match opens a room."}
        count = None if client.rooms is None else len(client.rooms)
        return sentence(client.reason or client.refusal) or quiet.get(count, "")

    def _turn_mode(self, _: int) -> None:
        self._spectate = not self._spectate
