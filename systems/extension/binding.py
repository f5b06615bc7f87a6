"""Tells cffi how to build `systems.extension._native`. setup.py runs it from the project root."""

from pathlib import Path

from cffi import FFI

FOLDER = Path("systems/extension")
HEADER = (FOLDER / "systems.h").read_text(encoding="utf-8")

builder = FFI()
builder.cdef("typedef struct rule_run rule_run; typedef union rule_word rule_word;")
builder.cdef("\n".join(line for line in HEADER.splitlines() if not line.startswith("#")))
builder.set_source(
    "systems.extension._native",
    '#include "systems.h"',
    sources=sorted(path.as_posix() for path in FOLDER.glob("*.c")),
    depends=[(FOLDER / "systems.h").as_posix(), "ecs/rules/c/run.h"],
    include_dirs=[FOLDER.as_posix(), "ecs/rules/c"],
)
