"""The server's UDP socket, which all its QUIC connections and sealed datagrams share.

QUIC's packets are routed by id. Those that belong to a handshake are costly, so they wait in the
backlog.
"""

import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from qh3._hazmat import pull_quic_header
from qh3.quic import events
from qh3.quic.connection import QuicConnection
from qh3.quic.packet import PACKET_LONG_HEADER, QuicPacketType

from net.backlog import Backlog
from net.counts import Counts
from net.errors import WireError
from net.limits import Limits, TokenBucket, address_group
from net.log import PEER_ERROR, report_peer_error
from net.native.batch import Batch
from net.protocol.link import LINGER, Accept, Receiver
from net.transport.certificate import Certificate
from net.transport.crowding import RefusalLog, next_to_end
from net.transport.datagrams import Reader, socket_address, sources
from net.transport.quic import ID_BYTES, QuicChannel
from net.transport.return_path import ReturnPath

RECEIVE_BUFFER = 4 * 1024 * 1024
READ_AT_ONCE = 512
"""Packets that one call reads, so that a flood cannot delay the next tick."""
HANDSHAKE_BURST = 8
"""A handshake costs about a millisecond, so only so many may start within a moment."""
WAITING_PACKETS = 256
"""The most packets of handshakes that wait in the backlog."""
MIN_INITIAL = 1200
"""Bytes. RFC 9000 has a server discard a smaller datagram with an Initial packet."""
SWEEP_INTERVAL = 1.0
"""Seconds between looks at every link's timer. Most links are idle, as their ticks go sealed."""
SO_MEMINFO = 55
"""A Linux socket option with nine 32-bit counters. The last is of packets lost to a full buffer."""


class QuicListener:
    def __init__(
        self,
        udp: socket.socket,
        certificate: Certificate,
        limits: Limits,
        accept: Accept,
        counts: Counts,
        backlog: Backlog,
        take_sealed: Callable[[Batch, float], object],
    ) -> None:
        self._backlog, self._waiting, self._take_sealed = backlog, 0, take_sealed
        self._reader = Reader([udp.fileno()])
        self.socket, self.limits, self.accept = udp, limits, accept
        self._counts, self._overflowed = counts, 0
        with suppress(OSError):  # Linux caps the size, and other systems refuse it.
            udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER)
        self.configure(certificate)
        self.routes: dict[bytes, QuicLink] = {}
        self.links: set[QuicLink] = set()
        self.unfinished: dict[QuicLink, str] = {}
        """With their address groups, oldest first."""
        self._refusals = RefusalLog(counts)
        self.unflushed: set[QuicLink] = set()
        self.watched: set[QuicLink] = set()
        """Those whose timers may be due before the next sweep."""
        self._sweep_at = float("-inf")

    def configure(self, certificate: Certificate) -> None:
        """Use this certificate, and the limits as they now stand, for new connections."""
        self._configuration = certificate.quic
        self._handshakes = TokenBucket(self.limits.handshake_rate, HANDSHAKE_BURST)

    def on_ready(self, now: float) -> bool:
        """Read some datagrams, and tell whether more may wait. Links answer at the next flush."""
        datagrams = self._reader.datagrams
        self._counts.bytes_in += self._reader.read(READ_AT_ONCE)
        more = len(datagrams) == READ_AT_ONCE
        self._take_sealed(datagrams, now)
        for packet, source in sources(datagrams):
            # A packet with a short header must not overtake the rest of its handshake.
            link = self.routes.get(packet[1 : 1 + ID_BYTES])
            if packet[0] & PACKET_LONG_HEADER or (link and not link.ready):
                self._defer(packet, source, now)
            else:
                self._route(packet, source, now)
        return more

    def _defer(self, packet: bytes, source: Any, now: float) -> None:
        if self._waiting < WAITING_PACKETS:
            self._waiting += 1
            self._backlog.do(partial(self._route_deferred, packet, source), now)
        else:
            self._counts.dropped_datagrams += 1

    def _route_deferred(self, packet: bytes, source: Any, now: float) -> None:
        self._waiting -= 1
        self._route(packet, source, now)

    def _route(self, packet: bytes, source: Any, now: float) -> None:
        link = None
        try:
            if packet[0] & PACKET_LONG_HEADER:
                link = self._route_long(packet, source, now)
            else:
                link = self.routes.get(packet[1 : 1 + ID_BYTES])
            if link:
                link.receive(packet, source, now)
            else:
                self._counts.dropped_datagrams += 1
        except BaseException as error:
            self._contain(error, source[0])
            if link:
                link.abort(PEER_ERROR, now)

    def flush(self, now: float) -> None:
        while self.unflushed:
            link = self.unflushed.pop()
            try:
                link.transmit(now)
            except BaseException as error:
                self._contain(error, link.address)
                link.abort(PEER_ERROR, now)

    def check_timers(self, now: float) -> None:
        """Run the timers of the links that have had nothing to send."""
        if now >= self._sweep_at:
            self._sweep_at = now + SWEEP_INTERVAL
            self.watched = {link for link in self.links if link.wake_at < self._sweep_at}
        self.unflushed.update(link for link in self.watched if now >= link.wake_at)
        if sys.platform == "linux":
            with suppress(OSError):
                figures = self.socket.getsockopt(socket.SOL_SOCKET, SO_MEMINFO, 36)
                overflowed = int.from_bytes(figures[32:], sys.byteorder)
                self._counts.dropped_datagrams += (overflowed - self._overflowed) % 2**32
                self._overflowed = overflowed

    def close(self, now: float) -> None:
        for link in list(self.links):
            self.remove(link, now)
        self.socket.close()

    def send(self, packets: list[tuple[bytes, Any]]) -> None:
        for packet, destination in packets:
            try:
                self._counts.bytes_out += self.socket.sendto(packet, destination)
            except OSError:  # A full buffer or a missing route is a lost packet.
                self._counts.dropped_datagrams += 1

    def remove(self, link: "QuicLink", now: float) -> None:
        """Send a link's last packets, and forget it."""
        try:
            self.send(link.path.route(link.finish(now)))
        except BaseException as error:
            self._contain(error, link.address)
        for each in link.ids:
            self.routes.pop(each, None)
        self.links.discard(link)
        self.unflushed.discard(link)
        self.watched.discard(link)
        self.unfinished.pop(link, None)

    def _contain(self, error: BaseException, address: str) -> None:
        """Keep an error to its own connection. A panic in qh3's Rust is not an `Exception`."""
        if isinstance(error, KeyboardInterrupt | SystemExit):
            raise error
        report_peer_error(self._counts, address, error)

    def _route_long(self, packet: bytes, source: Any, now: float) -> "QuicLink | None":
        try:
            version, kind, _, wanted, *_ = pull_quic_header(packet, 0, ID_BYTES)
        except ValueError:
            return None
        if wanted in self.routes:
            return self.routes[wanted]
        if (
            kind != QuicPacketType.INITIAL
            or len(packet) < MIN_INITIAL
            or version not in self._configuration.supported_versions
            or not self._handshakes.spend(now)
        ):
            return None
        if len(self.unfinished) >= self.limits.handshakes:
            self.remove(ended := next_to_end(self.unfinished), now)
            self._refusals.add("handshakes", ended.address, now)
        quic = QuicConnection(
            configuration=self._configuration, original_destination_connection_id=wanted
        )
        return QuicLink(self, quic, source, now)


