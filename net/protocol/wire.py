"""The messages between `net.Client` and the server.

Each is a MessagePack array that starts with its tag. Every counter is a whole number of up to 62
bits, sent in full, so none wraps. `Greeting` and `Bye` keep their form in every version of the
protocol, so that any two versions can tell each other why they cannot play.
"""

from typing import Annotated, Literal, NamedTuple, TypeVar

from msgspec import DecodeError, Meta, Struct, msgpack

from net.errors import WireError

PROTOCOL = 2
DATAGRAM_PAYLOAD = 960
"""The most bytes of inputs in one message, so that its datagram stays under 1,200 bytes."""
STATE_BYTES = 4 * 2**20
"""The largest match that is sent. A server encodes one whole, between two ticks."""
SERVER_MESSAGE_BYTES = 4 * STATE_BYTES
CHECKSUM_TICKS = 10
EARLY_STEPS = 16
"""`Confirmed.early` counts in this many parts of a tick."""
KEY_BYTES = 32
MOST_GAMES = 32

Count = Annotated[int, Meta(ge=0, lt=2**62)]
Signed = Annotated[int, Meta(gt=-(2**63), lt=2**63 - 1)]
Text = Annotated[str, Meta(max_length=400)]
Key = Annotated[bytes, Meta(min_length=KEY_BYTES, max_length=KEY_BYTES)]
Choices = Annotated[dict[Text, Signed | float | bool], Meta(max_length=1024)]
"""A game's settings, by name."""
RoomStage = Literal["waiting", "playing", "voting"]
Rotation = Literal["winner", "rotate"]
"""Who makes way for the bench after a match: those who did not win, or anyone in turn."""
Games = Annotated[list[Text], Meta(max_length=MOST_GAMES)]


class Message(Struct, array_like=True):
    pass


# From the client.


class Greeting(Message, tag=0):
    """The start of `Hello`."""

    protocol: Count


class Resume(Struct, array_like=True):
    """Asks to go on with a session. `received` counts the reliable messages that the client has."""

    session: Count
    received: Count


class Hello(Message, tag=0):
    protocol: Count
    game: Text
    rules: Count
    layout: Count
    """A hash of the tick rate, the seats, the controls and the orders."""
    digest: Text
    """The game's `rules_digest`."""
    name: Text
    password: bytes = b""
    token: Text = ""
    attempt: Count = 0
    """Counts this client's connections, so that a stale one cannot displace a newer one."""
    votes: bool = False
    """Whether the player says when they are ready. The rooms that they create then wait."""
    resume: Resume | None = None
    brought: bytes = b""
    """What `Bring` would say, in time for a request that goes with the greeting."""
    key: bytes = b""
    """The key of the client's invite, if it has one."""
    games: Games = []
    """The games to which the client can `Switch`."""


class Inputs(Message, tag=1):
    epoch: Count
    """The epoch of the last `State` that the client has received."""
    sequence: Count
    ack: Count
    """The client has the confirmed inputs up to this tick."""
    newest: Count
    controls: bytes
    """Records for the ticks up to `newest`, oldest first. No seat is named: it is the sender's."""


class Quick(Message, tag=2):
    party: Annotated[int, Meta(ge=1, le=1024)] = 1
    """How many seats the room must have free."""


class Create(Message, tag=3):
    public: bool = False


class Join(Message, tag=4):
    code: Text
    spectate: bool = False
    wait: bool = False
    """Whether the player goes to the bench if the room is full."""
    password: bytes = b""
    """The room's password, unless that is the one in `Hello`."""
    beside: Text = ""
    """The token of someone in the room who is at the same machine. It stands for the password."""
    reclaim: Text = ""
    """The token of a client that was killed. The request is then for its place, and no other."""
    earlier: Text = ""
    """The token that the client had when it was last in the room, by which a host is known."""

    def __repr__(self) -> str:
        return f"Join({self.code!r}, spectate={self.spectate}, wait={self.wait})"


class Leave(Message, tag=5):
    """Gives up the room, and stays connected. `Left` answers it."""


class ListRooms(Message, tag=6):
    pass


class Say(Message, tag=7):
    text: Text


class Heal(Message, tag=8):
    """Asks for the state: after a desync, or when the client is far behind."""

    mismatch: Count | None = None
    """After a desync, the first tick whose checksums differed."""


