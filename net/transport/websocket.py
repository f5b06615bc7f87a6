"""Messages over one WebSocket, with or without TLS, as bytes in and bytes out."""

import logging
import re
import socket
import ssl
from contextlib import suppress
from http import HTTPMethod, HTTPStatus

from websockets.exceptions import InvalidMessage
from websockets.frames import Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import Protocol, State
from websockets.server import ServerProtocol

from net.protocol.link import TextMessage

PATH = "/play"
READ_BYTES = 4096
SEND_BUFFER = 32 * 1024
"""Bytes that the kernel may queue. Any more would hold seconds of stale packets."""
_REQUEST_LINE = re.compile(rb"(?P<method>[!-~]+) [!-~]+ HTTP/(?P<major>\d)\.\d\r\n")

log = logging.getLogger("backcourt.net.websockets")
log.setLevel(logging.CRITICAL)  # Its errors are already logged, as the reason why a peer left.


def set_options(tcp: socket.socket) -> None:
    tcp.setblocking(False)
    with suppress(OSError):  # Some systems refuse these on a connection that is already reset.
        tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        tcp.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER)


class HttpProtocol(ServerProtocol):
    """A server's end that also answers what is no WebSocket handshake, as RFC 9110 says.

    websockets hangs up in silence on a request that it cannot parse, such as one with a body, and
    leaves methods to its caller. Here only GET and HEAD come out as events.
    """

    _first_line = b""
    _answered = False

    def receive_data(self, data: bytes | bytearray) -> None:
        if not self._first_line.endswith(b"\n"):
            self._first_line += b"".join(data.partition(b"\n")[:2])
        super().receive_data(data)
        if self._answered:
            return
        unparsed = isinstance(self.handshake_exc, InvalidMessage)
        if unparsed or (self.events and not self._first_line.startswith((b"GET ", b"HEAD "))):
            status = _objection(self._first_line)
            response = self.reject(status, f"{status.phrase}.\n")
            if status is HTTPStatus.METHOD_NOT_ALLOWED:
                response.headers["Allow"] = "GET, HEAD"
            self.handshake_exc = self.handshake_exc or InvalidMessage(status.phrase)
            self.events.clear()
            self.send_response(response)

    def send_response(self, response: Response) -> None:
        self._answered = True
        if response.status_code != HTTPStatus.SWITCHING_PROTOCOLS:
            self.eof_sent = False  # websockets may have given up, but has written nothing.
        if self._first_line.startswith(b"HEAD "):
            response.body = b""
        super().send_response(response)


def _objection(request_line: bytes) -> HTTPStatus:
    if not (found := _REQUEST_LINE.fullmatch(request_line)):
        return HTTPStatus.BAD_REQUEST
    if found["major"] != b"1":
        return HTTPStatus.HTTP_VERSION_NOT_SUPPORTED
    if (method := found["method"].decode()) not in HTTPMethod.__members__:
        return HTTPStatus.NOT_IMPLEMENTED
    return HTTPStatus.BAD_REQUEST if method in ("GET", "HEAD") else HTTPStatus.METHOD_NOT_ALLOWED


class WebSocketStream:
    def __init__(
        self, protocol: Protocol, context: ssl.SSLContext | None, server_name: str | None = None
    ) -> None:
        self.protocol = protocol
        self.frames = 0
        """How many have been received."""
        self.pong = b""
        """The data of the last answer to a ping."""
        self._kind: type[bytes] = bytes
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._parts: list[bytes] = []
        self.tls: ssl.SSLObject | None = None
        self.secured = context is None
        """Whether the TLS handshake, if there is one, is over."""
        if context:
            server_side = context.protocol == ssl.PROTOCOL_TLS_SERVER
            self.tls = context.wrap_bio(self._incoming, self._outgoing, server_side, server_name)

    @property
    def open(self) -> bool:
        return self.protocol.state is State.OPEN

    def receive(self, data: bytes) -> list[bytes | Request | Response]:
        """Take bytes from the socket, and return what they complete. Bad TLS raises `OSError`."""
        if self.tls:
            data = self._decrypt(self.tls, data)
        if data:
            self.protocol.receive_data(data)
        complete: list[bytes | Request | Response] = []
        for event in self.protocol.events_received():
            if not isinstance(event, Frame):
                complete.append(event)
                continue
            self.frames += 1
            if event.opcode is Opcode.PONG:
                self.pong = bytes(event.data)
            elif event.opcode in (Opcode.BINARY, Opcode.TEXT, Opcode.CONT):
                if event.opcode is not Opcode.CONT:
                    self._kind = TextMessage if event.opcode is Opcode.TEXT else bytes
                if event.data:
                    self._parts.append(bytes(event.data))
                if event.fin:
                    complete.append(self._kind(b"".join(self._parts)))
                    self._parts.clear()
        return complete

    def send(self, message: bytes) -> None:
        if self.open and type(message) is TextMessage:
            self.protocol.send_text(message)
        elif self.open:
            self.protocol.send_binary(message)

    def output(self) -> bytes:
        """Return the bytes for the socket."""
        if self.tls is None:
            return b"".join(self.protocol.data_to_send())
        if self.secured and (data := b"".join(self.protocol.data_to_send())):
            self.tls.write(data)
        return self._outgoing.read()

    def _decrypt(self, tls: ssl.SSLObject, data: bytes) -> bytes:
        self._incoming.write(data)
        parts = []
        with suppress(ssl.SSLWantReadError, ssl.SSLZeroReturnError):
            if not self.secured:
                tls.do_handshake()
                self.secured = True
            while (self._incoming.pending or tls.pending()) and (part := tls.read(4 * READ_BYTES)):
                parts.append(part)
        return b"".join(parts)
