"""The server's TCP socket. It takes WebSockets with and without TLS, by the first byte.

A handshake costs about a millisecond, so each of its steps waits in the backlog.
"""

import re
import selectors
import socket
import ssl
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from http import HTTPStatus
from math import inf

from websockets.frames import CloseCode
from websockets.http11 import Request, Response
from websockets.protocol import Protocol, Side, State
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from net.backlog import Backlog
from net.counts import Counts
from net.limits import Limits, TokenBucket, address_group
from net.log import PEER_ERROR, report_peer_error
from net.protocol.sockets import Receiver
from net.transport.crowding import RefusalLog, next_to_end, renumbered, reserve_used
from net.transport.http_request import HEAD_END, offered, read_request
from net.transport.static_files import StaticFile
from net.transport.web_access import WebAccess
from net.transport.websocket import EARLY, READ_BYTES, SLICE, WebSocket, log, set_options

SUBPROTOCOL = Subprotocol("backcourt")
TLS_RECORD = 0x16
ACCEPT_AT_ONCE = 4
REQUEST_BYTES = 32 * 1024
"""The most that a peer may send before its WebSocket opens."""
LINGER = 1.0
"""Seconds that a closed connection is kept, so that its last messages can arrive."""
SELECT_SOCKETS = 500
"""The most connections on Windows, where Python has only `select`, which watches 512 sockets."""
_SCHEME_AND_HOST = re.compile(r"^https?://[^/?]*/?", re.IGNORECASE)
"""What a request's target may have before its path (RFC 9112, 3.2.2)."""

Route = Callable[["WebConnection", float], Receiver] | StaticFile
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
        backlog: Backlog,
    ) -> None:
        self.access, self.refusals, self.backlog = access, RefusalLog(counts), backlog
        self.socket, self.selector, self.tls = tcp, selector, tls
        self.limits, self.routes, self.counts = limits, routes, counts
        self.connections: set[WebConnection] = set()
        self.unfinished: dict[WebConnection, str] = {}
        """The connections whose WebSocket is not open, oldest first, with their address groups."""
        self.unflushed: set[WebConnection] = set()
        self.deadlines: dict[WebConnection, float] = {}
        """When each connection that is unfinished or closed is to be ended."""
        self.handshakes: Counter[str] = Counter()
        """The TLS handshakes that each address group has started in this second."""
        self.throttled: list[WebConnection] = []
        """The connections whose address has had its handshakes, until the next second."""
        self._paused, self._next_second = False, -inf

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
                WebConnection(self, tcp, source[0], now)
            except Exception as error:
                report_peer_error(self.counts, source[0], error)
                tcp.close()

    def flush(self, now: float) -> None:
        while self.unflushed:
            self.unflushed.pop().transmit(now)

    def check_timers(self, now: float) -> None:
        for connection in [each for each, deadline in self.deadlines.items() if now > deadline]:
            connection.end()
        if now >= self._next_second:
            self._next_second = now + 1
            self.handshakes.clear()
            while self.throttled:
                self.backlog.add(self.throttled.pop(0).shake_hands)
        if self._paused and not self._selector_full:
            self.selector.register(self.socket, selectors.EVENT_READ, self)
            self._paused = False

    @property
    def lingering(self) -> bool:
        return len(self.deadlines) > len(self.unfinished)

    def close(self) -> None:
        for connection in list(self.connections):
            connection.end()
        self.socket.close()

    @property
    def _selector_full(self) -> bool:
        limited = isinstance(self.selector, selectors.SelectSelector)
        return limited and len(self.connections) >= SELECT_SOCKETS