class Ping(Message, tag=9):
    time_ms: Signed
    """The time of sending by the client's clock, which `Pong` gives back."""


class Quit(Message, tag=10):
    """Gives up the room and the connection, so that no seat is held."""


class Move(Message, tag=11):
    """Takes the place of `Inputs` in a broadcast game. Each move acts once, on the next tick."""

    newest: Count
    controls: bytes
    """The moves up to number `newest` that the server has not acknowledged, oldest first."""


class Ready(Message, tag=12):
    ready: bool


class TakeSeat(Message, tag=13):
    seat: Count


class Configure(Message, tag=14):
    settings: Choices
    bots: Text | None


class Orders(Message, tag=15):
    """The oldest orders that the client has not seen played, each with the tick that it is for."""

    sitting: Count
    first: Annotated[int, Meta(ge=1, lt=2**62)]
    """The number of the first of `orders`."""
    orders: list[tuple[Count, bytes]]


class Bring(Message, tag=16):
    order: bytes
    """The order that each of the player's sittings begins with, from the next on. Empty is none."""


class Rename(Message, tag=17):
    name: Text


class SetRotation(Message, tag=18):
    rotation: Rotation


class Remove(Message, tag=19):
    number: Count


class SetPassword(Message, tag=20):
    password: bytes


class ChangeGame(Message, tag=21):
    game: Text


# From the server.


class Bye(Message, tag=32):
    reason: Text
    retry: bool
    """Whether connecting again may help."""


class Keys(Struct, array_like=True):
    """What a client needs to seal its session's datagrams."""

    session: Annotated[int, Meta(ge=0, lt=2**32)]
    to_server: Key
    to_client: Key
    port: Annotated[int, Meta(ge=0, le=65535)] = 0
    """The server's UDP port, or 0 for the one that the client dialled."""

    def __repr__(self) -> str:
        return f"Keys(session={self.session})"


class Welcome(Message, tag=33):
    token: Text
    in_room: bool
    """Whether the token in `Hello` still had its place in a room."""
    keys: Keys | None = None
    """The keys of a new session. None at a front door, and for a session that resumes."""
    received: Count | None = None
    """If the session resumes, how many of the client's reliable messages the server has."""


class Entered(Message, tag=34):
    code: Text
    seat: Count | None
    occupant: Annotated[int, Meta(ge=0, lt=2**32)]
    sitting: Count = 0
    """What the player's `Orders` must name. It stays the same after a reconnect."""


class State(Message, tag=35):
    epoch: Count
    tick: Count
    match: bytes
    inputs: bytes
    """All seats' inputs for `tick`, which the next delta builds on."""
    count: Count = 0
    deltas: bytes = b""
    """After `Heal`, what the client lacks to bring its own state to `tick` and compare."""
    orders_played: Count = 0
    """The number of the client's last order that the match has played by `tick`."""


class PlayedOrder(NamedTuple):
    """An order in a delta."""

    seat: Count
    number: Count
    """Its number in its sender's sitting; or 0, for a bot's order or one that was brought."""
    data: bytes


class Confirmed(Message, tag=36):
    epoch: Count
    sequence: Count
    last: Count
    count: Count
    deltas: bytes
    """The `count` ticks up to `last`, newest first."""
    received: Count
    """The server has this client's inputs up to this tick."""
    echo: Count
    """The `sequence` of the `Inputs` that came with the least time to spare since the last tick."""
    early: Signed
    """How far the echoed `Inputs` were ahead of the room, in `EARLY_STEPS` parts of a tick."""
    held_ms: Count
    """The time from the arrival of the echoed `Inputs` until this message left."""
    lost_percent: Annotated[int, Meta(ge=0, le=100)]
    late: Count
    """Ticks that this seat has played without its controls, since it entered the room."""


class RoomStatus(Struct, array_like=True):
    """How a waiting room stands."""

    stage: RoomStage
    starting: bool
    ms_left: Count
    """The time until the match if it is `starting`, and otherwise until the end of the vote."""
    host: Count | None
    ready: list[Count]
    """`host` and `ready` hold seats."""
    settings: Choices
    """The settings that the host may change."""
    bots: Text | None
    series: list[Count]
    """Each side's wins since the seats last changed."""
    matches: Count
    """How many matches have started."""
    rotation: Rotation
    has_password: bool
    games: list[Text]
    """The server's games, among which the host may choose."""


