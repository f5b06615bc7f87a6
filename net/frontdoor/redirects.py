"""A door's guests pass the checks of any server, and are then sent on to one that has a place."""

from math import inf
from typing import NamedTuple

from net.errors import NetError
from net.frontdoor.directory import PoolMember
from net.frontdoor.pool import Demand
from net.frontdoor.servers import Servers
from net.limits import address_group
from net.protocol import wire
from net.server.lobby import Lobby
from net.server.rooms import Guest

LINK_TIME = 5.0
"""Seconds that a request may wait for a server whose link is down."""


class _Waiting(NamedTuple):
    request: wire.RoomRequest
    since: float


class Redirects:
    """The `Redirector` of a door's lobby."""

    def __init__(self, lobby: Lobby, servers: Servers) -> None:
        self._lobby, self.listings = lobby, servers.directory.listings
        self._servers, self._directory = servers, servers.directory
        self._waiting: dict[Guest, _Waiting] = {}
        """The guests who wait for a server, oldest first."""
        self._placed_at = -inf

    def forget(self, guest: Guest) -> None:
        self._waiting.pop(guest, None)

    def demand(self) -> Demand:
        rooms = sum(
            1 / guest.game.seats if isinstance(request, wire.Quick) else 1
            for guest, (request, _) in self._waiting.items()
            if not isinstance(request, wire.Join)
        )
        return Demand(rooms, self._directory.free_rooms, self._placed_at)

    def serve_waiting(self, now: float) -> None:
        for guest, (request, since) in list(self._waiting.items()):
            try:
                if self._send_on(guest, request, now, now - since):
                    self.forget(guest)
            except NetError as refusal:
                self.forget(guest)
                if guest.peer:
                    guest.peer.refuse_entry(str(refusal), None, now)

    def ask(self, guest: Guest, request: wire.RoomRequest, now: float) -> None:
        self.forget(guest)
        self._lobby.admission.check_new_guest()
        if not self._send_on(guest, request, now, 0) and guest.peer:
            self._waiting[guest] = _Waiting(request, now)
            guest.peer.notice("Waiting for a server.")

    def _send_on(self, guest: Guest, request: wire.RoomRequest, now: float, waited: float) -> bool:
        """Redirect a guest, or return False while there is reason to wait, or raise `NetError`."""
        directory, caller = self._directory, address_group(guest.address)
        held = directory.promised[caller]
        if isinstance(request, wire.Join):
            entry = directory.find(request.code)
        elif held and self._lobby.admission.has_share(caller, held, directory.free_rooms):
            return False  # The address must wait until its earlier promises are kept or end.
        else:
            party = min(request.party, guest.game.seats) if type(request) is wire.Quick else None
            entry, self._placed_at = directory.place(guest.game.name, party, now, caller), now
        if entry:
            self._redirect(guest, entry, request)
            return True
        if waited < LINK_TIME and not self._servers.all_linked:
            return False
        if isinstance(request, wire.Join):
            raise NetError(f"there is no room {request.code}")
        if waited < self._servers.pool.growth_time:
            return False
        self._lobby.counts.refusals["rooms"] += 1
        raise NetError(f"every server of {guest.game.name} is full or down; try again in a moment")

    def _redirect(self, guest: Guest, entry: PoolMember, request: wire.RoomRequest) -> None:
        """A server on another machine must first hear of a page's site, or it would refuse it."""
        assert entry.report is not None
        server, local = entry.address, self._servers.pool.local
        host = "" if local else server.host
        redirect = wire.Redirect(request, host, server.port, entry.report.fingerprint)

        def send(_answer: object = None) -> None:
            if guest.peer:
                guest.peer.refuse_entry("this is a front door", redirect, self._lobby.now)

        if guest.origin and not local:
            self._servers.ask("vouch", guest.origin, [server])[server].add_done_callback(send)
        else:
            send()
