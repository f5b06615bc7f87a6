"""Entries that are checked and compiled together, or else interpreted."""

import ctypes
import os
import warnings
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from hashlib import blake2b
from struct import unpack_from
from typing import TYPE_CHECKING, Any, cast
from zlib import crc32

from ecs.errors import EcsError, RuleError
from ecs.extension import ffi, lib
from ecs.rules.compiler import build
from ecs.rules.entry import Entry, EntryFacts, step_symbol
from ecs.rules.faults import Fault, Raised
from ecs.rules.manifests.manifest import Linkage, Manifest, find_manifest, manifest_files
from ecs.rules.native import Link, QueryLink
from ecs.rules.runtime import Runtime
from ecs.rules.types.definitions import Limits

if TYPE_CHECKING:
    from ecs.rules.compiler.entries import Checked
    from ecs.rules.compiler.write_c import CFile
    from ecs.rules.compiler.write_python import Written
    from ecs.rules.interpreter import Interpreted

_LEAST_IN_A_PART = 6
_loaded: dict[str, ctypes.CDLL] = {}


def _load(texts: list[tuple[str, str]]) -> list[ctypes.CDLL]:
    """Return a library for each pair of what a text is found by, and the text."""
    missing = {code: text for code, text in texts if code not in _loaded}
    _loaded.update(zip(missing, map(_prepared, build.load(missing)), strict=True))
    return [_loaded[code] for code, _ in texts]


def _prepared(library: ctypes.CDLL) -> ctypes.CDLL:
    ctypes.PYFUNCTYPE(None)(("rule_prepare", library))()  # This keeps the GIL, so it runs once.
    return library


def _linkage_of(part: "CFile") -> Linkage:
    key, digest = build.key_of(part.code), blake2b(part.code.encode()).hexdigest()
    return Linkage(key, digest, part.links, part.links_by_step, part.sites, part.notes)


def _in_parts(entries: Iterable[Entry]) -> list[list[Entry]]:
    """Names choose where a part ends, so that a new rule leaves most parts as they were."""
    parts: list[list[Entry]] = [[]]
    for entry in entries:
        # One function with several settings stays in one part, where those share its helpers.
        may_end = len(parts[-1]) >= _LEAST_IN_A_PART and entry.function != parts[-1][-1].function
        if may_end and crc32(entry.function.__name__.encode()) % 3 == 0:
            parts.append([])
        parts[-1].append(entry)
    return parts


def _mode() -> str:
    mode = os.environ.get("BACKCOURT_RULES") or "c"
    if mode not in ("c", "lines", "python"):
        raise EcsError(f"BACKCOURT_RULES is {mode!r:.40}; set it to c or to python, or to lines")
    return mode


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

    A program that came compiled, with a manifest, imports and runs the compiler only if `checked`,
    `parts` or `c_file` is asked for. So a game's start asks only for `facts` and `linkages`.
    """

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries, mode = list(entries), _mode()
        self._debugging, self.has_lines = mode == "python", mode == "lines"
        self._manifest = find_manifest(self.entries) if mode == "c" else None
        facts = self._manifest.facts if self._manifest else self._checked_facts()
        self.facts = dict(zip(self.entries, facts, strict=True))
        self._written: Written = {}
        self._groups = _in_parts(self.entries)
        self._places = {
            entry: (part, step)
            for part, group in enumerate(self._groups)
            for step, entry in enumerate(group)
        }

    @cached_property
    def checked(self) -> "dict[Entry, Checked]":
        from ecs.rules.compiler.entries import check_entries

        return check_entries(self.entries, debugging=self._debugging)

    def _checked_facts(self) -> list[EntryFacts]:
        return [each.facts for each in self.checked.values()]

    def _write_c(self, entries: Iterable[Entry]) -> "CFile":
        from ecs.rules.compiler.write_c import CFile

        return CFile([self.checked[each] for each in entries])

    @cached_property
    def c_file(self) -> "CFile":
        """All of the C in one file, for reading."""
        return self._write_c(self.entries)

    @cached_property
    def parts(self) -> "list[CFile]":
        return list(map(self._write_c, self._groups))

    @cached_property
    def linkages(self) -> Sequence[Linkage]:
        """One for each part."""
        return self._manifest.linkages if self._manifest else [*map(_linkage_of, self.parts)]

    def linkage_of(self, entry: Entry) -> Linkage:
        return self.linkages[self._places[entry][0]]

    def manifest(self) -> dict[str, str]:
        """Return the text of a manifest by its file's name. It never copies an earlier manifest."""
        made = Manifest(self._checked_facts(), [*map(_linkage_of, self.parts)])
        return manifest_files(self.entries, made)

    @cached_property
    def _libraries(self) -> list[ctypes.CDLL] | None:
        if self._debugging:
            return None
        if self._manifest:
            paths = [build.prebuilt_path(each.key) for each in self.linkages]
            return [_prepared(ctypes.CDLL(str(each))) for each in paths]
        try:
            if self.has_lines:  # A library with line tables is stale as soon as a line moves.
                return _load([(text := each.text_with_lines(), text) for each in self.parts])
            return _load([(each.code, each.text) for each in self.parts])
        except build.NoCompilerError as error:
            _say_once(str(error))
            return None

    @property
    def compiled(self) -> bool:
        return self._libraries is not None

    def step(self, entry: Entry) -> "int | Interpreted":
        """Return the address of an entry's C function, or what runs it in Python."""
        if self._libraries is None:
            from ecs.rules.interpreter import Interpreted

            return Interpreted(self.checked[entry], self._written)
        part, step = self._places[entry]
        function = self._libraries[part][step_symbol(step, entry.function.__code__.co_name)]
        return ctypes.cast(function, ctypes.c_void_p).value or 0

    def links(self, entry: Entry) -> Sequence[Link]:
        return self.linkage_of(entry).links_by_step[self._places[entry][1]]

    def explain(self, fault: int, entry: Entry, runtime: Runtime) -> RuleError:
        """Return the error for a fault that an entry's C has left in the run."""
        run, part = runtime.run, self.linkage_of(entry)
        site = part.sites[run.site] if run.site >= 0 else self.facts[entry].site
        match, entity = ffi.new("int32_t *", run.match), ffi.new("int64_t *")
        found = run.subject and lib.rule_locate(run, run.subject, match, entity)
        cause = Fault(fault, *self._details(fault, part, runtime))
        return site.explain(
            cause, match[0] if match[0] >= 0 else None, entity[0] if found else None
        )

    def _details(self, fault: int, part: Linkage, runtime: Runtime) -> tuple[Any, ...]:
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
