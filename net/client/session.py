"""A client's session with one server: the greeting, sealed datagrams, and dialling again.

While datagrams flow, a lost WebSocket is replaced unseen: the session *resumes*, and both ends send
again what the other missed. Otherwise the session is lost, and the next reclaims the seat by token.
"""

from collections import deque
from collections.abc import Iterator
from math import inf

from msgspec.structs import replace

from net.errors import WireError
from net.native.batch import Batch
from net.protocol import wire
from net.protocol.handshake import CONNECT_TIMEOUT, SILENCE_TIMEOUT
from net.protocol.resend import ResendLog
from net.protocol.sockets import Stream, Transport
from net.protocol.stats import Stats
from net.sealed.sessions import PATIENCE, PROBE, Sessions

RECONNECT_TIME = 30.0
"""Seconds for which a client that was once welcomed goes on dialling."""
REDIAL_PAUSE = 0.5
PING_INTERVAL = PROBE_INTERVAL = 0.25
ADDRESS_CHECK_INTERVAL = 0.2
"""Seconds of silence between looks at whether this machine's address has changed."""
LOCAL_STALL = 1.0
"""Seconds between two polls beyond which the gap is the client's stall, and times nothing out."""
QUEUED_REQUESTS = 100
SILENT = "the server does not answer"


