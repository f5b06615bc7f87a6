"""Addresses as people share them: `host[:port][/ROOM][#fingerprint]`."""

import re
from dataclasses import dataclass
from ipaddress import IPv6Address

from net.errors import NetError
from net.protocol.text import room_code

DEFAULT_PORT = 7777
_FORM = re.compile(
    r"(?:\[(?P<v6>[^\]]+)\]|(?P<bare>[^/#\[]*:[^/#]*:[^/#]*)|(?P<host>[\w.-]+))"
    r"(?::(?P<port>[0-9]{1,9}))?(?:/(?P<room>[^/#]*))?(?:#(?P<fingerprint>.*))?"
)


@dataclass(frozen=True)
class Address:
    host: str
    port: int = DEFAULT_PORT
    room: str | None = None
    fingerprint: str | None = None
    """The SHA-256 of the server's certificate, in hexadecimal."""

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Read an address. An IPv6 host needs brackets if a port follows: `[::1]:7777`."""
        found = _FORM.fullmatch(text.strip())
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

    @property
    def endpoint(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def __str__(self) -> str:
        room = f"/{self.room}" if self.room else ""
        return self.endpoint + room + (f"#{self.fingerprint}" if self.fingerprint else "")


def _is_ipv6(host: str) -> bool:
    try:
        IPv6Address(host)
    except ValueError:
        return False
    return True
