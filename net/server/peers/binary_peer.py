"""The server's side of the protocol that `net.Client` speaks, with either netcode model."""

import logging
from collections import deque
from contextlib import closing

from msgspec.structs import replace

from net.backlog import Backlog
from net.errors import NetError, WireError
from net.limits import TokenBucket
from net.log import log_event
from net.protocol import wire
from net.protocol.handshake import check_same_game, read_hello
from net.protocol.models import Relay
from net.protocol.resend import ResendLog
from net.protocol.sockets import Connection
from net.protocol.text import chat_line, plain, player_name, room_code
from net.sealed.server import SealedServer, SealedSession
from net.sealed.sessions import PATIENCE
from net.server import matchmaking
from net.server.lobby import Lobby
from net.server.peers.peer import BasePeer
from net.server.room_requests import arrange
from net.server.rooms import EntryError, Guest, Room

CHOICE_RATE, CHOICE_BURST = 20, 40
"""The limit on votes and settings, which come a key press at a time, and each cost a roster."""
DESYNC_BURST = 4
"""The burst of desyncs that are logged. An honest client is healed too seldom to pass it."""
WARM_UP = "The next match starts when the others are ready. Until then, nothing counts."
Request = (
    wire.RoomRequest | wire.WaitingRequest | wire.ListRooms | wire.Say | wire.Bring | wire.Rename
)


