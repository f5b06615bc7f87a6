"""The client's side of the lobby: its requests for a room, and who is there."""

from net.client.router import Router
from net.client.waiting_room import ClientWaitingRoom
from net.errors import NetError, WireError
from net.protocol import wire
from net.protocol.text import plain, room_code


class ClientLobby:
    """`Session` shows these attributes, and says what each means."""

    def __init__(self, seats: int, router: Router) -> None:
        self.refusal = ""
        self.rooms: list[wire.Listing] | None = None
        self._seats, self._router = seats, router
        self._request: wire.RoomRequest | wire.Leave | None = None
        """The last one, until the server has granted or refused a room."""
        self._unanswered_leaves = 0
        self.forget_room()

    @property
    def asking(self) -> bool:
        return isinstance(self._request, wire.RoomRequest)

    def forget_room(self) -> None:
        self.room: str | None = None
        self.seat: int | None = None
        self.names: list[str] = [""] * self._seats
        self.away: list[int] = []
        self.spectators: list[str] = []
        self.waiting_room: ClientWaitingRoom | None = None
        self.hold_ends_at = self.countdown_ends_at = 0.0

    def request(self, request: wire.RoomRequest | wire.Leave) -> None:
        """Ask for a place. If the connection is lost before the answer, the next one asks again."""
        self.refusal, self._request = "", request
        if self._router.send(request) and isinstance(request, wire.Leave):
            self._unanswered_leaves += 1

    def list_rooms(self) -> None:
        self.refusal, self.rooms = "", None
        self._router.queue(wire.ListRooms())

    def welcomed(self, welcome: wire.Welcome) -> None:
        """On a new connection, repeat an unanswered request, or ask for a lost room again."""
        self._unanswered_leaves = 0
        if self._request:
            self.request(self._request)
        elif self.room and not welcome.resumed:
            self.request(wire.Join(self.room, spectate=self.seat is None))

    def entered(self, entered: wire.Entered) -> bool:
        """Take a place and return True, unless the player has left since asking for it."""
        if self._unanswered_leaves:
            return False
        if (entered.seat or 0) >= self._seats:
            raise WireError(f"there is no seat {entered.seat}")
        if entered.code != self.room:
            self.waiting_room = None
        self.room, self.seat, self._request = _checked_code(entered.code), entered.seat, None
        return True

    def refused(self, refused: wire.Refused) -> None:
        self.refusal = plain(refused.reason)
        if refused.of_entry:
            self._request = None

    def receive(
        self, message: wire.Left | wire.Roster | wire.Rooms | wire.Referral, now: float
    ) -> None:
        match message:
            case wire.Left():
                self._unanswered_leaves = max(0, self._unanswered_leaves - 1)
            case wire.Roster() if self.room:
                if len(message.names) != self._seats:
                    raise WireError("a roster for another number of seats")
                self.names, self.away = [*map(plain, message.names)], message.away
                self.spectators = [*map(plain, message.spectators)]
                self.hold_ends_at = now + message.hold_ms / 1000
                if status := message.status:
                    self.waiting_room = ClientWaitingRoom(self._router, status)
                    self.countdown_ends_at = now + status.ms_left / 1000
            case wire.Referral() if self.room and not self._request:
                self.request(wire.Join(_checked_code(message.code)))
            case wire.Rooms():
                self.rooms = [*map(_checked_listing, message.rooms)]


def _checked_listing(room: wire.Listing) -> wire.Listing:
    return wire.Listing(_checked_code(room.code), [*map(plain, room.names)], room.spectators)


def _checked_code(text: str) -> str:
    try:
        return room_code(text)
    except NetError as error:
        raise WireError(str(error)) from None
