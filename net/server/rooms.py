"""Rooms, the guests in them, and what a room tells a guest's peer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Protocol

from ecs import PERSON, Game
from net.errors import NetError
from net.limits import address_group
from net.protocol.models import Follower, HostedMatch, Place
from net.protocol.orders import IncomingOrders
from net.protocol.sockets import Receiver
from net.protocol.wire import Listing, Obstacle, Person, Redirect

FORMER_HOSTS_KEPT = 16


class EntryError(NetError):
    """A refusal to enter a room, which the player may overcome."""

    def __init__(self, reason: str, obstacle: Obstacle) -> None:
        super().__init__(reason)
        self.obstacle = obstacle


class Peer(Receiver, Follower, Protocol):
    """A connection, in whichever protocol it speaks."""

    address: str

    def is_silent(self, since: float) -> bool:
        """Tell whether nothing has been heard from the client since a time."""

    def entered(self, room: "Room", now: float) -> None:
        """Tell the client of its room, and from now on of each tick."""

    def left(self) -> None:
        """The guest is no longer in their room."""

    def refuse_entry(self, reason: str, redirect: Redirect | None, now: float) -> None:
        """Answer a request for a room, perhaps by naming another server."""

    def refer(self, code: str) -> None:
        """Suggest a room on another server. Only for a guest who `follows`."""

    def switch(self, game: str, *, held: bool) -> None:
        """Have the client connect again with another game. Only for one of the guest's `games`."""

    def roster_changed(self, room: "Room") -> None: ...

    def chat(self, name: str, text: str) -> None: ...

    def notice(self, text: str) -> None:
        """Pass on a line from the server itself."""


@dataclass(eq=False, slots=True)
class Guest:
    token: str = field(repr=False)
    name: str
    game: Game
    peer: Peer | None
    """The guest's connection, or None while their place is held."""
    attempt: int = 0
    """The number of the guest's latest connection, by the client's own count."""
    number: int = 0
    """What the host and the log know them by."""
    address: str = ""
    """The IP address of the guest's latest connection."""
    idle_since: float = 0.0
    """When the guest connected, or was last seen in a room."""
    room: "Room | None" = None
    seat: int | None = None
    """The guest's seat, or None for a spectator."""
    occupant: int = 0
    """The guest's number in the room's inputs."""
    held_until: float = inf
    votes: bool = False
    """Whether the guest says when they are ready. The rooms that they create then wait."""
    follows: bool = True
    """Whether the guest follows a referral. A basic client of the JSON protocol does not."""
    can_spectate: bool = False
    """Whether the guest's protocol can show a match without a seat in it. JSON cannot."""
    origin: str = ""
    """The site of the guest's page, if they play in a browser."""
    gets_ready: bool = False
    """Whether the guest gets a moment between finding an opponent and the match."""
    avoids: Sequence[int] = ()
    """The numbers of the opponents whom the guest has left to find another, until one is found."""
    orders: IncomingOrders = field(default_factory=IncomingOrders)
    games: Sequence[str] = ()
    """The games to which the guest's client can switch."""
    password: bytes = field(default=b"", repr=False)
    """What the guest gave on connecting, which may be a room's password."""
    wins: int = 0
    """How many matches the guest has won in their waiting room."""

    @property
    def place(self) -> Place | None:
        return None if self.seat is None else Place(self.seat, self.occupant)


