"""The server's side of one rollback client's connection. Nothing that arrives here is trusted."""

from typing import TYPE_CHECKING

from net.broadcast.feed import Feed
from net.errors import NetError, WireError
from net.limits import TokenBucket
from net.protocol import wire
from net.protocol.link import Link
from net.protocol.text import chat_line, plain, player_name, room_code
from net.rollback.server import Relay
from net.server.rooms import Guest, Room
from net.server.simulation import Simulation

if TYPE_CHECKING:
    from net.server.core import ServerCore

ROOMS_LISTED = 100


class BinaryPeer:
    def __init__(self, core: "ServerCore", link: Link, now: float) -> None:
        self._core, self._lobby, self._limits = core, core.lobby, core.limits
        self.link = link
        self._guest: Guest | None = None
        self._relay: Relay | Feed | None = None
        limits = core.limits
        self._messages = TokenBucket(limits.message_rate, limits.message_burst)
        self._requests = TokenBucket(limits.request_rate, limits.request_burst)
        self._chat = TokenBucket(limits.chat_rate, limits.chat_burst)
        self._open = True
        self.heard_at = now

    def received(self, message: bytes, now: float) -> None:
        if not self._open:
            return
        self.heard_at = now
        try:
            if len(message) > self._limits.message_bytes:
                raise WireError(f"a message is over {self._limits.message_bytes} bytes")
            if not self._messages.spend(now):
                raise WireError(f"more than {self._limits.message_rate:g} messages a second")
            guest, relay = self._guest, self._relay
            if guest is None or relay is None:
                self._greet(message, now)
                return
            decoded = wire.decode(wire.FROM_CLIENT, message)
            if type(decoded) is not wire.Inputs or type(relay) is not Relay:
                self._handle(decoded, guest, relay, now)
            elif guest.room:
                relay.take(decoded, guest.room, now)
        except NetError as error:
            self.drop(str(error), now)

    def drop(self, reason: str, now: float, *, retry: bool = False) -> None:
        if self._open:
            self._open = False
            self._send(wire.Bye(reason[:400], retry))
            self.link.close()
            self._core.forget(self, reason)
            if self._guest:
                self._lobby.lose(self._guest, self, now)

    def entered(self, room: Room, now: float) -> None:
        assert self._guest is not None
        assert self._relay is not None
        self._send(wire.Entered(room.code, self._guest.seat, self._guest.occupant))
        self._relay.start(room, now)

    def roster_changed(self, room: Room) -> None:
        away = [seat for seat, guest in enumerate(room.seats) if guest and not guest.peer]
        self._send(wire.Roster(room.names, away, [guest.name for guest in room.spectators]))

    def heard(self, name: str, text: str) -> None:
        self._send(wire.Said(name, text))

    def notified(self, text: str) -> None:
        self.heard("Server", text)

    def ticked(self, room: Room, now: float) -> None:
        assert self._relay is not None
        self._relay.send(room, now)

    def _send(self, message: wire.FromServer) -> None:
        self.link.send(wire.encode(message))

    def _greet(self, data: bytes, now: float) -> None:
        protocol = wire.decode(wire.GREETING, data).protocol
        if protocol != wire.PROTOCOL:
            raise NetError(
                f"the server speaks protocol version {wire.PROTOCOL}, and the client {protocol}"
            )
        hello = wire.decode(wire.FROM_CLIENT, data)
        assert isinstance(hello, wire.Hello)
        self._lobby.check_password(hello.password)
        simulation, name = self._simulation(hello), player_name(hello.name)
        guest = self._lobby.admit(self, simulation, name, now, hello.token, hello.attempt)
        link, self._guest = self.link, guest
        self._relay = (
            Feed(link, guest) if simulation.game.broadcast else Relay(link, guest, self._limits)
        )
        self._send(wire.Welcome(guest.token, guest.room is not None))
        self._lobby.resume(guest, now)

    def _simulation(self, hello: wire.Hello) -> Simulation:
        simulation = self._lobby.simulations.get(hello.game)
        if simulation is None:
            served = ", ".join(self._lobby.simulations)
            raise NetError(f"the server has no game {plain(hello.game)[:40]!r}; it has: {served}")
        name, rules = simulation.game.name, simulation.game.rules_version
        if hello.rules != rules:
            raise NetError(
                f"the server has rules version {rules} of {name}, and the client {hello.rules}"
            )
        if hello.layout != simulation.layout.hash:
            raise NetError(
                f"both sides have rules version {rules} of {name}, but its controls, seats or "
                "tick rate differ"
            )
        return simulation

    def _handle(
        self, message: wire.FromClient, guest: Guest, relay: Relay | Feed, now: float
    ) -> None:
        match message:
            case wire.Heal() if isinstance(relay, Relay):
                self._core.counts.desyncs += not relay.wants_healing
                relay.wants_healing = True
            case wire.Move() if isinstance(relay, Feed):
                relay.take(message)
            case wire.Inputs() | wire.Heal() | wire.Move():
                raise WireError(
                    f"{guest.simulation.game.name} has no use for {type(message).__name__}"
                )
            case wire.Ping():
                self.link.send_latest(wire.encode(wire.Pong(message.time_ms)))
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
                    self._send(wire.Refused(str(error), isinstance(message, wire.Entry)))

    def _grant(
        self, request: wire.Entry | wire.ListRooms | wire.Say, guest: Guest, now: float
    ) -> None:
        allowance = self._chat if isinstance(request, wire.Say) else self._requests
        if not allowance.spend(now):
            raise NetError("too much at once; wait a moment")
        match request:
            case wire.Say():
                if text := chat_line(request.text):
                    self._lobby.say(guest, text)
            case wire.Quick():
                self._lobby.quick_match(guest, now, request.party)
            case wire.Create():
                self._lobby.create(guest, now)
            case wire.Join():
                self._lobby.join(guest, room_code(request.code), request.spectate, now)
            case wire.ListRooms():
                public = [room for room in guest.simulation.rooms if not room.private]
                public.sort(key=lambda room: not room.free_seats)
                listed = [
                    wire.Listing(room.code, room.names, len(room.spectators))
                    for room in public[:ROOMS_LISTED]
                ]
                self._send(wire.Rooms(listed))
