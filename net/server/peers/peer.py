"""What every peer does, whichever protocol it speaks: it is admitted, it may fail, and it ends."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Self

from net.errors import NetError
from net.limits import Rate, TokenBucket
from net.log import PEER_ERROR, log_event, report_peer_error
from net.protocol.sockets import Connection
from net.server.lobby import Lobby
from net.server.rooms import Guest, Peer

REASON_LENGTH = 400


class BasePeer(Peer):
    """Nothing that arrives is trusted, and no error in handling it reaches the caller."""

    def __init__(self, lobby: Lobby, connection: Connection, now: float) -> None:
        self.address, self._heard_at = connection.address, now
        self._lobby, self._limits = lobby, lobby.limits
        self._guest: Guest | None = None
        self._messages: Rate = TokenBucket(self._limits.message_rate, self._limits.message_burst)
        self._open = self._listening = True

    def start(self, now: float) -> Self:
        """Hold the connection to the bans and limits, and begin the protocol if it passes."""
        try:
            self._lobby.admission.enter(self)
            self._begin(now)
        except NetError as error:
            self.drop(str(error), now)
        except Exception as error:
            self.fail(error)
        return self

    def is_silent(self, since: float) -> bool:
        return self._heard_at < since

    def received(self, message: bytes, now: float) -> None:
        self._contain(self._receive, message, now)

    def disconnected(self, reason: str, now: float) -> None:
        self.drop(reason, now, retry=True)

    def fail(self, error: Exception) -> None:
        if not self._listening:
            return
        self._listening = False
        if isinstance(error, NetError) and self._guest:
            end = partial(self._lobby.expel, self._guest, str(error))
        else:
            report_peer_error(self._lobby.counts, self.address, error)
            end = partial(self.drop, PEER_ERROR)
        self._lobby.admission.failed[self] = end

    def drop(self, reason: str, now: float, *, retry: bool = False) -> None:
        if not self._open:
            return
        self._open = self._listening = False
        try:
            self._end(reason[:REASON_LENGTH], retry)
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

    @abstractmethod
    def _receive(self, message: bytes, now: float) -> None:
        """Handle a message. `NetError` drops the peer."""

    @abstractmethod
    def _end(self, reason: str, retry: bool) -> None:
        """Leave the netcode model, tell the client why, and close the connection."""
