"""A client's WebSocket, from looking up the server's name to the last byte. It never blocks."""

import socket
import ssl
from base64 import urlsafe_b64encode
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from math import inf
from threading import Thread
from typing import Any

from websockets.client import ClientProtocol
from websockets.protocol import State
from websockets.typing import Subprotocol
from websockets.uri import WebSocketURI

from net.protocol.handshake import CONNECT_TIMEOUT, SILENCE_TIMEOUT
from net.protocol.wire import SERVER_MESSAGE_BYTES
from net.transport.address import Address
from net.transport.certificate import UntrustedError, any_server, fingerprint_of, trusted_servers
from net.transport.impairment import DelayLine, Impairment
from net.transport.websocket import EARLY, PATH, READ_BYTES, WebSocket, log, set_options

Verify = Callable[[str, bool], None]
"""Takes a server's fingerprint, and whether the system is known to trust its certificate."""
READ_AT_ONCE = 1024
ADDRESSES_TRIED = 4
KEEP_ALIVE = 15.0
"""Seconds of silence before a ping. Routers and proxies end a connection that stays idle."""
_NUMERIC = socket.NI_NUMERICHOST | socket.NI_NUMERICSERV


class WebClient:
    """A `Stream`. If the host's name cannot be looked up, it calls the IP address `fallback`."""

    def __init__(
        self,
        address: Address,
        verify: Verify,
        impairment: Impairment,
        first: Sequence[bytes] = (),
        *,
        path: str = PATH,
        fallback: str = "",
    ) -> None:
        self.failure: str | None = None
        self.heard_at = self._pinged_at = -inf
        self.refused = False
        """Whether the host answered that nothing listens on the port."""
        self.fingerprint = ""
        """The server's, once `verify` has accepted it. No message is sent before."""
        self.peer: tuple[int, tuple[Any, ...]] | None = None
        """The family and socket address that answered."""
        self._address, self._verify, self._impairment = address, verify, impairment
        self._first, self._path, self._call = first, path, _call(address, fallback)
        self._web: WebSocket | None = None
        self._unsent, self._ping_wanted = bytearray(), False
        self._untrusted: UntrustedError | None = None

    @property
    def open(self) -> bool:
        return self._web is not None and self._web.open

    @property
    def congested(self) -> bool:
        return bool(self._unsent)

    def receive(self, now: float) -> list[bytes]:
        if not (web := self._web or self._start(now)):
            return []
        self._read(now)
        messages = []
        for data in self._down.take(now):
            self.heard_at = now
            try:
                plain = web.decrypt(data)
            except OSError as error:
                if self._untrusted and isinstance(error, ssl.SSLCertVerificationError):
                    raise self._untrusted from None
                self._fail(f"TLS failed: {error.strerror}")
                break
            if web.secured and not self.fingerprint and not self._request(web, now):
                break
            messages += web.parse(plain)
            if refused := web.protocol.handshake_exc:
                self._fail(f"WebSocket failed: {refused!s:.100}")
            elif not data or web.protocol.state is State.CLOSING:
                self._fail("the connection was closed")
        while web.open and self._first and web.protocol.subprotocol != EARLY:
            message, *self._first = self._first
            web.send(message)
        if self.heard_at < self._pinged_at < now - SILENCE_TIMEOUT:
            self._fail("the server does not answer")
        return messages

    def send(self, message: bytes) -> None:
        if self._web:
            self._web.send(message)

    def check(self) -> None:
        self._ping_wanted = True

    def flush(self, now: float) -> None:
        if web := self._web:
            due = self._ping_wanted or now > self.heard_at + KEEP_ALIVE
            if due and web.open and self._pinged_at <= self.heard_at < now:
                self._ping_wanted, self._pinged_at = False, now
                web.ping(b"")
            self._transmit(web, now, now)

    def close(self, now: float) -> None:
        if web := self._web:
            web.close()
            self._transmit(web, now, inf)
            self._read(now)  # Closing with unread bytes would reset, and lose what was just sent.
            self._web = None
        if not self._call.cancel() and not self._call.exception():
            self._call.result().close()

    def _start(self, now: float) -> WebSocket | None:
        """Begin TLS, if TCP has connected."""
        if not self._call.done() or self._call.cancelled() or self.failure:
            return None
        try:
            self._socket = tcp = self._call.result()
            self.peer = tcp.family, tcp.getpeername()
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            self.refused = isinstance(error, ConnectionRefusedError)
            if isinstance(error, socket.gaierror | UnicodeError):
                self.failure = f"cannot find {self._address.host}: {cause}"
            self._fail(cause)
            return None
        set_options(tcp)
        name = self._address.host.partition("%")[0].removesuffix(".").encode("idna").decode()
        early = [f"{EARLY}.{urlsafe_b64encode(each).decode().rstrip('=')}" for each in self._first]
        protocol = ClientProtocol(
            WebSocketURI(True, name, self._address.port, self._path, ""),
            subprotocols=[EARLY, *map(Subprotocol, early)],
            max_size=SERVER_MESSAGE_BYTES,
            logger=log,
        )
        context = trusted_servers() if self._untrusted else any_server()
        self._web = web = WebSocket(protocol, context, name)
        self._up, self._down = (DelayLine(self._impairment, ordered=True) for _ in "ud")
        web.decrypt(b"")
        self._up.put(web.output(), now + self._impairment.lag)  # TCP's handshake takes a trip too.
        return web

    def _request(self, web: WebSocket, now: float) -> bool:
        """Check the certificate, and ask for the WebSocket. False means that TLS starts again."""
        assert web.tls is not None
        assert isinstance(web.protocol, ClientProtocol)
        found = fingerprint_of(web.tls.getpeercert(binary_form=True) or b"")
        try:
            self._verify(found, self._untrusted is not None)
        except UntrustedError as error:  # Only a handshake can ask the system's authorities.
            self.close(now)
            self._untrusted, self._call = error, _call(self._address, "")
            return False
        self.fingerprint = found
        web.protocol.send_request(web.protocol.connect())
        return True

    def _read(self, now: float) -> None:
        for _ in range(READ_AT_ONCE):
            try:
                data = self._socket.recv(READ_BYTES)
            except BlockingIOError:
                return
            except OSError:
                data = b""
            self._down.put(data, now)
            if not data:
                return

    def _transmit(self, web: WebSocket, now: float, until: float) -> None:
        with suppress(OSError):  # `receive` finds a broken socket or TLS, after the last messages.
            while data := web.output():
                self._up.put(data, now)
            self._unsent += b"".join(self._up.take(until))
            if self._unsent:
                del self._unsent[: self._socket.send(self._unsent)]

    def _fail(self, cause: str) -> None:
        where = "" if self.fingerprint else f"cannot reach {self._address.endpoint}: "
        self.failure = self.failure or where + cause


def _call(address: Address, fallback: str) -> Future[socket.socket]:
    """Connect on threads to all of a host's IP addresses at once. The first to answer is kept."""
    result: Future[socket.socket] = Future()
    errors: list[Exception] = []

    def connect(host: str) -> None:
        try:
            result.set_result(
                tcp := socket.create_connection((host, address.port), CONNECT_TIMEOUT)
            )
        except InvalidStateError:
            tcp.close()
        except OSError as error:
            errors.append(error)

    def race() -> None:
        try:
            found = socket.getaddrinfo(address.host, address.port, type=socket.SOCK_STREAM)
            hosts = [socket.getnameinfo(to, _NUMERIC)[0] for *_, to in found[:ADDRESSES_TRIED]]
        except (OSError, UnicodeError) as error:
            errors.append(error)
            hosts = [fallback] if fallback else []
        calls = [Thread(target=connect, args=[host], daemon=True) for host in hosts]
        for call in calls:
            call.start()
        for call in calls:
            call.join()
        with suppress(InvalidStateError, IndexError):
            result.set_exception(errors[-1])

    Thread(target=race, daemon=True).start()
    return result
