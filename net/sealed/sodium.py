"""The addresses of libsodium's ChaCha20-Poly1305, for the C that seals datagrams.

Only PyNaCl's private module has them, which is why pyproject.toml bounds PyNaCl tightly. Its public
functions would need a call from Python for each datagram, which costs more than sending one does.
"""

import nacl.bindings  # noqa: F401  Importing it initialises libsodium.
from nacl import _sodium

from net.native import ffi

ENCRYPT, DECRYPT = (
    ffi.cast(
        f"bn_{step}",
        _sodium.ffi.addressof(_sodium.lib, f"crypto_aead_chacha20poly1305_ietf_{step}"),
    )
    for step in ("encrypt", "decrypt")
)
