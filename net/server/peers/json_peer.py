"""The server's side of a WebSocket that plays a broadcast game in JSON, as a browser does.

Such a client need never send anything, so it is not dropped for silence. The WebSocket's own pings
show how far it has read, and TCP shows whether it is there at all.

A client that knows only the three basic messages is sent no other unless something goes wrong. One
that connects with `roster` also hears of its room.
"""

from contextlib import closing
from math import inf
from urllib.parse import parse_qsl

from msgspec.structs import astuple

from ecs import Game
from net.broadcast.messages import Leave, Move, Next, Rename, Request, RequestDecoder, encode
from net.broadcast.server import BroadcastServer, Viewer
from net.errors import NetError, WireError
from net.limits import TokenBucket
from net.protocol.control_queue import ControlQueue
from net.protocol.handshake import password_bytes
from net.protocol.models import HostedMatch
from net.protocol.sockets import TextMessage
from net.protocol.text import player_name, room_code
from net.protocol.wire import Create, Join, Quick, Redirect
from net.server import matchmaking
from net.server.admission import FINISHED, STOPPED, STOPPING
from net.server.lobby import Lobby
from net.server.peers.peer import BasePeer
from net.server.rooms import Guest, Room
from net.transport.web_listener import WebConnection

PING_INTERVAL = 0.25
MAX_UNREAD = 1.0
"""Seconds of states that may be on their way to a client. A slower one skips some states."""


class JsonPeer(BasePeer):
    def __init__(
        self, lobby: Lobby, game: Game, decoder: RequestDecoder, connection: WebConnection
    ) -> None:
        super().__init__(lobby, connection, inf)
        self._game, self._decoder, self._connection = game, decoder, connection
        self._moves = ControlQueue(lobby.layouts[game.name])
        self._warnings = TokenBucket(1, 1)
        self._requests = TokenBucket(self._limits.request_rate, self._limits.request_burst)
        self._roster = False
        self._told: tuple[str, str] | None = None
        self._states_sent, self._ping_at = 0, -inf
        self._max_unread = MAX_UNREAD * game.tick_rate

    @property
    def _model(self) -> BroadcastServer:
        """Only a guest in a room needs it, so a front door has none."""
        model = self._lobby.simulations[self._game.name].model
        assert isinstance(model, BroadcastServer)
        return model

    def entered(self, room: Room, now: float) -> None:
        guest = self._guest
        assert guest is not None
        assert guest.seat is not None
        player, number = f"player{guest.seat + 1}", self._model.room_ids[room]
        told, self._told = self._told, (player, room.code if self._roster else "")
        if told != self._told:  # A basic client expects it once, unless it must change sides.
            init = {"sessionId": guest.token, "player": player, "roomId": number, "room": room.code}
            self._connection.send(encode("game:init", **init))
        self._model.viewers[self] = Viewer(room, guest.place, self._moves, self._show)

    def left(self) -> None:
        self._model.viewers.pop(self, None)

    def refuse_entry(self, reason: str, redirect: Redirect | None, now: float) -> None:
        if redirect:
            self._connection.send(encode("game:redirect", host=redirect.host, port=redirect.port))
            host = redirect.host or "this host"
            reason = f"this is a front door: connect to port {redirect.port} of {host} instead"
        self.drop(reason, now)

    def refer(self, code: str) -> None:
        self._connection.send(encode("game:refer", room=code))

    def switch(self, game: str, *, held: bool) -> None:
        """A client of this protocol has one game, so it is never asked."""

    def roster_changed(self, room: Room) -> None:
        if not self._roster:
            return
        lobby = self._lobby
        now, waiting = lobby.now, lobby.waiting_rooms.get(room)
        if status := waiting and waiting.status(now):
            start = status.ms_left / 1000 if status.starting else None
        else:
            until = lobby.simulations[self._game.name].sidelined.get(room)
            start = None if until is None or room.free_seats else round(until - now, 3)
        roster = {
            "names": room.names,
            "away": [f"player{seat + 1}" for seat in room.away],
            "hold": round(room.hold_left(now), 3),
            "start": start,
            "private": room.private,
            "seeking": room.seeking,
            "stopping": lobby.admission.draining,
            "stage": status.stage if status else None,
            "bots": status.bots if status else None,
        }
        self._connection.send(encode("game:room", **roster))

    def chat(self, name: str, text: str) -> None:
        """This protocol has no chat."""

    def notice(self, text: str) -> None:
        self._connection.send(encode("game:notice", message=text))

    def _show(self, room: HostedMatch, state: TextMessage, now: float) -> None:
        connection, sent = self._connection, self._states_sent
        if now >= self._ping_at:
            self._ping_at = now + PING_INTERVAL
            connection.ping(sent.to_bytes(8))
        # A client that answers no pings is held back only by the socket's own buffers.
        read = connection.pong
        if not connection.congested and (
            len(read) != 8 or sent - int.from_bytes(read) < self._max_unread
        ):
            self._states_sent += 1
            connection.send(state)

    def _begin(self, now: float) -> None:
        """Take the seat that the URL asks for: one in a named room, one's own, or a new one."""
        lobby, asked = self._lobby, dict(parse_qsl(self._connection.query))
        self._roster = "roster" in asked
        if self._roster:
            self._connection.send(encode("game:hello", server=lobby.instance))
        password, token = password_bytes(asked.get("password")), asked.get("sessionId", "")
        lobby.check_password(self, password, token, self._game.name, now)
        name = player_name(asked.get("name", ""))
        self._guest = guest = lobby.admit(self, self._game, name, now, token)
        guest.gets_ready = guest.follows = self._roster
        guest.origin, guest.password = self._connection.origin, password
        if "room" in asked:
            matchmaking.place(lobby, guest, Join(room_code(asked["room"])), now)
        elif guest.seat is not None:
            lobby.resume(guest, now)
        else:
            matchmaking.place(lobby, guest, Create() if "private" in asked else Quick(), now)

    def _receive(self, message: bytes, now: float) -> None:
        if not self._messages.spend(now):
            if self._warnings.spend(now):
                rate = self._limits.message_rate
                self._refuse(f"more than {rate:g} messages a second; the rest are ignored")
            return
        try:
            request = self._decoder.decode(message)
        except WireError as error:
            self._refuse(str(error))
            return
        if not (self._guest and request.session == self._guest.token):
            self._refuse("that is not this connection's sessionId")
        elif isinstance(request, Move):
            self._moves.put(astuple(request.payload))
        else:
            self._grant(request, self._guest, now)

    def _grant(self, request: Request, guest: Guest, now: float) -> None:
        """`NetError` drops the peer."""
        if not self._requests.spend(now):
            raise NetError("too much at once; wait a moment")
        match request:
            case Leave():
                self._lobby.expel(guest, "you left", now)
            case Next():
                if self._roster:  # A hosted server has one room, and the client awaits its answer.
                    self._told = ("", "")
                matchmaking.find_another(self._lobby, guest, now)
            case Rename():
                try:
                    self._lobby.rename(guest, player_name(request.payload.name))
                except NetError as error:
                    self._refuse(str(error))

    def _end(self, reason: str, retry: bool) -> None:
        """A server that stops may start again, so a page that is left open is told to retry."""
        retry = retry or reason in (STOPPING, STOPPED, FINISHED)
        if self._told:
            self.left()
        with closing(self._connection):
            self._connection.send(encode("game:error", message=reason, closing=True, retry=retry))

    def _refuse(self, reason: str) -> None:
        self._connection.send(encode("game:error", message=reason))