class Person(Struct, array_like=True):
    """Someone in a room. The fields from `wins` on are used in a waiting room alone."""

    number: Count
    name: Text
    seat: Count | None
    bench: Count
    """The person's place on the bench, from 1; or 0 for a player or a mere spectator."""
    away: bool
    """Whether the person has dropped, and their place is held."""
    wins: Count = 0
    hosts: bool = False
    plays_next: bool = False
    ready: bool = False


class Roster(Message, tag=37):
    people: list[Person]
    """Everyone in the room, from the one who has been there longest."""
    you: Count
    hold_ms: Count = 0
    """The time until the first of the held seats is given up."""
    status: RoomStatus | None = None
    brought: list[bytes] = []
    """The order that each seat's player brings, if anyone brings one."""


class Listing(Struct, array_like=True):
    """A public room."""

    code: Text
    names: list[Text]
    """The players' names by seat, with an empty one at each free seat."""
    spectators: Count


class Rooms(Message, tag=38):
    rooms: list[Listing]


class Said(Message, tag=39):
    name: Text
    text: Text


class Redirect(Struct, array_like=True):
    """Where a front door sends a request."""

    request: Quick | Create | Join
    host: Text
    """The server's host, or empty for the door's own."""
    port: Annotated[int, Meta(ge=1, le=65535)]
    fingerprint: Text


class Obstacle(Struct, array_like=True):
    """What keeps a player out of a room, where asking in another way may let them in."""

    kind: Literal["full", "password"]
    room: Text
    spectate: bool = False
    """Whether the player asked to watch."""


class Refused(Message, tag=40):
    reason: Text
    of_entry: bool
    """Whether this answers `Quick`, `Create` or `Join`."""
    redirect: Redirect | None = None
    """The server to ask instead. Only a front door names one."""
    obstacle: Obstacle | None = None


class Left(Message, tag=41):
    pass


class Pong(Message, tag=42):
    time_ms: Signed


class Shown(Message, tag=43):
    """Takes the place of `State` and `Confirmed` in a broadcast game."""

    code: Text
    tick: Count
    message: bytes
    """The JSON that the room's browsers get."""
    received: Count
    """The server has this client's moves up to this number."""


class Referral(Message, tag=44):
    """Names a room behind the same front door, in which someone else waits for an opponent."""

    code: Text


class Played(Message, tag=45):
    """Answers `Orders` in a broadcast game, which has no deltas to show what was played."""

    sitting: Count
    number: Count


class Switch(Message, tag=46):
    """Tells a client to connect again with another of its games."""

    game: Text
    held: bool
    """Whether the client's own room has changed its game, and holds their place meanwhile."""


RoomRequest = Quick | Create | Join
HostRequest = Configure | SetRotation | Remove | SetPassword | ChangeGame
WaitingRequest = Ready | TakeSeat | HostRequest
PlayFromClient = Inputs | Heal | Move
PlayFromServer = State | Confirmed | Shown
UNCOUNTED = Hello, Welcome, Inputs, Confirmed, Move, Shown, Orders, Played, Ping, Pong
"""The messages that a resumed session does not send again. All the others are reliable."""
FromClient = (
    Hello
    | PlayFromClient
    | RoomRequest
    | WaitingRequest
    | Leave
    | ListRooms
    | Say
    | Ping
    | Quit
    | Orders
    | Bring
    | Rename
)
FromServer = (
    Bye
    | Welcome
    | PlayFromServer
    | Entered
    | Roster
    | Rooms
    | Said
    | Refused
    | Left
    | Pong
    | Referral
    | Played
    | Switch
)

T = TypeVar("T")
encode = msgpack.encode
GREETING = msgpack.Decoder(Greeting)
HELLO = msgpack.Decoder(Hello)
PLAYED_ORDERS = msgpack.Decoder(tuple[PlayedOrder, ...])
FROM_CLIENT: msgpack.Decoder[FromClient] = msgpack.Decoder(FromClient)
FROM_SERVER: msgpack.Decoder[FromServer] = msgpack.Decoder(FromServer)


def decode(decoder: msgpack.Decoder[T], data: bytes) -> T:
    """Return the message, or raise `WireError`, whatever the bytes are."""
    try:
        return decoder.decode(data)
    except (DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise WireError(f"malformed message: {error!s:.100}") from None
