"""A light client's way to a seat, and whatever else of its traffic goes by QUIC."""

from net.errors import NetError
from net.loadtest.target import Target
from net.protocol import wire
from net.protocol.handshake import Handshake


class LightClient:
    """With a `leader` it joins that client's room, and otherwise it creates one."""

    def __init__(
        self, hello: wire.Hello, target: Target, leader: "LightClient | None", now: float
    ) -> None:
        self.connection = target.dial(now)
        self.handshake = Handshake(self.connection, hello, now)
        self.failure: str | None = None
        """Why it has stopped. It never connects again."""
        self.room: str | None = None
        self.playing = False
        self._leader, self._asked_for_room = leader, False

    def receive(self, now: float) -> list[wire.FromServer]:
        """Read what has come, and ask for a room once that can be done."""
        try:
            messages = list(self.handshake.receive(now))
        except NetError as error:
            self.failure = str(error)
            return []
        for message in messages:
            match message:
                case wire.State() | wire.Shown():
                    self.playing = True
                case wire.Entered():
                    self.room = message.code
                case wire.Bye() | wire.Refused():
                    self.failure = self.failure or message.reason
        if self.handshake.welcomed and not (self._asked_for_room or self.failure):
            self._ask_for_room()
        return messages

    def quit(self, now: float) -> None:
        if not self.failure:
            self.handshake.quit()
        self.connection.close(now)

    def _ask_for_room(self) -> None:
        leader = self._leader
        if leader and not leader.room:
            self.failure = leader.failure
            return
        self._asked_for_room = True
        request = wire.Join(leader.room) if leader and leader.room else wire.Create()
        self.connection.send(wire.encode(request))
