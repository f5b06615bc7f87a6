"""A table of sessions' keys, counters and addresses, at either end."""

from net.native import lib
from net.native.batch import Batch, check_memory, new_table
from net.protocol.wire import Keys
from net.sealed.sodium import DECRYPT, ENCRYPT

PATIENCE = 1.0
"""Seconds without a sealed datagram from the other end, after which the WebSocket is used."""
LARGEST_MESSAGE: int = lib.BN_LARGEST - lib.BN_OVERHEAD
CONTROL = bytes([lib.BN_CONTROL])
TOKEN_BYTES = 8
PROBE = CONTROL + bytes(TOKEN_BYTES)
"""Asks whether datagrams get through. The server echoes it to an address that is proven."""


class Sessions:
    """Each session has a row, by which the items of the batches here name it."""

    def __init__(self, *, is_server: bool) -> None:
        self.c = new_table("bn_sessions", lib.bn_sessions_free)
        self.c.is_server, self.c.patience = is_server, PATIENCE
        self.c.encrypt, self.c.decrypt = ENCRYPT, DECRYPT
        self.messages, self.controls = Batch(), Batch()
        """What `unseal` has let through. Whoever reads them empties them."""
        self.outgoing = Batch()
        """Messages and controls that wait for `seal`."""

    def has(self, session: int) -> bool:
        return bool(lib.bn_session_find(self.c, session) >= 0)

    def open(self, keys: Keys, socket: int = -1) -> int:
        """Return the row of a new session, whose id must be free. A client's sends to `socket`."""
        row: int = lib.bn_session_open(self.c, keys.session, socket)
        check_memory(row >= 0)
        session, up, down = self.c.rows[row], keys.to_server, keys.to_client
        session.sending_key, session.receiving_key = (down, up) if self.c.is_server else (up, down)
        return row

    def unseal(self, datagrams: Batch, now: float) -> int:
        """Empty a batch into `messages` and `controls`, and return how many were dropped."""
        dropped: int = lib.bn_unseal(self.c, datagrams.c, now, self.messages.c, self.controls.c)
        return dropped

    def seal(self, datagrams: Batch) -> int:
        """Turn `outgoing` into datagrams, and return how many of them may not be sent."""
        dropped: int = lib.bn_seal(self.c, self.outgoing.c, datagrams.c)
        return dropped
