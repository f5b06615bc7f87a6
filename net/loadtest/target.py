"""The server under test: found and checked once, and then dialled by every light client."""

import time
from dataclasses import dataclass, field

from ecs import Game
from net.errors import NetError
from net.protocol import wire
from net.protocol.handshake import Handshake, hello_for
from net.protocol.text import plain
from net.stored import data_folder
from net.transport.address import Address
from net.transport.connections import Endpoint
from net.transport.dialer import Dialer, RacingConnection
from net.transport.impairment import Impairment
from net.transport.pins import PINS_FILE, CertificatePin

NAME = "Load"
"""Every light client's, as the server lists it."""
POLL_INTERVAL = 0.005


@dataclass(frozen=True)
class Target:
    endpoint: Endpoint
    fingerprint: str
    password: str | None = field(repr=False)

    @property
    def address(self) -> Address:
        return Address(*self.endpoint.sockaddr[:2])

    def dial(self, now: float) -> RacingConnection:
        return Dialer(self.address, self._verify, Impairment(), quic_only=self.endpoint)(now)

    def _verify(self, fingerprint: str, chain: object) -> None:
        if fingerprint != self.fingerprint:
            raise NetError("the server's certificate has changed")


def find_target(game: Game, address: Address, password: str | None) -> Target:
    """Connect once as a real client does, to check the certificate, the game and the password."""
    pin, now = CertificatePin(address, data_folder() / PINS_FILE), time.perf_counter()
    connection = Dialer(address, pin.check, Impairment())(now)
    handshake = Handshake(connection, hello_for(game, NAME, password), now)
    try:
        while not handshake.welcomed:
            for message in handshake.receive(now := time.perf_counter()):
                if isinstance(message, wire.Bye):
                    raise NetError(plain(message.reason))
            connection.flush(now)
            time.sleep(POLL_INTERVAL)
        if connection.transport != "quic":
            raise NetError(f"{address.endpoint} does not answer over UDP, which a load test needs")
        return Target(connection.endpoint, connection.fingerprint, password)
    finally:
        handshake.quit()
        connection.close(now)
