"""Checks the functions of a program: each once for every set of argument types.

The items of a collection, and the result of a recursion, may show their type only after they have
been used. So the functions that touch either are checked in rounds, until no type widens.
"""

import ast
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from ecs.errors import RuleError
from ecs.extension import lib
from ecs.rules.compiler import ir
from ecs.rules.compiler.check import arrays, calls, conversions, expressions
from ecs.rules.compiler.check.flow import Binding, RecheckError, UnreachableError, holds
from ecs.rules.compiler.check.scope import Scope
from ecs.rules.compiler.check.statements import Statements
from ecs.rules.compiler.constants import Constants
from ecs.rules.compiler.hints import describe, fits_hint
from ecs.rules.compiler.source import Nested, Source
from ecs.rules.types.definitions import NEVER, NONE, Array, Closure, Generator, Type, Vector
from ecs.rules.types.unification import Collection, Inference, join
from ecs.schema.component import Kind

T = TypeVar("T")
_MOST_ROUNDS, _MOST_NESTED = 50, 12


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Allow for a long chain of `elif`, each of which is inside the last, and for rules' own."""
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual, 10 * lib.RULE_MOST_DEPTH))
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)


class Checker:
    """When `debugging`, it lets `print` and `pdb` through."""

    def __init__(self, *, debugging: bool = False) -> None:
        self.debugging = debugging
        self.inference = Inference()
        self.constants = Constants(self.inference)
        self.active: list[ir.Function] = []
        self._sources: dict[object, Source] = {}
        self._functions: dict[object, ir.Function] = {}
        self._recursive: set[ir.Function] = set()

    def in_rounds(self, check: Callable[[], T]) -> T:
        for self.inference.round in range(_MOST_ROUNDS):
            self.inference.changed = False
            with deep_recursion():
                result = check()
            if not self.inference.changed:
                return result
        raise RuleError("the type of a collection or of a recursion grows without end")

    def source(
        self, function: Any, outer: Source | None = None, captured: Sequence[str] = ()
    ) -> Source:
        """Return the source of a function, or of the syntax of one that is inside another."""
        if function not in self._sources:
            lazy = isinstance(function, ast.GeneratorExp)
            tree = expressions.generator_function(function) if lazy else function
            nested = outer and isinstance(function, ast.AST)
            self._sources[function] = (
                Nested(outer, tree, captured) if outer and nested else Source(function)
            )
        return self._sources[function]

    def check_entry(self, source: Source, parameters: dict[str, Type], role: str) -> ir.Function:
        """If an entry writes what its natives read, it and its callees keep a journal for them."""
        function = self.check(source, parameters, frozenset(), role)
        journalled = frozenset(function.writes & function.native_reads)
        return self.check(source, parameters, journalled, role) if journalled else function

    def check(
        self,
        source: Source,
        parameters: dict[str, Type],
        journalled: frozenset[Kind],
        role: str = "",
    ) -> ir.Function:
        """A function that is an entry has a `role`, and is not shared with a call of it."""
        key, inference = (source, role, journalled, *parameters.values()), self.inference
        function = self._functions.get(key) or self._functions.setdefault(
            key, ir.Function(source, parameters, journalled)
        )
        if function in self.active:
            self._recursive.add(function)
        if function.round in (None, inference.round):
            inference.looks += function.round is not None
            return function
        looks, assumed = inference.looks, _summary(function)
        function.round = inference.round
        self.active.append(function)
        try:
            self._fill(function)
        finally:
            self.active.pop()
        inference.changed |= function in self._recursive and _summary(function) != assumed
        function.round = None if inference.looks == looks else function.round
        return function

    def _fill(self, function: ir.Function) -> None:
        while True:
            function.body, function.refusals = [], []
            try:
                _Body(self, function).check(recursive=lambda: function in self._recursive)
            except RecheckError:
                continue
            return


def _summary(function: ir.Function) -> object:
    """Return all that a caller goes by. Each part of it only grows."""
    return function.result, function.origins, [len(each) for each in function.effects()]


