"""What each side asks of a netcode model. `net.rollback` and `net.broadcast` both offer all this.

The client and the server choose a game's model once, and from then on know it only by these types.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Protocol

from ecs import Array, World
from net.protocol import wire
from net.protocol.link import Connection, Link

OnTick = Callable[[World, int, bool], object]
"""Takes the world, the tick that it has just played, and whether that play was final."""


class ClientModel(Protocol):
    """Keeps a client's world in step with one room at a time."""

    running: bool
    """Whether the world holds the state of the room that was last entered."""
    sends_every_tick: bool
    """If so, its own packets keep the connection alive and measure the round trip."""

    @property
    def world(self) -> World: ...

    @property
    def tick(self) -> int: ...

    @property
    def confirmed_tick(self) -> int: ...

    @property
    def fraction(self) -> float: ...

    def enter(self, entered: wire.Entered) -> None:
        """Wait for the state of a room."""

    def stop(self) -> None:
        """Leave the room, with the world as it stands."""

    def feed(self, controls: bytes) -> None:
        """Add one frame's controls to those that wait to be sent."""

    def receive(self, message: wire.PlayFromServer, now: float) -> None:
        """Take a message about the match. Those of the other model are ignored."""

    def send(self, connection: Connection, now: float) -> None:
        """Send the controls that are due."""

    def simulate(self) -> None:
        """Bring the world up to the time of the last `send`."""


@dataclass(eq=False, slots=True)
class HostedMatch:
    """The part of a server's room that a model sees."""

    code: str
    world: World
    match: int
    """Its id in `world`."""
    tick: int


@dataclass(slots=True)
class TickClock:
    """When a server plays the next tick of one game."""

    rate: int
    due: float = inf


class InputSource(Protocol):
    """One seat's controls on the server."""

    def take(self, tick: int) -> bytes:
        """Return the controls to play in a tick, whether or not any arrived for it."""


class Relay(Protocol):
    """A server model's dealings with one client: their controls in, and the match out."""

    @property
    def accepts(self) -> tuple[type[wire.PlayFromClient], ...]:
        """The kinds of message that `receive` takes."""

    def enter(self, room: HostedMatch, seated: bool, now: float) -> InputSource | None:
        """Start to follow a room. Return the client's controls, or None for a spectator."""

    def receive(self, message: wire.PlayFromClient, room: HostedMatch, now: float) -> None: ...

    def send(self, room: HostedMatch, now: float) -> None:
        """Tell the client of the tick that has just been published."""


class ServerModel(Protocol):
    """Turns each tick of one game's rooms into what their clients are sent."""

    away_occupant: int
    """Whom the rules see in that seat meanwhile."""

    def open(self, room: HostedMatch) -> None: ...

    def close(self, room: HostedMatch) -> None: ...

    def publish(self, rooms: Sequence[HostedMatch], records: Array) -> None:
        """Encode the tick that all open rooms have just played with `records`: (rooms, seats)."""

    def new_relay(self, link: Link) -> Relay: ...
