"""Entries that are checked and compiled together, or else interpreted."""

import ctypes
import os
import warnings
from collections.abc import Iterable
from functools import cache, cached_property
from struct import unpack_from
from typing import Any, cast
from zlib import crc32

from ecs.errors import EcsError, RuleError
from ecs.extension import ffi, lib
from ecs.rules.compiler import build
from ecs.rules.compiler.entries import check_entries
from ecs.rules.compiler.write_c import CFile
from ecs.rules.compiler.write_python import Written
from ecs.rules.entry import Entry
from ecs.rules.faults import Fault, Raised
from ecs.rules.interpreter import Interpreted
from ecs.rules.native import Link, QueryLink
from ecs.rules.runtime import Runtime
from ecs.rules.types import Limits

_LEAST_IN_A_PART = 6
_loaded: dict[str, ctypes.CDLL] = {}


def _load(parts: list[CFile]) -> list[ctypes.CDLL]:
    missing = {each.code: each.text for each in parts if each.code not in _loaded}
    for code, library in zip(missing, build.load(missing), strict=True):
        ctypes.PYFUNCTYPE(None)(("rule_prepare", library))()  # This keeps the GIL, so it runs once.
        _loaded[code] = library
    return [_loaded[each.code] for each in parts]


def _in_parts(entries: Iterable[Entry]) -> list[list[Entry]]:
    """Names choose where a part ends, so that a new rule leaves most parts as they were."""
    parts: list[list[Entry]] = [[]]
    for entry in entries:
        if len(parts[-1]) >= _LEAST_IN_A_PART and crc32(entry.function.__name__.encode()) % 3 == 0:
            parts.append([])
        parts[-1].append(entry)
    return parts


def _wants_interpreter() -> bool:
    mode = os.environ.get("BACKCOURT_RULES") or "c"
    if mode not in ("c", "python"):
        raise EcsError(f"BACKCOURT_RULES is {mode!r:.40}; set it to c or to python")
    return mode == "python"


@cache
def _say_once(cause: str) -> None:
    warnings.warn(
        f"rules run in the interpreter, with the same results but far slower, because {cause}. "
        "To compile them, install gcc or clang, or Backcourt's extra named compiler",
        stacklevel=1,
    )


class Program:
    """Entries that are checked when the program is made, and compiled when first needed.

    Its C comes in *parts*, which are compiled side by side. An edit changes only the parts that use
    what was edited.
    """

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._debugging = _wants_interpreter()
        self.checked = check_entries(list(entries), debugging=self._debugging)
        self._written: Written = {}
        self._groups = _in_parts(self.checked)
        self._places = {
            entry: (part, step)
            for part, group in enumerate(self._groups)
            for step, entry in enumerate(group)
        }

    @cached_property
    def c_file(self) -> CFile:
        """All of the C in one file, for reading."""
        return CFile(list(self.checked.values()))

    @cached_property
    def parts(self) -> list[CFile]:
        return [CFile([self.checked[entry] for entry in group]) for group in self._groups]

    def part_of(self, entry: Entry) -> CFile:
        return self.parts[self._places[entry][0]]

    @cached_property
    def _libraries(self) -> list[ctypes.CDLL] | None:
        try:
            return None if self._debugging else _load(self.parts)
        except build.NoCompilerError as error:
            _say_once(str(error))
            return None

    @property
    def compiled(self) -> bool:
        return self._libraries is not None

    def step(self, entry: Entry) -> int | Interpreted:
        """Return the address of an entry's C function, or what runs it in Python."""
        if self._libraries is None:
            return Interpreted(self.checked[entry], self._written)
        part, step = self._places[entry]
        function = self._libraries[part][f"step_{step}"]
        return ctypes.cast(function, ctypes.c_void_p).value or 0

    def links(self, entry: Entry) -> list[Link]:
        return self.part_of(entry).links_by_step[self._places[entry][1]]

    def explain(self, fault: int, entry: Entry, runtime: Runtime) -> RuleError:
        """Return the error for a fault that an entry's C has left in the run."""
        run, source = runtime.run, self.checked[entry].function.source
        part = self.part_of(entry)
        site = part.sites[run.site] if run.site >= 0 else source.site(source.line)
        match, entity = ffi.new("int32_t *", run.match), ffi.new("int64_t *")
        found = run.subject and lib.rule_locate(run, run.subject, match, entity)
        cause = Fault(fault, *self._details(fault, part, runtime))
        return site.explain(
            cause, match[0] if match[0] >= 0 else None, entity[0] if found else None
        )

    def _details(self, fault: int, part: CFile, runtime: Runtime) -> tuple[Any, ...]:
        first, second = runtime.run.detail[0], runtime.run.detail[1].integer
        if fault in (lib.RULE_FIELD, lib.RULE_FIELD_REAL):
            value = first.integer if fault == lib.RULE_FIELD else first.real
            return value, *cast("Limits", part.notes[second])
        if fault == lib.RULE_RAISED:
            raised = cast("Raised", part.notes[second])
            return raised.fault(unpack_from(raised.codes, ffi.buffer(runtime.run.message))).args[1:]
        if fault in (lib.RULE_MISSING, lib.RULE_NOT_SINGLE, lib.RULE_NO_PLAYER):
            query = part.links[second]
            assert isinstance(query, QueryLink)
            return first.integer, ", ".join(kind.__name__ for kind in query.kinds)
        return (runtime.message(),) if fault == lib.RULE_REFUSED else (first.integer, second)
