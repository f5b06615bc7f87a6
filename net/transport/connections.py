"""A client's connection to one IP address, by either transport. Neither ever blocks."""

import errno
import os
import socket
import ssl
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple

from qh3.quic.connection import QuicConnection
from websockets.client import ClientProtocol
from websockets.uri import WebSocketURI

from net.protocol.wire import SERVER_MESSAGE_BYTES, Keys
from net.sealed.client import SealedClient
from net.transport.certificate import fingerprint_of
from net.transport.impairment import DelayLine, Impairment
from net.transport.quic import PACKET_BYTES, QuicChannel, configuration
from net.transport.websocket import PATH, READ_BYTES, WebSocketStream, log, set_options

READ_AT_ONCE = 1024
KEEP_ALIVE = 10.0
"""Seconds between a client's pings on a QUIC connection, which would end after 30 idle ones."""
_CONNECTING = (errno.ENOTCONN, errno.EINPROGRESS, errno.EWOULDBLOCK)


class Endpoint(NamedTuple):
    """One IP address and port, as `getaddrinfo` gives them."""

    family: int
    sockaddr: Any
    name: str | None = None
    """The host name that led to it. A proxy that serves several sites chooses by that."""


class QuicClient(QuicChannel):
    transport = "quic"

    def __init__(self, endpoint: Endpoint, impairment: Impairment, now: float) -> None:
        settings = configuration(is_client=True, window=SERVER_MESSAGE_BYTES)
        settings.verify_mode = ssl.CERT_NONE  # The dialer compares the fingerprint instead.
        settings.server_name = endpoint.name
        super().__init__(QuicConnection(configuration=settings), SERVER_MESSAGE_BYTES)
        self.answered = False
        """Whether any packet has come back."""
        self.endpoint = endpoint
        self._up, self._down = (DelayLine(impairment, Random(), ordered=False) for _ in range(2))
        self._socket = socket.socket(endpoint.family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._urgent = self._reads = True
        self._sealed: SealedClient | None = None
        self._keep_alive_at = now + KEEP_ALIVE
        try:
            self._socket.connect(endpoint.sockaddr)
        except OSError as error:
            self.failure = error.strerror
        self.quic.connect(endpoint.sockaddr, now)

    @property
    def fingerprint(self) -> str:
        certificate = self.quic.get_peercert()
        return fingerprint_of(certificate.public_bytes()) if certificate else ""

    @property
    def chain(self) -> list[bytes]:
        """The server's certificate and then its issuers, in DER."""
        sent = [self.quic.get_peercert(), *self.quic.get_issuercerts()]
        return [each.public_bytes() for each in sent if each]

    def receive(self, now: float) -> list[bytes]:
        for _ in range(READ_AT_ONCE if self._reads else 0):
            try:
                self._down.put(self._socket.recv(PACKET_BYTES), now)
            except BlockingIOError:
                break
            except OSError as error:
                self._socket_error(error)
        packets = self._down.take(now)
        messages: list[bytes] = []
        latest: list[bytes] = []
        if self._sealed and packets:
            latest, packets = self._sealed.unseal(packets, now)
        for packet in packets:
            self.answered = True
            messages += self.read(packet, self.endpoint.sockaddr, now)
        return messages + latest

    def seal(self, keys: Keys) -> None:
        """Only the first keys count: the same ones again would start their counter again."""
        self._sealed = self._sealed or SealedClient(keys)

    def lend_socket(self) -> int:
        """Return the socket to a caller who reads it from now on, and passes on QUIC's packets."""
        self._reads = False
        return self._socket.fileno()

    def pass_on(self, packet: bytes, now: float) -> None:
        self._down.put(packet, now)

    @property
    def flush_due(self) -> float:
        """When `flush` next has work, if nothing is sent or received before."""
        return min(self.wake_at, self._keep_alive_at)

    def send(self, message: bytes) -> None:
        super().send(message)
        self._urgent = True

    def flush(self, now: float) -> None:
        if sealed := self._sealed:
            for packet in sealed.seal(self._latest, now):
                self._up.put(packet, now)
        if now >= self._keep_alive_at:
            self._keep_alive_at, self._urgent = now + KEEP_ALIVE, True
            self.ping()
        if self._urgent or self._latest or not self.ready or now >= self.wake_at:
            self._urgent = False
            for packet, _ in self.packets(now):
                self._up.put(packet, now)
        self._transmit(self._up.take(now))

    def close(self, now: float) -> None:
        self._transmit(self._up.take(float("inf")) + [packet for packet, _ in self.finish(now)])
        self._socket.close()

    def _transmit(self, packets: list[bytes]) -> None:
        for packet in packets:
            try:
                self._socket.send(packet)
            except OSError as error:
                self._socket_error(error)

    def _socket_error(self, error: OSError) -> None:
        """An error ends a handshake. Later it counts as a lost packet, as a network may recover."""
        if not self.ready and not isinstance(error, BlockingIOError):
            self.failure = error.strerror


class WebSocketClient:
    transport = "websocket"

    def __init__(self, endpoint: Endpoint, impairment: Impairment) -> None:
        self.endpoint = endpoint
        self.ready = False
        self.failure: str | None = None
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE  # The dialer compares the fingerprint instead.
        host = endpoint.name or endpoint.sockaddr[0].partition("%")[0]
        uri = WebSocketURI(True, host, endpoint.sockaddr[1], PATH, "")
        protocol = ClientProtocol(uri, max_size=SERVER_MESSAGE_BYTES, logger=log)
        protocol.send_request(protocol.connect())
        self._stream = WebSocketStream(protocol, context, endpoint.name)
        self._stream.receive(b"")
        self._up, self._down = (DelayLine(impairment, Random(), ordered=True) for _ in range(2))
        self._queue = bytearray()
        self._ended = False
        self._socket = socket.socket(endpoint.family, socket.SOCK_STREAM)
        set_options(self._socket)
        if (code := self._socket.connect_ex(endpoint.sockaddr)) not in (0, *_CONNECTING):
            self.failure = os.strerror(code)

    @property
    def fingerprint(self) -> str:
        der = self._stream.tls.getpeercert(binary_form=True) if self._stream.tls else None
        return fingerprint_of(der) if der else ""

    @property
    def chain(self) -> list[bytes]:
        tls: Any = self._stream.tls  # `get_unverified_chain` is public only from Python 3.13.
        sent = tls._sslobj.get_unverified_chain() or []
        return [ssl.PEM_cert_to_DER_cert(each.public_bytes()) for each in sent]

    def receive(self, now: float) -> list[bytes]:
        self._read(now)
        messages = []
        for data in self._down.take(now):
            if not data:
                self.failure = self.failure or "the connection was closed"
                break
            try:
                messages += [each for each in self._stream.receive(data) if isinstance(each, bytes)]
            except OSError as error:
                self.failure = f"TLS failed: {error.strerror}"
                break
        self.ready |= self._stream.open or bool(messages)
        if error_ := self._stream.protocol.handshake_exc or self._stream.protocol.parser_exc:
            self.failure = f"WebSocket failed: {error_!s:.100}"
        return messages

    def send(self, message: bytes) -> None:
        self._stream.send(message)

    def send_latest(self, message: bytes) -> None:
        if not self._queue:
            self._stream.send(message)

    def seal(self, keys: Keys) -> None:
        """This connection is for where UDP does not get through."""

    def flush(self, now: float) -> None:
        self._transmit(now, now)

    def close(self, now: float) -> None:
        if self._stream.open:
            self._stream.protocol.send_close(1000)
        self._transmit(now, float("inf"))
        self._read(now)  # Closing with unread bytes would reset, and lose what was just sent.
        self._socket.close()

    def _read(self, now: float) -> None:
        for _ in range(0 if self._ended else READ_AT_ONCE):
            try:
                data = self._socket.recv(READ_BYTES)
            except OSError as error:
                if error.errno in _CONNECTING:
                    return
                data = b""
                if not self.ready:
                    self.failure = error.strerror
            self._down.put(data, now)
            if not data:
                self._ended = True
                return

    def _transmit(self, now: float, until: float) -> None:
        with suppress(ssl.SSLError):  # `receive` has already set `failure` for it.
            if data := self._stream.output():
                self._up.put(data, now)
        self._queue += b"".join(self._up.take(until))
        try:
            if self._queue:
                del self._queue[: self._socket.send(self._queue)]
        except OSError as error:
            if error.errno not in _CONNECTING and not self.ready:
                self.failure = self.failure or error.strerror
