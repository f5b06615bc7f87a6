"""The client: a session with real sockets, the real clock, and files for pins and dumps."""

import logging
import time
from pathlib import Path
from typing import Self

from ecs import Game
from net.client.session import Session
from net.stored import data_folder
from net.transport.address import Address
from net.transport.dialer import Dialer
from net.transport.impairment import Impairment
from net.transport.pins import PINS_FILE, CertificatePin

log = logging.getLogger("backcourt.net")


class Client(Session):
    """One player's connection to a server. Nothing in it waits: call `poll` once a frame.

        client = Client(game, "example.org", name="Ada")
        client.quick_match()
        while client.status != "closed":
            client.feed(read_controls())
            client.poll()
            draw(client.world, client.fraction)

    A room in the address is joined by itself. `folder` takes the place of the user's data folder.
    A client that `votes` must show `waiting_room`: no match starts there until it says so.
    """

    def __init__(
        self,
        game: Game,
        address: Address | str,
        *,
        name: str = "",
        password: str | None = None,
        impairment: Impairment | None = None,
        folder: Path | None = None,
        votes: bool = False,
    ) -> None:
        self.address = Address.parse(address) if isinstance(address, str) else address
        self.dump: Path | None = None
        """The file that the last desync left."""
        self._folder = data_folder(folder)
        pin = CertificatePin(self.address, self._folder / PINS_FILE)
        dial = Dialer(self.address, pin.check, impairment or Impairment())
        super().__init__(
            game, dial, name=name, password=password, dial_for=dial.onward, votes=votes
        )
        if self.address.room:
            self.join(self.address.room)

    def poll(self, now: float | None = None) -> None:
        """Receive, send and simulate."""
        super().poll(time.perf_counter() if now is None else now)
        while self._desyncs:
            desync = self._desyncs.popleft()
            try:
                self.dump = desync.dump(self._folder / "desyncs")
                log.warning("%s (both states are in %s)", desync, self.dump)
            except OSError as error:
                log.warning("%s (no dump: %s)", desync, error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
