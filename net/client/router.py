"""Follows a front door's redirects, so that the rest of the client sees one server.

The *main* connection is to the address that the player gave, until a server behind it has granted a
room. It then moves there, and the door is hung up on. Requests that only the door can answer go on
*errands*, short connections of their own. So a match needs no door, and a request that is refused
anywhere costs the player nothing that they had.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from net.client.connector import Connector, Dial
from net.errors import NetError
from net.protocol import wire
from net.protocol.link import Connection
from net.protocol.stats import Stats

DialFor = Callable[[wire.Redirect], Dial]
PLACEMENTS = 4
"""How often the door is asked for one place. A server may fill or fail just after it is named."""
PLACEMENT_PAUSE = 0.3
"""Seconds, in which the door hears of that."""


@dataclass(eq=False)
class _Errand:
    connector: Connector
    redirect: wire.Redirect | None = None
    """The one that it follows. With None, it goes to the door."""


class Router:
    """It has the methods of a `Connector`. Without `dial_for`, a redirect is a plain refusal."""

    def __init__(
        self, dial: Dial, dial_for: DialFor | None, hello: wire.Hello, stats: Stats
    ) -> None:
        self._door, self._dial_for, self._hello, self._stats = dial, dial_for, hello, stats
        self._main = Connector(dial, hello, stats)
        self._server: wire.Redirect | None = None
        """What led to the main connection, if a redirect did."""
        self._room: str | None = None
        self._request: wire.RoomRequest | None = None
        self._placements = 0
        self._ask_at: float | None = None
        self._entering: _Errand | None = None
        self._listing: _Errand | None = None
        self._main_owes_list = False

    @property
    def dial(self) -> Dial:
        return self._main.dial

    @property
    def token(self) -> str:
        return self._main.token

    @property
    def connection(self) -> Connection | None:
        return self._main.connection

    def receive(self, now: float) -> Iterator[wire.FromServer]:
        main = self._main
        for message in main.receive(now):
            if isinstance(message, wire.Entered):
                self._room = message.code
            elif isinstance(message, wire.Rooms):
                self._main_owes_list = False
            if not (isinstance(message, wire.Refused) and self._followed(message)):
                yield message
            if main is not self._main:
                break
        if self._ask_at is not None and now >= self._ask_at:
            self._ask()
        if self._entering:
            yield from self._run_entering(self._entering, now)
        if self._listing:
            yield from self._run_listing(self._listing, now)

    def send(self, message: wire.FromClient) -> bool:
        if not isinstance(message, wire.RoomRequest | wire.Leave):
            return self._main.send(message)
        if message is self._request and (self._entering or self._ask_at is not None):
            return True  # The main connection is new, but the request is on its way without it.
        self._drop_request()
        if isinstance(message, wire.Leave):
            return self._main.send(message)
        self._request, self._placements = message, 0
        return self._ask()

    def queue(self, message: wire.FromClient) -> None:
        if self._server and isinstance(message, wire.ListRooms):
            self._listing = self._listing or self._errand(self._door, message)
        else:
            self._main_owes_list |= isinstance(message, wire.ListRooms)
            self._main.queue(message)

    def ping(self, now: float) -> None:
        self._main.ping(now)

    def flush(self, now: float) -> None:
        self._main.flush(now)
        for errand in (self._entering, self._listing):
            if errand:
                errand.connector.ping(now)
                errand.connector.flush(now)

    def retry(self, now: float) -> bool:
        return self._main.retry(now)

    def return_to_door(self) -> None:
        """The player is in no room. A guest who idled on a server would keep it from draining."""
        self._room = None
        if self._server:
            self._main.quit()
            self._main = Connector(self._door, self._hello, self._stats, patient=True)
            self._server = None

    def quit(self) -> None:
        self._drop_request()
        self._drop_listing()
        self._main.quit()

    def hang_up(self) -> None:
        self._main.hang_up()

    def _ask(self) -> bool:
        request, self._ask_at = self._request, None
        assert request is not None
        self._placements += 1
        if not self._server or (isinstance(request, wire.Join) and request.code == self._room):
            return self._main.send(request)
        self._entering = self._errand(self._door, request)
        return True

    def _errand(
        self, dial: Dial, message: wire.FromClient, redirect: wire.Redirect | None = None
    ) -> _Errand:
        return _Errand(Connector(dial, self._hello, Stats(), request=message), redirect)

    def _followed(self, refused: wire.Refused) -> bool:
        """Follow a redirect, and tell whether the message was one. A stale one is ignored."""
        redirect = refused.redirect
        if redirect is None or self._dial_for is None:
            return False
        if redirect.request != self._request or (self._entering and self._entering.redirect):
            return True
        self._drop_entering()
        if self._server and _place(redirect) == _place(self._server):
            self._main.queue(redirect.request)
        else:
            self._entering = self._errand(self._dial_for(redirect), redirect.request, redirect)
        return True

    def _run_entering(self, errand: _Errand, now: float) -> Iterator[wire.FromServer]:
        for message in _arrivals(errand.connector, now):
            if isinstance(message, wire.Entered) and errand.redirect and errand is self._entering:
                self._move(errand, message.code)
            if errand.connector is self._main:
                yield message
            elif errand is not self._entering:
                return
            elif isinstance(message, wire.Refused | wire.Bye):
                from_door = errand.redirect is None and isinstance(message, wire.Refused)
                if isinstance(message, wire.Refused) and from_door and self._followed(message):
                    return
                self._drop_entering()
                if isinstance(message, wire.Bye) and message.retry:  # That may have taken long.
                    self._placements += 1
                again = errand.redirect and not isinstance(self._request, wire.Join)
                if again and self._placements < PLACEMENTS:
                    self._ask_at = now + PLACEMENT_PAUSE
                else:
                    yield wire.Refused(_explained(message, errand.redirect), of_entry=True)
                return

    def _run_listing(self, errand: _Errand, now: float) -> Iterator[wire.FromServer]:
        for message in _arrivals(errand.connector, now):
            if isinstance(message, wire.Rooms | wire.Refused | wire.Bye):
                self._drop_listing()
                failed = not isinstance(message, wire.Rooms) and message.reason
                yield wire.Refused(failed, of_entry=False) if failed else message
                return

    def _move(self, errand: _Errand, room: str) -> None:
        self._main.quit()
        self._main, self._server, self._room = errand.connector, errand.redirect, room
        self._main.report_to(self._stats)
        self._entering = self._request = None
        if self._main_owes_list:
            self._main_owes_list = False
            self.queue(wire.ListRooms())

    def _drop_request(self) -> None:
        self._drop_entering()
        self._request = self._ask_at = None

    def _drop_entering(self) -> None:
        if self._entering:
            self._entering.connector.quit()
            self._entering = None

    def _drop_listing(self) -> None:
        if self._listing:
            self._listing.connector.quit()
            self._listing = None


def _arrivals(connector: Connector, now: float) -> Iterator[wire.FromServer]:
    """Yield an errand's messages. An error ends the errand, and not the session."""
    try:
        yield from connector.receive(now)
    except NetError as error:
        yield wire.Bye(str(error), retry=False)


def _explained(failure: wire.Refused | wire.Bye, redirect: wire.Redirect | None) -> str:
    """A closed port is the likeliest mistake of a host, so name the port."""
    if redirect and isinstance(failure, wire.Bye) and failure.retry:
        return f"the front door named a server on port {redirect.port}, but {failure.reason}"
    return failure.reason


def _place(redirect: wire.Redirect) -> tuple[str, int, str]:
    return redirect.host, redirect.port, redirect.fingerprint
