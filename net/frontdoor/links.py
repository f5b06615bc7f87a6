"""A door's links to its servers. They run on a thread of their own, and dial again when lost."""

import asyncio
import logging
import ssl
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from hmac import compare_digest
from queue import SimpleQueue
from threading import Thread

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from net.errors import NetError
from net.frontdoor import messages
from net.hosting.stats import STALL
from net.log import log_event
from net.protocol import wire
from net.transport.address import Address
from net.transport.certificate import fingerprint_of
from net.transport.websocket import log

REDIAL_PAUSES = (0.1, 2.0)
"""Seconds. Each pause is a tenth longer than the last, from the first of these to the second."""
QUIET_START = 10.0
"""Seconds for which a new server may refuse connections without a warning."""
Event = messages.FromServer | None
"""What a link brings. None means that it has been lost."""


class Links:
    """Its methods are for the door's loop, and none waits."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._tls.check_hostname = False
        self._tls.verify_mode = ssl.CERT_NONE  # The server's proof vouches for its certificate.
        self._events: SimpleQueue[tuple[Address, Event]] = SimpleQueue()
        self._tasks: dict[Address, Future[None]] = {}
        self._open: dict[Address, ClientConnection] = {}
        self._loop, self._closing = asyncio.new_event_loop(), asyncio.Event()
        self._thread = Thread(target=self._run, name="backcourt links", daemon=True)
        self._thread.start()

    def add(self, server: Address) -> None:
        self._tasks[server] = asyncio.run_coroutine_threadsafe(self._keep(server), self._loop)

    def remove(self, server: Address) -> None:
        self._tasks.pop(server).cancel()

    def send(self, server: Address, order: messages.FromDoor) -> None:
        """An order for a server whose link is down is lost."""
        asyncio.run_coroutine_threadsafe(self._send(server, order), self._loop)

    def events(self) -> Iterator[tuple[Address, Event]]:
        for _ in range(self._events.qsize()):
            yield self._events.get()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closing.wait())

    async def _send(self, server: Address, order: messages.FromDoor) -> None:
        if link := self._open.get(server):
            with suppress(ConnectionClosed):
                await link.send(wire.encode(order))

    async def _keep(self, server: Address) -> None:
        """Warn once of each cause in a row."""
        pause, warned_of, quiet_until = REDIAL_PAUSES[0], "", self._loop.time() + QUIET_START
        while True:
            try:
                await self._listen(server)
            except (OSError, WebSocketException, NetError, ValueError) as error:
                cause = _cause(error)
                if was_open := self._open.pop(server, None):
                    self._events.put((server, None))
                    pause, warned_of = REDIAL_PAUSES[0], ""
                    quiet_until = self._loop.time() + QUIET_START
                starting = isinstance(error, OSError) and self._loop.time() < quiet_until
                if not (was_open or starting or cause == warned_of):
                    warned_of, where = cause, server.endpoint
                    log_event("server_unreachable", logging.WARNING, server=where, cause=cause)
            finally:
                self._open.pop(server, None)
            await asyncio.sleep(pause)
            pause = min(pause * 1.1, REDIAL_PAUSES[1])

    async def _listen(self, server: Address) -> None:
        async with connect(
            f"wss://{server.endpoint}{messages.PATH}",
            ssl=self._tls,
            proxy=None,
            compression=None,
            open_timeout=STALL,
            ping_interval=None,
            close_timeout=0.1,
            max_size=messages.MESSAGE_BYTES,
            logger=log,
        ) as link:
            await self._prove(link, server)
            self._open[server] = link
            while True:
                self._events.put((server, wire.decode(messages.FROM_SERVER, await _receive(link))))

    async def _prove(self, link: ClientConnection, server: Address) -> None:
        tls = link.transport.get_extra_info("ssl_object")
        found = fingerprint_of(tls.getpeercert(binary_form=True))
        if server.fingerprint not in (None, found):
            raise NetError(f"its certificate is {found}, and not the one in its address")
        await link.send(messages.proof("door", self._secret, found))
        with suppress(ConnectionClosed):
            if compare_digest(await _receive(link), messages.proof("server", self._secret, found)):
                return
        raise NetError("it has another door_secret, or a proxy ends its TLS")


async def _receive(link: ClientConnection) -> bytes:
    async with asyncio.timeout(STALL):
        return await link.recv(decode=False)


def _cause(error: Exception) -> str:
    if isinstance(error, InvalidStatus):
        return "it takes no front door; give it the door_secret"
    return str(error) or "it does not answer"
