"""What each protocol for opening ports offers."""

from socket import IPPROTO_TCP, IPPROTO_UDP
from typing import Protocol

PROTOCOLS = (IPPROTO_TCP, IPPROTO_UDP)


class TakenError(Exception):
    """The outside port leads to another machine."""


class NoAddressError(Exception):
    """The router has no public address."""


class Router(Protocol):
    """Any other exception than the two above counts as a refusal."""

    outside: str
    """The router's own outside IPv4 address, or nothing while it has not told."""

    async def map(self, protocol: int, port: int, outside_port: int, lease: int) -> tuple[int, int]:
        """Make or renew a mapping, and return the outside port and the seconds granted."""

    async def unmap(self, protocol: int, port: int, outside_port: int) -> None: ...
