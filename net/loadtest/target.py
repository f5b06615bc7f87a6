"""The server under test: found and checked once, and then dialled by every light client."""

import time
from dataclasses import dataclass, field

from ecs import Game
from net.client.session import Session
from net.errors import NetError
from net.protocol import wire
from net.protocol.handshake import SILENCE_TIMEOUT, hello_for
from net.protocol.stats import Stats
from net.protocol.text import plain
from net.stored import data_folder
from net.transport.address import Address
from net.transport.client_sockets import ClientSockets
from net.transport.impairment import Impairment
from net.transport.pins import PINS_FILE, CertificatePin

NAME = "Load"
"""The name of every light client, as the server lists it."""
POLL_INTERVAL = 0.005


@dataclass(frozen=True)
class Target:
    address: Address
    """The server's IP address and port, with its fingerprint."""
    password: str | None = field(repr=False)

    def sockets(self) -> ClientSockets:
        return ClientSockets(self.address, self._verify, Impairment())

    def _verify(self, fingerprint: str, trusted: bool) -> None:
        if fingerprint != self.address.fingerprint:
            raise NetError("the server's certificate has changed")


def find_target(game: Game, address: Address, password: str | None) -> Target:
    """Connect once as a real client does, to check the certificate, the game and the password."""
    pin = CertificatePin(address, data_folder() / PINS_FILE)
    sockets, udp_due = ClientSockets(address, pin.check, Impairment()), 0.0
    session = Session(sockets, hello_for(game, NAME, password), Stats())
    try:
        while not session.live or (session.keys and session.stats.transport != "udp"):
            time.sleep(POLL_INTERVAL)
            for message in session.receive(now := time.perf_counter()):
                if isinstance(message, wire.Bye):
                    raise NetError(plain(message.reason))
                udp_due = udp_due or now + SILENCE_TIMEOUT / 2
            session.flush(now)
            if 0 < udp_due < now:
                raise NetError(
                    f"{address.endpoint} does not answer over UDP, which a load test needs"
                )
        return Target(Address(sockets.reached, address.port, None, pin.fingerprint), password)
    finally:
        session.quit()
