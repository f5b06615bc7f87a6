"""Writes a program's C file: its functions, and for each entry the loop that calls it."""

from collections.abc import Sequence
from pathlib import PurePath

from ecs.rules.compiler import ir, steps
from ecs.rules.compiler.c_expressions import ExpressionWriter, Text, Unit, bare, known
from ecs.rules.compiler.c_types import NOTHING, Declarations, identifier
from ecs.rules.compiler.check.scope import converted
from ecs.rules.compiler.entries import Checked
from ecs.rules.compiler.source import UNKNOWN
from ecs.rules.faults import Site
from ecs.rules.native import InboxLink, Link, Links, QueryLink, flattened
from ecs.rules.types import NUMBERS, Limits, Row, Tuple

_SHORT_LOOP = 64
"""A loop that is known to have at most this many turns does not look for Ctrl-C."""


def _comment(text: str) -> str:
    plain = text.encode("ascii", "backslashreplace").decode()
    return f"/* {plain.replace('*/', '* /').replace('/*', '/ *').replace('??', '? ?')} */"


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" for line in lines]


class CFile(Unit):
    """`text` defines `step_0`, `step_1` and so on, one for each entry.

    It holds no path and no address, so the same rules give the same text on every machine.
    """

    def __init__(self, entries: Sequence[Checked]) -> None:
        self.types = Declarations()
        self.sites: list[Site] = []
        self.all_limits: list[Limits] = []
        self.links: list[Link] = []
        self._places: dict[Links, int] = {}
        self._names: dict[ir.Function, str] = {}
        self._used: dict[ir.Function, dict[Links, None]] = {}
        """The links that each function needs, through its callees too."""
        self._needed: dict[Links, None] = {}
        self._code: list[str] = []
        self.links_by_step: list[list[Link]] = []
        for number, entry in enumerate(entries):
            self._code += self._step(number, entry)
        lines = ['#include "rule.h"', "", *self.types.lines, *self._code, ""]
        self.text = "\n".join(lines)
        self.code = "\n".join(line for line in lines if not line.lstrip().startswith("/*"))
        """The text without its comments, so that moving or commenting a rule leaves it as it is."""

    def site(self, site: Site) -> int:
        if site.hidden:
            return -1
        if self.sites[-1:] != [site]:
            self.sites.append(site)
        return len(self.sites) - 1

    def limits(self, limits: Limits) -> int:
        if limits not in self.all_limits:
            self.all_limits.append(limits)
        return self.all_limits.index(limits)

    def link(self, links: Links) -> str:
        self._needed[links] = None
        return f"LINK({self.place(links)})"

    def place(self, links: Links) -> int:
        if links not in self._places:
            self._places[links] = len(self.links)
            self.links += flattened(links)
        return self._places[links]

    def function(self, function: ir.Function) -> str:
        if function not in self._names:
            outer, self._needed = self._needed, {}
            self._names[function] = self.types.unique(function.source.name, "fn")
            lines = _FunctionWriter(self, function).write(self._names[function])
            self._code += lines
            self._used[function], self._needed = self._needed, outer
        self._needed |= self._used[function]
        return self._names[function]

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
        body = _indented([*indexing, *loop, "return RULE_OK;"])
        head = f"RULE_EXPORT int step_{number}(rule_run *run)"
        return ["", f"{head};", f"{head} {{", *body, "}"]


