"""Finding servers on the local network.

A server broadcasts a *beacon* once a second on each private IPv4 network that it listens on, and a
*browser* lists what it hears. Nothing is ever answered. A beacon proves nothing, so it carries no
fingerprint: a server that was found this way is held to its pin like any other.
"""

import secrets
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from ipaddress import IPv4Interface, ip_address
from threading import Event, Thread
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct, msgpack

from net.errors import NetError, WireError
from net.protocol import wire
from net.transport.address import Address
from net.transport.ports import own_addresses

PORT = 17777
SIGNATURE = b"backcourt beacon 1"
INTERVAL = 1.0
LIFETIME = 4.5
"""Seconds for which a server stays listed. Wi-Fi does not repeat a broadcast that it has lost."""
MOST_SERVERS = 64
LARGEST_BEACON = 1200
READS_A_POLL = 256


class Beacon(Struct):
    """Fields are sent by name, so a later release may add one that has a default."""

    name: wire.Text
    port: Annotated[int, Meta(ge=1, le=65535)]
    games: list[wire.Text]
    password: bool = False
    hosted: bool = False
    """Whether a player runs it from the menu, for the one room that they are in."""


class Found(NamedTuple):
    address: Address
    beacon: Beacon
    heard_at: float


_DECODER = msgpack.Decoder(tuple[wire.Count, Beacon])


def local_networks(hosts: Sequence[str]) -> Iterator[IPv4Interface]:
    """Yield this machine's private IPv4 addresses that are among the bound `hosts`."""
    for own in own_addresses():
        bound = {str(own.ip), "0.0.0.0"} & set(hosts)
        if isinstance(own, IPv4Interface) and bound and own.ip.is_private:
            yield own


class Announcer:
    """Sends beacons until it is closed. `describe` is called on a thread of its own."""

    def __init__(self, hosts: Sequence[str], describe: Callable[[], Beacon]) -> None:
        self._hosts, self._describe = hosts, describe
        self._id = secrets.randbits(60)
        """Marks this server's beacons, so that it is listed once if two networks hear it."""
        self._closed = Event()
        Thread(target=self._run, name="backcourt beacon", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _run(self) -> None:
        while not self._closed.is_set():
            for own in local_networks(self._hosts):
                self._send(own)
            self._closed.wait(INTERVAL)

    def _send(self, own: IPv4Interface) -> None:
        packet = SIGNATURE + msgpack.encode((self._id, self._describe()))
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as sender:  # It may be down.
            sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
            sender.bind((str(own.ip), 0))
            sender.sendto(packet, (str(own.network.broadcast_address), PORT))


class ServerBrowser:
    """Listens, and sends nothing. Several can share one machine."""

    def __init__(self, host: str = "0.0.0.0", port: int = PORT) -> None:
        self._found: dict[int, Found] = {}
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if hasattr(socket, "SO_REUSEPORT"):  # macOS shares a port only with this too.
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        self.socket.setblocking(False)
        try:
            self.socket.bind((host, port))
        except OSError as error:
            self.close()
            raise NetError(f"cannot look for servers on port {port}: {error.strerror}") from None

    def poll(self, now: float) -> list[Found]:
        """Return the servers that have been heard lately, in the order in which they appeared."""
        found = {key: each for key, each in self._found.items() if now < each.heard_at + LIFETIME}
        for _ in range(READS_A_POLL):
            try:
                packet, (host, _) = self.socket.recvfrom(LARGEST_BEACON)
            except OSError:
                break
            if packet.startswith(SIGNATURE) and ip_address(host).is_private:
                with suppress(WireError):
                    key, beacon = wire.decode(_DECODER, packet.removeprefix(SIGNATURE))
                    address, known = Address(host, beacon.port), found.get(key)
                    if known.address == address if known else len(found) < MOST_SERVERS:
                        found[key] = Found(address, beacon, now)
        self._found = found
        return list(found.values())

    def close(self) -> None:
        self.socket.close()
