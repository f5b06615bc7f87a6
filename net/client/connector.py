"""Keeps a client connected: when a connection is lost, it dials again and reclaims the seat."""

from collections import deque
from collections.abc import Callable, Iterator
from math import inf

from msgspec.structs import replace

from net.protocol import wire
from net.protocol.handshake import Handshake
from net.protocol.link import Connection
from net.protocol.stats import Stats

Dial = Callable[[float], Connection]

RECONNECT_TIME = 30.0
"""Seconds for which a client that was once welcomed goes on dialling."""
REDIAL_PAUSE = 0.5
PING_INTERVAL = 0.25
LOCAL_STALL = 1.0
"""Seconds. A longer gap between two polls is the client's own, and counts toward no timeout."""
QUEUED_REQUESTS = 100


class Connector:
    """It gives up if its first connection fails, unless it is `patient`.

    `request` goes right behind the first greeting, and so costs no round trip of its own.
    """

    def __init__(
        self,
        dial: Dial,
        hello: wire.Hello,
        stats: Stats,
        *,
        patient: bool = False,
        request: wire.FromClient | None = None,
    ) -> None:
        self._request = request
        self.dial = dial
        self.token = ""
        """What proves to the server that a new connection is this player's."""
        self._hello, self._stats = hello, stats
        self._handshake: Handshake | None = None
        self._attempts, self._patient = 0, patient
        self._queued: deque[wire.FromClient] = deque(maxlen=QUEUED_REQUESTS)
        self._polled_at: float | None = None
        self._give_up_at = self._dial_at = self._pinged_at = -inf

    @property
    def connection(self) -> Connection | None:
        """None unless the server has welcomed the client on it."""
        handshake = self._handshake
        return handshake.connection if handshake and handshake.welcomed else None

    def receive(self, now: float) -> Iterator[wire.FromServer]:
        """Dial if need be, and yield what has arrived. Answer a `Bye` with `hang_up` or `retry`."""
        self._discount_stall(now)
        if self._patient and not self._attempts:
            self._give_up_at = now + RECONNECT_TIME
        if self._handshake is None and now >= self._dial_at:
            self._attempts += 1
            hello = replace(self._hello, token=self.token, attempt=self._attempts)
            self._handshake = Handshake(self.dial(now), hello, now)
        if handshake := self._handshake:
            for message in handshake.receive(now):
                if type(message) is wire.Welcome:
                    self._stats.reconnects += bool(self.token)
                    self._stats.transport = handshake.connection.transport
                    self.token = message.token
                    if message.keys:
                        handshake.connection.seal(message.keys)
                elif type(message) is wire.Pong:
                    self._stats.round_trip = max(0.0, now - message.time_ms / 1000)
                yield message
            if self._request and handshake is self._handshake and handshake.connection.ready:
                handshake.connection.send(wire.encode(self._request))
                self._request = None

    def report_to(self, stats: Stats) -> None:
        """Keep other figures up to date from now on."""
        stats.transport, self._stats = self._stats.transport, stats

    def send(self, message: wire.FromClient) -> bool:
        """Send at once if the client is connected, and tell whether it is."""
        if connection := self.connection:
            connection.send(wire.encode(message))
        return connection is not None

    def queue(self, message: wire.FromClient) -> None:
        """Send with the first `flush` at which the client is connected."""
        self._queued.append(message)

    def ping(self, now: float) -> None:
        """Keep the connection alive, and measure the round trip."""
        if (connection := self.connection) and now - self._pinged_at > PING_INTERVAL:
            self._pinged_at = now
            connection.send_latest(wire.encode(wire.Ping(round(now * 1000))))

    def flush(self, now: float) -> None:
        while self._queued and self.send(self._queued[0]):
            self._queued.popleft()
        if self._handshake:
            self._handshake.connection.flush(now)

    def retry(self, now: float) -> bool:
        """Give up a lost connection, and tell whether there is time left to dial again."""
        if self.connection:
            self._dial_at, self._give_up_at = now, now + RECONNECT_TIME
        else:
            self._dial_at = now + REDIAL_PAUSE
        self.hang_up()
        return now < self._give_up_at

    def quit(self) -> None:
        """Give up the seat, and hang up."""
        if self._handshake:
            self._handshake.quit()
        self.hang_up()

    def hang_up(self) -> None:
        if self._handshake:
            self._handshake.connection.close(self._polled_at or 0.0)
            self._handshake = None

    def _discount_stall(self, now: float) -> None:
        if self._polled_at is not None and (gap := now - self._polled_at) > LOCAL_STALL:
            self._give_up_at += gap
            if self._handshake:
                self._handshake.deadline += gap
        self._polled_at = now
