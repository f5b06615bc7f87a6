"""Tells cffi how to build `net.native._native`. setup.py runs it from the project root."""

import sys
from pathlib import Path

from cffi import FFI

FOLDER = Path("net/native/c")
HEADER = (FOLDER / "packets.h").read_text(encoding="utf-8")

builder = FFI()
builder.cdef("\n".join(line for line in HEADER.splitlines() if not line.startswith("#")))
builder.set_source(
    "net.native._native",
    '#include "packets.h"',
    sources=sorted(path.as_posix() for path in FOLDER.glob("*.c")),
    depends=sorted(path.as_posix() for path in FOLDER.glob("*.h")),
    include_dirs=[FOLDER.as_posix()],
    libraries=["ws2_32"] if sys.platform == "win32" else [],
)