class Session:
    """A `Channel`. It gives up if its first dial fails, unless it is `patient`.

    `request` goes with the first greeting, and so costs no round trip of its own.
    """

    def __init__(
        self,
        transport: Transport,
        hello: wire.Hello,
        stats: Stats,
        *,
        patient: bool = False,
        request: wire.FromClient | None = None,
    ) -> None:
        self.transport, self.stats = transport, stats
        self.token = ""
        """What proves to the server that a new connection is this player's."""
        self.live = False
        """Whether the server has welcomed the client, and the session is not lost."""
        self.keys: wire.Keys | None = None
        self.hello, self._request, self._patient = hello, request, patient
        self._stream: Stream | None = None
        self._attached = False
        """Whether the server has welcomed the client on `_stream`."""
        self._sealed, self._datagrams, self._log = Sessions(is_server=False), Batch(), ResendLog()
        self._queued: deque[wire.FromClient] = deque(maxlen=QUEUED_REQUESTS)
        self._attempts, self._failure, self._sealing = 0, SILENT, False
        self._now = self._give_up_at = self._dial_at = self._dialled_at = self._heard_at = -inf
        self._pinged_at = self._probed_at = self._checked_at = -inf

    def receive(self, now: float) -> Iterator[wire.FromServer]:
        """Dial if need be, and yield what has arrived. A lost session yields `Bye` with `retry`."""
        self._discount_stall(now)
        if self._stream is None and now >= self._dial_at:
            self._dial(now)
        for data in self._arrivals(now):
            self._log.note_received(data)
            message = wire.decode(wire.FROM_SERVER, data)
            if type(message) is wire.Pong:
                self.stats.round_trip = max(0.0, now - message.time_ms / 1000)
            elif type(message) is not wire.Welcome or self._welcomed(message, now):
                yield message
            if type(message) in (wire.Bye, wire.Switch) or self._dial_at == inf:
                return
        if self._is_lost(now):
            yield wire.Bye(self._failure, retry=True)
        elif self.live:
            self.stats.transport = "udp" if self._sealing else "websocket"

    def send(self, message: bytes) -> None:
        """Send reliably and in order, for as long as the session lives."""
        self._log.note_sent(message)
        if self._stream and self._attached:
            self._stream.send(message)

    def send_latest(self, message: bytes) -> None:
        if self._sealing:
            self._sealed.outgoing.add(0, message)
        elif self._stream and self._attached and not self._stream.congested:
            self._stream.send(message)

    def send_first(self, request: wire.FromClient | None) -> bool:
        """Choose what goes with the first greeting, and tell whether that was still to be sent."""
        self._request = self._request if self._attempts else request
        return not self._attempts

    def queue(self, message: wire.FromClient) -> None:
        """Send with the first `flush` at which the session is live."""
        self._queued.append(message)

    def ping(self, now: float) -> None:
        """Keep the session alive, and measure the round trip."""
        if self.live and now - self._pinged_at > PING_INTERVAL:
            self._pinged_at = now
            self.send_latest(wire.encode(wire.Ping(round(now * 1000))))

    def flush(self, now: float) -> None:
        while self._queued and self.live:
            self.send(wire.encode(self._queued.popleft()))
        if self.keys:
            if not self._sealing and now >= self._probed_at + PROBE_INTERVAL:
                self._probed_at = now
                self._sealed.outgoing.add(0, PROBE)
            self._sealed.seal(self._datagrams)
            self.transport.send_datagrams([packet for _, packet in self._datagrams.take()], now)
        if self._stream:
            self._stream.flush(now)

    def retry(self, now: float) -> bool:
        """Give up a lost session, and tell whether there is time left to dial for another."""
        self._hang_up(now)
        if self.live:
            self._dial_at, self._give_up_at = now, now + RECONNECT_TIME
        self.live, self.keys, self._sealing = False, None, False
        return now < self._give_up_at

    def quit(self) -> None:
        """Give up the seat and the sockets. `Quit` goes both ways, as nothing will be resent."""
        if self.live:
            self.send(wire.encode(wire.Quit()))
            if self._sealing:
                self.send_latest(wire.encode(wire.Quit()))
                self.flush(self._now)
        self._hang_up(self._now)
        self.transport.close()
        self.live, self.keys, self._sealing, self._dial_at = False, None, False, inf

    def _dial(self, now: float) -> None:
        if self._patient and not self._attempts:
            self._give_up_at = now + RECONNECT_TIME
        self._attempts += 1
        resume = wire.Resume(self.keys.session, self._log.received) if self.keys else None
        hello = replace(self.hello, token=self.token, attempt=self._attempts, resume=resume)
        first = [hello, *filter(None, [self._request])]
        self._stream = self.transport.dial([*map(wire.encode, first)], now)
        self._dialled_at = now

    def _hang_up(self, now: float) -> None:
        if self._stream:
            self._stream.close(now)
            self._dial_at = now if self._attached else now + REDIAL_PAUSE
        self._stream, self._attached = None, False

    def _arrivals(self, now: float) -> Iterator[bytes]:
        """Datagrams are unsealed last, as the stream may bring the keys of a new session."""
        if stream := self._stream:
            yield from stream.receive(now)
            self._heard_at = max(self._heard_at, stream.heard_at)
        packets, sealed = self.transport.receive_datagrams(now), self._sealed
        if not self.keys:
            return
        for packet in packets:
            self._datagrams.add(0, packet)
        sealed.unseal(self._datagrams, now)
        # The server seals only in answer, so one datagram from it vouches for both directions.
        heard_at = sealed.c.rows[0].heard_at
        self._sealing, self._heard_at = now < heard_at + PATIENCE, max(self._heard_at, heard_at)
        for _, control in sealed.controls.take():
            if control != PROBE:  # A challenge: a router may have given the client a new address.
                sealed.outgoing.add(0, control)
                if stream:
                    stream.check()
        yield from (message for _, message in sealed.messages.take())

    def _welcomed(self, welcome: wire.Welcome, now: float) -> bool:
        """Tell whether a new session has begun. Otherwise the old one has resumed."""
        if self._attached or self._stream is None:
            raise WireError("a second welcome")
        self.stats.reconnects += bool(self.token)
        self.token, self._attached, self._heard_at = welcome.token, True, now
        if welcome.received is None:
            self.live, self.keys, self._sealing = True, welcome.keys, False
            self._sealed, self._log = Sessions(is_server=False), ResendLog(2 * QUEUED_REQUESTS)
            if self._request:
                self._log.note_sent(wire.encode(self._request))
            if self.keys:
                self._sealed.open(self.keys)
        elif self.live and (missed := self._log.after(welcome.received)) is not None:
            for message in missed:
                self._stream.send(message)
        else:
            self._attached, self._failure = False, "too much was lost with the connection"
            self.keys, self._sealing = None, False
        self._request = None
        self.transport.settle(self.keys.port if self.keys else None)
        return welcome.received is None

    def _is_lost(self, now: float) -> bool:
        """Hang up a WebSocket that has failed. The session outlives it while datagrams flow."""
        stream = self._stream
        failure = stream and stream.failure
        if stream and not self._attached and now > self._dialled_at + CONNECT_TIMEOUT:
            failure = failure or SILENT
        moved = False
        if now > max(self._heard_at, self._checked_at) + ADDRESS_CHECK_INTERVAL:
            self._checked_at, moved = now, self.transport.follow_address()
        if failure or moved:
            self._failure = failure or "this machine's address has changed"
            self._hang_up(now)
            self._dial_at = now if moved else self._dial_at
            if not self.live:
                return bool(failure) or stream is not None
        if self._attached and now > self._heard_at + SILENCE_TIMEOUT:
            self._failure = SILENT
            return True
        return self.live and not (self._attached or self._sealing)

    def _discount_stall(self, now: float) -> None:
        if self._attempts and (gap := now - self._now) > LOCAL_STALL:
            self._give_up_at += gap
            self._dialled_at += gap
            self._heard_at += gap
        self._now = now
