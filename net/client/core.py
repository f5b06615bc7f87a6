"""The whole client but for its sockets and its clock: the lobby, the chat and the match."""

from collections import deque
from collections.abc import Iterable
from typing import Literal, Self

from msgspec.structs import replace

from ecs import EcsError, Game, Input, Order, World
from net.broadcast.client import BroadcastClient
from net.client.lobby_state import LobbyState, checked_code
from net.client.router import Router, TransportTo
from net.errors import NetError, WireError
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.handshake import hello_for, room_password
from net.protocol.models import ClientModel, OnTick
from net.protocol.orders import OrderCodec, OutgoingOrders
from net.protocol.stats import Stats
from net.protocol.text import chat_line, plain, player_name, room_code
from net.rollback.client import RollbackClient
from net.rollback.desync import DUMPS_KEPT, Desync

LEFT = "you left"
"""The `reason` of a client that its own program has closed."""
Status = Literal["connecting", "lobby", "playing", "reconnecting", "closed"]


class ClientCore(LobbyState):
    """No method waits. A request is sent when it can be, and its answer shows in the attributes."""

    def __init__(
        self,
        game: Game,
        transport_to: TransportTo,
        *,
        name: str = "",
        password: str | None = None,
        votes: bool = False,
        key: bytes = b"",
        games: Iterable[Game] = (),
    ) -> None:
        self.games = {game.name: game} | {e.name: e for e in games if e.name != game.name}
        """The games that the client can play, by name. `game` changes to a room's own."""
        if len(self.games) > wire.MOST_GAMES:
            raise NetError(f"a client takes at most {wire.MOST_GAMES} games")
        self.name = player_name(name)
        self.status: Status = "connecting"
        self.reason = ""
        """Why the client is reconnecting or closed."""
        self.stats = Stats()
        self.on_tick: OnTick = lambda world, tick, final: None
        """Called after every tick that is played or played again. It must not change the world."""
        self._desyncs: deque[Desync] = deque(maxlen=DUMPS_KEPT)
        self.match_key: tuple[str | None, int, str] = (None, 0, "")
        """Changes when `world` comes to hold another room's match, or a waiting room's next."""
        self._password, self._votes, self._key = password, votes, key
        self._router = Router(transport_to, self._take_game(game), self.stats)
        super().__init__()
        self._tokens: dict[str, str] = {}
        """By room, the token that the client last had there. A new session has another."""
        self._is_partner = False
        """Whether another client polls this one, and leads it from room to room."""
        self.partners: list[Self] = []
        """The clients of other players at this machine, which this one polls and closes."""
        self.refusal = ""
        """Why the last request was refused. The next request clears it, and so may a program."""
        self.obstacle: wire.Obstacle | None = None
        """If the last request for a place met a full room or a password: which, and the room."""
        self._request: wire.RoomRequest | wire.Leave | None = None
        """The last request for a place, until the server has granted or refused a room."""
        self._wanted: wire.RoomRequest | None = None
        """What the player asked for, while `_request` may first try for a dropped seat."""
        self._room_password = b""
        self._unanswered_leaves = 0

    def _take_game(self, game: Game) -> wire.Hello:
        """Make all that depends on the game, and return the greeting for it."""
        self.game, self._layout = game, InputLayout(game)
        self._orders, self._order_codec = OutgoingOrders(), OrderCodec(game)
        self.bringing: Order | None = None
        """The order that `bring` was last given."""
        parts = game, self._layout, self.stats, self._played, self._orders
        self._model: ClientModel = (
            BroadcastClient(*parts)
            if game.broadcast
            else RollbackClient(*parts, self._desyncs.append)
        )
        hello = hello_for(game, self.name, self._password)
        return replace(hello, votes=self._votes, key=self._key, games=[*self.games])

    # The match.

    @property
    def world(self) -> World:
        """The predicted world: one object for as long as `game` stays, with one match in it."""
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
        return self._model.timeline.fraction

    def feed(self, controls: Input) -> None:
        """Give this frame's controls, before `poll`. A click acts on exactly one tick."""
        kind = self.game.input
        if type(controls) is not kind or any(array.size != 1 for array in vars(controls).values()):
            raise NetError(f"feed() takes one seat's {kind.__name__}, not {controls!r:.80}")
        controls.check()
        self._model.feed(self._layout.pack(controls))

    def send(self, order: Order) -> None:
        """Send an order for the player's seat. One that is sent outside a room waits for a seat."""
        if self.status == "closed" or (self.room and self.seat is None):
            raise NetError("only a player can send an order, while the client is open")
        self._orders.add(self._encoded(order))

    @property
    def unplayed_orders(self) -> list[Order]:
        """The orders that were sent, and that the server is not yet known to have played."""
        return [*map(self._order_codec.decode, self._orders.unplayed)]

    def bring(self, order: Order | None) -> None:
        """Choose the order that is played first in each match or seat, from the next on."""
        self._router.hello.brought = b"" if order is None else self._encoded(order)
        self.bringing = order
        self._send_brought()

    def _send_brought(self) -> None:
        """Send at once, and not by the queue, so that a later request for a room finds it there."""
        if self._router.session.live and self.game.orders:
            self._router.session.send(wire.encode(wire.Bring(self._router.hello.brought)))

    def _encoded(self, order: Order) -> bytes:
        try:
            return self._order_codec.encode(order)
        except EcsError as error:
            raise NetError(str(error)) from None

    # The lobby and chat.

    @property
    def asking(self) -> bool:
        """Whether a request for a room is unanswered."""
        return isinstance(self._wanted or self._request, wire.RoomRequest)

    def quick_match(self, party: int = 1) -> None:
        """Take a seat in a public room that has `party` seats free, or in a new one."""
        self._seek(wire.Quick(min(max(party, 1), self.game.seats)))

    def create_room(self, *, public: bool = False) -> None:
        """Take a seat in a new room. If the client `votes`, that is a waiting room."""
        self._seek(wire.Create(public))

    def join(
        self, code: str, *, spectate: bool = False, wait: bool = False, password: str | None = None
    ) -> None:
        """Enter a room. If it is full, a player who will `wait` goes to its bench.

        A `password` is kept for later requests, in place of the one that the client was made with.
        """
        code = room_code(code)
        self._room_password = room_password(password) or self._room_password
        self._seek(self._join_request(code, spectate, wait))

    def _join_request(self, code: str, spectate: bool, wait: bool) -> wire.Join:
        earlier = self._tokens.get(code, "")
        return wire.Join(code, spectate, wait, self._room_password, earlier=earlier)

    def leave(self) -> None:
        """Give up the seat, and go back to the lobby."""
        self._wanted = None
        self._ask(wire.Leave())
        self._exit_room()

    def rename(self, name: str) -> None:
        self.name = self._router.hello.name = player_name(name)
        self._router.session.queue(wire.Rename(self.name))

    def _add_partner(self, partner: Self) -> None:
        """Bring another client of this machine into the room, and have it poll with this one."""
        partner._is_partner = True
        self.partners.append(partner)
        self._summon(partner)

    def _summon(self, partner: Self) -> None:
        assert self.room is not None
        partner._seek(wire.Join(self.room, wait=True, beside=self._router.session.token))

    def list_rooms(self) -> None:
        self.refusal, self.rooms = "", None
        self._router.list_rooms()

    def say(self, text: str) -> None:
        self.refusal = ""
        self._router.session.queue(wire.Say(chat_line(text)))

    # The connection.

    def poll(self, now: float) -> None:
        """Receive, send and simulate. Call it once a frame."""
        if self.status == "closed":
            return
        for partner in self.partners:
            partner.poll(now)
            if partner.status == "lobby" and not (partner.asking or partner.room):
                partner.close(partner.refusal or LEFT)
            if partner.status == "closed" and partner.reason != LEFT:
                self.refusal = f"{partner.name}: {partner.reason}"
        self.partners = [partner for partner in self.partners if partner.status != "closed"]
        router, self._now = self._router, now
        try:
            for message in router.receive(now):
                self._handle(message, now)
            model = self._model
            if model.running:
                model.send(router.session, now)
            if not (model.running and model.sends_every_tick):
                router.session.ping(now)
            router.session.flush(now)
            router.flush_errands(now)
        except WireError as error:
            self.close(f"the server broke the protocol: {error}")
        except NetError as error:
            self.close(str(error))
        if self._model.running:
            self._model.simulate([each._model for each in self.partners if each.room == self.room])

    def close(self, reason: str = LEFT) -> None:
        """Give up the seat and disconnect."""
        if self.status != "closed":
            self._close_partners()
            self._router.quit()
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
                    matches = self.waiting_room.status.matches if self.waiting_room else 0
                    self.match_key = self.room, matches, self.game.name
            case wire.Played():
                self._orders.receive(message)
            case wire.Welcome():
                self._welcomed(message)
            case wire.Entered() if not self._unanswered_leaves:
                self._entered(message, now)
            case wire.Refused():
                self._refused(message)
            case wire.Switch():
                self._switch(message, now)
            case wire.Left():
                self._unanswered_leaves = max(0, self._unanswered_leaves - 1)
            case wire.Roster() if self.room:
                self._take_roster(message, now)
            case wire.Referral() if self.room and not (self._request or self._is_partner):
                self._ask(wire.Join(checked_code(message.code), spectate=self.seat is None))
            case wire.Rooms():
                self._take_rooms(message)
            case wire.Said():
                self._take_line(message)
            case wire.Bye() if self._router.session.retry(now) and message.retry:
                self._model.stop()
                self.status, self.reason = "reconnecting", plain(message.reason)
            case wire.Bye():
                self.close(message.reason)

    def _seek(self, wanted: wire.RoomRequest) -> None:
        self._wanted, self._request = wanted, None
        if request := self._first_request(wanted):
            self._ask(request)

    def _first_request(self, wanted: wire.RoomRequest) -> wire.RoomRequest | None:
        """Return what to try for a place; or None, to be asked again once the server is known."""
        return wanted

    def _refused(self, refused: wire.Refused) -> None:
        if refused.of_entry and self._wanted and self._request is not self._wanted:
            self._seek(self._wanted)
            return
        self.refusal = plain(refused.reason)
        if refused.of_entry:
            obstacle, self._request, self._wanted = refused.obstacle, None, None
            self.obstacle = obstacle and replace(obstacle, room=checked_code(obstacle.room))
            if not self._model.running:
                self._exit_room()

    def _switch(self, switch: wire.Switch, now: float) -> None:
        """The next session repeats any request for a place."""
        if switch.game not in self.games:
            raise WireError(f"the client has no game {plain(switch.game)[:40]!r}")
        self._model.stop()
        self._router.switch(self._take_game(self.games[switch.game]), now, held=switch.held)
        if switch.held:
            self._forget_roster()
            self.status, self.reason = "reconnecting", f"the room now plays {switch.game}"
        else:
            self._close_partners()
            self._forget_room()
            self.status, self.reason = "connecting", ""

    def _ask(self, request: wire.RoomRequest | wire.Leave) -> None:
        """Ask for a place. If the session is lost before the answer, the next one asks again."""
        self.refusal, self.obstacle, self._request = "", None, request
        if self._router.request(request) and isinstance(request, wire.Leave):
            self._unanswered_leaves += 1

    def _welcomed(self, welcome: wire.Welcome) -> None:
        """In a new session, repeat an unanswered request, or ask for a lost room again."""
        self._model.stop()
        self._unanswered_leaves = 0
        self._send_brought()  # It may have changed since the greeting left.
        if self._request:
            self._ask(self._request)
        elif self._wanted:
            self._seek(self._wanted)
        elif self.room and not welcome.in_room:
            waits = bool(self.me and self.me.bench)
            watches = self.seat is None and not waits
            self._ask(self._join_request(self.room, watches, waits))
        if self.room is None:
            self.status, self.reason = "lobby", ""

    def _entered(self, entered: wire.Entered, now: float) -> None:
        if (entered.seat or 0) >= self.game.seats:
            raise WireError(f"there is no seat {entered.seat}")
        left, self.room, self.seat = self.room, checked_code(entered.code), entered.seat
        self._tokens[self.room] = self._router.session.token
        if self.room != left:
            self.waiting_room = None
            if self._wanted:
                self._close_partners()
            for partner in self.partners:  # The move is the server's, which has merged two rooms.
                if partner.room != self.room:
                    self._summon(partner)
        self._request = self._wanted = None
        self._orders.sit(entered.sitting)
        self._model.enter(entered, now)

    def _exit_room(self) -> None:
        self._model.stop()
        self._orders.sit(None)
        self._close_partners()
        self._forget_room()
        if self._router.session.live:
            self.status, self.reason = "lobby", ""
        self._router.return_to_door()

    def _close_partners(self) -> None:
        while self.partners:
            self.partners.pop().close()

    def _played(self, world: World, tick: int, final: bool) -> None:
        self.on_tick(world, tick, final)
