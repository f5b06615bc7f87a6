"""The server's end of all sessions: it hands out keys, proves addresses and delivers messages."""

from collections.abc import Callable
from hmac import compare_digest

from net.counts import Counts
from net.limits import Limits
from net.native import ffi, lib
from net.native.batch import Batch
from net.protocol.link import Receiver, UdpLink
from net.protocol.wire import KEY_BYTES, Keys
from net.sealed.sessions import CONTROL, PROBE, TOKEN_BYTES, Sessions


class SealedServer:
    def __init__(self, limits: Limits, counts: Counts, entropy: Callable[[int], bytes]) -> None:
        self.sessions = Sessions(is_server=True)
        self.links: dict[int, SealedLink] = {}
        """By row."""
        self.now = 0.0
        """The latest time that the server has given."""
        self._limits, self._counts, self._entropy = limits, counts, entropy

    def open(self, link: UdpLink, receiver: Receiver, now: float) -> tuple["SealedLink", Keys]:
        """Start a session beside a link. Return what takes that link's place, and the keys."""
        while self.sessions.has(session := int.from_bytes(self._entropy(4))):
            pass
        keys = Keys(session, self._entropy(KEY_BYTES), self._entropy(KEY_BYTES))
        row, limits = self.sessions.open(keys), self._limits
        burst = limits.message_burst
        self.sessions.c.rows[row].messages = limits.message_rate, burst, burst, now
        self.links[row] = SealedLink(self, row, link, receiver)
        return self.links[row], keys

    def unseal(self, datagrams: Batch, now: float) -> Batch:
        """Take the sealed datagrams out of a batch. Return the messages that wait for `deliver`."""
        self.now = now
        self._counts.dropped_datagrams += self.sessions.unseal(datagrams, now)
        return self.sessions.messages

    def deliver(self, now: float) -> None:
        """Answer the controls, and give each message that is left to its receiver."""
        links = self.links
        # A receiver may end a session, and another take its row, so the rows are looked up first.
        controls = [(links[row], data) for row, data in self.sessions.controls.take()]
        messages = [(links[row], data) for row, data in self.sessions.messages.take()]
        for link, control in controls:
            if links.get(link.row) is link:
                self._answer(link, control, now)
        for link, message in messages:
            link.receiver.received(message, now)

    def seal(self, datagrams: Batch) -> None:
        """Add a datagram for each message that waits."""
        self._counts.dropped_datagrams += self.sessions.seal(datagrams)

    def _answer(self, link: "SealedLink", control: bytes, now: float) -> None:
        """An empty control stands for a message that came while the address is not proven."""
        session, outgoing = self.sessions.c.rows[link.row], self.sessions.outgoing
        if control and not link.spend(now):
            link.receiver.drop(f"more than {self._limits.message_rate:g} messages a second", now)
        elif session.proven:
            if control == PROBE:
                outgoing.add(link.row, PROBE)
        else:
            if link.challenged_move != session.moves:
                link.challenged_move = session.moves
                link.challenge = CONTROL + self._entropy(TOKEN_BYTES)
            if compare_digest(control, link.challenge):
                session.proven = True
                link.beside.move_to(ffi.addressof(session, "address"))
            else:
                outgoing.add(link.row, link.challenge)


class SealedLink:
    """A `Link` that seals its unreliable messages for as long as the client seals its own.

    It is also the `Rate` of the client's messages, by whichever way they come.
    """

    __slots__ = ("_server", "address", "beside", "challenge", "challenged_move", "receiver", "row")

    def __init__(self, server: SealedServer, row: int, link: UdpLink, receiver: Receiver) -> None:
        self.row, self.receiver = row, receiver
        self.address = link.address
        self.challenge, self.challenged_move = b"", -1
        self._server, self.beside = server, link

    @property
    def heard_at(self) -> float:
        """When the last authentic datagram came."""
        heard_at: float = self._server.sessions.c.rows[self.row].heard_at
        return heard_at

    def spend(self, now: float) -> bool:
        session = self._server.sessions.c.rows[self.row]
        return bool(lib.bn_bucket_spend(ffi.addressof(session, "messages"), now))

    def send(self, message: bytes) -> None:
        self.beside.send(message)

    def send_latest(self, message: bytes) -> None:
        server = self._server
        if server.now < server.sessions.c.rows[self.row].used_until:
            server.sessions.outgoing.add(self.row, message)
        else:
            self.beside.send_latest(message)

    def end(self) -> None:
        """End the session. Only `send` and `close` may follow."""
        del self._server.links[self.row]
        self._server.sessions.close(self.row)

    def close(self) -> None:
        self.beside.close()