class BinaryPeer(BasePeer):
    """A `Subscriber`: the server's end of a session. It outlives a connection if datagrams flow.

    Each tick's messages and `Quit` are taken at once. The others wait their turn, in order.
    """

    def __init__(
        self,
        lobby: Lobby,
        sealed: SealedServer,
        backlog: Backlog,
        connection: Connection,
        now: float,
    ) -> None:
        super().__init__(lobby, connection, now)
        self._connection: Connection | None = connection
        self._log = ResendLog()
        self._sealed, self._backlog = sealed, backlog
        self._session: SealedSession | None = None
        self._relay: Relay | None = None
        """Made once the greeting has named the game. A front door makes none."""
        self._waiting: deque[bytes] | None = None
        self._requests = TokenBucket(self._limits.request_rate, self._limits.request_burst)
        self._chat = TokenBucket(self._limits.chat_rate, self._limits.chat_burst)
        self._choices = TokenBucket(CHOICE_RATE, CHOICE_BURST)
        self._desyncs = TokenBucket(self._limits.heal_rate, DESYNC_BURST)
        self._warming_up = False

    @property
    def congested(self) -> bool:
        return self._connection is None or self._connection.congested

    @property
    def orders_played(self) -> int:
        return self._guest.orders.played if self._guest else 0

    def send(self, message: bytes) -> None:
        self._log.note_sent(message)
        if self._connection:
            self._connection.send(message)

    def send_latest(self, message: bytes) -> None:
        sealed = self._session and self._session.send(message)
        if self._connection and not (sealed or self._connection.congested):
            self._connection.send(message)

    def disconnected(self, reason: str, now: float) -> None:
        if self._session and now < self._session.heard_at + PATIENCE:
            self._connection = None
        else:
            super().disconnected(reason, now)

    def is_silent(self, since: float) -> bool:
        if self._heard_at < since and self._session:  # Reading its row costs more than the rest.
            self._heard_at = max(self._heard_at, self._session.heard_at)
        return self._heard_at < since

    def entered(self, room: Room, now: float) -> None:
        assert self._guest is not None
        assert self._relay is not None
        guest, sitting = self._guest, 0
        if guest.place and guest.game.orders:
            guest.orders.sit(room.seed, guest.place)
            sitting = guest.orders.sitting
        self._send(wire.Entered(room.code, guest.seat, guest.occupant, sitting))
        if room in self._lobby.waiting_rooms:  # The client must know what kind of match it gets.
            self.roster_changed(room)
        self._relay.enter(room, self._guest.place, now)

    def left(self) -> None:
        if self._relay:
            self._relay.leave()

    def refuse_entry(self, reason: str, redirect: wire.Redirect | None, now: float) -> None:
        self._send(wire.Refused(reason, True, redirect))

    def refer(self, code: str) -> None:
        self._send(wire.Referral(code))

    def switch(self, game: str, *, held: bool) -> None:
        self._send(wire.Switch(game, held))

    def roster_changed(self, room: Room) -> None:
        assert self._guest is not None
        now, waiting = self._lobby.now, self._lobby.waiting_rooms.get(room)
        people, hold_ms = (waiting or room).people, round(room.hold_left(now) * 1000)
        status = waiting.status(now, self._lobby.simulations) if waiting else None
        self._send(wire.Roster(people, self._guest.number, hold_ms, status, room.brought))
        told, self._warming_up = self._warming_up, bool(waiting and waiting.stage != "playing")
        if self._warming_up and not told and not self._guest.votes:
            self.notice(WARM_UP)

    def chat(self, name: str, text: str) -> None:
        self._send(wire.Said(name, text))

    def notice(self, text: str) -> None:
        self.chat("Server", text)

    def _end(self, reason: str, retry: bool) -> None:
        bye, session, guest = wire.encode(wire.Bye(reason, retry)), self._session, self._guest
        if self._relay:
            self._relay.close()
        if session:
            # A client that has just begun a new session must not take this for the new one's end.
            if self._connection is None and guest and guest.peer in (self, None):
                session.send(bye)
            self._sealed.close(session)
        self._relay = self._session = None
        if self._connection:
            with closing(self._connection):
                self._connection.send(bye)

    def _send(self, message: wire.FromServer) -> None:
        self.send(wire.encode(message))

    def _receive(self, message: bytes, now: float) -> None:
        self._heard_at = now
        if len(message) > self._limits.message_bytes:
            raise WireError(f"a message is over {self._limits.message_bytes} bytes")
        if not self._messages.spend(now):
            raise WireError(f"more than {self._limits.message_rate:g} messages a second")
        self._log.note_received(message)
        if guest := self._guest:
            decoded, relay = wire.decode(wire.FROM_CLIENT, message), self._relay
            if relay and isinstance(decoded, relay.accepts):
                if guest.room:
                    relay.receive(decoded, now)
                    if type(decoded) is wire.Heal and decoded.mismatch is not None:
                        self._log_desync(guest, guest.room, decoded.mismatch, now)
                return
            if isinstance(decoded, wire.Ping | wire.Quit | wire.Orders):
                self._handle(decoded, guest, now)
                return
        if self._waiting is None:
            self._waiting = deque([message])
            self._backlog.do(self._serve_next, now)
        elif len(self._waiting) < self._limits.message_burst:
            self._waiting.append(message)
        else:
            raise WireError(f"more than {self._limits.message_burst} messages are waiting")

    def _log_desync(self, guest: Guest, room: Room, tick: int, now: float) -> None:
        if self._desyncs.spend(now):
            where = {"game": guest.game.name, "room": room.code, "tick": tick}
            log_event("desync", logging.WARNING, player=guest.number, **where)

    def _serve_next(self, now: float) -> None:
        """Handle one waiting message, and go to the back of the line with the rest."""
        assert self._waiting is not None
        self._contain(self._serve, self._waiting.popleft(), now)
        if self._waiting and self._listening:
            self._backlog.add(self._serve_next)
        else:
            self._waiting = None

    def _serve(self, message: bytes, now: float) -> None:
        if (guest := self._guest) is None:
            self._greet(read_hello(message), now)
            return
        decoded, relay = wire.decode(wire.FROM_CLIENT, message), self._relay
        if not (relay and isinstance(decoded, relay.accepts)):
            self._handle(decoded, guest, now)

    def _greet(self, hello: wire.Hello, now: float) -> None:
        lobby, connection = self._lobby, self._connection
        assert connection is not None
        known = lobby.guests.get(hello.token)
        if known and isinstance(known.peer, BinaryPeer) and known.peer._resume(self, hello, now):
            return
        held = known.game.name if known and known.room else None
        playing = held if held and held in hello.games else hello.game
        lobby.check_password(self, hello.password, hello.token, playing, now, hello.key)
        offers = [held] if held else list(lobby.games)
        if hello.game not in offers and (shared := [n for n in offers if n in hello.games]):
            self.switch(shared[0], held=bool(held))
            raise NetError(f"connect again with {shared[0]}")
        if (game := lobby.games.get(hello.game)) is None:
            served = ", ".join(lobby.games)
            raise NetError(f"the server has no game {plain(hello.game)[:40]!r}; it has: {served}")
        check_same_game(hello, game, lobby.layouts[game.name])
        if hello.brought:
            lobby.order_codecs[game.name].decode(hello.brought)
        name = player_name(hello.name)
        self._guest = guest = lobby.admit(self, game, name, now, hello.token, hello.attempt)
        guest.votes, guest.follows, keys = hello.votes, True, None
        guest.orders.brought, guest.games = hello.brought, hello.games
        guest.password, guest.can_spectate = hello.password, True
        if simulation := lobby.simulations.get(game.name):
            self._session, keys = self._sealed.open(self, now)
            self._messages, keys.port = self._session, connection.datagram_port
            self._relay = simulation.model.new_relay(self, self._session.row)
        connection.send(wire.encode(wire.Welcome(guest.token, guest.room is not None, keys)))
        lobby.resume(guest, now)

    def _resume(self, caller: "BinaryPeer", hello: wire.Hello, now: float) -> bool:
        """Go on over a caller's connection, if its greeting asks for that and nothing is lost."""
        asked, guest, connection = hello.resume, self._guest, caller._connection
        if not (asked and guest and connection and self._session and self._listening):
            return False
        missed = self._log.after(asked.received)
        if missed is None or asked.session != self._session.id or hello.attempt < guest.attempt:
            return False
        if self._connection:
            self._connection.close()
        caller._open = caller._listening = False
        self._lobby.admission.hand_over(caller, self)
        self._connection, connection.receiver, self._heard_at = connection, self, now
        self.address = guest.address = caller.address
        guest.attempt = hello.attempt
        log_event("returned", player=guest.number, address=self.address)
        welcome = wire.Welcome(guest.token, guest.room is not None, None, self._log.received)
        for message in (wire.encode(welcome), *missed):
            connection.send(message)
        return True

    def _handle(self, message: wire.FromClient, guest: Guest, now: float) -> None:
        match message:
            case wire.Inputs() | wire.Heal() | wire.Move():
                raise WireError(f"{guest.game.name} has no use for {type(message).__name__}")
            case wire.Ping():
                self.send_latest(wire.encode(wire.Pong(message.time_ms)))
            case wire.Orders():
                self._take_orders(message, guest, now)
            case wire.Leave():
                self._lobby.leave(guest)
                self._send(wire.Left())
            case wire.Quit():
                self._lobby.leave(guest)
                self.drop("the player has quit", now)
            case wire.Hello():
                raise WireError("a second greeting")
            case _:
                try:
                    self._grant(message, guest, now)
                except NetError as error:
                    of_entry = isinstance(message, wire.RoomRequest)
                    obstacle = error.obstacle if isinstance(error, EntryError) else None
                    self._send(wire.Refused(str(error), of_entry, obstacle=obstacle))

    def _take_orders(self, message: wire.Orders, guest: Guest, now: float) -> None:
        if not guest.game.orders:
            raise WireError(f"{guest.game.name} has no use for Orders")
        if (room := guest.room) is None or guest.seat is None:  # They may have just left a seat.
            return
        game, orders, limits = guest.game, guest.orders, self._limits
        last_tick = room.tick + round(min(limits.input_lead, 60) * game.tick_rate)
        orders.offer(message, self._lobby.order_codecs[game.name], last_tick)
        if game.broadcast:
            self.send_latest(wire.encode(wire.Played(orders.sitting, orders.played)))
        if orders.needs_warning(now):
            reason = f"more than {limits.order_rate:g} orders a second; the rest are played late"
            self._send(wire.Refused(reason, False))

    def _grant(self, request: Request, guest: Guest, now: float) -> None:
        """Do what the client asks, or raise the `NetError` that refuses it."""
        buckets = {
            wire.Say: self._chat,
            wire.Ready: self._choices,
            wire.Configure: self._choices,
            wire.SetRotation: self._choices,
            wire.Bring: self._choices,
        }
        if not buckets.get(type(request), self._requests).spend(now):
            raise NetError("too much at once; wait a moment")
        match request:
            case wire.Say():
                if text := chat_line(request.text):
                    self._lobby.say(guest, text)
            case wire.Quick() | wire.Create():
                matchmaking.place(self._lobby, guest, request, now)
            case wire.Join() if request.reclaim and not self._lobby.door:
                self._guest = matchmaking.reclaim(self._lobby, guest, request.reclaim, now)
                self._lobby.resume(self._guest, now)
            case wire.Join():
                matchmaking.place(
                    self._lobby, guest, replace(request, code=room_code(request.code)), now
                )
            case wire.Rename():
                self._lobby.rename(guest, player_name(request.name))
            case wire.Bring():
                self._lobby.bring(guest, request.order)
            case wire.ListRooms():
                self._send(wire.Rooms(matchmaking.listings(self._lobby, guest)))
            case _:
                arrange(self._lobby, guest, request, now)
