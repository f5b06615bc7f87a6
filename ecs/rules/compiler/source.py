"""Reads a function's syntax tree from its file, and looks up the names that it uses."""

import ast
import builtins
import inspect
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from inspect import Parameter, Signature
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, get_type_hints

from ecs.errors import RuleError
from ecs.rules.faults import Site
from ecs.rules.texts import file_of, text_of

UNKNOWN: Any = object()
"""Stands for a name that is not defined, and for a value that is not known when compiling."""
Definition = ast.FunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@lru_cache(maxsize=64)
def _definitions(text: str, *, lambdas: bool) -> dict[tuple[str, int], list[Definition]]:
    """Return a file's functions by name and first line, which is that of a decorator, if any."""
    found: dict[tuple[str, int], list[Definition]] = {}
    pending: list[ast.AST] = [ast.parse(text)]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef):
            first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            found[node.name, first] = [node]
        elif isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
        if lambdas:
            pending += ast.iter_child_nodes(node)
        for block in () if lambdas else ("body", "orelse", "finalbody", "handlers", "cases"):
            pending += getattr(node, block, ())
    return found


@lru_cache(maxsize=8)
def _codes(text: str) -> list[CodeType]:
    codes = [compile(text, "", "exec", dont_inherit=True)]
    for each in codes:
        codes += [inner for inner in each.co_consts if isinstance(inner, CodeType)]
    return codes


def own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Walk a function, but not the functions inside it, nor the targets of its comprehensions."""
    pending = list(nodes)
    while pending:
        yield (node := pending.pop())
        if isinstance(node, ast.comprehension):
            pending += [node.iter, *node.ifs]
        elif not isinstance(node, Definition | ast.Name | ast.Constant):
            pending += ast.iter_child_nodes(node)


def stored_names(nodes: Iterable[ast.AST]) -> set[str]:
    found = set()
    for node in own_nodes(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            found.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.MatchAs | ast.MatchStar) and node.name:
            found.add(node.name)
    return found


def free_names(node: ast.AST) -> set[str]:
    """Return the names that an expression or a function takes from around it."""
    if isinstance(node, ast.Name):
        return {node.id}
    found = {name for each in ast.iter_child_nodes(node) for name in free_names(each)}
    if isinstance(node, Comprehension):
        bound = stored_names(each.target for each in node.generators)
        return found - bound | free_names(node.generators[0].iter)
    if isinstance(node, Definition):
        body = node.body if isinstance(node, ast.FunctionDef) else [node.body]
        found -= {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        return found - stored_names(body)
    return found


class Source:
    """A function that a rule can call."""

    captured: Sequence[str] = ()
    undefined = ""
    """Why `hints` could not be worked out."""

    def __init__(self, function: FunctionType) -> None:
        self.function, code = function, function.__code__
        self.name, self.file, self.line = code.co_name, file_of(function), code.co_firstlineno
        self.hidden = bool(function.__globals__.get("__tracebackhide__"))
        _, _, self.lines, recent = text_of(function.__globals__, self.file)
        text = "".join(self.lines)
        try:
            found = _definitions(text, lambdas=self.name == "<lambda>")[self.name, self.line]
            found = found if not recent or code in _codes(text) else []
        except (KeyError, SyntaxError):
            found = []
        if len(found) != 1:
            raise self.refusal(self.line, self._why_unread(several=bool(found)))
        self._take(found[0], inspect.signature(function, follow_wrapped=False))

    def _why_unread(self, *, several: bool) -> str:
        if several:
            return "this line has several lambdas; give each a line of its own"
        if self.lines:
            return "this is no plain def, or its file has changed since it was imported"
        if Path(self.file).is_file():
            return "its file is not in UTF-8; save it in that encoding"
        return "a rule is read from its file, and this one has none; save it in a .py file"

    def _take(self, tree: Definition, signature: Signature) -> None:
        self.signature, self.line = signature, tree.lineno
        returned = [] if isinstance(tree, ast.FunctionDef) else [ast.Return(tree.body)]
        body = [ast.copy_location(each, tree) for each in returned]
        self.body: list[ast.stmt] = tree.body if isinstance(tree, ast.FunctionDef) else [*body]
        nodes = list(own_nodes(self.body))
        self.locals = stored_names(self.body) | set(signature.parameters)
        self.yields = any(isinstance(each, ast.Yield | ast.YieldFrom) for each in nodes)
        self.set_inside_expressions = {n.target.id for n in nodes if isinstance(n, ast.NamedExpr)}
        self.mixed: set[str] = set()
        """The variables that are used where they may have types of different families."""
        self.references: set[str] = set()
        """The variables whose items are assigned to, here or in a function that gets them."""

    @cached_property
    def enclosed(self) -> dict[str, Any]:
        """The variables of enclosing functions that this one uses."""
        names, cells = self.function.__code__.co_freevars, self.function.__closure__ or ()
        try:
            return {name: cell.cell_contents for name, cell in zip(names, cells, strict=True)}
        except ValueError:
            raise self.refusal(self.line, "it uses a variable that is not set yet") from None

    @cached_property
    def hints(self) -> dict[str, Any]:
        """A helper is not held to annotations that only a type checker can work out."""
        try:
            return get_type_hints(self.function, localns=self.enclosed)
        except (NameError, AttributeError, TypeError, SyntaxError) as error:
            self.undefined = f"in its annotations, {error}"
            return {}

    @property
    def in_library(self) -> bool:
        return str(self.function.__module__).startswith("ecs.rules.compiler.library.")

    @property
    def title(self) -> str:
        """What a message calls it. The library's `_sorted` is the user's `sorted`."""
        return self.name.strip("_") if self.in_library else self.name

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
        except (NameError, AttributeError, TypeError):
            return Any

    def site(self, line: int) -> Site:
        text = self.lines[line - 1].strip() if line <= len(self.lines) else ""
        return Site(self.file, line, self.name, text, self.hidden)

    def refusal(self, line: int, cause: str) -> RuleError:
        return self.site(line).error(RuleError, cause)


class Nested(Source):
    """A def, a lambda or a generator expression inside a function.

    What it captures from there arrives as keyword arguments, and so do its defaults.
    """

    def __init__(self, outer: Source, tree: Definition, captured: Sequence[str]) -> None:
        self.captured = captured
        self.function, self.file, self.lines = outer.function, outer.file, outer.lines
        self.name, self.hidden, self.hints = getattr(tree, "name", outer.name), outer.hidden, {}
        given, named = tree.args, [*(each.arg for each in tree.args.kwonlyargs), *captured]
        parameters = [
            *(
                Parameter(a.arg, Parameter.POSITIONAL_OR_KEYWORD)
                for a in given.posonlyargs + given.args
            ),
            *(Parameter(a.arg, Parameter.VAR_POSITIONAL) for a in filter(None, [given.vararg])),
            *(Parameter(name, Parameter.KEYWORD_ONLY) for name in named),
        ]
        self._take(tree, Signature(parameters))
        if isinstance(tree, ast.FunctionDef) and tree.name in free_names(tree):
            self.body = [tree, *self.body]  # To call itself, it first defines itself again.
            self.locals.add(tree.name)
