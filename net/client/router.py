"""Follows a front door's redirects, so that the rest of the client sees one server.

The session is with the address that the player gave, until a server behind it has granted a room.
It then moves there, and the door is hung up on. Requests that only the door can answer go on
*errands*, short sessions of their own. So a match needs no door, and a request that is refused
anywhere costs the player nothing that they had.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from net.client.session import Session
from net.errors import NetError
from net.protocol import wire
from net.protocol.sockets import Transport
from net.protocol.stats import Stats

TransportTo = Callable[[wire.Redirect | None], Transport]
"""Returns sockets to the server that a redirect names, or with None to the player's address."""
PLACEMENTS = 4
"""How often the door is asked for one place. A server may fill or fail just after it is named."""
PLACEMENT_PAUSE = 0.3
"""Seconds to wait before asking the door again, in which it hears that the server has filled."""


@dataclass(eq=False)
class _Errand:
    session: Session
    redirect: wire.Redirect | None = None
    """The redirect that the errand follows. With None, it goes to the door."""


class Router:
    def __init__(self, transport_to: TransportTo, hello: wire.Hello, stats: Stats) -> None:
        self.session = Session(transport_to(None), hello, stats)
        self._transport_to, self.hello = transport_to, hello
        self._server: wire.Redirect | None = None
        """The redirect that led to `session`, if one did."""
        self._room: str | None = None
        self._request: wire.RoomRequest | None = None
        self._placements, self._went_first = 0, False
        self._ask_at: float | None = None
        self._entering: _Errand | None = None
        self._listing: _Errand | None = None
        self._owed_list = False

    def receive(self, now: float) -> Iterator[wire.FromServer]:
        main = self.session
        for message in main.receive(now):
            if isinstance(message, wire.Entered):
                self._room = message.code
            elif isinstance(message, wire.Rooms):
                self._owed_list = False
            if not (isinstance(message, wire.Refused) and self._followed(message)):
                yield message
            if main is not self.session:
                break
        if self._ask_at is not None and now >= self._ask_at:
            self._ask()
        if self._entering:
            yield from self._run_entering(self._entering, now)
        if self._listing:
            yield from self._run_listing(self._listing, now)

    def request(self, message: wire.RoomRequest | wire.Leave) -> bool:
        """Ask for a place or leave one, and tell whether the message is on its way."""
        went_first, self._went_first = self._went_first, False
        if message is self._request and (went_first or self._entering or self._ask_at is not None):
            return True  # The session is new, but the request is already on its way.
        self._drop_request()
        if isinstance(message, wire.Leave):
            return self._send(message)
        self._request, self._placements = message, 0
        return self._ask()

    def list_rooms(self) -> None:
        if self._server:
            self._listing = self._listing or self._errand(wire.ListRooms())
        else:
            self._owed_list = True
            self.session.queue(wire.ListRooms())

    def flush_errands(self, now: float) -> None:
        for errand in filter(None, (self._entering, self._listing)):
            errand.session.ping(now)
            errand.session.flush(now)

    def return_to_door(self) -> None:
        """The player is in no room. A guest who idled on a server would keep it from draining."""
        self._room = None
        if self._server:
            self._begin_again()

    def switch(self, hello: wire.Hello, now: float, *, held: bool) -> None:
        """Connect again with another game: to the place that is `held`, or else from the start."""
        self.hello = self.session.hello = hello
        self._drop_request()
        self._went_first = False
        if held:
            self.session.retry(now)
        else:
            self._room = None
            self._begin_again()
            if self._owed_list:
                self.list_rooms()

    def _begin_again(self) -> None:
        self.session.quit()
        door, stats = self._transport_to(None), self.session.stats
        self.session, self._server = Session(door, self.hello, stats, patient=True), None

    def quit(self) -> None:
        self._drop_request()
        if self._listing:
            self._listing.session.quit()
            self._listing = None
        self.session.quit()

    def _send(self, message: wire.FromClient) -> bool:
        if self.session.live:
            self.session.send(wire.encode(message))
        else:
            self._went_first = self.session.send_first(self._request)
        return self.session.live

    def _ask(self) -> bool:
        request, self._ask_at = self._request, None
        assert request is not None
        self._placements += 1
        if not self._server or (isinstance(request, wire.Join) and request.code == self._room):
            return self._send(request)
        self._entering = self._errand(request)
        return True

    def _errand(self, message: wire.FromClient, redirect: wire.Redirect | None = None) -> _Errand:
        transport = self._transport_to(redirect)
        return _Errand(Session(transport, self.hello, Stats(), request=message), redirect)

    def _followed(self, refused: wire.Refused) -> bool:
        """Follow a redirect, and tell whether the message was one. A stale one is ignored."""
        redirect = refused.redirect
        if redirect is None:
            return False
        if redirect.request != self._request or (self._entering and self._entering.redirect):
            return True
        self._end_entering()
        if self._server and _place(redirect) == _place(self._server):
            self.session.queue(redirect.request)
        else:
            self._entering = self._errand(redirect.request, redirect)
        return True

    def _run_entering(self, errand: _Errand, now: float) -> Iterator[wire.FromServer]:
        for message in _arrivals(errand.session, now):
            if isinstance(message, wire.Entered) and errand.redirect and errand is self._entering:
                self._move(errand, message.code)
            if errand.session is self.session or isinstance(message, wire.Switch):
                yield message
            elif errand is not self._entering:
                return
            elif isinstance(message, wire.Refused | wire.Bye):
                from_door = errand.redirect is None and isinstance(message, wire.Refused)
                if isinstance(message, wire.Refused) and from_door and self._followed(message):
                    return
                self._end_entering()
                if isinstance(message, wire.Bye) and message.retry:  # A timeout counts twice.
                    self._placements += 1
                again = errand.redirect and not isinstance(self._request, wire.Join)
                if again and self._placements < PLACEMENTS:
                    self._ask_at = now + PLACEMENT_PAUSE
                else:
                    obstacle = message.obstacle if isinstance(message, wire.Refused) else None
                    yield wire.Refused(_explained(message, errand.redirect), True, None, obstacle)
                return

    def _run_listing(self, errand: _Errand, now: float) -> Iterator[wire.FromServer]:
        for message in _arrivals(errand.session, now):
            if isinstance(message, wire.Rooms | wire.Refused | wire.Bye):
                errand.session.quit()
                self._listing = None
                failed = not isinstance(message, wire.Rooms) and message.reason
                yield wire.Refused(failed, of_entry=False) if failed else message
                return

    def _move(self, errand: _Errand, room: str) -> None:
        self.session.quit()
        errand.session.stats = self.session.stats
        self.session, self._server, self._room = errand.session, errand.redirect, room
        self._entering = self._request = None
        if self._owed_list:
            self._owed_list = False
            self.list_rooms()

    def _drop_request(self) -> None:
        self._end_entering()
        self._request = self._ask_at = None

    def _end_entering(self) -> None:
        if self._entering:
            self._entering.session.quit()
            self._entering = None


def _arrivals(session: Session, now: float) -> Iterator[wire.FromServer]:
    """Yield an errand's messages. An error ends the errand, and not the client."""
    try:
        yield from session.receive(now)
    except NetError as error:
        yield wire.Bye(str(error), retry=False)


def _explained(failure: wire.Refused | wire.Bye, redirect: wire.Redirect | None) -> str:
    """A closed port is the likeliest mistake of a host, so name the port."""
    if redirect and isinstance(failure, wire.Bye) and failure.retry:
        return f"the front door named a server on port {redirect.port}, but {failure.reason}"
    return failure.reason


def _place(redirect: wire.Redirect) -> tuple[str, int, str]:
    return redirect.host, redirect.port, redirect.fingerprint
