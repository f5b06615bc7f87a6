"""The server's end of all sessions: it hands out keys, proves addresses and delivers messages."""

from collections.abc import Callable
from hmac import compare_digest

from net.counts import Counts
from net.limits import Limits
from net.native import ffi, lib
from net.native.batch import Batch
from net.protocol.sockets import Receiver
from net.protocol.wire import KEY_BYTES, Keys
from net.sealed.sessions import CONTROL, LARGEST_MESSAGE, PROBE, TOKEN_BYTES, Sessions


class SealedServer:
    def __init__(self, limits: Limits, counts: Counts, entropy: Callable[[int], bytes]) -> None:
        self.sessions = Sessions(is_server=True)
        self.by_row: dict[int, SealedSession] = {}
        self.now = 0.0
        """When the server last read datagrams or stepped."""
        self._limits, self._counts, self._entropy = limits, counts, entropy
        self._datagrams = Batch()

    def open(self, receiver: Receiver, now: float) -> tuple["SealedSession", Keys]:
        while self.sessions.has(session := int.from_bytes(self._entropy(4))):
            pass
        keys = Keys(session, self._entropy(KEY_BYTES), self._entropy(KEY_BYTES))
        row, limits = self.sessions.open(keys), self._limits
        burst = limits.message_burst
        self.sessions.c.rows[row].messages = limits.message_rate, burst, burst, now
        self.by_row[row] = SealedSession(self, session, row, receiver)
        return self.by_row[row], keys

    def close(self, session: "SealedSession") -> None:
        self.seal()  # What waits must not be sealed with the keys of the row's next session.
        del self.by_row[session.row]
        lib.bn_session_close(self.sessions.c, session.row)

    def unseal(self, datagrams: Batch, now: float) -> Batch:
        """Empty a batch of datagrams. Return the messages that wait for `deliver`."""
        self.now = now
        self._counts.dropped_datagrams += self.sessions.unseal(datagrams, now)
        return self.sessions.messages

    def deliver(self, now: float) -> None:
        """Answer the controls, and give each message that is left to its receiver."""
        by_row = self.by_row
        # A receiver may end a session, and another take its row, so the rows are looked up first.
        controls = [(by_row[row], data) for row, data in self.sessions.controls.take()]
        messages = [(by_row[row], data) for row, data in self.sessions.messages.take()]
        for session, control in controls:
            if by_row.get(session.row) is session:
                self._answer(session, control, now)
        for session, message in messages:
            session.receiver.received(message, now)

    def seal(self) -> Batch:
        """Seal the messages that wait. Return the datagrams, which the caller sends and clears."""
        self._counts.dropped_datagrams += self.sessions.seal(self._datagrams)
        return self._datagrams

    def _answer(self, session: "SealedSession", control: bytes, now: float) -> None:
        """An empty control stands for a message that came while the address is not proven."""
        row, outgoing = self.sessions.c.rows[session.row], self.sessions.outgoing
        if control and not session.spend(now):
            session.receiver.drop(f"more than {self._limits.message_rate:g} messages a second", now)
        elif row.proven:
            if control == PROBE:
                outgoing.add(session.row, PROBE)
        else:
            if session.challenged_move != row.moves:
                session.challenged_move = row.moves
                session.challenge = CONTROL + self._entropy(TOKEN_BYTES)
            if compare_digest(control, session.challenge):
                row.proven = True
            else:
                outgoing.add(session.row, session.challenge)


class SealedSession:
    """One row of the server's sessions. It is the `Rate` of all its client's messages."""

    __slots__ = ("_server", "challenge", "challenged_move", "id", "receiver", "row")

    def __init__(self, server: SealedServer, number: int, row: int, receiver: Receiver) -> None:
        self._server, self.id, self.row, self.receiver = server, number, row, receiver
        self.challenge, self.challenged_move = b"", -1

    @property
    def heard_at(self) -> float:
        """When the last authentic datagram came."""
        heard_at: float = self._server.sessions.c.rows[self.row].heard_at
        return heard_at

    def spend(self, now: float) -> bool:
        row = self._server.sessions.c.rows[self.row]
        return bool(lib.bn_bucket_spend(ffi.addressof(row, "messages"), now))

    def send(self, message: bytes) -> bool:
        """Seal a message and return True, if it fits and the client is sealing its own."""
        sessions = self._server.sessions
        in_use = self._server.now < sessions.c.rows[self.row].used_until
        if sealed := in_use and len(message) <= LARGEST_MESSAGE:
            sessions.outgoing.add(self.row, message)
        return bool(sealed)
