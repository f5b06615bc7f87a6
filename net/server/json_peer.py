"""The server's side of a WebSocket that plays a broadcast game in JSON, as a browser does.

Such a client need never send anything, so it is not dropped for silence. The WebSocket's own pings
show how far it has read, and TCP shows whether it is there at all.
"""

from math import inf
from urllib.parse import parse_qsl

from ecs import Game
from net.broadcast.messages import encode
from net.broadcast.moves import MoveBuffer
from net.broadcast.server import BroadcastServer, Viewer
from net.errors import WireError
from net.limits import TokenBucket
from net.protocol.handshake import password_bytes
from net.protocol.link import TextMessage
from net.protocol.models import HostedMatch
from net.protocol.text import player_name, room_code
from net.protocol.wire import Redirect
from net.server.lobby import Lobby
from net.server.peer import BasePeer
from net.server.rooms import Room
from net.transport.web_listener import WebLink

PING_INTERVAL = 0.25
MAX_UNREAD = 1.0
"""Seconds of states that may be on their way to a client. Beyond that, it skips some."""


class JsonPeer(BasePeer):
    _link: WebLink

    def __init__(self, lobby: Lobby, game: Game, model: BroadcastServer, link: WebLink) -> None:
        super().__init__(lobby, link, inf)
        self._game, self._model = game, model
        self._moves = MoveBuffer(model.layout)
        self._warnings = TokenBucket(1, 1)
        self._states_sent, self._ping_at = 0, -inf
        self._max_unread = MAX_UNREAD * game.tick_rate
        link.set_ack_timeout(self._limits.silence)

    def entered(self, room: Room, now: float) -> None:
        guest = self._guest
        assert guest is not None
        assert guest.seat is not None
        player, number = f"player{guest.seat + 1}", self._model.room_ids[room]
        self._link.send(
            encode("game:init", sessionId=guest.token, player=player, roomId=number, room=room.code)
        )
        self._model.viewers[self] = Viewer(room, guest.place, self._moves, self._show)

    def left(self) -> None:
        self._model.viewers.pop(self, None)

    def refuse_entry(self, reason: str, redirect: Redirect | None, now: float) -> None:
        if redirect:
            self._link.send(encode("game:redirect", host=redirect.host, port=redirect.port))
            host = redirect.host or "this host"
            reason = f"this is a front door: connect to port {redirect.port} of {host} instead"
        self.drop(reason, now)

    def roster_changed(self, room: Room) -> None:
        """This protocol has no roster: the game's state shows who is there."""

    def chat(self, name: str, text: str) -> None:
        """This protocol has no chat."""

    def notice(self, text: str) -> None:
        self._link.send(encode("game:notice", message=text))

    def _show(self, room: HostedMatch, state: TextMessage, now: float) -> None:
        link, sent = self._link, self._states_sent
        if now >= self._ping_at:
            self._ping_at = now + PING_INTERVAL
            link.ping(sent.to_bytes(8))
        # A client that answers no pings is held back only by the socket's own buffers.
        read = link.pong
        if not link.queue and (len(read) != 8 or sent - int.from_bytes(read) < self._max_unread):
            self._states_sent += 1
            link.send(state)

    def _begin(self, now: float) -> None:
        """Take the seat that the URL asks for: one's own, one in a named room, or any."""
        lobby, asked = self._lobby, dict(parse_qsl(self._link.query))
        password, token = password_bytes(asked.get("password")), asked.get("sessionId", "")
        lobby.check_password(self, password, self._game.name, token, now)
        name = player_name(asked.get("name", ""))
        self._guest = guest = lobby.admit(self, self._game, name, now, token)
        if guest.seat is not None:
            lobby.resume(guest, now)
        elif "room" in asked:
            lobby.join(guest, room_code(asked["room"]), False, now)
        else:
            lobby.quick_match(guest, now)

    def _receive(self, message: bytes, now: float) -> None:
        if not self._messages.spend(now):
            if self._warnings.spend(now):
                rate = self._limits.message_rate
                self._refuse(f"more than {rate:g} messages a second; the rest are ignored")
            return
        try:
            session, controls = self._model.move_decoder.decode(message)
        except WireError as error:
            self._refuse(str(error))
            return
        if self._guest and session == self._guest.token:
            self._moves.put(controls)
        else:
            self._refuse("that is not this connection's sessionId")

    def _farewell(self, reason: str, retry: bool) -> bytes:
        return encode("game:error", message=reason, closing=True, retry=retry)

    def _refuse(self, reason: str) -> None:
        self._link.send(encode("game:error", message=reason))
