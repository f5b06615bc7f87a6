"""Messages over one WebSocket, with or without TLS, as bytes in and bytes out. Both ends use it."""

import logging
import socket
import ssl
from contextlib import suppress

from websockets.frames import Frame, Opcode
from websockets.protocol import Protocol, State
from websockets.typing import Subprotocol

from net.protocol.sockets import TextMessage

PATH = "/play"
EARLY = Subprotocol("backcourt.early")
"""A client that offers `EARLY` adds its first messages, each as `backcourt.early.` and base64url.
The server chooses `EARLY` to say that it has taken them."""
READ_BYTES = 4096
SEND_BUFFER = 32 * 1024
"""Unsent bytes that the kernel may queue. Any more would hold seconds of stale ticks."""
SLICE = 32 * 1024
"""The most bytes that are encrypted at once, so that a large message delays nothing else."""

log = logging.getLogger("backcourt.net.websockets")
log.setLevel(logging.CRITICAL)  # websockets' errors are logged as the reason why a peer left.


def set_options(tcp: socket.socket) -> None:
    tcp.setblocking(False)
    with suppress(OSError):  # Some systems refuse options on a connection that is already reset.
        tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if hasattr(socket, "TCP_NOTSENT_LOWAT"):  # Unlike SO_SNDBUF, it does not slow a long path.
            tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, SEND_BUFFER)
        else:
            tcp.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER)


class WebSocket:
    def __init__(
        self, protocol: Protocol, context: ssl.SSLContext | None, server_name: str | None = None
    ) -> None:
        self.protocol = protocol
        self.frames = 0
        """How many frames have been received."""
        self.pong = b""
        """The data of the last answer to a ping."""
        self.queue = bytearray()
        """Frames or HTTP that wait for `output`, not yet encrypted."""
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

    def decrypt(self, data: bytes) -> bytes:
        """Take bytes from the socket, and return their plain text. Bad TLS raises `OSError`."""
        if (tls := self.tls) is None:
            return data
        self._incoming.write(data)
        parts = []
        with suppress(ssl.SSLWantReadError, ssl.SSLZeroReturnError):
            if not self.secured:
                tls.do_handshake()
                self.secured = True
            while (self._incoming.pending or tls.pending()) and (part := tls.read(4 * READ_BYTES)):
                parts.append(part)
        return b"".join(parts)

    def parse(self, plain: bytes) -> list[bytes]:
        """Take plain text, and return the messages that it completes."""
        if plain:
            self.protocol.receive_data(plain)
        messages = []
        for frame in self.protocol.events_received():
            if not isinstance(frame, Frame):
                continue
            self.frames += 1
            if frame.opcode is Opcode.PONG:
                self.pong = bytes(frame.data)
            elif frame.opcode in (Opcode.BINARY, Opcode.TEXT, Opcode.CONT):
                if frame.opcode is not Opcode.CONT:
                    self._kind = TextMessage if frame.opcode is Opcode.TEXT else bytes
                if frame.data:
                    self._parts.append(bytes(frame.data))
                if frame.fin:
                    messages.append(self._kind(b"".join(self._parts)))
                    self._parts.clear()
        self._collect()
        return messages

    def send(self, message: bytes) -> None:
        if self.open:
            protocol = self.protocol
            (protocol.send_text if type(message) is TextMessage else protocol.send_binary)(message)
            self._collect()

    def ping(self, data: bytes) -> None:
        if self.open:
            self.protocol.send_ping(data)
            self._collect()

    def close(self) -> None:
        if self.open:
            self.protocol.send_close(1000)
            self._collect()

    def _collect(self) -> None:
        for data in self.protocol.data_to_send():
            self.queue += data

    def output(self) -> bytes:
        """Return the next bytes for the socket."""
        data = bytes(self.queue[:SLICE]) if self.secured else b""
        del self.queue[: len(data)]
        if self.tls is None:
            return data
        if data:
            self.tls.write(data)
        return self._outgoing.read()
