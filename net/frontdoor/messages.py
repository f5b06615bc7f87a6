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


def proof(role: Literal["door", "server"], secret: bytes, fingerprint: str) -> bytes:
    return hmac.digest(secret, f"{role} {VERSION} {fingerprint}".encode(), "sha256")


class RoomReport(Struct, gc=False):
    game: str
    listing: Listing | None
    """The public listing. A private room has None, and is reported only if outside the share."""
    open_seats: int
    """The seats that a quick match may take."""
    lonely: bool = False
    """Whether its players cannot start without a stranger."""
    follows: bool = False
    """Whether all its players would follow a referral."""
    seeking: bool = False
    """Whether a player in it has left an opponent to find another."""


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
    """`created` and `quick_matches` count the requests that the server has granted, by which a door
    sees that its promises were kept. `quick_matches` has a key for each of the server's games."""
    rooms: dict[str, RoomReport | None]
    """What has changed since the last report on this link. None is a room that has closed."""
    stats: ServerStats | None = None
    digests: dict[str, str] = {}
    """Each game's `rules_digest`."""
    protocol: int = 1
    """The protocol that the server speaks with players. A server of protocol 1 does not say."""


BanHistory = dict[str, tuple[float, bool]]
"""For each network that has ever been banned: when that last changed, and whether it now is."""


class Bans(Struct, tag=True):
    """The doors' bans. Whoever gets them merges them with its own."""

    history: BanHistory = {}


def merged(ours: BanHistory, theirs: BanHistory) -> BanHistory:
    """Take each network's latest change, so that no other is lost. In a tie, the ban wins."""
    return ours | {key: max(change, ours.get(key, change)) for key, change in theirs.items()}


def banned_in(history: BanHistory) -> list[str]:
    return [network for network, (_, banned) in history.items() if banned]


class Command(Struct, tag=True):
    """A command of the admin's. A worker also takes `configure`, `drain` and `stop`."""

    number: int
    name: str
    target: str


class Answer(Struct, tag=True):
    number: int
    result: Any = None
    error: str | None = None


class ChangeShare(Struct, tag=True):
    """Gives a server another share. It names the old one, so that a second door's does nothing."""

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