class QuicLink(QuicChannel):
    def __init__(
        self, listener: QuicListener, quic: QuicConnection, source: Any, now: float
    ) -> None:
        limits = listener.limits
        super().__init__(quic, limits.message_bytes)
        self.address: str = source[0]
        self.path = ReturnPath(source)
        self._listener = listener
        self._receiver: Receiver | None = None
        self._closed = False
        self._end_at = now + limits.handshake_time
        # Packets need not hold a message, so the receiver's own count would miss some floods.
        self._packets = TokenBucket(2 * limits.message_rate, 2 * limits.message_burst)
        self.ids = {quic.original_destination_connection_id, quic.host_cid}
        listener.routes.update(dict.fromkeys(self.ids, self))
        listener.links.add(self)
        listener.unfinished[self] = address_group(self.address)

    def receive(self, packet: bytes, source: Any, now: float) -> None:
        path, authentic = self.path, self.authentic_packets
        self._listener.watched.add(self)
        if not self.ready and source[0] != self.address:
            return  # A handshake proves one IP address, so all of it must come from there.
        try:
            if not self._packets.spend(now):
                raise WireError("too many packets")
            messages = self.read(packet, path.first, now)
        except WireError as error:
            self._drop(str(error), now, retry=False)
            return
        if self.authentic_packets > authentic:
            path.follow(source, len(packet))
            if path.too_narrow:  # Ending now, with fresh credit, lets the client hear of it.
                self.abort("the address has changed", now)
                return
        if self._receiver is None:
            self._listener.unflushed.add(self)
            # The client opens the stream, so nothing can be said before it has spoken.
            if self._closed or not (self.ready and messages):
                return
            del self._listener.unfinished[self]
            self._end_at = float("inf")
            self._receiver = self._listener.accept(self, now)
        for message in messages:
            self._receiver.received(message, now)

    def send(self, message: bytes) -> None:
        if not (self._closed or self.failure):
            if self.quic.get_send_buffer_size() > self._listener.limits.queue_bytes:
                self.failure = "the peer has stopped reading"
            else:
                super().send(message)
        self._listener.unflushed.add(self)

    def send_latest(self, message: bytes) -> None:
        self._latest.append(message)
        self._listener.unflushed.add(self)

    def move_to(self, address: Any) -> None:
        if address.socket == self._listener.socket.fileno():
            self.path.prove(socket_address(address))

    def close(self) -> None:
        self._closed = True
        self._listener.unflushed.add(self)

    def transmit(self, now: float) -> None:
        self._listener.watched.add(self)
        self._listener.send(self.path.route(self.packets(now)))
        if self.failure or now > self._end_at:
            self.abort(self.failure or "the handshake took too long", now)
        elif self._closed:
            self._end_at = min(self._end_at, now + LINGER)
        self.wake_at = min(self.wake_at, self._end_at)

    def abort(self, reason: str, now: float) -> None:
        """End at once. The client may connect again."""
        self._drop(reason, now, retry=True)
        self._listener.remove(self, now)

    def on_event(self, event: events.QuicEvent) -> None:
        if isinstance(event, events.ConnectionIdIssued):
            self.ids.add(event.connection_id)
            self._listener.routes[event.connection_id] = self
        elif isinstance(event, events.ConnectionIdRetired):
            self.ids.discard(event.connection_id)
            self._listener.routes.pop(event.connection_id, None)
        else:
            super().on_event(event)

    def _drop(self, reason: str, now: float, *, retry: bool) -> None:
        if self._receiver and not self._closed:
            self._receiver.drop(reason, now, retry=retry)
        self._closed = True
