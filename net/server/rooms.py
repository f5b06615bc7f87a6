"""Rooms, the guests in them, and what a room tells a guest's peer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from ecs import Game
from net.protocol.link import Receiver
from net.protocol.models import HostedMatch, InputSource


class Peer(Receiver, Protocol):
    """A connection, in whichever protocol it speaks."""

    address: str
    heard_at: float

    def entered(self, room: "Room", now: float) -> InputSource | None:
        """Tell the client of its room. Return its seat's controls, or None for a spectator."""

    def roster_changed(self, room: "Room") -> None: ...

    def chat(self, name: str, text: str) -> None: ...

    def notice(self, text: str) -> None:
        """Pass on a line from the server itself."""

    def ticked(self, room: "Room", now: float) -> None: ...

    def fail(self, error: Exception) -> None:
        """Report an error in serving this peer, and have it dropped before the next tick.

        Unlike `drop`, it changes no room, so it may be called in the middle of a loop over one.
        """


@dataclass(eq=False, slots=True)
class Guest:
    token: str = field(repr=False)
    name: str
    game: Game
    peer: Peer | None
    """None while their seat is held."""
    attempt: int = 0
    """Of their latest connection, by the client's own count."""
    number: int = 0
    """What the host and the log know them by."""
    address: str = ""
    """Of their latest connection."""
    idle_since: float = 0.0
    """When they connected, or were last seen in a room."""
    room: "Room | None" = None
    seat: int | None = None
    """None for a spectator."""
    occupant: int = 0
    """Their number in the room's inputs."""
    inputs: InputSource | None = None
    """None unless they are seated and connected."""


@dataclass(eq=False, slots=True)
class Room(HostedMatch):
    private: bool
    seed: int
    seats: list[Guest | None]
    guests: list[Guest] = field(default_factory=list)
    """Players and spectators."""
    players_seated: int = 0
    """Since the room opened. It numbers the occupants."""

    @property
    def free_seats(self) -> int:
        return self.seats.count(None)

    @property
    def names(self) -> list[str]:
        return [guest.name if guest else "" for guest in self.seats]

    @property
    def spectators(self) -> list[Guest]:
        return [guest for guest in self.guests if guest.seat is None]

    @property
    def peers(self) -> list[Peer]:
        return [guest.peer for guest in self.guests if guest.peer]

    def tell_peers(self, tell: Callable[[Peer], object]) -> None:
        """An error with one peer fails that peer alone, and the others are still told."""
        for peer in self.peers:
            try:
                tell(peer)
            except Exception as error:
                peer.fail(error)
