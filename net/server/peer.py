"""What every peer does, whichever protocol it speaks: it is admitted, it may fail, and it ends."""

from abc import abstractmethod
from collections.abc import Callable

from net.errors import NetError
from net.limits import Rate, TokenBucket
from net.log import log_event, report_peer_error
from net.protocol.link import Link
from net.server.lobby import Lobby
from net.server.rooms import Guest, Peer

REASON_LENGTH = 400


class BasePeer(Peer):
    """Nothing that arrives is trusted, and no error in handling it reaches the caller."""

    def __init__(self, lobby: Lobby, link: Link, now: float) -> None:
        self.address, self._heard_at = link.address, now
        self._lobby, self._limits, self._link = lobby, lobby.limits, link
        self._guest: Guest | None = None
        self._messages: Rate = TokenBucket(self._limits.message_rate, self._limits.message_burst)
        self._open = self._listening = True

    def start(self, now: float) -> None:
        """Hold the connection to the bans and limits, and begin the protocol if it passes."""
        try:
            self._lobby.admission.enter(self)
            self._begin(now)
        except NetError as error:
            self.drop(str(error), now)
        except Exception as error:
            self.fail(error)

    def is_silent(self, since: float) -> bool:
        return self._heard_at < since

    def received(self, message: bytes, now: float) -> None:
        self._contain(self._receive, message, now)

    def fail(self, error: Exception) -> None:
        if self._listening:
            self._listening = False
            report_peer_error(self._lobby.counts, self.address, error)
            self._lobby.admission.failed.add(self)

    def drop(self, reason: str, now: float, *, retry: bool = False) -> None:
        if not self._open:
            return
        self._open = self._listening = False
        self._end()
        try:
            try:
                self._link.send(self._farewell(reason[:REASON_LENGTH], retry))
            finally:
                self._link.close()
        except Exception as error:
            report_peer_error(self._lobby.counts, self.address, error)
        self._lobby.admission.leave(self)
        log_event("left", address=self.address, reason=reason)
        if self._guest:
            self._lobby.disconnect(self._guest, self, now)

    def _contain(self, handle: Callable[[bytes, float], None], message: bytes, now: float) -> None:
        if self._listening:
            try:
                handle(message, now)
            except NetError as error:
                self.drop(str(error), now)
            except Exception as error:
                self.fail(error)

    def _begin(self, now: float) -> None:
        """Do what the protocol does before the client has spoken. `NetError` drops the peer."""

    def _end(self) -> None:
        """Give up whatever the netcode model holds for this peer."""
        self.left()

    @abstractmethod
    def _receive(self, message: bytes, now: float) -> None:
        """Handle a message. `NetError` drops the peer."""

    @abstractmethod
    def _farewell(self, reason: str, retry: bool) -> bytes:
        """Return the last message of a connection."""
