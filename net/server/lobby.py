"""The lobby: who is where. It knows no protocol, and refuses a request by raising `NetError`."""

import logging
import secrets
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from math import inf
from typing import Protocol

from ecs import Game
from ecs.internal import rules_digest
from net.counts import Counts
from net.errors import NetError
from net.log import log_event
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.orders import OrderCodec
from net.server import pairing
from net.server.admission import Admission
from net.server.codes import ROOMS_A_SHARE, KeptCodes, in_share, random_code
from net.server.config import ServerConfig
from net.server.rooms import Guest, Peer, Room
from net.server.simulation import Simulation
from net.server.waiting_room import WaitingRoom

TOKEN_BYTES = 16


class Redirector(Protocol):
    """A front door's stand-in for rooms: it answers a request for one by naming another server."""

    def ask(self, guest: Guest, request: wire.RoomRequest, now: float) -> None: ...

    def forget(self, guest: Guest) -> None: ...

    @property
    def listings(self) -> Callable[[str, int], list[wire.Listing]]: ...


class Lobby:
    def __init__(
        self,
        games: Iterable[Game],
        simulations: Mapping[str, Simulation],
        admission: Admission,
        config: ServerConfig,
        counts: Counts,
    ) -> None:
        self.simulations, self.admission = simulations, admission
        self.door: Redirector | None = None
        self.games = {game.name: game for game in games}
        self.layouts = {name: InputLayout(game) for name, game in self.games.items()}
        self.order_codecs = {name: OrderCodec(game) for name, game in self.games.items()}
        self.digests = {name: rules_digest(game) for name, game in self.games.items()}
        """Each game's `rules_digest`, worked out at the start, before its file can be edited."""
        self.limits, self.counts = config.limits, counts
        self.rooms: dict[str, Room] = {}
        """The open rooms, by code."""
        self.guests: dict[str, Guest] = {}
        """The guests, by token."""
        self.share: int | None = None
        """Behind a front door, the server's share of the codes, which `code_key` hides. It is also
        the last three digits of its players' numbers."""
        self.code_key = b""
        self.revision = 0
        """Grows whenever a room or its roster changes."""
        self.rooms_created = 0
        self.quick_matches = dict.fromkeys(simulations, 0)
        """`rooms_created` and `quick_matches` count granted requests, for a front door."""
        self._entropy, self._numbers = config.entropy, count(1)
        self.instance = secrets.token_hex(8)
        """Names this run of the server, so that a page can tell when it has restarted."""
        self.now = 0.0
        """When the server last stepped. The countdowns in a roster are measured from then."""
        self.waiting_rooms: dict[Room, WaitingRoom] = {}
        self._paired_revision = 0
        self.kept_codes = KeptCodes()
        self.hosted = False
        """Whether a player runs the server for their own room, where every quick match goes."""

    @property
    def hosts_room(self) -> Room | None:
        """On a hosted server, the oldest public waiting room. Any thread may ask."""
        rooms = list(self.rooms.values()) if self.hosted else ()
        return next(
            (room for room in rooms if room in self.waiting_rooms and not room.private), None
        )

    def check_password(
        self, peer: Peer, given: bytes, token: str, game: str, now: float, key: bytes = b""
    ) -> None:
        """A returning guest's token stands for the invite's key, and for a changed password.

        With another game than its guest's, a token would admit a new guest, so it counts for none.
        """
        if not ((guest := self.guests.get(token)) and guest.game.name == game):
            self.admission.check_invite(peer, key)
            self.admission.check_password(peer, given, now)

    def admit(
        self, peer: Peer, game: Game, name: str, now: float, token: str = "", attempt: int = 0
    ) -> Guest:
        """Return the guest with this token, now on this connection, or else a new guest.

        The token wins over a connection that still seems alive, so nobody is ever there twice.
        Call `resume` next, once the peer has been greeted.
        """
        guest, address = self.guests.get(token), peer.address
        if guest is None or guest.game is not game:
            self.admission.check_new_guest()
            token, number = self._entropy(TOKEN_BYTES).hex(), next(self._numbers)
            if self.share is not None:
                number = number * 1000 + self.share
            guest = Guest(token, name, game, peer, attempt, number, address, now)
            self.guests[token] = guest
            log_event("joined", player=number, name=name, address=address, game=game.name)
            return guest
        if attempt < guest.attempt:
            raise NetError("this player has connected again since")
        old, guest.peer, guest.attempt = guest.peer, peer, attempt
        guest.address = address
        guest.held_until = inf
        log_event("returned", player=guest.number, address=address)
        if old:
            old.drop("this player has connected again from elsewhere", now)
        return guest

    def resume(self, guest: Guest, now: float) -> None:
        """Bring a guest's connection into their room, if they have one."""
        if guest.room and guest.peer:
            guest.peer.entered(guest.room, now)
            self.simulation_of(guest).model.hold_seats(guest.room, guest.room.away)
            self.send_roster(guest.room)

    def disconnect(self, guest: Guest, peer: Peer, now: float) -> None:
        """Note that a connection has ended. A seat, or a place on the bench, is held."""
        if guest.peer is not peer:
            return
        guest.peer = None
        if (room := guest.room) and (guest.seat is not None or guest in room.bench):
            self.simulation_of(guest).model.hold_seats(room, room.away)
            brief = None if room in self.waiting_rooms else guest.game.broadcast
            guest.held_until = now + min(brief.seat_hold if brief else inf, self.limits.seat_hold)
            self.send_roster(room)
        else:
            self._forget(guest)

    def expire(self, now: float) -> None:
        """Free the seats whose hold has ended, send the idle away, and pair those who wait."""
        for guest in list(self.guests.values()):
            if guest.held_until <= now:
                if (room := guest.room) and self._awaits_friend(room):
                    self.kept_codes.keep(room.code, guest.game, now + self.limits.idle)
                self._forget(guest)
            elif guest.room:
                guest.idle_since = now
            elif now - guest.idle_since > self.limits.idle:
                self.expel(guest, f"you were in no room for {self.limits.idle:g} seconds", now)
        if self._paired_revision != self.revision:
            for simulation in self.simulations.values():
                self._pair(simulation, now)
            self._paired_revision = self.revision

    def after_tick(self, simulation: Simulation, now: float) -> None:
        """Move a game's waiting rooms on."""
        if not self.waiting_rooms:
            return
        ours = {room: each for room in simulation.rooms if (each := self.waiting_rooms.get(room))}
        playing = any(each.stage == "playing" for each in ours.values())
        outcomes = simulation.finished_rooms() if playing else {}
        for room, waiting in ours.items():
            if waiting.stage == "playing" and room in outcomes:
                waiting.finish(outcomes[room], now)
            elif not waiting.advance(now, may_start=not self.admission.draining):
                continue
            self.send_roster(room)

    def expel(self, guest: Guest, reason: str, now: float) -> None:
        """Send a guest away, and hold no seat for them."""
        peer, guest.peer = guest.peer, None
        self._forget(guest)
        if peer:
            peer.drop(reason, now)

    def end_room(self, room: Room, reason: str, now: float) -> None:
        room.bench.clear()  # Or it would take each seat that falls free.
        for guest in list(room.guests):
            self.expel(guest, reason, now)

    def simulation_of(self, guest: Guest) -> Simulation:
        return self.simulations[guest.game.name]

    def open_room(
        self, guest: Guest, now: float, *, private: bool, waits: bool = False, code: str = ""
    ) -> Room:
        self.admission.check_new_room(len(self.rooms), guest.address)
        if self.share and len(self.rooms) >= ROOMS_A_SHARE:
            raise NetError(f"the server is full: all {ROOMS_A_SHARE} room codes are in use")
        code = code or self._free_code(now)
        simulation = self.simulation_of(guest)
        self.rooms[code] = room = _new_room(simulation, code, private, now, warm_up=waits)
        if waits:
            self.waiting_rooms[room] = WaitingRoom(room, simulation)
        self.admission.room_opened(code, guest.address)
        self.counts.rooms_opened += 1
        log_event("room_opened", room=code, game=guest.game.name)
        return room

    def enter(
        self,
        guest: Guest,
        room: Room,
        now: float,
        *,
        seat: int | None = 0,
        wait: bool = False,
        earlier: str = "",
    ) -> None:
        """Seat a guest, elsewhere if `seat` is taken. With None, they spectate, and may `wait`.

        `earlier` is the token that the guest had when last in the room, if they say so.
        """
        simulation, old = self.simulation_of(guest), None
        if guest.room is not room:
            old = _vacate(guest)
            room.add(guest, earlier or guest.token)
        room.stand(guest, wait=wait)
        if seat is not None:
            room.sit(guest, seat)
            for each in [] if room.free_seats else room.guests:
                each.avoids = ()
            found = guest.game.empty_seat == "wait" and not room.free_seats
            if found and room not in self.waiting_rooms and any(g.gets_ready for g in room.guests):
                simulation.sidelined[room] = now + pairing.GET_READY
        simulation.seats_changed(room)
        if old:
            self._after_departure(simulation, old)
        self.resume(guest, now)

    def leave(self, guest: Guest) -> None:
        if self.door:
            self.door.forget(guest)
        elif room := _vacate(guest):
            self._after_departure(self.simulation_of(guest), room)

    def say(self, guest: Guest, text: str) -> None:
        if guest.room is None:
            raise NetError("chat is for those in a room")
        guest.room.tell_peers(lambda peer: peer.chat(guest.name, text))

    def rename(self, guest: Guest, name: str) -> None:
        guest.name = name
        if guest.room:
            self.simulation_of(guest).seats_changed(guest.room)
            self.send_roster(guest.room)

    def bring(self, guest: Guest, order: bytes) -> None:
        """Note the order that a guest brings, which may be none, and show it to their room."""
        if order:
            self.order_codecs[guest.game.name].decode(order)
        if order != guest.orders.brought:
            guest.orders.brought = order
            if guest.room:
                self.send_roster(guest.room)

    def change_game(self, old: Room, simulation: Simulation, now: float) -> None:
        """Move a waiting room's people to another game. Their places wait for them to reconnect."""
        room = _new_room(simulation, old.code, old.private, now, warm_up=True)
        room.guests, room.password, room.barred = old.guests, old.password, old.barred
        room.former_hosts = old.former_hosts
        line, before = [*filter(None, old.seats), *old.bench], self.simulations[old.game.name]
        for guest in room.guests:
            peer, guest.peer = guest.peer, None
            guest.game, guest.room, guest.seat = simulation.game, room, None
            guest.orders.brought = b""
            guest.held_until = min(guest.held_until, now + self.limits.seat_hold)
            if peer:
                peer.switch(simulation.game.name, held=True)
                peer.drop(f"room {room.code} has changed its game", now, retry=True)
        for guest in line[: len(room.seats)]:
            room.sit(guest)
        room.bench = line[len(room.seats) :]
        before.close_room(old)
        simulation.seats_changed(room)
        self.rooms[room.code] = room
        self.waiting_rooms[room] = self.waiting_rooms.pop(old).successor(room, simulation)
        self.revision += 1
        log_event("game_changed", room=room.code, game=simulation.game.name)

    def send_roster(self, room: Room) -> None:
        """Call this after any change to a room. Its bench first fills the seats that are free."""
        self.revision += 1
        if seated := [guest for guest in room.bench if guest.peer][: room.free_seats]:
            for guest in seated:
                room.sit(guest)
            self.simulation_of(seated[0]).seats_changed(room)
            room.reenter(seated, self.now)
        if waiting := self.waiting_rooms.get(room):
            waiting.review(self.now)
        room.tell_peers(lambda peer: peer.roster_changed(room))

    def lonely_rooms(self, simulation: Simulation) -> list[Room]:
        lonely = (room for room in simulation.rooms if pairing.is_lonely(room, simulation.game))
        return [room for room in lonely if room not in self.waiting_rooms]

    def close(self) -> None:
        for guest in list(self.guests.values()):
            self._forget(guest)

    def _awaits_friend(self, room: Room) -> bool:
        """A waiting room has a host and settings, which a kept code could not bring back."""
        return room.private and room.game.empty_seat == "wait" and room not in self.waiting_rooms

    def _free_code(self, now: float) -> str:
        while True:
            code = random_code(self._entropy)
            code = code if self.share is None else in_share(code, self.share, self.code_key)
            if code not in self.rooms and not self.kept_codes.game_of(code, now):
                return code

    def _pair(self, simulation: Simulation, now: float) -> None:
        while merger := pairing.find_merger(self.lonely_rooms(simulation)):
            newer, older = merger
            admitted = newer.spectators[: max(self.limits.spectators - len(older.spectators), 0)]
            for guest in [*filter(None, newer.seats), *admitted]:
                self.enter(guest, older, now, seat=guest.seat)

    def _after_departure(self, simulation: Simulation, room: Room) -> None:
        """Tell those who are left in a room, or close it if nobody is."""
        if room.guests:
            simulation.seats_changed(room)
            self.send_roster(room)
        else:
            self.admission.room_closed(room.code)
            self.revision += 1
            self.waiting_rooms.pop(room, None)
            simulation.close_room(self.rooms.pop(room.code))
            log_event("room_closed", room=room.code, game=simulation.game.name, ticks=room.tick)

    def _forget(self, guest: Guest) -> None:
        self.leave(guest)
        del self.guests[guest.token]


def _new_room(sim: Simulation, code: str, private: bool, now: float, *, warm_up: bool) -> Room:
    room = sim.open_room(code, private, now, warm_up=warm_up)
    if refusal := too_large(sim, room):
        sim.close_room(room)
        raise refusal
    return room


def too_large(simulation: Simulation, room: Room) -> NetError | None:
    """Return the refusal for a room whose match is too large to send, if it is."""
    try:
        simulation.model.check_size(room)
    except NetError as refusal:
        log_event("state_too_large", logging.WARNING, game=simulation.game.name, room=room.code)
        return refusal
    return None


def _vacate(guest: Guest) -> Room | None:
    """Take a guest out of their seat and their room, and return that room."""
    room = guest.room
    if room:
        room.remove(guest)
        if guest.peer:
            guest.peer.left()
    guest.room = None
    return room