class _FunctionWriter(ExpressionWriter):
    def __init__(self, unit: Unit, function: ir.Function) -> None:
        super().__init__(unit, function.source.site(function.source.tree.lineno))
        self._function = function
        self._shown: Site | None = None

    def write(self, name: str) -> list[str]:
        function, types = self._function, self.types
        variables = {n: t for n, t in function.variables.items() if n.isidentifier()}
        variables = {n: t for n, t in variables.items() if types.name(t) != NOTHING}
        parameters, locals_ = ["rule_run *run"], dict(variables)
        for each, type_ in function.parameters.items():
            if types.name(type_) == NOTHING:
                continue
            if types.name(type_) == types.name(variables[each]):
                parameters.append(types.variable(locals_.pop(each), identifier(each)))
            else:
                parameters.append(types.variable(type_, f"{identifier(each)}_in"))
                widened = converted(Text(type_, f"{identifier(each)}_in"), variables[each])
                self.lines.append(f"{identifier(each)} = {self.code(widened)};")
        if types.name(function.result) != NOTHING:
            parameters.append(types.variable(function.result, "*result"))
        self._block(function.body)
        declared = [
            f"{types.variable(type_, identifier(each))} = {'0' if type_ in NUMBERS else '{0}'};"
            for each, type_ in locals_.items()
        ]
        unused = [f"(void){identifier(each)};" for each in variables if each not in self.read]
        unused += ["(void)run;"] * (not any("CHECK(" in line for line in self.lines))
        return [
            "",
            _comment(f"{PurePath(self.at.file).name}: {function.source.name}"),
            f"static inline int {name}({', '.join(parameters)}) {{",
            *_indented([*declared, *unused, *self.lines]),
            "}",
        ]

    def _block(self, statements: Sequence[ir.Statement]) -> str:
        for statement in statements:
            self.at = statement.site
            if self.at is not self._shown:
                self.lines.append(_comment(f"{self.at.line}: {self.at.text}"))
                self._shown = self.at
            self._statement(statement)
        return ""

    def _body(self, statements: Sequence[ir.Statement]) -> list[str]:
        return self.nested(lambda: self._block(statements))[0]

    def _statement(self, statement: ir.Statement) -> None:
        match statement:
            case ir.Evaluate(_, value):
                code = self.code(value)
                if code != "0" and not isinstance(value, ir.Item):
                    self.lines.append(f"(void){code};")
            case ir.Assign(_, name, value) if not name.isidentifier():
                self.kept[name] = self.copy(self.code(value), value.type)
            case ir.Assign(_, name, value):
                code = self.code(value)
                if self.types.name(value.type) != NOTHING:
                    self.lines.append(f"{identifier(name)} = {bare(code)};")
            case ir.Store():
                self._store(statement)
            case ir.If(_, test, body, otherwise):
                head = f"if ({bare(self.code(test))}) {{"
                self.lines += [head, *self._body(body)]
                self.lines += ["} else {", *self._body(otherwise), "}"] if otherwise else ["}"]
            case ir.While(_, test, body):
                lines, code = self.nested(lambda: self._turn() + self.code(test))
                self.lines += ["for (;;) {", *lines, f"    if (!{code}) break;"]
                self.lines += [*self._body(body), "}"]
            case ir.For(_, index, count, body):
                name = self.kept[index] = self.fresh()
                head = f"for (int64_t {name} = 0; {name} < {self.code(count)}; {name}++) {{"
                short = known(count) is not UNKNOWN and known(count) <= _SHORT_LOOP
                self.lines += [head, *([] if short else self.nested(self._turn)[0])]
                self.lines += [*self._body(body), "}"]
            case ir.Jump(_, keyword):
                self.lines.append(f"{keyword};")
            case ir.Return(_, value):
                code = self.code(converted(value, self._function.result))
                if self.types.name(self._function.result) != NOTHING:
                    self.lines.append(f"*result = {bare(code)};")
                self.lines.append("return RULE_OK;")

    def _turn(self) -> str:
        self.check("rule_turn(run)")
        return ""

    def _store(self, statement: ir.Store) -> None:
        target, value = statement.target, statement.value
        code, owner, *indices = self.operands([value, target.owner, *target.indices])
        if known(value) is UNKNOWN:
            # Several items must all be read before one is written, and a check reads one twice.
            once = not (isinstance(value.type, Tuple) or target.field.limits)
            value = Text(value.type, code if once else self.simple(code, value.type))
        path = self.place(target, owner, indices)
        assert isinstance(target.owner.type, Row)
        if target.owner.type.may_be_scenery:
            self.check(f"rule_writable(run, {owner})")
        self.store(path, value, target.field)
