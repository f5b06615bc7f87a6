"""Keeps the text of modules as it was when they were imported, since rules are read much later."""

import linecache
import sys
import time
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

_KEPT = "<text>"
_STARTED = time.time()


class Text(NamedTuple):
    spec: object
    """The module's `__spec__`, which `importlib.reload` replaces."""
    file: str
    lines: list[str]
    recent: bool
    """Whether the file was saved since the program began, and so perhaps since its import."""


def file_of(function: FunctionType) -> str:
    """Return the file that defines a function. In a copy by cloudpickle, only its globals say."""
    file = function.__code__.co_filename
    return str(function.__globals__.get("__file__", file)) if file == "<dynamic-code>" else file


def text_of(scope: dict[str, Any], file: str) -> Text:
    """Return the text of the file from which the module with some globals was loaded."""
    kept: Text | None = scope.get(_KEPT)
    if kept is None or kept.spec is not scope.get("__spec__") or kept.file != file:
        linecache.checkcache(file)
        recent = Path(file).is_file() and Path(file).stat().st_mtime > _STARTED
        kept = Text(scope.get("__spec__"), file, linecache.getlines(file, scope), recent)
        scope[_KEPT] = kept
    return kept


def keep_texts(function: FunctionType) -> None:
    """Read a rule's module now, and the modules of the user's own that its helpers may be in."""
    pending, kept = [function.__globals__], function.__globals__.get(_KEPT)
    if text_of(function.__globals__, file_of(function)) is kept:
        return
    while pending:
        for value in list(pending.pop().values()):
            name = value.__name__ if isinstance(value, ModuleType) else _home(value)
            scope = getattr(sys.modules.get(name), "__dict__", {})
            file, kept = scope.get("__file__") or "", scope.get(_KEPT)
            if _is_users(name, file) and text_of(scope, file) is not kept:
                pending.append(scope)


def _home(value: object) -> str:
    return str((value if isinstance(value, FunctionType | type) else type(value)).__module__)


def _is_users(name: str, file: str) -> bool:
    package = name.partition(".")[0]
    standard = package == "ecs" or package in sys.stdlib_module_names
    return file.endswith(".py") and "site-packages" not in file and not standard
