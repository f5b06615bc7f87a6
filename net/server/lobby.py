"""The lobby: who is where. It knows no protocol, and refuses a request by raising `NetError`."""

from collections.abc import Iterable
from hmac import compare_digest
from itertools import count

from ecs import PERSON, Game
from net.broadcast.server import BroadcastArena
from net.counts import Counts
from net.errors import NetError
from net.limits import Limits
from net.log import log_event
from net.protocol.text import CODE_LENGTH, CODE_LETTERS
from net.server.admission import Admission
from net.server.rooms import Guest, Peer, Room
from net.server.simulation import Entropy, ReplayStore, Simulation

TOKEN_BYTES = 16


def password_bytes(password: str | None) -> bytes:
    return (password or "").encode(errors="surrogatepass")


class Lobby:
    def __init__(
        self,
        games: Iterable[Game],
        limits: Limits,
        entropy: Entropy,
        password: str | None = None,
        record: ReplayStore | None = None,
    ) -> None:
        self.limits = limits
        self.simulations = {
            game.name: (BroadcastArena if game.broadcast else Simulation)(
                game, limits, entropy, record
            )
            for game in games
        }
        self.counts = Counts()
        self.admission = Admission(limits, self.counts)
        for simulation in self.simulations.values():
            simulation.counts, simulation.end_room = self.counts, self.end_room
        self.rooms: dict[str, Room] = {}
        self.guests: dict[str, Guest] = {}
        """By token."""
        self._entropy, self._numbers = entropy, count(1)
        self._password = password_bytes(password)
        self._held_until: dict[Guest, float] = {}

    def check_password(self, given: bytes) -> None:
        if self._password and not compare_digest(given, self._password):
            text = "wrong password" if given else "this server needs a password"
            raise self.admission.refusal("password", text)

    def admit(
        self,
        peer: Peer,
        simulation: Simulation,
        name: str,
        now: float,
        token: str = "",
        attempt: int = 0,
    ) -> Guest:
        """Return the guest with this token, now on this connection, or else a new guest.

        The token wins over a connection that still seems alive, so nobody is ever there twice.
        RacingConnection `resume` next, once the peer has been greeted.
        """
        guest, address = self.guests.get(token), peer.link.address
        if guest is None or guest.simulation is not simulation:
            self.admission.check_open()
            token, number = self._entropy(TOKEN_BYTES).hex(), next(self._numbers)
            guest = Guest(token, name, simulation, peer, attempt, number, address, now)
            self.guests[token] = guest
            log_event(
                "joined", player=number, name=name, address=address, game=simulation.game.name
            )
            return guest
        if attempt < guest.attempt:
            raise NetError("this player has connected again since")
        old, guest.peer, guest.attempt = guest.peer, peer, attempt
        guest.address = address
        self._held_until.pop(guest, None)
        log_event("returned", player=guest.number, address=address)
        if old:
            old.drop("this player has connected again from elsewhere", now)
        return guest

    def resume(self, guest: Guest, now: float) -> None:
        """Bring a guest's connection into their room, if they have one."""
        if guest.room and guest.peer:
            guest.inbox = None if guest.seat is None else guest.simulation.new_inbox()
            guest.peer.entered(guest.room, now)
            self._announce(guest.room)

    def lose(self, guest: Guest, peer: Peer, now: float) -> None:
        """Note that a connection has ended. A player's seat is held, and a bot plays on."""
        if guest.peer is not peer:
            return
        guest.peer = guest.inbox = None
        if guest.room and guest.seat is not None:
            self._held_until[guest] = now + guest.simulation.seat_hold
            self._announce(guest.room)
        else:
            self._forget(guest)

    def expire(self, now: float) -> None:
        """Free the seats that have been held long enough, and send the idle away."""
        for guest in [guest for guest, until in self._held_until.items() if until <= now]:
            self._forget(guest)
        for guest in list(self.guests.values()):
            if guest.room:
                guest.placed_at = now
            elif now - guest.placed_at > self.limits.idle:
                self.expel(guest, f"you were in no room for {self.limits.idle:g} seconds", now)

    def expel(self, guest: Guest, reason: str, now: float) -> None:
        """Send a guest away, and hold no seat for them."""
        peer, guest.peer = guest.peer, None
        self._forget(guest)
        if peer:
            peer.drop(reason, now)

    def end_room(self, room: Room, reason: str, now: float) -> None:
        for guest in list(room.guests):
            self.expel(guest, reason, now)

    def quick_match(self, guest: Guest, now: float, party: int = 1) -> None:
        """Seat a guest in the public room that has the most people and enough free seats."""
        party = min(party, guest.simulation.game.seats)
        fitting = [
            room
            for room in guest.simulation.rooms
            if not room.private and room.free_seats >= party and room is not guest.room
        ]
        if (
            guest.simulation.game.empty_seat == "wait"
        ):  # A held seat would keep the newcomer waiting.
            fitting = [room for room in fitting if len(room.peers) == len(room.guests)]
        best = max(fitting, default=None, key=_people_playing)
        self._enter(guest, best or self._open(guest.simulation, False, now), False, now)

    def create(self, guest: Guest, now: float) -> None:
        self._enter(guest, self._open(guest.simulation, True, now), False, now)

    def join(self, guest: Guest, code: str, spectate: bool, now: float) -> None:
        room = self.rooms.get(code)
        if room is None:
            raise NetError(f"there is no room {code}")
        if room not in guest.simulation.rooms:
            name = next(
                name for name, simulation in self.simulations.items() if room in simulation.rooms
            )
            raise NetError(f"room {code} plays {name}, not {guest.simulation.game.name}")
        if spectate and len(set(room.spectators) - {guest}) >= self.limits.spectators:
            raise NetError(f"room {code} has its {self.limits.spectators} spectators")
        if not spectate and not room.free_seats and guest not in room.seats:
            raise NetError(f"room {code} is full; you can spectate")
        if guest.room is room and spectate == (guest.seat is None):
            self.resume(guest, now)
        else:
            self._enter(guest, room, spectate, now)

    def leave(self, guest: Guest) -> None:
        if room := self._step_out(guest):
            self._tidy(guest.simulation, room)

    def say(self, guest: Guest, text: str) -> None:
        if guest.room is None:
            raise NetError("chat is for those in a room")
        for peer in guest.room.peers:
            peer.heard(guest.name, text)

    def close(self) -> None:
        for guest in list(self.guests.values()):
            self._forget(guest)

    def _open(self, simulation: Simulation, private: bool, now: float) -> Room:
        self.admission.check_open()
        if len(self.rooms) >= self.limits.rooms:
            text = f"the server is full: all {self.limits.rooms} rooms are in use"
            raise self.admission.refusal("rooms", text)
        while (code := self._code()) in self.rooms:
            pass
        room = self.rooms[code] = simulation.open_room(code, private, now)
        self.counts.rooms_opened += 1
        log_event("room_opened", room=code, game=simulation.game.name)
        return room

    def _code(self) -> str:
        words = (int.from_bytes(self._entropy(4)) for _ in range(CODE_LENGTH))
        return "".join(CODE_LETTERS[word % len(CODE_LETTERS)] for word in words)

    def _enter(self, guest: Guest, room: Room, spectate: bool, now: float) -> None:
        old = self._step_out(guest)
        guest.room = room
        room.guests.append(guest)
        if not spectate:
            guest.seat = room.seats.index(None)
            guest.occupant = PERSON + room.arrivals
            room.seats[guest.seat] = guest
            room.arrivals += 1
            if guest.simulation.recording:
                guest.simulation.recording.rename(room)
        if old and old is not room:
            self._tidy(guest.simulation, old)
        self.resume(guest, now)

    def _step_out(self, guest: Guest) -> Room | None:
        room = guest.room
        if room:
            room.guests.remove(guest)
            if guest.seat is not None:
                room.seats[guest.seat] = None
        guest.room = guest.seat = guest.inbox = None
        return room

    def _tidy(self, simulation: Simulation, room: Room) -> None:
        if room.guests:
            if simulation.recording:
                simulation.recording.rename(room)
            self._announce(room)
        else:
            simulation.close_room(self.rooms.pop(room.code))
            log_event("room_closed", room=room.code, game=simulation.game.name, ticks=room.tick)

    def _forget(self, guest: Guest) -> None:
        self.leave(guest)
        self._held_until.pop(guest, None)
        del self.guests[guest.token]

    def _announce(self, room: Room) -> None:
        for peer in room.peers:
            peer.roster_changed(room)


def _people_playing(room: Room) -> int:
    return sum(1 for guest in room.seats if guest and guest.peer)