@dataclass(eq=False, slots=True)
class Room(HostedMatch):
    private: bool
    seed: int
    seats: list[Guest | None]
    guests: list[Guest] = field(default_factory=list)
    """Players and spectators, in the order in which they would be host."""
    former_hosts: list[str] = field(default_factory=list, repr=False)
    """The tokens of the hosts who have left, from the first. Each outranks everyone who is here."""
    players_seated: int = 0
    """How many players have been seated since the room opened. It numbers the occupants."""
    party: int = 1
    """How many players the room was opened for."""
    bench: list[Guest] = field(default_factory=list)
    """The spectators who wait for a seat, in their order."""
    password: bytes = field(default=b"", repr=False)
    barred: dict[str, float] = field(default_factory=dict)
    """The address groups of those whom the host has removed, each with the end of its bar."""

    @property
    def game(self) -> Game:
        """A room is closed as its last guest leaves, so it always has one."""
        return self.guests[0].game

    @property
    def listed(self) -> bool:
        """Whether strangers see the room, and quick matches may enter it."""
        return not (self.private or self.password)

    @property
    def people(self) -> list[Person]:
        places = {guest: place for place, guest in enumerate(self.bench, 1)}
        return [
            Person(guest.number, guest.name, guest.seat, places.get(guest, 0), not guest.peer)
            for guest in self.guests
        ]

    @property
    def free_seats(self) -> int:
        return self.seats.count(None)

    @property
    def seeking(self) -> bool:
        """Whether a player here has left an opponent, and waits for another."""
        return any(guest.avoids for guest in self.guests)

    @property
    def names(self) -> list[str]:
        return [guest.name if guest else "" for guest in self.seats]

    @property
    def brought(self) -> list[bytes]:
        """What each seat's player brings; or nothing at all, if nobody does."""
        orders = [guest.orders.brought if guest else b"" for guest in self.seats]
        return orders if any(orders) else []

    @property
    def away(self) -> list[int]:
        """The seats that are held for players who have dropped."""
        return [seat for seat, guest in enumerate(self.seats) if guest and not guest.peer]

    def hold_left(self, now: float) -> float:
        """Return the seconds until a held seat is given up, or 0 if none is held."""
        held = (guest.held_until - now for guest in self.seats if guest and not guest.peer)
        return max(min(held, default=0.0), 0.0)

    def bar_left(self, address: str, now: float) -> float:
        """Return the seconds for which an address is kept out: 0, if someone who stayed has it."""
        wait = self.barred.get(group := address_group(address), now) - now
        barred = wait > 0 and all(address_group(guest.address) != group for guest in self.guests)
        return wait if barred else 0.0

    @property
    def spectators(self) -> list[Guest]:
        return [guest for guest in self.guests if guest.seat is None]

    @property
    def peers(self) -> list[Peer]:
        return [guest.peer for guest in self.guests if guest.peer]

    @property
    def listing(self) -> Listing:
        return Listing(self.code, self.names, len(self.spectators))

    def open_seats(self, game: Game) -> int:
        """Return how many a quick match may take: none if a held seat would keep it waiting."""
        return 0 if game.empty_seat == "wait" and self.away else self.free_seats

    def add(self, guest: Guest, token: str) -> None:
        """Take a guest in. A former host's `token` makes them host again, over their successors."""
        guest.room, guest.wins = self, 0
        if token in self.former_hosts:
            del self.former_hosts[self.former_hosts.index(token) :]
            self.guests.insert(0, guest)
        else:
            self.guests.append(guest)

    def remove(self, guest: Guest) -> None:
        first_voter = next((each for each in self.guests if each.votes), None)
        if guest is first_voter and len(self.former_hosts) < FORMER_HOSTS_KEPT:
            self.former_hosts.append(guest.token)
        self.guests.remove(guest)
        self.stand(guest)

    def sit(self, guest: Guest, seat: int = 0) -> None:
        """Seat one of the room's guests, elsewhere if `seat` is taken."""
        self.stand(guest)
        guest.seat = self.seats.index(None) if self.seats[seat] else seat
        guest.occupant = PERSON + self.players_seated
        self.seats[guest.seat] = guest
        self.players_seated += 1

    def stand(self, guest: Guest, *, wait: bool = False) -> None:
        """Make one of the room's guests a spectator. To `wait` is to go to the end of the bench."""
        if guest.seat is not None:
            self.seats[guest.seat], guest.seat = None, None
        if guest in self.bench:
            self.bench.remove(guest)
        if wait:
            self.bench.append(guest)

    def reenter(self, moved: Sequence[Guest], now: float) -> None:
        """Tell those who have moved within the room where they now are."""
        peers = {guest.peer for guest in moved}
        self.tell_peers(lambda peer: peer.entered(self, now) if peer in peers else None)

    def tell_peers(self, tell: Callable[[Peer], object]) -> None:
        """An error with one peer fails that peer alone, and the others are still told."""
        for peer in self.peers:
            try:
                tell(peer)
            except Exception as error:
                peer.fail(error)
