"""The server's TCP socket. It takes WebSockets with and without TLS, by the first byte."""

import re
import selectors
import socket
import ssl
from base64 import urlsafe_b64decode
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from http import HTTPStatus

from websockets.exceptions import PayloadTooBig
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from net.counts import Counts
from net.limits import Limits, TokenBucket, address_group
from net.log import PEER_ERROR, report_peer_error
from net.protocol.link import LINGER, Receiver
from net.transport.certificate import Certificate
from net.transport.crowding import RefusalLog, next_to_end, renumbered, reserve_used
from net.transport.static_files import StaticFile
from net.transport.web_access import WebAccess
from net.transport.websocket import READ_BYTES, HttpProtocol, WebSocketStream, log, set_options

TLS_RECORD = 0x16
ACCEPT_AT_ONCE = 4
REQUEST_BYTES = 32 * 1024
"""The most that a peer may send before its WebSocket opens."""
SUBPROTOCOL = Subprotocol("backcourt")
_QUERY = re.compile(r"backcourt\.query\.([\w-]+)")
"""A subprotocol that holds a query in base64url. Proxies log URLs, and this is the one header that
a page can set."""
SELECT_SOCKETS = 512
"""The most that `select` can watch on Windows, where Python has no other selector."""
_SCHEME_AND_HOST = re.compile(r"^https?://[^/?]*/?", re.IGNORECASE)
"""What a request's target may have before its path (RFC 9112, 3.2.2)."""

Route = Callable[["WebLink", float], Receiver] | StaticFile
"""What a path leads to: a protocol on a WebSocket, or a file."""


class WebListener:
    def __init__(
        self,
        tcp: socket.socket,
        selector: selectors.BaseSelector,
        tls: ssl.SSLContext,
        limits: Limits,
        routes: Mapping[str, Route],
        counts: Counts,
        access: WebAccess,
    ) -> None:
        self.access, self.refusals = access, RefusalLog(counts)
        self.socket, self.selector, self.tls = tcp, selector, tls
        self.limits, self.routes, self.counts = limits, routes, counts
        self.links: set[WebLink] = set()
        self.unfinished: dict[WebLink, str] = {}
        """With their address groups, oldest first."""
        self.unflushed: set[WebLink] = set()
        self._paused = False

    def configure(self, certificate: Certificate) -> None:
        """Use this certificate for new connections."""
        self.tls = certificate.tls

    def on_ready(self, now: float) -> None:
        for _ in range(ACCEPT_AT_ONCE):
            try:
                tcp, source = self.socket.accept()
            except (BlockingIOError, ConnectionError):
                return
            except OSError:  # Out of descriptors. The socket stays readable, so stop polling it.
                self.selector.unregister(self.socket)
                self._paused = True
                return
            if self.unfinished and (
                reserve_used(tcp) or len(self.unfinished) >= self.limits.handshakes
            ):
                (ended := next_to_end(self.unfinished)).end()
                self.refusals.add("handshakes", ended.address, now)
                tcp = renumbered(tcp)
            if reserve_used(tcp) > 0.5 or self._selector_full:
                self.refusals.add("descriptors", source[0], now)
                tcp.close()
                continue
            try:
                WebLink(self, tcp, source[0], now)
            except Exception as error:
                report_peer_error(self.counts, source[0], error)
                tcp.close()

    def flush(self, now: float) -> None:
        while self.unflushed:
            self.unflushed.pop().transmit(now)

    def check_timers(self, now: float) -> None:
        self.unflushed.update(link for link in self.links if link.queue or now > link.end_at)
        if self._paused and not self._selector_full:
            self.selector.register(self.socket, selectors.EVENT_READ, self)
            self._paused = False

    def close(self, now: float) -> None:
        for link in list(self.links):
            link.end()
        self.socket.close()

    @property
    def _selector_full(self) -> bool:
        limited = isinstance(self.selector, selectors.SelectSelector)
        return limited and len(self.selector.get_map()) >= SELECT_SOCKETS


