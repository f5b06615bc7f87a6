"""A table of sessions, at either end.

The cipher is libsodium's ChaCha20-Poly1305. C calls it by the addresses in PyNaCl's private module,
which is why pyproject.toml bounds that version. A call from Python for each datagram would cost
more than the kernel's sending does.
"""

from typing import Any

import nacl.bindings  # noqa: F401  Importing it initialises libsodium.
from nacl import _sodium

from net.native import ffi, lib
from net.native.batch import Batch, check_memory, new_table
from net.protocol.wire import Keys

PATIENCE = 1.0
"""Seconds without a sealed datagram from the other end, after which messages go by QUIC again."""
CONTROL = bytes([lib.BN_CONTROL])
TOKEN_BYTES = 8
PROBE = CONTROL + bytes(TOKEN_BYTES)
"""A proven address gets the same bytes as its answer."""


def _cipher(step: str) -> Any:
    name = f"crypto_aead_chacha20poly1305_ietf_{step}"
    return ffi.cast(f"bn_{step}", _sodium.ffi.addressof(_sodium.lib, name))


class Sessions:
    """The rows of all its batches are those of the sessions."""

    def __init__(self, *, is_server: bool) -> None:
        self.c = new_table("bn_sessions", lib.bn_sessions_free)
        self.c.is_server, self.c.patience = is_server, PATIENCE
        self.c.encrypt, self.c.decrypt = _cipher("encrypt"), _cipher("decrypt")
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

    def close(self, row: int) -> None:
        """End a session. Nothing that waits can reach the next one to take its row."""
        lib.bn_session_close(self.c, row)
        lib.bn_batch_forget(self.outgoing.c, row)

    def unseal(self, datagrams: Batch, now: float) -> int:
        """Take the sealed datagrams out of a batch, and return how many of them were dropped."""
        dropped: int = lib.bn_unseal(self.c, datagrams.c, now, self.messages.c, self.controls.c)
        return dropped

    def seal(self, datagrams: Batch) -> int:
        """Turn `outgoing` into datagrams, and return how many of them may not be sent."""
        dropped: int = lib.bn_seal(self.c, self.outgoing.c, datagrams.c)
        return dropped
