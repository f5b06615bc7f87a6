"""Tells cffi how to build `systems.collision._native`. setup.py runs it from the project root."""

from pathlib import Path

from cffi import FFI

FOLDER = Path("systems/collision/c")
HEADER = (FOLDER / "collision.h").read_text(encoding="utf-8")

builder = FFI()
builder.cdef("\n".join(line for line in HEADER.splitlines() if not line.startswith("#")))
builder.set_source(
    "systems.collision._native",
    '#include "collision.h"',
    sources=sorted(path.as_posix() for path in FOLDER.glob("*.c")),
    depends=sorted(path.as_posix() for path in FOLDER.glob("*.h")),
    include_dirs=[FOLDER.as_posix()],
)
