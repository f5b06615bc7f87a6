"""What the server has told a client of rooms, people and chat: checked, and made plain text."""

from collections import deque
from typing import NamedTuple

from msgspec.structs import replace

from ecs import Game, Order
from net.client.router import Router
from net.client.waiting_room import ClientWaitingRoom
from net.errors import NetError, WireError
from net.protocol import wire
from net.protocol.orders import OrderCodec
from net.protocol.text import plain, room_code

LINES_KEPT = 100


class ChatLine(NamedTuple):
    number: int
    """Counts from 1, so that a view can tell which lines are new."""
    name: str
    text: str


class LobbyState:
    """The base of `ClientCore`, which sets the four attributes that are declared here."""

    game: Game
    name: str
    _router: Router
    _order_codec: OrderCodec

    def __init__(self) -> None:
        self.rooms: list[wire.Listing] | None = None
        """The answer to `list_rooms`. A program may clear it once it has been shown."""
        self.chat: deque[ChatLine] = deque(maxlen=LINES_KEPT)
        self._now = 0.0
        self._forget_room()

    @property
    def hold_left(self) -> float:
        """Seconds until the first of the held seats is given up."""
        return max(self._hold_ends_at - self._now, 0.0)

    @property
    def countdown(self) -> float:
        """Seconds until the waiting room's match starts, or its vote ends."""
        return max(self._countdown_ends_at - self._now, 0.0)

    def _forget_room(self) -> None:
        self.room: str | None = None
        self.me: wire.Person | None = None
        """The player's own entry in `people`."""
        self._forget_roster()

    def _forget_roster(self) -> None:
        self.people: list[wire.Person] = []
        """Everyone in the room, in the order in which they would be host."""
        self.seat: int | None = None
        """The player's seat, or None for a spectator."""
        self.names: list[str] = [""] * self.game.seats
        """The players' names by seat, with an empty one at a free seat."""
        self.brought: list[Order | None] = [None] * self.game.seats
        """The order that each seat's player brings."""
        self.away: list[int] = []
        """The seats that are held for players who have dropped."""
        self.spectators: list[str] = []
        self.waiting_room: ClientWaitingRoom | None = None
        """The room's stage and votes, or None in a room that plays at once."""
        self._hold_ends_at = self._countdown_ends_at = 0.0

    def _take_roster(self, roster: wire.Roster, now: float) -> None:
        brought = roster.brought or [b""] * self.game.seats
        self.people = people = [replace(each, name=plain(each.name)) for each in roster.people]
        seated = {each.seat: each for each in people if each.seat is not None}
        if len(brought) != self.game.seats or max(seated, default=0) >= self.game.seats:
            raise WireError("a roster for another number of seats")
        self.me = next((each for each in people if each.number == roster.you), None)
        self.name = self._router.hello.name = self.me.name if self.me else self.name
        self.names = [seated[seat].name if seat in seated else "" for seat in range(len(brought))]
        self.away = sorted(seat for seat, each in seated.items() if each.away)
        self.spectators = [each.name for each in people if each.seat is None]
        self.brought = [self._order_codec.decode(each) if each else None for each in brought]
        self._hold_ends_at = now + roster.hold_ms / 1000
        if status := roster.status:
            self.waiting_room = ClientWaitingRoom(self._router, status)
            self._countdown_ends_at = now + status.ms_left / 1000

    def _take_rooms(self, message: wire.Rooms) -> None:
        self.rooms = [
            wire.Listing(checked_code(room.code), [*map(plain, room.names)], room.spectators)
            for room in message.rooms
        ]

    def _take_line(self, message: wire.Said) -> None:
        number = self.chat[-1].number + 1 if self.chat else 1
        self.chat.append(ChatLine(number, plain(message.name), plain(message.text)))


def checked_code(text: str) -> str:
    """Return a room's code that came from the server, or raise `WireError`."""
    try:
        return room_code(text)
    except NetError as error:
        raise WireError(str(error)) from None
