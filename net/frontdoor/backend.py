"""A server's side of the front door: it reports to each door, and takes their commands.

A player who was sent by a door arrives as any other does, and passes the same checks. A door's link
is no guest, so it keeps no server allocated.
"""

import logging
import secrets
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from hmac import compare_digest
from ipaddress import ip_network
from math import inf

from ecs import Component, Game
from net.errors import NetError
from net.frontdoor import messages
from net.frontdoor.messages import Answer, Bans, ChangeShare, Command, Refer, Report, RoomReport
from net.hosting.host import Host
from net.hosting.settings import Settings
from net.log import describe_error, log_event
from net.protocol import wire
from net.protocol.link import Link
from net.server.codes import ROOMS_A_SHARE, SHARES, share_of
from net.server.config import ServerConfig
from net.server.core import ServerCore
from net.transport.web_listener import WebLink

REPORT_INTERVAL = 0.1
"""Seconds between looks for a change to report."""
STATS_INTERVAL = 0.5
"""The figures go this often, and show the door that the server's loop is running."""
PROOF_TIME = 3.0
MOST_UNPROVEN = 16


class Backend(Host):
    def __init__(
        self,
        games: Iterable[Game],
        settings: Settings,
        game_settings: Mapping[str, Component] | None = None,
        reread: Callable[[], Settings] | None = None,
        *,
        share: int | None = None,
    ) -> None:
        assert settings.door_secret
        self._secret = settings.door_secret.encode()
        self._doors: list[DoorLink] = []
        self._unproven: list[DoorLink] = []
        self._door_bans = Bans()
        self._share, self._started = share or 1 + secrets.randbelow(SHARES - 1), time.time_ns()
        self._rooms: dict[str, RoomReport] = {}
        self._revision, self._accepting = -1, True
        self._report_at = self._stats_at = -inf
        self._command_thread = ThreadPoolExecutor(1, "backcourt commands")
        self._answers: deque[tuple[DoorLink, Future[Answer]]] = deque()
        super().__init__(games, settings, game_settings, reread)
        self._web_access.behind_door = True
        self._services.callback(self._command_thread.shutdown, wait=False, cancel_futures=True)

    def received(self, door: "DoorLink", message: bytes, now: float) -> None:
        if door in self._unproven:
            self._check_proof(door, message, now)
        elif door in self._doors:
            self._obey(door, wire.decode(messages.FROM_DOOR, message), now)

    def forget(self, door: "DoorLink") -> None:
        for links in (self._unproven, self._doors):
            if door in links:
                links.remove(door)

    def _make_core(self, games: Iterable[Game], config: ServerConfig) -> ServerCore:
        core = super()._make_core(games, config)
        core.lobby.share, core.lobby.code_key = self._share, self._secret
        core.routes[messages.PATH] = self._accept
        return core

    def _accept(self, link: Link, now: float) -> "DoorLink":
        assert isinstance(link, WebLink)
        if len(self._unproven) >= MOST_UNPROVEN:
            self._unproven[0].drop("too many callers", now)
        self._unproven.append(door := DoorLink(self, link, now))
        return door

    def _check_proof(self, door: "DoorLink", given: bytes, now: float) -> None:
        secret, fingerprint = self._secret, self.server.fingerprint
        if not compare_digest(given, messages.proof("door", secret, fingerprint)):
            log_event("door_refused", logging.WARNING, address=door.link.address)
            door.drop("the proof is wrong", now)
            return
        self._unproven.remove(door)
        self._doors.append(door)
        door.link.lift_limits(messages.MESSAGE_BYTES)
        door.link.send(messages.proof("server", secret, fingerprint))
        door.send(self._door_bans)
        self._report_at = self._stats_at = now

    def _obey(self, door: "DoorLink", order: messages.FromDoor, now: float) -> None:
        lobby = self._core.lobby
        match order:
            case Command():
                self._answers.append((door, self._command_thread.submit(self._answer, order)))
            case ChangeShare() if order.old == lobby.share:
                lobby.share, self._revision, self._report_at = order.new, -1, now
            case Refer() if (room := lobby.rooms.get(order.room)) and room.free_seats:
                for guest in room.seats:
                    if guest and guest.peer and guest.follows:
                        guest.peer.refer(order.to)
            case Bans() if order.changed_at > self._door_bans.changed_at:
                self._core.admission.door_bans = [*map(ip_network, order.networks)]
                self._door_bans = order
                for each in self._doors:
                    each.send(order)

    def _submit(self, command: str, target: str) -> object:
        if command == "vouch":
            self._web_access.vouch_for(target)
            return None
        return super()._submit(command, target)

    def _answer(self, command: Command) -> Answer:
        try:
            return Answer(command.number, self._submit(command.name, command.target))
        except NetError as error:
            return Answer(command.number, error=str(error))
        except Exception as error:
            return Answer(command.number, error=describe_error(error))

    def _after_turn(self, now: float, ticked: bool) -> None:
        super()._after_turn(now, ticked)
        admission = self._core.admission
        if (accepting := not (admission.draining or admission.overloaded)) != self._accepting:
            # At once, since an empty server that drains has no further turn.
            self._accepting, self._report_at, self._stats_at = accepting, now, now
        if now < self._report_at:
            return
        self._report_at = now + REPORT_INTERVAL
        for door in [door for door in self._unproven if now > door.opened_at + PROOF_TIME]:
            door.drop("no proof came", now)
        while self._answers and self._answers[0][1].done():
            door, answer = self._answers.popleft()
            if door in self._doors:
                door.send(answer.result())
        if self._doors:
            self._report(now)

    def _report(self, now: float) -> None:
        lobby = self._core.lobby
        if changed := lobby.revision != self._revision:
            self._revision, self._rooms = lobby.revision, self._reported_rooms()
        if stats_due := now >= self._stats_at:
            self._stats_at = now + STATS_INTERVAL
        for door in self._doors if changed or stats_due else ():
            report = Report(
                started=self._started,
                fingerprint=self.server.fingerprint,
                share=lobby.share or 0,
                accepting=self._accepting,
                capacity=min(lobby.limits.rooms, ROOMS_A_SHARE),
                open_rooms=len(lobby.rooms),
                created=lobby.rooms_created,
                quick_matches=lobby.quick_matches,
                rooms=door.news(self._rooms),
                stats=self.stats if stats_due else None,
                digests=lobby.digests,
                protocol=wire.PROTOCOL,
            )
            door.send(report)

    def _reported_rooms(self) -> dict[str, RoomReport]:
        lobby, rooms = self._core.lobby, {}
        for name, simulation in lobby.simulations.items():
            lonely = set(lobby.lonely_rooms(simulation))
            for room in simulation.rooms:
                if not room.private:
                    seats = room.open_seats(simulation.game)
                    follows = all(guest.follows for guest in room.seats if guest)
                    rooms[room.code] = RoomReport(
                        name, room.listing, seats, room in lonely, follows
                    )
                elif share_of(room.code, self._secret) != lobby.share:
                    rooms[room.code] = RoomReport(name, None, 0)
        return rooms


class DoorLink:
    """The `Receiver` of a caller at the doors' path, who is told nothing until its proof holds."""

    def __init__(self, backend: Backend, link: WebLink, now: float) -> None:
        self.link, self.opened_at, self._backend = link, now, backend
        self._known: dict[str, RoomReport] = {}

    def received(self, message: bytes, now: float) -> None:
        self._backend.received(self, message, now)

    def drop(self, reason: str, now: float, *, retry: bool = False) -> None:
        self.link.close()
        self._backend.forget(self)

    def send(self, message: messages.FromServer) -> None:
        self.link.send(wire.encode(message))

    def news(self, rooms: dict[str, RoomReport]) -> dict[str, RoomReport | None]:
        """Return what the door does not know yet, and take it as known."""
        known, self._known = self._known, rooms
        if known is rooms:
            return {}
        changed = {code: room for code, room in rooms.items() if known.get(code) != room}
        return {**changed, **dict.fromkeys(known.keys() - rooms.keys())}
