"""A light client's WebSocket: its way to a seat, and the news of why it has lost one."""

from net.errors import NetError
from net.loadtest.target import Target
from net.protocol import wire
from net.protocol.handshake import CONNECT_TIMEOUT


class LightClient:
    """With a `leader` it joins that client's room, and otherwise it creates one."""

    def __init__(
        self, hello: wire.Hello, target: Target, leader: "LightClient | None", now: float
    ) -> None:
        self.sockets = target.sockets()
        self.stream = self.sockets.dial([wire.encode(hello)], now)
        self.failure: str | None = None
        """Why the client has stopped. It never connects again."""
        self.room: str | None = None
        self.welcomed = self.playing = False
        self._leader, self._asked_for_room, self._dialled_at = leader, False, now

    def receive(self, now: float) -> list[wire.FromServer]:
        """Read what has come, and ask for a room once that can be done."""
        try:
            messages = [wire.decode(wire.FROM_SERVER, each) for each in self.stream.receive(now)]
        except NetError as error:
            self.failure = str(error)
            return []
        for message in messages:
            match message:
                case wire.Welcome():
                    self.welcomed = True
                case wire.State() | wire.Shown():
                    self.playing = True
                case wire.Entered():
                    self.room = message.code
                case wire.Bye() | wire.Refused():
                    self.failure = self.failure or message.reason
        late = not self.welcomed and now > self._dialled_at + CONNECT_TIMEOUT
        self.failure = self.failure or (
            "the server does not answer" if late else self.stream.failure
        )
        if self.welcomed and not (self._asked_for_room or self.failure):
            self._ask_for_room()
        return messages

    def quit(self, now: float) -> None:
        self.stream.send(wire.encode(wire.Quit()))
        self.stream.close(now)
        self.sockets.close()

    def _ask_for_room(self) -> None:
        leader = self._leader
        if leader and not leader.room:
            self.failure = leader.failure
            return
        self._asked_for_room = True
        request = wire.Join(leader.room) if leader and leader.room else wire.Create()
        self.stream.send(wire.encode(request))
