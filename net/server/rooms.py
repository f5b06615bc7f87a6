"""Rooms, and the guests in them.

A *guest* is a person as the server knows them: a secret token, a name and perhaps a seat. A *peer*
is the connection that they use at present. A guest outlives it for as long as their seat is held.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from net.protocol.link import Link
from net.rollback.input_buffer import Inbox

if TYPE_CHECKING:
    from net.server.simulation import Simulation


class Peer(Protocol):
    """What a room tells a connection, in whichever protocol that speaks."""

    @property
    def link(self) -> Link: ...

    def entered(self, room: "Room", now: float) -> None: ...

    def roster_changed(self, room: "Room") -> None: ...

    def heard(self, name: str, text: str) -> None: ...

    def notified(self, text: str) -> None: ...

    def ticked(self, room: "Room", now: float) -> None: ...

    def drop(self, reason: str, now: float, *, retry: bool = False) -> None: ...


@dataclass(eq=False, slots=True)
class Guest:
    token: str = field(repr=False)
    name: str
    simulation: "Simulation"
    peer: Peer | None
    attempt: int = 0
    number: int = 0
    """What the host and the log know them by."""
    address: str = ""
    """Of their latest connection."""
    placed_at: float = 0.0
    """When they came, or were last seen in a room."""
    room: "Room | None" = None
    seat: int | None = None
    """None for a spectator."""
    occupant: int = 0
    """Their number in the room's inputs."""
    inbox: Inbox | None = None
    """There while they are seated and connected."""


@dataclass(eq=False, slots=True)
class Room:
    code: str
    private: bool
    seed: int
    match: int
    """Its id in the simulation's world."""
    seats: list[Guest | None]
    guests: list[Guest] = field(default_factory=list)
    """Players and spectators."""
    tick: int = 0
    arrivals: int = 0
    deltas: list[bytes] = field(default_factory=list)
    """The confirmed inputs of the last few seconds, up to `tick`."""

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