def mistakes_in(functions: Sequence[ir.Function | RuleError]) -> list[RuleError]:
    """Return the refusals of some functions and of all that they call, each once."""
    found: dict[object, RuleError] = {}
    seen: set[ir.Function] = set()
    pending: list[RuleError | ir.Function] = list(functions[::-1])
    while pending:
        each = pending.pop()
        if isinstance(each, RuleError):
            found.setdefault((each.file, each.line, each.cause), each)
        elif each not in seen:
            seen.add(each)
            pending += each.refusals[::-1]
    return list(found.values())


class _Body(Scope):
    """One pass over a function."""

    def __init__(self, checker: Checker, function: ir.Function) -> None:
        super().__init__(function, checker.constants, checker.inference)
        self._checker = checker

    def check(self, recursive: Callable[[], bool]) -> None:
        function, statements = self.function, Statements(self, debugging=self._checker.debugging)
        written = set(function.fields)
        for name, type_ in function.parameters.items():
            self.variables.names[name] = Binding(given := ir.Local(type_, name), self.known(given))
            if holds(type_, Vector, Closure, Generator):
                self.variables.aliases |= {(name, f"<{name}>")}
            viewed = (
                isinstance(type_, Array) and not self.source.yields and not arrays.is_copied(given)
            )
            if viewed and (copy := arrays.kept(self, given)) is not given:
                self.write(name, copy)
        statements.block(self.source.body)
        try:
            self._fall_off(statements)
            self._settle_result(function.result if recursive() else NEVER)
        except RuleError as refusal:
            function.refusals.append(refusal)
        function.has_free_loop = self.free_loops > 0
        if (function.fields - written) & self.borrowed:
            raise RecheckError

    def _fall_off(self, statements: Statements) -> None:
        """After a `match`, an `elif` or a loop, the author may know that the end is not reached."""
        hint, last = self.source.hints.get("return", Any), self.source.body[-1]
        if not self.reached or self.function.refusals:
            return
        if self.source.yields or fits_hint(NONE, hint):
            statements.finish(self.constant(None))
        elif isinstance(last, ast.Match | ast.For | ast.While) or getattr(last, "orelse", None):
            self.site = self.source.site(last.lineno)
            try:
                self.require(self.constant(False), lib.RULE_NO_RESULT)
            except UnreachableError:
                self.stop()
        else:
            self.refuse(f"it is declared to return {describe(hint)}, but can end without a return")

    def _settle_result(self, earlier: Type) -> None:
        self.line = self.exits[-1][1].site.line if self.exits else self.line
        type_ = self.joined([path.value for path, _ in self.exits], "its results")
        self.function.result = join(earlier, type_) or type_
        for path, jump in self.exits:
            self.site = jump.site
            jump.value = self.at_end(path, path.value, self.function.result)

    def expression(self, node: ast.expr, *, view: bool = False) -> ir.Expr:
        outer = self.node, self.line
        self.node, self.line = node, node.lineno
        try:
            value = expressions.lower(self, node)
            return value if view else arrays.read(self, value)
        finally:
            self.node, self.line = outer

    def convert(self, value: ir.Expr, type_: Type) -> ir.Expr:
        return conversions.convert(self, value, type_)

    def call(self, callee: object, /, *args: ir.Expr, **named: ir.Expr) -> ir.Expr:
        return calls.call(self, callee, list(args), named)

    def source_of(self, function: Any, captured: Sequence[str] = ()) -> Source:
        return self._checker.source(function, self.source, captured)

    def specialise(self, source: Source, types: dict[str, Type]) -> tuple[ir.Function, bool]:
        active = self._checker.active
        outer = [each.parameters.values() for each in active if each.source is source]
        for earlier in outer if not source.in_library else ():
            differing = [
                pair for pair in zip(earlier, types.values(), strict=True) if pair[0] != pair[1]
            ]
            if all(holds(one, Collection) for one, _ in differing):
                for one, other in differing:  # A recursion's own lists become its caller's kind.
                    join(one, other)
        if len(outer) > _MOST_NESTED:
            self.refuse(f"{source.name} ends up calling itself with ever new types; write a loop")
        function = self._checker.check(source, types, self.function.journalled)
        return function, function in active
