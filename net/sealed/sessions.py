"""A table of sessions, at either end. C does all but the cipher, which is `cryptography`'s."""

from collections.abc import Callable

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from net.native import lib
from net.native.batch import Batch, check_memory, new_table
from net.protocol.wire import Keys

PATIENCE = 1.0
"""Seconds without a sealed datagram from the other end, after which messages go by QUIC again."""
CONTROL = bytes([lib.BN_CONTROL])
TOKEN_BYTES = 8
PROBE = CONTROL + bytes(TOKEN_BYTES)
"""A proven address gets the same bytes as its answer."""

_NONCE: int = lib.BN_NONCE
_Cipher = Callable[[bytes, bytes, None], bytes]


class Sessions:
    """The rows of all its batches are those of the sessions."""

    def __init__(self, *, is_server: bool) -> None:
        self.c = new_table("bn_sessions", lib.bn_sessions_free)
        self.c.is_server, self.c.patience = is_server, PATIENCE
        self.messages, self.controls = Batch(), Batch()
        """What `unseal` has let through. Whoever reads them empties them."""
        self.outgoing = Batch()
        """Messages and controls that wait for `seal`."""
        self._jobs = Batch()
        self._encrypt: dict[int, _Cipher] = {}
        self._decrypt: dict[int, _Cipher] = {}

    def has(self, session: int) -> bool:
        return bool(lib.bn_session_find(self.c, session) >= 0)

    def open(self, keys: Keys, socket: int = -1) -> int:
        """Return the row of a new session, whose id must be free. A client's sends to `socket`."""
        row: int = lib.bn_session_open(self.c, keys.session, socket)
        check_memory(row >= 0)
        up, down = AESGCM(keys.to_server), AESGCM(keys.to_client)
        self._encrypt[row] = (down if self.c.is_server else up).encrypt
        self._decrypt[row] = (up if self.c.is_server else down).decrypt
        return row

    def close(self, row: int) -> None:
        """End a session. Nothing that waits can reach the next one to take its row."""
        del self._encrypt[row], self._decrypt[row]
        lib.bn_session_close(self.c, row)
        lib.bn_batch_forget(self.outgoing.c, row)

    def unseal(self, datagrams: Batch, now: float) -> int:
        """Take the sealed datagrams out of a batch, and return how many of them were dropped."""
        jobs, decrypt = self._jobs, self._decrypt
        dropped: int = lib.bn_screen(self.c, datagrams.c, jobs.c)
        if not jobs.c.count:
            return dropped
        data = jobs.data()
        opened: list[bytes] = []
        for row, start, end in jobs.spans():
            text = start + _NONCE
            try:
                opened.append(decrypt[row](data[start:text], data[text:end], None))
            except InvalidTag:
                jobs.c.spans[len(opened)].row = -1
                opened.append(b"")
        plain, messages, controls = b"".join(opened), self.messages.c, self.controls.c
        refused: int = lib.bn_accept(self.c, jobs.c, plain, len(plain), now, messages, controls)
        return dropped + refused

    def seal(self, datagrams: Batch) -> int:
        """Turn `outgoing` into datagrams, and return how many of them may not be sent."""
        if not self.outgoing.c.count:
            return 0
        jobs, encrypt = self._jobs, self._encrypt
        dropped: int = lib.bn_number(self.c, self.outgoing.c, jobs.c)
        data = jobs.data()
        try:
            sealed = b"".join(
                [
                    encrypt[row](data[start : (text := start + _NONCE)], data[text:end], None)
                    for row, start, end in jobs.spans()
                ]
            )
            lib.bn_address_sealed(self.c, jobs.c, sealed, len(sealed), datagrams.c)
        finally:
            jobs.clear()
        return dropped
