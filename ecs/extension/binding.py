"""Tells cffi how to build `ecs.extension._native`. setup.py runs it from the project root."""

import re
from pathlib import Path

import numpy as np
from cffi import FFI

FOLDERS = [
    Path("ecs/storage/c"),
    Path("ecs/queries/c"),
    Path("ecs/rules/c"),
    Path("ecs/rules/c/maths"),
    Path("ecs/game/c"),
    Path("ecs/extension"),
]
HEADERS = [
    "storage/c/world.h",
    "storage/c/host.h",
    "queries/c/memories.h",
    "rules/c/run.h",
    "rules/c/runtime.h",
    "rules/c/maths/maths.h",
    "game/c/episodes.h",
    "extension/workers.h",
]
WITH_PYTHON = """
extern "Python" bool ecs_grow_table(void *host, ecs_table *table, int64_t rows);
extern "Python" int rule_check_signals(void);
extern "Python" int shard_call_host(void *host, int32_t part, int32_t number);
bool ecs_add_functions(void);
"""
_NOT_DECLARATIONS = re.compile(r"^#.*?$|^static inline .*?^}$", re.MULTILINE | re.DOTALL)


def _files(pattern: str) -> list[str]:
    return sorted(path.as_posix() for folder in FOLDERS for path in folder.glob(pattern))


builder = FFI()
for _header in HEADERS:
    builder.cdef(_NOT_DECLARATIONS.sub("", Path("ecs", _header).read_text(encoding="utf-8")))
builder.cdef(WITH_PYTHON)
builder.set_source(
    "ecs.extension._native",
    "".join(f'#include "{Path(header).name}"\n' for header in HEADERS)
    + "bool ecs_add_functions(void);",
    sources=_files("*.c"),
    depends=_files("*.h"),
    include_dirs=[*(folder.as_posix() for folder in FOLDERS), np.get_include()],
)
