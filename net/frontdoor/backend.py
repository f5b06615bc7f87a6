"""A server's side of the front door: it reports to each door, and takes their commands.

A player who was sent by a door arrives as any other does, and passes the same checks. A door's link
is no guest, so it keeps no server allocated.
"""

import logging
import secrets
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from hmac import compare_digest
from ipaddress import ip_network
from math import inf

from net.errors import NetError
from net.frontdoor import messages
from net.frontdoor.messages import Answer, Bans, ChangeShare, Command, Refer, Report, RoomReport
from net.hosting.host import Host
from net.log import describe_error, log_event
from net.protocol import wire
from net.server.codes import ROOMS_A_SHARE, SHARES, share_of
from net.transport.web_listener import WebConnection

REPORT_INTERVAL = 0.1
"""Seconds between looks for a change to report."""
STATS_INTERVAL = 0.5
"""Seconds between reports of the figures, which show the door that the server's loop is running."""
PROOF_TIME = 3.0
MOST_UNPROVEN = 16


class Backend:
    """The part of a host that takes doors. The host must have a `door_secret`."""

    def __init__(self, host: Host, share: int | None = None) -> None:
        assert host.settings.door_secret
        self._host, self._core, self._secret = host, host.core, host.settings.door_secret.encode()
        self.links: list[DoorLink] = []
        """Every caller at the doors' path, oldest first."""
        self._bans: messages.BanHistory = {}
        self._started = time.time_ns()
        self._rooms: dict[str, RoomReport] = {}
        self._revision, self._accepting = -1, True
        self._report_at = self._stats_at = -inf
        self._command_thread = ThreadPoolExecutor(1, "backcourt commands")
        self._answers: deque[tuple[DoorLink, Future[Answer]]] = deque()
        host.core.lobby.share = share or 1 + secrets.randbelow(SHARES - 1)
        host.core.lobby.code_key = self._secret
        host.server.routes[messages.PATH] = self._accept
        host.web_access.behind_door = True
        host.commands["vouch"] = host.web_access.vouch_for
        host.each_turn.append(self._advance)
        host.services.callback(self._command_thread.shutdown, wait=False, cancel_futures=True)

    @property
    def doors(self) -> list["DoorLink"]:
        return [link for link in self.links if link.proven]

    def _accept(self, connection: WebConnection, now: float) -> "DoorLink":
        if len(unproven := [link for link in self.links if not link.proven]) >= MOST_UNPROVEN:
            unproven[0].drop("too many callers", now)
        self.links.append(door := DoorLink(self, connection, now))
        return door

    def check_proof(self, door: "DoorLink", given: bytes, now: float) -> None:
        secret, fingerprint = self._secret, self._host.server.fingerprint
        if not compare_digest(given, messages.proof("door", secret, fingerprint)):
            log_event("door_refused", logging.WARNING, address=door.connection.address)
            door.drop("the proof is wrong", now)
            return
        door.proven, self._report_at, self._stats_at = True, now, now
        door.connection.lift_limits(wire.SERVER_MESSAGE_BYTES)
        door.connection.send(messages.proof("server", secret, fingerprint))
        door.send(Bans(self._bans))

    def obey(self, door: "DoorLink", order: messages.FromDoor, now: float) -> None:
        lobby = self._core.lobby
        match order:
            case Command():
                self._answers.append((door, self._command_thread.submit(self._answer, order)))
            case ChangeShare() if order.old == lobby.share:
                lobby.share, self._revision, self._report_at = order.new, -1, now
            case Refer() if (room := lobby.rooms.get(order.room)) and room.free_seats:
                for guest in room.guests:
                    if guest.peer and guest.follows:
                        guest.peer.refer(order.to)
            case Bans() if (history := messages.merged(self._bans, order.history)) != self._bans:
                self._core.admission.door_bans = [*map(ip_network, messages.banned_in(history))]
                self._bans = history
                for each in self.doors:
                    each.send(Bans(history))

    def _answer(self, command: Command) -> Answer:
        try:
            return Answer(command.number, self._host.run_command(command.name, command.target))
        except NetError as error:
            return Answer(command.number, error=str(error))
        except Exception as error:
            return Answer(command.number, error=describe_error(error))

    def _advance(self, now: float) -> None:
        admission = self._core.admission
        if (accepting := not (admission.draining or admission.overloaded)) != self._accepting:
            # At once, since an empty server that drains has no further turn.
            self._accepting, self._report_at, self._stats_at = accepting, now, now
        if now < self._report_at:
            return
        self._report_at = now + REPORT_INTERVAL
        for door in [link for link in self.links if not link.proven and now > link.proof_due]:
            door.drop("no proof came", now)
        while self._answers and self._answers[0][1].done():
            door, answer = self._answers.popleft()
            if door in self.doors:
                door.send(answer.result())
        if self.doors:
            self._report(now)

    def _report(self, now: float) -> None:
        lobby = self._core.lobby
        if changed := lobby.revision != self._revision:
            self._revision, self._rooms = lobby.revision, self._reported_rooms()
        if stats_due := now >= self._stats_at:
            self._stats_at = now + STATS_INTERVAL
        for door in self.doors if changed or stats_due else ():
            report = Report(
                started=self._started,
                fingerprint=self._host.server.fingerprint,
                share=lobby.share or 0,
                accepting=self._accepting,
                capacity=min(lobby.limits.rooms, ROOMS_A_SHARE),
                open_rooms=len(lobby.rooms),
                created=lobby.rooms_created,
                quick_matches=lobby.quick_matches,
                rooms=door.news(self._rooms),
                stats=self._host.stats if stats_due else None,
                digests=lobby.digests,
                protocol=wire.PROTOCOL,
            )
            door.send(report)

    def _reported_rooms(self) -> dict[str, RoomReport]:
        lobby, rooms = self._core.lobby, {}
        for name, simulation in lobby.simulations.items():
            lonely = set(lobby.lonely_rooms(simulation))
            for room in simulation.rooms:
                if room.listed:
                    seats = room.open_seats(simulation.game)
                    follows = all(guest.follows for guest in room.seats if guest)
                    rooms[room.code] = RoomReport(
                        name, room.listing, seats, room in lonely, follows, room.seeking
                    )
                elif share_of(room.code, self._secret) != lobby.share:
                    rooms[room.code] = RoomReport(name, None, 0)
        return rooms


class DoorLink:
    """The `Receiver` of a caller at the doors' path, who is told nothing until its proof holds."""

    def __init__(self, backend: Backend, connection: WebConnection, now: float) -> None:
        self.connection, self._backend = connection, backend
        self.proven, self.proof_due = False, now + PROOF_TIME
        self._known: dict[str, RoomReport] = {}

    def received(self, message: bytes, now: float) -> None:
        if self.proven:
            self._backend.obey(self, wire.decode(messages.FROM_DOOR, message), now)
        else:
            self._backend.check_proof(self, message, now)

    def drop(self, reason: str, now: float, *, retry: bool = False) -> None:
        self.connection.close()
        self._backend.links.remove(self)

    disconnected = drop

    def send(self, message: messages.FromServer) -> None:
        self.connection.send(wire.encode(message))

    def news(self, rooms: dict[str, RoomReport]) -> dict[str, RoomReport | None]:
        """Return what the door does not know yet, and take it as known."""
        known, self._known = self._known, rooms
        if known is rooms:
            return {}
        changed = {code: room for code, room in rooms.items() if known.get(code) != room}
        return {**changed, **dict.fromkeys(known.keys() - rooms.keys())}