class WebConnection:
    """A `Connection`. Whatever goes wrong in it ends it alone."""

    def __init__(self, listener: WebListener, tcp: socket.socket, address: str, now: float) -> None:
        limits = listener.limits
        self.address, self.datagram_port = address, 0
        self.receiver: Receiver | None = None
        self.query = ""
        """What followed the `?` in the request's path, and what its subprotocols add."""
        self.origin = ""
        """The site of the page that has opened the connection, if a page has."""
        self._listener, self._socket = listener, tcp
        self._web: WebSocket | None = None
        self._head, self._unsent = b"", bytearray()
        self._frames = TokenBucket(2 * limits.message_rate, 2 * limits.message_burst)
        self._unopened_bytes = self._events = 0
        self._largest = 0
        """The size of the largest message in the queue. `queue_bytes` is allowed beside it."""
        self._closed, self._reading = False, True
        set_options(tcp)
        self._watch()
        listener.connections.add(self)
        listener.unfinished[self] = address_group(address)
        listener.deadlines[self] = now + limits.handshake_time

    @property
    def congested(self) -> bool:
        return bool(self._unsent) or (self._web is not None and len(self._web.queue) > SLICE)

    @property
    def pong(self) -> bytes:
        return self._web.pong if self._web else b""

    def on_ready(self, now: float) -> None:
        if self._events & selectors.EVENT_WRITE:
            self._listener.unflushed.add(self)
        if self.receiver or self._closed:
            self._read(now)
        elif self._reading:
            self._reading = False
            self._watch()
            self._listener.backlog.do(self.shake_hands, now)

    def shake_hands(self, now: float) -> None:
        """A job of the backlog: take what has come of the handshake, and answer it."""
        listener = self._listener
        if (group := listener.unfinished.get(self)) is None:
            return
        if self._web is None and listener.handshakes[group] >= listener.limits.handshake_rate:
            listener.throttled.append(self)
            return
        self._reading = True
        listener.unflushed.add(self)
        self._read(now)

    def send(self, message: bytes) -> None:
        if self._web:
            self._web.send(message)
            self._largest = max(self._largest, len(message))
            self._listener.unflushed.add(self)

    def ping(self, data: bytes) -> None:
        """Ask the peer to echo `data` into `pong`, which it does once it has read this far."""
        if self._web and not self.congested:
            self._web.ping(data)
            self._listener.unflushed.add(self)

    def lift_limits(self, size: int) -> None:
        """For a peer that is no player, between its messages: allow this size, at any rate."""
        assert self._web is not None
        self._web.protocol = Protocol(Side.SERVER, state=State.OPEN, max_size=size, logger=log)
        self._frames = TokenBucket(size, size)

    def close(self) -> None:
        if self._web:
            self._web.close()
        self._closed = True
        if self in self._listener.connections:
            self._listener.unflushed.add(self)

    def transmit(self, now: float) -> None:
        listener, web, unsent = self._listener, self._web, self._unsent
        try:
            if web and not unsent:
                unsent += web.output()
            with suppress(BlockingIOError):
                sent = self._socket.send(unsent) if unsent else 0
                listener.counts.bytes_out += sent
                del unsent[:sent]
        except Exception as error:
            if self.receiver and isinstance(error, ConnectionError):
                self._read(now)  # The peer may have said goodbye before it hung up.
            self._fail(error, now)
            return
        waiting = len(unsent) + (len(web.queue) if web else 0)
        if waiting > listener.limits.queue_bytes + self._largest:
            self._drop("the peer has stopped reading", now, retry=True)
            self.end()
            return
        if self._closed:
            deadline = now + (listener.limits.silence if waiting else LINGER)
            listener.deadlines[self] = min(listener.deadlines.get(self, inf), deadline)
        if not waiting:
            self._largest = 0
            if self._closed:
                with suppress(OSError):
                    self._socket.shutdown(socket.SHUT_WR)
        self._watch(writing=waiting > 0)

    def end(self) -> None:
        listener, self._closed, self._reading = self._listener, True, False
        self._watch()
        self._socket.close()
        self._web = None
        listener.connections.discard(self)
        listener.unflushed.discard(self)
        listener.unfinished.pop(self, None)
        listener.deadlines.pop(self, None)

    def _read(self, now: float) -> None:
        if not self._reading:
            return
        try:
            data = self._socket.recv(READ_BYTES)
            self._listener.counts.bytes_in += len(data)
            if not data:
                self._lose("the connection was closed", now)
                self.end()
            elif self._closed:  # Wait for the peer's own close, unless it is flooding.
                self._reading = self._frames.spend(now)
                self._listener.unflushed.add(self)
            elif self._web and self.receiver:
                self._receive(self._web, self._web.decrypt(data), now)
            else:
                self._open(data, now)
        except BlockingIOError:
            pass
        except Exception as error:
            self._fail(error, now)

    def _open(self, data: bytes, now: float) -> None:
        """Take part of the TLS handshake or of the request."""
        listener = self._listener
        if (web := self._web) is None:
            protocol = ServerProtocol(
                max_size=listener.limits.message_bytes, logger=log, select_subprotocol=_choose
            )
            web = self._web = WebSocket(protocol, listener.tls if data[0] == TLS_RECORD else None)
            listener.handshakes[listener.unfinished[self]] += web.tls is not None
        self._unopened_bytes += len(data)
        self._head += web.decrypt(data)
        if self._unopened_bytes > REQUEST_BYTES:
            self.end()
        elif found := HEAD_END.search(self._head):
            head, rest, self._head = self._head[: found.end()], self._head[found.end() :], b""
            assert isinstance(web.protocol, ServerProtocol)
            request = read_request(web.protocol, head)
            response = self._answer(request, now) if isinstance(request, Request) else request
            if response is None:
                self._receive(web, rest, now)
            else:
                response.body = b"" if head.startswith(b"HEAD ") else response.body
                web.queue += response.serialize()
                self._largest = len(web.queue)
                self.close()

    def _answer(self, request: Request, now: float) -> Response | None:
        """Open the WebSocket, or else return the answer that ends the connection."""
        listener, web, peer = self._listener, self._web, self.address
        assert web is not None
        protocol = web.protocol
        assert isinstance(protocol, ServerProtocol)
        path, _, self.query = _SCHEME_AND_HOST.sub("/", request.path).partition("?")
        if (route := listener.routes.get(path)) is None:
            return protocol.reject(HTTPStatus.NOT_FOUND, "Not found.\n")
        if isinstance(route, StaticFile):
            return route.response()
        headers, local = request.headers, self._socket.getsockname()[:2]
        self.address = listener.access.client_address(peer, headers)
        self.origin = next(iter(headers.get_all("Origin")), "").lower()
        if (origin := listener.access.refused_origin(headers, peer, local)) is not None:
            listener.refusals.add("origin", self.address, now, origin=origin[:100])
            return protocol.reject(HTTPStatus.FORBIDDEN, "This site's pages may not connect.\n")
        if reserve_used(self._socket):
            listener.refusals.add("descriptors", self.address, now)
            return protocol.reject(HTTPStatus.SERVICE_UNAVAILABLE, "The server is full.\n")
        if (response := protocol.accept(request)).status_code != HTTPStatus.SWITCHING_PROTOCOLS:
            return response
        protocol.send_response(response)
        for query in offered(request, "backcourt.query"):
            self.query += "&" + query.decode(errors="ignore")
        if web.tls is None or "X-Forwarded-For" in headers:
            self.datagram_port = local[1]
        if hasattr(socket, "TCP_USER_TIMEOUT"):  # Linux then fails a peer that takes no bytes.
            milliseconds = int(min(listener.limits.silence * 1000, 2**31 - 1))
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, milliseconds)
        del listener.unfinished[self], listener.deadlines[self]
        self.receiver = route(self, now)
        self._deliver(offered(request, EARLY), now)
        return None

    def _receive(self, web: WebSocket, plain: bytes, now: float) -> None:
        before = web.frames
        self._deliver(web.parse(plain), now)
        if web.queue:
            self._listener.unflushed.add(self)
        # Frames need not hold a message, so the receiver's own count would miss some floods.
        if not all(self._frames.spend(now) for _ in range(web.frames - before)):
            self._drop("too many frames", now)
        elif not (web.open or self._closed):
            web.protocol.receive_eof()  # Only a protocol that has ended tells why.
            closing = web.protocol.close_exc
            if closing.rcvd or not closing.sent:
                self._lose("the connection was closed", now)
            elif closing.sent.code == CloseCode.MESSAGE_TOO_BIG:
                self._drop(f"a message is over {self._listener.limits.message_bytes} bytes", now)
            else:
                self._drop(closing.sent.reason, now)

    def _deliver(self, messages: list[bytes], now: float) -> None:
        for message in messages:
            if self.receiver and not self._closed:
                self.receiver.received(message, now)

    def _drop(self, reason: str, now: float, *, retry: bool = False) -> None:
        if self.receiver and not self._closed:
            self.receiver.drop(reason, now, retry=retry)
        self.close()

    def _lose(self, reason: str, now: float) -> None:
        if self.receiver and not self._closed:
            self.receiver.disconnected(reason, now)
        self.close()

    def _fail(self, error: Exception, now: float) -> None:
        self._web = None  # The WebSocket may be in any state, so nothing more is written.
        if isinstance(error, OSError):
            self._lose(f"the connection failed: {error}", now)
        else:
            report_peer_error(self._listener.counts, self.address, error)
            self._lose(PEER_ERROR, now)
        self.end()

    def _watch(self, *, writing: bool = False) -> None:
        events = selectors.EVENT_READ * self._reading | selectors.EVENT_WRITE * writing
        if events != self._events:
            if self._events:
                self._listener.selector.unregister(self._socket)
            if events:
                self._listener.selector.register(self._socket, events, self)
            self._events = events


def _choose(_: ServerProtocol, offers: Sequence[Subprotocol]) -> Subprotocol | None:
    """A browser that offers any subprotocol must be answered with one. Others need offer none."""
    return next((each for each in (SUBPROTOCOL, EARLY) if each in offers), None)
