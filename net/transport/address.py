"""Addresses as people share them: `host[:port][/ROOM][#fingerprint]`, or an invite code."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from ipaddress import IPv6Address

from net.errors import NetError
from net.protocol.text import room_code
from net.transport import invite_code
from net.transport.invite_code import FINGERPRINT_BYTES, MOST_ENDPOINTS, Contents, Endpoint

DEFAULT_PORT = 7777
LONGEST_TEXT = 2000
"""The characters at the end of a text in which an address is looked for."""
_FORM = re.compile(
    r"(?:\[(?P<v6>[^\]]+)\]|(?P<bare>[^/#\[]*:[^/#]*:[^/#]*)|(?P<host>[\w.-]+))"
    r"(?::(?P<port>[0-9]{1,9}))?(?:/(?P<room>[^/#]*))?(?:#(?P<fingerprint>.*))?"
)
_IN_PROSE = re.compile(
    r"(?<![\w.-])(?:\[[\w:.%]+\]|\w[\w.-]*)(?::[0-9]+)?"
    r"(?:(?:\s*/(?:\s*\w){5})?\s*#(?:\s*[0-9a-f]){64}|/[a-z0-9]{5}(?!\s*#))(?![a-z0-9])",
    re.IGNORECASE,
)
"""An address that a room or a fingerprint tells from other words. A line may break in either."""
_SENTENCE_END = re.compile(r"(?:(?<=[0-9\]])\.+|[!,;])$")


@dataclass(frozen=True)
class Address:
    host: str
    port: int = DEFAULT_PORT
    room: str | None = None
    fingerprint: str | None = None
    """The SHA-256 of the server's certificate, in hexadecimal. An invite code keeps 32 digits."""
    others: tuple[Endpoint, ...] = ()
    """More hosts and ports of the same server. A client tries them all together."""
    key: bytes = field(default=b"", repr=False)
    """What a game that is hosted from the menu asks of guests from outside its network."""

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Read an address, or find the last invite in a message.

        An IPv6 host needs brackets if a port follows: `[::1]:7777`.
        """
        text = text.strip()[-LONGEST_TEXT:]
        if code := invite_code.find(text):
            (host, port), *others = code.endpoints
            return cls(host, port, code.room, code.fingerprint, tuple(others), code.key)
        *_, written = _SENTENCE_END.sub("", text), *_in_prose(text)
        found = _FORM.fullmatch(written)
        v6 = found and (found["v6"] or found["bare"])
        if found is None or (v6 and not _is_ipv6(v6)):
            raise NetError(
                f"{text!r:.100} is not an address; write host[:port][/ROOM][#fingerprint]"
            )
        port = int(found["port"] or DEFAULT_PORT)
        if not 1 <= port <= 65535:
            raise NetError(f"a port is 1 to 65535, not {port}")
        fingerprint = found["fingerprint"]
        if fingerprint is not None:
            fingerprint = fingerprint.replace(":", "").lower()
            if not re.fullmatch("[0-9a-f]{64}", fingerprint):
                raise NetError(
                    "the fingerprint after # must be 64 hexadecimal digits; copy it whole"
                )
        room = room_code(found["room"]) if found["room"] else None
        return cls(v6 or found["host"].lower(), port, room, fingerprint)

    @staticmethod
    def merged(addresses: "Sequence[Address]") -> "Address":
        """Return one address that holds all of one server's."""
        return addresses[0].also_at((each.host, each.port) for each in addresses)

    @property
    def endpoint(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def endpoints(self) -> list[Endpoint]:
        return [(self.host, self.port), *self.others]

    def also_at(self, endpoints: Iterable[Endpoint]) -> "Address":
        """Return the address with more endpoints. Past the limit, they displace its last ones."""
        first = self.host, self.port
        others = [each for each in dict.fromkeys([*endpoints, *self.others]) if each != first]
        return replace(self, others=tuple(others[: MOST_ENDPOINTS - 1]))

    def __str__(self) -> str:
        if self.others or self.key or len(self.fingerprint or "") == 2 * FINGERPRINT_BYTES:
            return invite_code.encode(
                Contents(self.endpoints, self.room, self.fingerprint, self.key)
            )
        room = f"/{self.room}" if self.room else ""
        return self.endpoint + room + (f"#{self.fingerprint}" if self.fingerprint else "")


def _in_prose(text: str) -> list[str]:
    """Return the addresses in a text, without line breaks. A URL's host and path are none."""
    found = _IN_PROSE.finditer(text)
    return [
        "".join(each[0].split()) for each in found if not text[: each.start()].endswith(("/", ":"))
    ]


def _is_ipv6(host: str) -> bool:
    try:
        IPv6Address(host)
    except ValueError:
        return False
    return True
