"""The whole client but for its sockets and its clock: the lobby, reconnecting, and the match."""

from collections import deque
from collections.abc import Callable

from ecs import Game, Input, World
from net.broadcast.client import BroadcastClient
from net.errors import NetError, WireError
from net.protocol import wire
from net.protocol.link import Connection
from net.protocol.stats import ChatLine, Stats, Status
from net.protocol.text import chat_line, plain, player_name, room_code
from net.rollback.client import RollbackClient
from net.rollback.desync import DUMPS_KEPT, Desync
from net.rollback.timeline import OnTick
from net.server.lobby import password_bytes

SILENCE = 4.0
"""Seconds without a message, after which the client connects again."""
DIAL_TIME = 10.0
REDIAL_PAUSE = 0.5
RECONNECT_TIME = 30.0
PING_INTERVAL = 0.25
"""Pings keep the connection alive, and measure the round trip, while no `Inputs` do."""
STALL = 1.0
"""A longer gap between two polls is the client's own doing, and counts toward no timeout."""
CHAT_KEPT = 100


class Session:
    """No method waits. A request is sent when it can be, and its answer shows in the attributes."""

    def __init__(
        self,
        game: Game,
        dial: Callable[[float], Connection],
        *,
        name: str = "",
        password: str | None = None,
    ) -> None:
        self.game = game
        self.name = player_name(name)
        self.status: Status = "connecting"
        self.reason = ""
        """Why the client is reconnecting or closed."""
        self.refusal = ""
        """Why the last request was refused. The next request clears it."""
        self.stats = Stats()
        self.room: str | None = None
        self.seat: int | None = None
        """None for a spectator."""
        self.names: list[str] = [""] * game.seats
        """By seat, and empty at a free one."""
        self.away: list[int] = []
        """The seats that are held for players who have dropped."""
        self.spectators: list[str] = []
        self.rooms: list[wire.Listing] | None = None
        """The answer to `list_rooms`."""
        self.chat: deque[ChatLine] = deque(maxlen=CHAT_KEPT)
        self.on_tick: OnTick = lambda world, tick, final: None
        """Called after every tick that is played or played again. It must not change the world."""
        model: type[BroadcastClient | RollbackClient] = (
            BroadcastClient if game.broadcast else RollbackClient
        )
        self._model = model(game, self.stats, lambda *played: self.on_tick(*played))
        self._desyncs: deque[Desync] = deque(maxlen=DUMPS_KEPT)
        self._dial = dial
        self._password = password_bytes(password)
        self._connection: Connection | None = None
        self._greeted = self._welcomed = False
        self._token, self._attempt = "", 0
        self._wish: wire.Entry | wire.Leave | None = None
        self._requests: deque[wire.Say | wire.ListRooms] = deque(maxlen=CHAT_KEPT)
        self._leaving = 0
        self._now: float | None = None
        self._deadline = self._give_up_at = self._dial_at = float("-inf")
        self._pinged_at = float("-inf")

    @property
    def world(self) -> World:
        """The predicted world: always the same object, with one match from the first room on."""
        return self._model.timeline.world

    @property
    def tick(self) -> int:
        """The match's tick in `world`."""
        return self._model.timeline.tick

    @property
    def confirmed_tick(self) -> int:
        """No tick up to this one will be played again."""
        return self._model.timeline.confirmed

    @property
    def fraction(self) -> float:
        """How far to draw from the tick before `tick` toward it, from 0 to 1."""
        return self._model.fraction

    def quick_match(self, party: int = 1) -> None:
        """Take a seat in a public room that has `party` seats free, or in a new one."""
        self._want(wire.Quick(min(max(party, 1), self.game.seats)))

    def create_room(self) -> None:
        """Take a seat in a new private room."""
        self._want(wire.Create())

    def join(self, code: str, *, spectate: bool = False) -> None:
        self._want(wire.Join(room_code(code), spectate))

    def leave(self) -> None:
        """Give up the seat, and go back to the lobby."""
        self._want(wire.Leave())
        self._exit_room()

    def list_rooms(self) -> None:
        self.refusal, self.rooms = "", None
        self._requests.append(wire.ListRooms())

    def say(self, text: str) -> None:
        self.refusal = ""
        self._requests.append(wire.Say(chat_line(text)))

    def feed(self, controls: Input) -> None:
        """Give this frame's controls, before `poll`. A click acts on exactly one tick."""
        kind = self.game.input
        if type(controls) is not kind or any(array.size != 1 for array in vars(controls).values()):
            raise NetError(f"feed() takes one seat's {kind.__name__}, not {controls!r:.80}")
        controls.check()
        self._model.outbox.add(self._model.layout.pack(controls))

    def poll(self, now: float) -> None:
        """Receive, send and simulate. Call it once a frame."""
        if self.status == "closed":
            return
        if self._now is not None and now - self._now > STALL:
            self._deadline += now - self._now
            self._give_up_at += now - self._now
        self._now = now
        if self._connection is None and now >= self._dial_at:
            self._connection, self._deadline = self._dial(now), now + DIAL_TIME
        try:
            if self._connection:
                self._listen(self._connection, now)
            if self._connection:
                self._speak(self._connection, now)
        except WireError as error:
            self.close(f"the server broke the protocol: {error}")
        except NetError as error:
            self.close(str(error))
        if self._model.running:
            self._model.simulate()

    def close(self, reason: str = "you left") -> None:
        """Give up the seat and disconnect."""
        if self.status == "closed":
            return
        if self._connection and self._welcomed:
            # Nobody will be here to send it again, so it goes both ways.
            self._connection.send(wire.encode(wire.Quit()))
            self._connection.send_latest(wire.encode(wire.Quit()))
        self._hang_up()
        self.status, self.reason = "closed", plain(reason)

    def _want(self, wish: wire.Entry | wire.Leave) -> None:
        """Ask for a place, and ask again after a reconnect unless it has been answered."""
        self.refusal, self._wish = "", wish
        if self._connection and self._welcomed:
            self._leaving += isinstance(wish, wire.Leave)
            self._connection.send(wire.encode(wish))

    def _listen(self, connection: Connection, now: float) -> None:
        for data in connection.receive(now):
            self._deadline = now + SILENCE
            self._handle(wire.decode(wire.FROM_SERVER, data), now)
            if self._connection is None:
                return
        if connection.failure or now > self._deadline:
            self._lose(connection.failure or "the server does not answer", now)

    def _speak(self, connection: Connection, now: float) -> None:
        if connection.ready and not self._greeted:
            self._greeted, self._attempt = True, self._attempt + 1
            hello = wire.Hello(
                protocol=wire.PROTOCOL,
                game=self.game.name,
                rules=self.game.rules_version,
                layout=self._model.layout.hash,
                name=self.name,
                password=self._password,
                token=self._token,
                attempt=self._attempt,
            )
            connection.send(wire.encode(hello))
        while self._welcomed and self._requests:
            connection.send(wire.encode(self._requests.popleft()))
        if self._model.running:
            self._model.send(connection, now)
        sends_inputs = self._model.running and isinstance(self._model, RollbackClient)
        if self._welcomed and not sends_inputs and now - self._pinged_at > PING_INTERVAL:
            self._pinged_at = now
            connection.send_latest(wire.encode(wire.Ping(round(now * 1000))))
        connection.flush(now)

    def _handle(self, message: wire.FromServer, now: float) -> None:
        match message:
            case wire.Confirmed() if isinstance(self._model, RollbackClient):
                self._model.take(message, now)
            case wire.Welcome():
                self._welcome(message)
            case wire.Entered() if not self._leaving:
                if (message.seat or 0) >= self.game.seats:
                    raise WireError(f"there is no seat {message.seat}")
                self._model.enter(message)
                self.room, self.seat, self._wish = self._code(message.code), message.seat, None
            case wire.State() if isinstance(self._model, RollbackClient):
                if desync := self._model.load(message):
                    self._desyncs.append(desync)
                self._note_playing()
            case wire.Shown() if isinstance(self._model, BroadcastClient):
                self._model.load(message)
                self._note_playing()
            case wire.Left():
                self._leaving = max(0, self._leaving - 1)
            case wire.Roster() if self.room:
                if len(message.names) != self.game.seats:
                    raise WireError("a roster for another number of seats")
                self.names, self.away = [*map(plain, message.names)], message.away
                self.spectators = [*map(plain, message.spectators)]
            case wire.Rooms():
                self.rooms = [
                    wire.Listing(self._code(room.code), [*map(plain, room.names)], room.spectators)
                    for room in message.rooms
                ]
            case wire.Said():
                number = self.chat[-1].number + 1 if self.chat else 1
                self.chat.append(ChatLine(number, plain(message.name), plain(message.text)))
            case wire.Refused():
                self.refusal = plain(message.reason)
                if message.of_entry:
                    self._wish = None
                    if not self._model.running:
                        self._exit_room()
            case wire.Pong():
                self.stats.round_trip = max(0.0, now - message.time_ms / 1000)
            case wire.Bye() if message.retry:
                self._lose(plain(message.reason), now)
            case wire.Bye():
                self._hang_up()
                self.close(message.reason)

    def _note_playing(self) -> None:
        if self._model.running:
            self.status, self.reason = "playing", ""

    def _welcome(self, message: wire.Welcome) -> None:
        assert self._connection is not None
        self.stats.reconnects += bool(self._token)
        self.stats.transport = self._connection.transport
        self._token, self._welcomed = message.token, True
        if self.room is None:
            self.status, self.reason = "lobby", ""
        elif not message.resumed and self._wish is None:
            self._wish = wire.Join(self.room, self.seat is None)
        if self._wish:
            self._want(self._wish)

    def _exit_room(self) -> None:
        self._model.stop()
        self.room = self.seat = None
        self.names, self.away, self.spectators = [""] * self.game.seats, [], []
        if self._welcomed:
            self.status, self.reason = "lobby", ""

    def _lose(self, reason: str, now: float) -> None:
        if self._welcomed:
            self._give_up_at = now + RECONNECT_TIME
        self._dial_at = now if self._welcomed else now + REDIAL_PAUSE
        self._hang_up()
        if now < self._give_up_at:
            self.status, self.reason = "reconnecting", plain(reason)
        else:
            self.close(reason)

    def _hang_up(self) -> None:
        if self._connection:
            self._connection.close(self._now or 0.0)
        self._connection, self._greeted, self._welcomed, self._leaving = None, False, False, 0
        self._model.stop()

    @staticmethod
    def _code(text: str) -> str:
        try:
            return room_code(text)
        except NetError as error:
            raise WireError(str(error)) from None
