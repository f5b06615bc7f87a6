"""What each side asks of a netcode model. `net.rollback` and `net.broadcast` both offer all this.

The client and the server choose a game's model once, and from then on know it only by these types.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple, Protocol

from ecs import Array, World
from net.errors import NetError
from net.native.batch import Batch
from net.protocol import wire

OnTick = Callable[[World, int, bool], object]
"""Takes the world, the tick that it has just played, and whether that play was final."""
RoomOrders = Mapping[int, Sequence[wire.PlayedOrder]]
"""A tick's orders, by the row of each room that has any, lowest first."""


class Channel(Protocol):
    """Either end of a session, as a model sees it."""

    def send(self, message: bytes) -> None:
        """Send reliably and in order."""

    def send_latest(self, message: bytes) -> None:
        """Send unreliably, for a message that the next one replaces. It is never queued."""


class Playhead(Protocol):
    """Where a client stands in its match. `ClientCore` says what each member means."""

    world: World
    tick: int
    confirmed: int
    fraction: float


class ClientModel(Protocol):
    """Keeps a client's world in step with one room at a time."""

    running: bool
    """Whether the world holds the state of the room that was last entered."""
    sends_every_tick: bool
    """Whether the model's own packets keep the session alive and measure the round trip."""

    @property
    def timeline(self) -> Playhead: ...

    def enter(self, entered: wire.Entered, now: float) -> None:
        """Wait for the state of a room."""

    def stop(self) -> None:
        """Leave the room, with the world as it stands."""

    def feed(self, controls: bytes) -> None:
        """Add one frame's controls to those that wait to be sent."""

    def receive(self, message: wire.PlayFromServer, now: float) -> None:
        """Take a message about the match. Those of the other model are ignored."""

    def send(self, channel: Channel, now: float) -> None:
        """Send the controls that are due."""

    def simulate(self, partners: Sequence["ClientModel"]) -> None:
        """Bring the world up to the last `send`. `partners` play in its room, at this machine."""


class Follower(Protocol):
    """The part of a server's peer that a model sees."""

    def fail(self, error: Exception) -> None:
        """Report an error in serving this peer, and have it dropped before the next tick.

        A `NetError` is no fault of the server's, but a reason to send the guest away. Unlike
        `drop`, this changes no room, so it may be called in the middle of a loop over one.
        """

    def drop(self, reason: str, now: float, *, retry: bool = False) -> None: ...


class Subscriber(Follower, Channel, Protocol):
    """A peer that speaks the protocol of `net.Client`, as its relay sees it."""

    @property
    def congested(self) -> bool:
        """Whether a reliable message would have to wait."""

    @property
    def orders_played(self) -> int:
        """The number of the last order of the client's that its match has played."""


class Place(NamedTuple):
    """A player's seat, and their number in the room's inputs."""

    seat: int
    occupant: int


@dataclass(eq=False, slots=True)
class HostedMatch:
    """The part of a server's room that a model sees."""

    code: str
    world: World
    match: int
    """The id of the room's match in `world`."""
    tick: int


@dataclass(slots=True)
class TickClock:
    """When a server plays the next tick of one game."""

    rate: int
    due: float = inf


def check_state_size(room: HostedMatch, size: int) -> None:
    if size > wire.STATE_BYTES:
        raise NetError(
            f"this match is too large to play online: its state is {size / 2**20:.1f} MiB, "
            f"and at most {wire.STATE_BYTES >> 20} MiB can be sent"
        )


class Relay(Protocol):
    """A server model's dealings with one client: their controls in, and the match out."""

    @property
    def accepts(self) -> tuple[type[wire.PlayFromClient], ...]:
        """The kinds of message that `receive` takes."""

    def enter(self, room: HostedMatch, place: Place | None, now: float) -> None:
        """Start to follow a room. A spectator has no place."""

    def receive(self, message: wire.PlayFromClient, now: float) -> None:
        """Take a message from a client that is in a room."""

    def leave(self) -> None:
        """Stop following the room, if there is one."""

    def close(self) -> None:
        """The connection has ended."""


class ServerModel(Protocol):
    """Takes all clients' controls for each tick of one game, and sends them what came of it."""

    def open(self, room: HostedMatch) -> None: ...

    def close(self, room: HostedMatch) -> None: ...

    def hold_seats(self, room: HostedMatch, seats: Sequence[int]) -> None:
        """Note which of a room's seats now wait for players who have dropped."""

    def check_size(self, room: HostedMatch) -> object:
        """Raise `NetError` if a room's state is too large to send to a newcomer."""

    def new_relay(self, peer: Subscriber, session: int) -> Relay:
        """`session` is the peer's row among the sessions of sealed datagrams."""

    def receive(self, messages: Batch, now: float) -> None:
        """Take out of a batch, whose rows are sessions, whatever can be handled all at once."""

    def gather(self) -> Array:
        """Return the records for the next tick of all open rooms, in shape (rooms, seats)."""

    def publish(self, rooms: Sequence[HostedMatch], records: Array, orders: RoomOrders) -> None:
        """Encode the tick that all open rooms have just played with `records` and `orders`."""

    def send(self, now: float) -> None:
        """Tell every client of the tick that has just been published."""
