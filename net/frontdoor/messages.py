"""What a door and a server say on their link: MessagePack, on a WebSocket over TLS.

Each proves that it has the secret by a keyed hash of the certificate that the server showed. The
secret never travels, and a proof that was given to an impostor is of no use to the real server.
"""

import hmac
from collections import Counter
from typing import Any, Literal

from msgspec import Struct, msgpack

from net.hosting.stats import ServerStats
from net.protocol.wire import Listing

PATH = "/door"
VERSION = 1
MESSAGE_BYTES = 16 * 2**20


def proof(role: Literal["door", "server"], secret: bytes, fingerprint: str) -> bytes:
    return hmac.digest(secret, f"{role} {VERSION} {fingerprint}".encode(), "sha256")


class RoomReport(Struct, gc=False):
    game: str
    listing: Listing | None
    """None for a private room, which is reported only if its code is outside the server's share."""
    open_seats: int
    """Those that a quick match may take."""
    lonely: bool = False
    """Whether its players cannot start without a stranger."""
    follows: bool = False
    """Whether they would all follow a referral."""


class Report(Struct, tag=True):
    started: int
    """The time in nanoseconds, which also tells one process from the next."""
    fingerprint: str
    share: int
    accepting: bool
    capacity: int
    open_rooms: int
    created: int
    quick_matches: dict[str, int]
    """By game, for every game that the server has. These two are the requests that it has granted
    since it started, by which a door sees that its promises have been kept."""
    rooms: dict[str, RoomReport | None]
    """What has changed since the last report on this link. None is a room that has closed."""
    stats: ServerStats | None = None
    digests: dict[str, str] = {}
    """Each game's `rules_digest`."""
    protocol: int = 1
    """The one that the server speaks with players. A server of protocol 1 does not say."""


class Bans(Struct, tag=True):
    """The doors' ban list. The newest wins, whichever side has it."""

    changed_at: float = 0.0
    networks: list[str] = []


class Command(Struct, tag=True):
    """One of the admin's. A worker also takes `drain` and `stop`."""

    number: int
    name: str
    target: str


class Answer(Struct, tag=True):
    number: int
    result: Any = None
    error: str | None = None


class ChangeShare(Struct, tag=True):
    """Naming the old share makes a second door's order do nothing."""

    old: int
    new: int


class Refer(Struct, tag=True):
    """Has the players of a lonely room referred to another, which is on another server."""

    room: str
    to: str


FromServer = Report | Bans | Answer
FromDoor = Command | Bans | ChangeShare | Refer


def _counter(kind: type, value: dict[str, int]) -> Counter[str]:
    return Counter(value)


FROM_SERVER: msgpack.Decoder[FromServer] = msgpack.Decoder(FromServer, dec_hook=_counter)
FROM_DOOR: msgpack.Decoder[FromDoor] = msgpack.Decoder(FromDoor)
