"""Writes a program's C file: its functions, and for each entry the step that calls it."""

import os
import re
from collections.abc import Sequence
from pathlib import PurePath

from ecs.rules.compiler import ir, steps
from ecs.rules.compiler.c_constants import Constants
from ecs.rules.compiler.c_functions import FunctionWriter, Unit
from ecs.rules.compiler.c_types import Declarations
from ecs.rules.compiler.check.functions import deep_recursion
from ecs.rules.compiler.entries import Checked
from ecs.rules.compiler.source import Source
from ecs.rules.entry import step_symbol
from ecs.rules.faults import Site
from ecs.rules.native import InboxLink, Link, Links, QueryLink, flattened


def _exported(head: str, lines: Sequence[str]) -> list[str]:
    return ["", f"RULE_EXPORT {head};", f"RULE_EXPORT {head} {{", *(f"    {n}" for n in lines), "}"]


class CFile(Unit):
    """`text` defines a step for each entry, such as `step_0_shoot`, and `rule_prepare`.

    It holds no machine's path and no address, so the same rules give the same text everywhere.
    """

    def __init__(self, entries: Sequence[Checked]) -> None:
        self.types = Declarations()
        self.constants = Constants(self.types)
        self.links: list[Link] = []
        self.links_by_step: list[list[Link]] = []
        self.lines: dict[tuple[str, int], Site] = {}
        """Each line of Python, by the file and number that its `#line` gives."""
        self._sites: dict[Site, int] = {}
        self._notes: dict[object, int] = {}
        self._places: dict[Links, int] = {}
        self._names: dict[ir.Function, str] = {}
        self._bodies: dict[object, str] = {}
        """Specialisations whose C is the same share it."""
        self._writing: list[ir.Function] = []
        self._used: dict[ir.Function, dict[Links, None]] = {}
        """The links that each function needs, through its callees too."""
        self._needed: dict[Links, None] = {}
        self._code: list[str] = []
        with deep_recursion():
            for number, entry in enumerate(entries):
                self._code += self._step(number, entry)
        once = ["static bool done;", "if (done) return;", "done = true;"]
        prepare = _exported("void rule_prepare(void)", [*once, *self.constants.preparations])
        self._all = ['#include "rule.h"', "", *self.types.lines, *prepare, *self._code, ""]
        lines = [line for line in self._all if not line.startswith("#line")]
        self.sites, self.notes = list(self._sites), list(self._notes)
        self.text = "\n".join(lines)
        self.code = "\n".join(line for line in lines if not line.lstrip().startswith("/*"))
        """The text without its comments, so that moving or commenting a rule leaves it as it is."""

    def text_with_lines(self) -> str:
        """Return the text with a `#line` above each line, for `perf`, `gdb` and the sampler."""
        written, directive = [], ""
        for line in self._all:
            if line.startswith("#line"):
                directive = f"{line}\n"
            else:
                written.append(directive + line)
        return "\n".join(written)

    def line_directive(self, source: Source, site: Site) -> str:
        """A file is named by its package, as in "games/pong/ball.py", and not by its path."""
        package = source.function.__globals__.get("__package__") or ""
        file = "/".join([*filter(None, package.split(".")), PurePath(site.file).name])
        self.lines.setdefault((file, site.line), site)
        quoted = re.sub(rb"[^\w./ -]", lambda found: b"\\%03o" % found[0][0], os.fsencode(file))
        return f'#line {site.line} "{quoted.decode()}"'

    def _at_def(self, source: Source) -> str:
        return self.line_directive(source, source.site(source.line))

    def site(self, site: Site) -> int:
        return -1 if site.hidden else self._sites.setdefault(site, len(self._sites))

    def note(self, value: object) -> int:
        return self._notes.setdefault(value, len(self._notes))

    def link(self, links: Links) -> str:
        self._needed[links] = None
        return f"LINK({self.place(links)})"

    def place(self, links: Links) -> int:
        if links not in self._places:
            self._places[links] = len(self.links)
            self.links += flattened(links)
        return self._places[links]

    def function(self, function: ir.Function) -> str:
        if function in self._writing:  # A recursive function needs its name before it is written.
            if function not in self._names:
                name = self._names[function] = self.types.unique(function.source.name, "fn")
                self._code += [
                    "",
                    f"static int {name}({FunctionWriter(self, function).parameters()});",
                ]
        elif function not in self._used:
            self._write(function)
        self._needed |= self._used.get(function, {})
        return self._names[function]

    def _write(self, function: ir.Function) -> None:
        outer, self._needed, writer = self._needed, {}, FunctionWriter(self, function)
        self._writing.append(function)
        body, members = writer.write()
        self._writing.pop()
        self._used[function], self._needed = self._needed, outer
        key = function.source, writer.parameters(), *body
        if function not in self._names and key in self._bodies:
            self._names[function] = self._bodies[key]
            return
        name = self._names.get(function) or self.types.unique(function.source.name, "fn")
        self._names[function] = self._bodies[key] = name
        self._code += ["", writer.title(), self._at_def(function.source)]
        if members:
            self._code.append(f"struct {self.types.frame(function)} {{ {'; '.join(members)}; }};")
        self._code += [f"static inline int {name}({writer.parameters()}) {{", *body, "}"]

    def _step(self, number: int, entry: Checked) -> list[str]:
        self._needed = {}
        name = self.function(entry.function)
        loop = steps.loop(self, name, entry)
        indexing, own = [], [entry.query] * entry.by_table
        self.links_by_step.append(
            [*own, *(each for links in self._needed for each in flattened(links))]
        )
        for links in self._needed:
            for place, link in enumerate(links, self.place(links)):
                if isinstance(link, QueryLink | InboxLink):
                    verb = "index_rows" if isinstance(link, QueryLink) else "index_inbox"
                    indexing.append(f"CHECK(-1, NULL, run->{verb}(run, LINK({place})->pointer));")
        source = entry.function.source
        head = f"int {step_symbol(number, source.name)}(rule_run *run)"
        return [self._at_def(source), *_exported(head, [*indexing, *loop, "return RULE_OK;"])]
