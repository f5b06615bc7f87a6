"""The server's side of a WebSocket that speaks JSON, as a browser does. Nothing is trusted.

A client need never send anything, so silence says nothing about it. The WebSocket's own pings show
how far it has read, and TCP shows whether it is there at all.
"""

from math import inf
from urllib.parse import parse_qsl

from net.broadcast.messages import encode
from net.broadcast.moves import MoveBuffer
from net.broadcast.server import BroadcastArena
from net.errors import NetError, WireError
from net.limits import TokenBucket
from net.protocol.text import player_name, room_code
from net.server.core import ServerCore
from net.server.lobby import password_bytes
from net.server.rooms import Guest, Room
from net.transport.web_listener import WebLink

PING_INTERVAL = 0.25
UNREAD = 1.0
"""Seconds of states that may be on their way to a client. Beyond that, it skips some."""


class JsonPeer:
    heard_at = inf

    def __init__(self, core: ServerCore, simulation: BroadcastArena, link: WebLink) -> None:
        self._core, self._simulation, self.link = core, simulation, link
        self._guest: Guest | None = None
        self._messages = TokenBucket(core.limits.message_rate, core.limits.message_burst)
        self._warnings = TokenBucket(1, 1)
        self._open = True
        self._sent, self._ping_at = 0, -inf
        self._window = UNREAD * simulation.game.tick_rate
        link.expect_acknowledgement(core.limits.silence)

    def sit(self, now: float) -> None:
        """Take the seat that the address asks for: one's own, one in a named room, or any."""
        if not self._open:
            return
        lobby, asked = self._core.lobby, dict(parse_qsl(self.link.query))
        try:
            lobby.check_password(password_bytes(asked.get("password")))
            name = player_name(asked.get("name", ""))
            self._guest = guest = lobby.admit(
                self, self._simulation, name, now, asked.get("sessionId", "")
            )
            if guest.seat is not None:
                lobby.resume(guest, now)
            elif "room" in asked:
                lobby.join(guest, room_code(asked["room"]), False, now)
            else:
                lobby.quick_match(guest, now)
        except NetError as error:
            self.drop(str(error), now)

    def received(self, message: bytes, now: float) -> None:
        guest = self._guest
        if not (self._open and guest):
            return
        if not self._messages.spend(now):
            if self._warnings.spend(now):
                rate = self._core.limits.message_rate
                self._refuse(f"more than {rate:g} messages a second; the rest are ignored")
            return
        try:
            session, controls = self._simulation.moves.decode(message)
        except WireError as error:
            self._refuse(str(error))
            return
        if session != guest.token:
            self._refuse("that is not this connection's sessionId")
        elif isinstance(guest.inbox, MoveBuffer):
            guest.inbox.put(controls)

    def drop(self, reason: str, now: float, *, retry: bool = False) -> None:
        if self._open:
            self._open = False
            self.link.send(encode("game:error", message=reason[:400], closing=True, retry=retry))
            self.link.close()
            self._core.forget(self, reason)
            if self._guest:
                self._core.lobby.lose(self._guest, self, now)

    def entered(self, room: Room, now: float) -> None:
        guest = self._guest
        assert guest is not None
        assert guest.seat is not None
        player, number = f"player{guest.seat + 1}", self._simulation.numbers[room]
        self.link.send(
            encode("game:init", sessionId=guest.token, player=player, roomId=number, room=room.code)
        )

    def roster_changed(self, room: Room) -> None:
        """The state shows who is there."""

    def heard(self, name: str, text: str) -> None:
        """This protocol has no chat."""

    def notified(self, text: str) -> None:
        self.link.send(encode("game:notice", message=text))

    def ticked(self, room: Room, now: float) -> None:
        link = self.link
        if now >= self._ping_at:
            self._ping_at = now + PING_INTERVAL
            link.ping(self._sent.to_bytes(8))
        # A client that answers no pings is held back only by the socket's own buffers.
        read = link.pong
        if not link.queue and (len(read) != 8 or self._sent - int.from_bytes(read) < self._window):
            self._sent += 1
            link.send(self._simulation.states[room])

    def _refuse(self, reason: str) -> None:
        self.link.send(encode("game:error", message=reason))
