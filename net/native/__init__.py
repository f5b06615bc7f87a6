"""The C that handles all clients at once, and the batches in which it takes and gives bytes.

`c/packets.h` describes it. It reads no clock, and only `c/sockets.c` calls the system.
"""

from net.native._native import ffi as ffi
from net.native._native import lib as lib

__all__: list[str] = []
