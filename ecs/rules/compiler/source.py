"""Reads a function's syntax tree from its file, and looks up the names that it uses."""

import ast
import builtins
import inspect
import linecache
from functools import cached_property, lru_cache
from types import FunctionType
from typing import Any, get_type_hints

from ecs.errors import RuleError
from ecs.rules.faults import Site

UNKNOWN: Any = object()
"""Stands for a name that is not defined, and for a value that is not known when compiling."""


@lru_cache(maxsize=64)
def _definitions(text: str) -> dict[tuple[str, int], ast.FunctionDef]:
    """Return a file's functions by name and first line, which is that of a decorator, if any."""
    found = {}
    pending: list[ast.AST] = [ast.parse(text)]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef):
            first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            found[node.name, first] = node
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            pending += getattr(node, block, ())
    return found


class Source:
    def __init__(self, function: FunctionType) -> None:
        self.function, code = function, function.__code__
        self.name, self.file = code.co_name, code.co_filename
        linecache.checkcache(self.file)
        self.lines = linecache.getlines(self.file, function.__globals__)
        try:
            self.tree = _definitions("".join(self.lines))[self.name, code.co_firstlineno]
        except (KeyError, SyntaxError):
            if self.name == "<lambda>":
                cause = "a lambda cannot be compiled; write a function with def"
            elif self.lines:
                cause = "this is no plain def, or its file has changed since it was imported"
            else:
                cause = "a rule is read from its file, and this one has none; save it in a .py file"
            raise self.refusal(code.co_firstlineno, cause) from None
        self.signature = inspect.signature(function, follow_wrapped=False)

    @cached_property
    def enclosed(self) -> dict[str, Any]:
        """The variables of enclosing functions that this one uses."""
        names, cells = self.function.__code__.co_freevars, self.function.__closure__ or ()
        try:
            return {name: cell.cell_contents for name, cell in zip(names, cells, strict=True)}
        except ValueError:
            raise self.refusal(self.tree.lineno, "it uses a variable that is not set yet") from None

    @cached_property
    def hints(self) -> dict[str, Any]:
        try:
            return get_type_hints(self.function, localns=self.enclosed)
        except NameError as error:
            raise self.refusal(self.tree.lineno, f"in its annotations, {error}") from None

    def look_up(self, name: str) -> Any:
        for scope in (self.enclosed, self.function.__globals__, vars(builtins)):
            if name in scope:
                return scope[name]
        return UNKNOWN

    def annotation(self, node: ast.expr) -> Any:
        """Return what the annotation of a local names. Python itself never works those out."""
        code = compile(ast.Expression(node), self.file, "eval")
        try:
            return eval(code, self.function.__globals__, self.enclosed)
        except (NameError, AttributeError, TypeError) as error:
            raise self.refusal(node.lineno, f"in this annotation, {error}") from None

    def site(self, line: int, subject: str | None = None) -> Site:
        text = self.lines[line - 1].strip() if line <= len(self.lines) else ""
        hidden = bool(self.function.__globals__.get("__tracebackhide__"))
        return Site(self.file, line, self.name, text, subject, hidden)

    def refusal(self, line: int, cause: str) -> RuleError:
        return self.site(line).error(RuleError, cause)
