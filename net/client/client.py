"""The client: its core with real sockets, the real clock, and files for pins and dumps."""

import logging
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Self

from ecs import Game
from net.client.core import LEFT, ClientCore
from net.client.diagnosis import likely_cause
from net.client.dropped_seats import DroppedSeats
from net.errors import NetError
from net.protocol.wire import Create, Join, Redirect, RoomRequest
from net.stored import data_folder
from net.transport.address import Address
from net.transport.client_sockets import ClientSockets
from net.transport.impairment import Impairment
from net.transport.pins import PINS_FILE, CertificatePin

log = logging.getLogger("backcourt.net")


class Client(ClientCore):
    """One player's connection to a server. Nothing in it waits: call `poll` once a frame.

        client = Client(game, "example.org", name="Ada")
        client.quick_match()
        while client.status != "closed":
            client.feed(read_controls())
            client.poll()
            draw(client.world, client.fraction)

    A room in the address is joined by itself. `folder` takes the place of the user's data folder.
    A client that `votes` must show `waiting_room`: no match starts there until it says so.
    It changes to any of the other `games` that a room plays. Unless it is told not to `rejoin`, it
    takes back a place that a killed client of its name has left on the server.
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
        games: Iterable[Game] = (),
        rejoin: bool = True,
    ) -> None:
        self.address = Address.parse(address) if isinstance(address, str) else address
        self.dump: Path | None = None
        """The file that the last desync left."""
        self._folder = data_folder(folder)
        self._pin = CertificatePin(self.address, self._folder / PINS_FILE)
        self._impairment = impairment or Impairment()
        self.advice = ""
        """If the client closed without ever reaching the server: the likely cause, and the cure."""
        super().__init__(
            game,
            self._sockets_to,
            name=name,
            password=password,
            votes=votes,
            key=self.address.key,
            games=games,
        )
        self._seats = DroppedSeats(self._folder, self.name) if rejoin else None
        if self.address.room:
            self.join(self.address.room)

    def add_player(self, name: str) -> Self:
        """Return the client of another player at this machine, who comes into the room too.

        Feed it their controls. This client polls it, and closes it on leaving the room.
        """
        if self.status == "closed" or not self.room:
            raise NetError("a player can be added only in a room")
        partner = type(self)(
            self.game,
            replace(self.address, room=None),
            name=name,
            password=self._password,
            impairment=self._impairment,
            folder=self._folder,
            votes=self._votes,
            games=self.games.values(),
            rejoin=bool(self._seats),
        )
        self._add_partner(partner)
        return partner

    def poll(self, now: float | None = None) -> None:
        """Receive, send and simulate."""
        connecting = self.status == "connecting"
        super().poll(time.perf_counter() if now is None else now)
        if connecting and self.status == "closed":
            self.advice = likely_cause(self.address, self._sockets.calls)
        if self._seats and self.status in ("lobby", "playing") and not self.asking:
            placed = self.me and (self.me.seat is not None or self.me.bench)
            server, token = self._pin.fingerprint or "", self._router.session.token
            self._seats.keep(server, self.room if placed else None, token, self.name)
        while self._desyncs:
            desync = self._desyncs.popleft()
            try:
                self.dump = desync.dump(self._folder / "desyncs")
                log.warning("%s (both states are in %s)", desync, self.dump)
            except OSError as error:
                log.warning("%s (no dump: %s)", desync, error)

    def close(self, reason: str = LEFT) -> None:
        """Give up the seat and disconnect. A seat that cannot be given up can still be rejoined."""
        if self._seats:
            self._seats.release(void=self._router.session.live and not self.asking)
        super().close(reason)

    def _first_request(self, wanted: RoomRequest) -> RoomRequest | None:
        """A token is offered to no server but the one with the certificate of its issuer."""
        room, watches = (wanted.code, wanted.spectate) if type(wanted) is Join else (None, False)
        if not self._seats or self.room or watches or type(wanted) is Create:
            return wanted
        if not self._pin.fingerprint:
            return None if self._seats.any_kept() else wanted
        seat = self._seats.claim(self._pin.fingerprint, room, self.name)
        return Join(seat.room, reclaim=seat.token) if seat else wanted

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _sockets_to(self, redirect: Redirect | None) -> ClientSockets:
        """Return sockets to the server that a front door has named, or else to `address`."""
        if redirect is None:
            self._sockets = ClientSockets(self.address, self._pin.check, self._impairment)
            return self._sockets
        address = Address(redirect.host or self.address.host, redirect.port)
        if not redirect.host:
            address = address.also_at((host, redirect.port) for host, _ in self.address.others)

        def vouched_for(fingerprint: str, trusted: bool) -> None:
            if fingerprint == redirect.fingerprint:
                return
            if redirect.host:
                raise NetError(f"{address.endpoint} is not the server that the front door named")
            self._pin.check(fingerprint, trusted)  # A worker may reload before its door does.

        return ClientSockets(address, vouched_for, self._impairment)