class WebLink:
    def __init__(self, listener: WebListener, tcp: socket.socket, address: str, now: float) -> None:
        limits = listener.limits
        self.address = address
        self.query = ""
        """What followed the `?` in the request's path, and what its subprotocols add."""
        self.origin = ""
        """The site of the page that has opened the link, if a page has."""
        self.queue = bytearray()
        self.end_at = now + limits.handshake_time
        self._listener, self._socket = listener, tcp
        self._protocol = HttpProtocol(
            max_size=limits.message_bytes, logger=log, select_subprotocol=_select_subprotocol
        )
        self._stream: WebSocketStream | None = None
        self._receiver: Receiver | None = None
        self._frames = TokenBucket(2 * limits.message_rate, 2 * limits.message_burst)
        self._unopened_bytes = self._queue_allowance = 0
        self._closed = False
        self._reading = True
        set_options(tcp)
        listener.selector.register(tcp, selectors.EVENT_READ, self)
        listener.links.add(self)
        listener.unfinished[self] = address_group(address)

    def on_ready(self, now: float) -> None:
        try:
            data = self._socket.recv(READ_BYTES)
            self._listener.counts.bytes_in += len(data)
            if not data:
                self._abort("the connection was closed", now)
            elif self._closed:
                self._stop_reading()  # It may be a flood, and the link is ending anyway.
            else:
                self._receive(data, now)
        except BlockingIOError:
            pass
        except OSError as error:
            self._abort(f"the connection failed: {error}", now)
        except Exception as error:
            self._contain(error, now)

    def send(self, message: bytes) -> None:
        if self._stream:
            self._stream.send(message)
            self._listener.unflushed.add(self)

    def send_latest(self, message: bytes) -> None:
        if not self.queue:
            self.send(message)

    def ping(self, data: bytes) -> None:
        """Ask the peer to echo `data` into `pong`, which it does once it has read this far."""
        if self._protocol.state is State.OPEN and not self.queue:
            self._protocol.send_ping(data)
            self._listener.unflushed.add(self)

    @property
    def pong(self) -> bytes:
        return self._stream.pong if self._stream else b""

    def set_ack_timeout(self, seconds: float) -> None:
        """Have Linux fail the link if TCP hears nothing for so long. Others use their own time."""
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            with suppress(OSError):
                milliseconds = int(min(seconds * 1000, 2**31 - 1))
                self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, milliseconds)

    def lift_limits(self, size: int) -> None:
        """For a peer that is no player: allow messages and a queue of this size, at any rate."""
        self._protocol.max_message_size = self._queue_allowance = size
        self._frames = TokenBucket(size, size)

    def close(self) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.send_close(1000)
        self._closed = True
        self._listener.unflushed.add(self)

    def transmit(self, now: float) -> None:
        try:
            if self._stream:
                self.queue += self._stream.output()
            if self.queue:
                sent = self._socket.send(self.queue)
                self._listener.counts.bytes_out += sent
                del self.queue[:sent]
        except BlockingIOError:
            pass
        except OSError as error:
            self._abort(f"the connection failed: {error}", now)
            return
        except Exception as error:
            self._contain(error, now)
            return
        if len(self.queue) > self._listener.limits.queue_bytes + self._queue_allowance:
            self._abort("the peer has stopped reading", now)
        elif now > self.end_at:
            self.end()
        elif self._closed and not self.queue:
            self.end_at = min(self.end_at, now + LINGER)
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_WR)
        elif self._closed:
            self.end_at = min(self.end_at, now + self._listener.limits.silence)

    def end(self) -> None:
        self._closed = True
        self._stop_reading()
        self._socket.close()
        self._listener.links.discard(self)
        self._listener.unflushed.discard(self)
        self._listener.unfinished.pop(self, None)

    def _receive(self, data: bytes, now: float) -> None:
        if self._stream is None:
            self._stream = WebSocketStream(
                self._protocol, self._listener.tls if data[0] == TLS_RECORD else None
            )
        if self._receiver is None:
            self._unopened_bytes += len(data)
            if self._unopened_bytes > REQUEST_BYTES:
                self.end()
                return
        before = self._stream.frames
        for arrival in self._stream.receive(data):
            if isinstance(arrival, Request):
                self._answer(arrival, now)
            elif isinstance(arrival, bytes) and self._receiver:
                self._receiver.received(arrival, now)
        # Frames need not hold a message, so the receiver's own count would miss some floods.
        if not all(self._frames.spend(now) for _ in range(self._stream.frames - before)):
            self._drop("too many frames", now, retry=False)
        elif error := self._protocol.parser_exc or self._protocol.handshake_exc:
            too_big = f"a message is over {self._listener.limits.message_bytes} bytes"
            self._drop(
                too_big if isinstance(error, PayloadTooBig) else str(error), now, retry=False
            )
        elif self._protocol.close_rcvd:
            self._drop("the connection was closed", now, retry=True)
        if self._receiver is None or self._protocol.writes:
            self._listener.unflushed.add(self)

    def _answer(self, request: Request, now: float) -> None:
        path, _, self.query = _SCHEME_AND_HOST.sub("/", request.path).partition("?")
        route, protocol = self._listener.routes.get(path), self._protocol
        if callable(route) and (protocol.state is not State.CONNECTING or protocol.eof_sent):
            return  # Rubbish came with the request, and has already ended the connection.
        if route is None:
            protocol.send_response(protocol.reject(HTTPStatus.NOT_FOUND, "Not found.\n"))
        elif isinstance(route, StaticFile):
            protocol.send_response(route.response())
        else:
            protocol.send_response(self._upgrade(request, now))
        if callable(route) and self._stream and self._stream.open:
            del self._listener.unfinished[self]
            self.end_at = float("inf")
            self._receiver = route(self, now)
        else:
            self.close()

    def _upgrade(self, request: Request, now: float) -> Response:
        listener, protocol = self._listener, self._protocol
        peer, local = self.address, self._socket.getsockname()[:2]
        self.address = listener.access.client_address(peer, request.headers)
        self.origin = next(iter(request.headers.get_all("Origin")), "").lower()
        if (origin := listener.access.refused_origin(request.headers, peer, local)) is not None:
            listener.refusals.add("origin", self.address, now, origin=origin[:100])
            return protocol.reject(HTTPStatus.FORBIDDEN, "This site's pages may not connect.\n")
        if reserve_used(self._socket):
            listener.refusals.add("descriptors", self.address, now)
            return protocol.reject(HTTPStatus.SERVICE_UNAVAILABLE, "The server is full.\n")
        if found := _QUERY.search(",".join(request.headers.get_all("Sec-WebSocket-Protocol"))):
            with suppress(ValueError):
                self.query += "&" + urlsafe_b64decode(found[1] + "==").decode()
        return protocol.accept(request)

    def _drop(self, reason: str, now: float, *, retry: bool) -> None:
        if self._receiver and not self._closed:
            self._receiver.drop(reason, now, retry=retry)
        self.close()

    def _abort(self, reason: str, now: float) -> None:
        self._drop(reason, now, retry=True)
        self.end()

    def _contain(self, error: Exception, now: float) -> None:
        """Keep an error to this connection. Its protocol may be in any state, so write no more."""
        report_peer_error(self._listener.counts, self.address, error)
        self._stream = None
        if self._receiver and not self._closed:
            self._receiver.drop(PEER_ERROR, now, retry=True)
        self.end()

    def _stop_reading(self) -> None:
        if self._reading:
            self._reading = False
            self._listener.selector.unregister(self._socket)


def _select_subprotocol(_: ServerProtocol, offered: Sequence[Subprotocol]) -> Subprotocol | None:
    """A browser that offers any must be answered with one. Other clients need offer none."""
    return SUBPROTOCOL if SUBPROTOCOL in offered else None
