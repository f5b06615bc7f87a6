"""The whole client but for its sockets and its clock: one face on its four parts."""

from collections import deque
from typing import Literal

from msgspec.structs import replace

from ecs import Game, Input, World
from net.broadcast.client import BroadcastClient
from net.client.chat import Chat, ChatLine
from net.client.connector import Dial
from net.client.lobby import ClientLobby
from net.client.router import DialFor, Router
from net.client.waiting_room import ClientWaitingRoom
from net.errors import NetError, WireError
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.handshake import hello_for
from net.protocol.models import ClientModel, OnTick
from net.protocol.stats import Stats
from net.protocol.text import plain, player_name, room_code
from net.rollback.client import RollbackClient
from net.rollback.desync import DUMPS_KEPT, Desync

Status = Literal["connecting", "lobby", "playing", "reconnecting", "closed"]


class Session:
    """No method waits. A request is sent when it can be, and its answer shows in the attributes."""

    def __init__(
        self,
        game: Game,
        dial: Dial,
        *,
        name: str = "",
        password: str | None = None,
        dial_for: DialFor | None = None,
        votes: bool = False,
    ) -> None:
        self.game = game
        self.name = player_name(name)
        self.status: Status = "connecting"
        self.reason = ""
        """Why the client is reconnecting or closed."""
        self.stats = Stats()
        self.on_tick: OnTick = lambda world, tick, final: None
        """Called after every tick that is played or played again. It must not change the world."""
        self._layout = layout = InputLayout(game)
        self._desyncs: deque[Desync] = deque(maxlen=DUMPS_KEPT)
        self.match_key: tuple[str | None, int] = (None, 0)
        """Changes when `world` comes to hold another room's match, or a waiting room's next."""
        self._now = 0.0
        hello = replace(hello_for(game, self.name, password), votes=votes)
        self._connector = Router(dial, dial_for, hello, self.stats)
        self._lobby = ClientLobby(game.seats, self._connector)
        self._chat = Chat(self._connector)
        self._model: ClientModel = (
            BroadcastClient(game, layout, self.stats, self._played)
            if game.broadcast
            else RollbackClient(game, layout, self.stats, self._played, self._desyncs.append)
        )

    # The match.

    @property
    def world(self) -> World:
        """The predicted world: always the same object, with one match from the first room on."""
        return self._model.world

    @property
    def tick(self) -> int:
        """The match's tick in `world`."""
        return self._model.tick

    @property
    def confirmed_tick(self) -> int:
        """No tick up to this one will be played again."""
        return self._model.confirmed_tick

    @property
    def fraction(self) -> float:
        """How far to draw from the tick before `tick` toward it, from 0 to 1."""
        return self._model.fraction

    def feed(self, controls: Input) -> None:
        """Give this frame's controls, before `poll`. A click acts on exactly one tick."""
        kind = self.game.input
        if type(controls) is not kind or any(array.size != 1 for array in vars(controls).values()):
            raise NetError(f"feed() takes one seat's {kind.__name__}, not {controls!r:.80}")
        controls.check()
        self._model.feed(self._layout.pack(controls))

    # The lobby and chat.

    @property
    def room(self) -> str | None:
        return self._lobby.room

    @property
    def seat(self) -> int | None:
        """None for a spectator."""
        return self._lobby.seat

    @property
    def names(self) -> list[str]:
        """By seat, and empty at a free one."""
        return self._lobby.names

    @property
    def away(self) -> list[int]:
        """The seats that are held for players who have dropped."""
        return self._lobby.away

    @property
    def spectators(self) -> list[str]:
        return self._lobby.spectators

    @property
    def hold_left(self) -> float:
        """Seconds until the first of the held seats is given up."""
        return max(self._lobby.hold_ends_at - self._now, 0.0)

    @property
    def waiting_room(self) -> ClientWaitingRoom | None:
        """None in a room that plays at once."""
        return self._lobby.waiting_room

    @property
    def countdown(self) -> float:
        """Seconds until the waiting room's match starts, or its vote ends."""
        return max(self._lobby.countdown_ends_at - self._now, 0.0)

    @property
    def rooms(self) -> list[wire.Listing] | None:
        """The answer to `list_rooms`. A program may clear it once it has been shown."""
        return self._lobby.rooms

    @rooms.setter
    def rooms(self, rooms: list[wire.Listing] | None) -> None:
        self._lobby.rooms = rooms

    @property
    def asking(self) -> bool:
        """Whether a request for a room is unanswered."""
        return self._lobby.asking

    @property
    def refusal(self) -> str:
        """Why the last request was refused. The next request clears it, and so may a program."""
        return self._lobby.refusal

    @refusal.setter
    def refusal(self, refusal: str) -> None:
        self._lobby.refusal = refusal

    @property
    def chat(self) -> deque[ChatLine]:
        return self._chat.lines

    def quick_match(self, party: int = 1) -> None:
        """Take a seat in a public room that has `party` seats free, or in a new one."""
        self._lobby.request(wire.Quick(min(max(party, 1), self.game.seats)))

    def create_room(self, *, public: bool = False) -> None:
        """Take a seat in a new room. If the client `votes`, that is a waiting room."""
        self._lobby.request(wire.Create(public))

    def join(self, code: str, *, spectate: bool = False) -> None:
        self._lobby.request(wire.Join(room_code(code), spectate))

    def leave(self) -> None:
        """Give up the seat, and go back to the lobby."""
        self._lobby.request(wire.Leave())
        self._exit_room()

    def list_rooms(self) -> None:
        self._lobby.list_rooms()

    def say(self, text: str) -> None:
        self.refusal = ""
        self._chat.say(text)

    # The connection.

    def poll(self, now: float) -> None:
        """Receive, send and simulate. Call it once a frame."""
        if self.status == "closed":
            return
        connector, model, self._now = self._connector, self._model, now
        try:
            for message in connector.receive(now):
                self._handle(message, now)
            if model.running and (connection := connector.connection):
                model.send(connection, now)
            if not (model.running and model.sends_every_tick):
                connector.ping(now)
            connector.flush(now)
        except WireError as error:
            self.close(f"the server broke the protocol: {error}")
        except NetError as error:
            self.close(str(error))
        if model.running:
            model.simulate()

    def close(self, reason: str = "you left") -> None:
        """Give up the seat and disconnect."""
        if self.status != "closed":
            self._connector.quit()
            self._model.stop()
            self.status, self.reason = "closed", plain(reason)

    def _handle(self, message: wire.FromServer, now: float) -> None:
        if self.status == "closed":  # `on_tick` may have closed it, with messages still waiting.
            return
        match message:
            case wire.Confirmed() | wire.State() | wire.Shown():
                self._model.receive(message, now)
                if self._model.running:
                    self.status, self.reason = "playing", ""
                    waiting = self.waiting_room
                    self.match_key = self.room, waiting.status.matches if waiting else 0
            case wire.Welcome():
                self._lobby.welcomed(message)
                if self.room is None:
                    self.status, self.reason = "lobby", ""
            case wire.Entered():
                if self._lobby.entered(message):
                    self._model.enter(message)
            case wire.Refused():
                self._lobby.refused(message)
                if message.of_entry and not self._model.running:
                    self._exit_room()
            case wire.Left() | wire.Roster() | wire.Rooms() | wire.Referral():
                self._lobby.receive(message, now)
            case wire.Said():
                self._chat.receive(message)
            case wire.Bye():
                self._disconnected(message, now)

    def _disconnected(self, bye: wire.Bye, now: float) -> None:
        if bye.retry and self._connector.retry(now):
            self._model.stop()
            self.status, self.reason = "reconnecting", plain(bye.reason)
        else:
            self._connector.hang_up()
            self.close(bye.reason)

    def _exit_room(self) -> None:
        self._model.stop()
        self._lobby.forget_room()
        if self._connector.connection:
            self.status, self.reason = "lobby", ""
        self._connector.return_to_door()

    def _played(self, world: World, tick: int, final: bool) -> None:
        self.on_tick(world, tick, final)
