"""Tells cffi how to build `systems.collision._native`. setup.py runs it from the project root."""

from pathlib import Path

from cffi import FFI

FOLDER = Path("systems/collision/c")
ENGINE_HEADERS = [Path("ecs/rules/c/run.h"), Path("ecs/storage/c/world.h")]

builder = FFI()
builder.cdef("typedef struct rule_run rule_run; typedef union rule_word rule_word;")
for _header in ("collision.h", "world/natives.h"):
    _lines = (FOLDER / _header).read_text(encoding="utf-8").splitlines()
    builder.cdef("\n".join(line for line in _lines if not line.startswith("#")))
builder.set_source(
    "systems.collision._native",
    '#include "world/natives.h"',
    sources=sorted(path.as_posix() for path in FOLDER.rglob("*.c")),
    depends=sorted(path.as_posix() for path in [*FOLDER.rglob("*.h"), *ENGINE_HEADERS]),
    include_dirs=[FOLDER.as_posix(), *(path.parent.as_posix() for path in ENGINE_HEADERS)],
)
