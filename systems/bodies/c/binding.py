"""Tells cffi how to build `systems.bodies._native`. setup.py runs it from the project root."""

from pathlib import Path

from cffi import FFI

FOLDER, COLLISION = Path("systems/bodies/c"), Path("systems/collision/c")
BORROWED = ["contacts", "list", "narrowphase", "outline", "pairs", "tree", "world/scene"]
"""The parts of collision that are linked in."""
INCLUDED = [FOLDER, COLLISION, Path("ecs/rules/c"), Path("ecs/storage/c")]

builder = FFI()
builder.cdef("typedef struct rule_run rule_run; typedef union rule_word rule_word;")
_lines = (FOLDER / "bodies.h").read_text(encoding="utf-8").splitlines()
builder.cdef("\n".join(line for line in _lines if not line.startswith("#")))
_sources = [*FOLDER.rglob("*.c"), *(COLLISION / f"{name}.c" for name in BORROWED)]
builder.set_source(
    "systems.bodies._native",
    '#include "bodies.h"',
    sources=sorted(path.as_posix() for path in _sources),
    depends=sorted(path.as_posix() for folder in INCLUDED for path in folder.rglob("*.h")),
    include_dirs=[folder.as_posix() for folder in INCLUDED],
)
