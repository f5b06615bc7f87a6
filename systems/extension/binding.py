"""Tells cffi how to build `systems.extension._native`. setup.py runs it from the project root."""

from pathlib import Path

from cffi import FFI

FOLDERS = [Path("systems/extension"), Path("systems/collision/c"), Path("systems/bodies/c")]
INCLUDED = [*FOLDERS, Path("ecs/rules/c"), Path("ecs/storage/c")]
HEADERS = [
    "extension/systems.h",
    "collision/c/collision.h",
    "collision/c/world/natives.h",
    "bodies/c/bodies.h",
]


def _files(folders: list[Path], pattern: str) -> list[str]:
    return sorted(path.as_posix() for folder in folders for path in folder.rglob(pattern))


builder = FFI()
builder.cdef("typedef struct rule_run rule_run; typedef union rule_word rule_word;")
for _header in HEADERS:
    _lines = Path("systems", _header).read_text(encoding="utf-8").splitlines()
    builder.cdef("\n".join(line for line in _lines if not line.startswith("#")))
builder.set_source(
    "systems.extension._native",
    '#include "systems.h"\n#include "world/natives.h"\n#include "bodies.h"',
    sources=_files(FOLDERS, "*.c"),
    depends=_files(INCLUDED, "*.h"),
    include_dirs=[folder.as_posix() for folder in INCLUDED],
)
