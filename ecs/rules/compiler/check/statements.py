"""Checks a function statement by statement, and the functions that it calls.

A variable's type is the narrowest that holds all that is assigned to it. That may show only late,
as when `best = None` is followed by a loop, so a function is checked again until no type widens.
"""

import ast
import sys
from collections.abc import Iterator, Sequence
from types import FunctionType
from typing import Any

from ecs.errors import RuleError
from ecs.extension import lib
from ecs.rules.compiler import ir
from ecs.rules.compiler.check import expressions, loops, operators
from ecs.rules.compiler.check.calls import fitted
from ecs.rules.compiler.check.constants import fold
from ecs.rules.compiler.check.hints import conform, describe
from ecs.rules.compiler.check.scope import Scope, constant, converted
from ecs.rules.compiler.source import Source
from ecs.rules.types import BOOL, INT, NONE, List, Row, Static, Type, join
from ecs.schema.identity import ENGINE_OWNED

_REFUSED: dict[type, str] = {
    ast.FunctionDef: "a rule cannot define a function; define it outside, with annotations",
    ast.Raise: "a rule has no raise; use assert",
    ast.Try: "a rule has no try; test for the case first",
    ast.Match: "a rule has no match statement; write if and elif",
    ast.Import: "import at the top of the file",
    ast.ImportFrom: "import at the top of the file",
    **dict.fromkeys((ast.Global, ast.Nonlocal), "a rule keeps what lasts in components"),
}
_NOT_ASSIGNABLE = (
    "a rule assigns only to variables and to components' fields, as in at.xyz[0] = 1; "
    "a tuple or a vector never changes, so make a new one"
)
_MOST_PASSES = 50


class Checker:
    """Checks the functions of one program. When `debugging`, it lets `print` and `pdb` through."""

    def __init__(self, *, debugging: bool = False) -> None:
        self.debugging = debugging
        self.active: list[FunctionType] = []
        self._sources: dict[FunctionType, Source] = {}
        self._checked: dict[object, ir.Function] = {}

    def source(self, function: FunctionType) -> Source:
        if function not in self._sources:
            self._sources[function] = Source(function)
        return self._sources[function]

    def check(self, function: FunctionType, parameters: dict[str, Type]) -> ir.Function:
        key = (function, *parameters.values())
        if key not in self._checked:
            self.active.append(function)
            try:
                self._checked[key] = self._settle(self.source(function), parameters)
            finally:
                self.active.pop()
        return self._checked[key]

    def _settle(self, source: Source, parameters: dict[str, Type]) -> ir.Function:
        variables: dict[str, Type] = {}
        for _ in range(_MOST_PASSES):
            body = _Body(self, ir.Function(source, parameters, variables))
            if not body.again and body.refusal:
                raise body.refusal
            if not body.again:
                return body.function
            variables = {n: t for n, t in body.function.variables.items() if n.isidentifier()}
        raise source.refusal(source.tree.lineno, "a variable's type grows without end")


class _Body(Scope):
    """One pass over a function."""

    def __init__(self, checker: Checker, function: ir.Function) -> None:
        super().__init__(function)
        self.refusal: RuleError | None = None
        self.again = False
        self._checker = checker
        self._results: list[Type] = []
        self._breaks: list[list[set[str]]] = []
        """For each loop around this point, what is assigned at each of its breaks."""
        self._out = function.body
        self._subject = self._first_row(list(function.parameters), function.parameters)
        tree, known = self.source.tree, len(function.variables)
        self._site = self.source.site(tree.lineno)
        self._receive(tree)
        function.body += self._block(tree.body)
        if self.assigned is not None:
            self._fall_off(tree)
        # A refusal may stem from a variable that a later statement has only now given a type.
        names = [name for name in function.variables if name.isidentifier()]
        self.again |= self.refusal is not None and len(names) > known

    def lower(self, node: ast.expr) -> ir.Expr:
        return expressions.lower(self, node)

    def specialise(
        self, node: ast.expr, callee: FunctionType, types: dict[str, Type]
    ) -> ir.Function:
        if callee in self._checker.active:
            self.refuse(node, f"{callee.__name__} ends up calling itself; write a loop")
        checked, mine = self._checker.check(callee, types), self.function
        mine.reads |= checked.reads
        mine.writes |= checked.writes
        mine.watches |= checked.watches
        mine.creates |= checked.creates
        mine.commands |= checked.commands
        return checked

    def _receive(self, tree: ast.FunctionDef) -> None:
        """Give the parameters their types. A constant that is assigned to is a variable."""
        stored = {
            node.id
            for node in ast.walk(tree)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        for name, type_ in self.function.parameters.items():
            if isinstance(type_, Static) and name in stored:
                self._assign(tree, name, constant(type_.value))
            else:
                self.function.variables.setdefault(name, type_)

    def _fall_off(self, tree: ast.FunctionDef) -> None:
        hint = self.source.hints.get("return", Any)
        if conform(NONE, hint) is None and not self.refusal:
            cause = f"it is declared to return {describe(hint)}, but can end without a return"
            self.refusal = self.source.refusal(tree.lineno, cause)
        elif not self.refusal:
            self._out = self.function.body
            self._return(tree, constant(None))

    def _block(self, nodes: Sequence[ast.stmt]) -> list[ir.Statement]:
        outer, self._out = self._out, []
        for node in nodes:
            if self.assigned is None:
                break
            self._site = self.source.site(node.lineno, self._subject_of(node))
            for line in range(node.lineno, (node.end_lineno or 0) + 1):
                self.notes.sites[line] = self._site
            try:
                self._statement(node)
            except RuleError as refusal:
                self.refusal = self.refusal or refusal
        block, self._out = self._out, outer
        return block

    def _first_row(self, names: Sequence[str], types: dict[str, Type]) -> str | None:
        return next((name for name in names if isinstance(types.get(name), Row)), None)

    def _subject_of(self, node: ast.stmt) -> str | None:
        target: ast.AST | None = node.targets[0] if isinstance(node, ast.Assign) else None
        target = node.target if isinstance(node, ast.AugAssign) else target
        stores = isinstance(target, ast.Attribute | ast.Subscript)
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        names = [target.id] if stores and isinstance(target, ast.Name) else []
        return self._first_row([*names, self._subject or ""], self.function.variables)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                pass
            case ast.Expr(value):
                if not (self._checker.debugging and self._is_debugging(value)):
                    self._out.append(ir.Evaluate(self._site, self.expression(value)))
            case ast.Assign(targets, value):
                result = self.expression(value)
                result = self._keep(result) if len(targets) > 1 else result
                for target in targets:
                    self._bind(target, result)
            case ast.AnnAssign(ast.Name(name), annotation, ast.expr() as value):
                hint = self.source.annotation(annotation)
                self._assign(node, name, self.conformed(node, self.expression(value), hint, name))
            case ast.AugAssign():
                self._update(node)
            case ast.Return(value):
                self._return(node, self.expression(value) if value else constant(None))
            case ast.Assert(test):
                self._require(operators.test(self, test), lib.RULE_ASSERTION)
            case ast.If():
                self._if(node)
            case ast.While() | ast.For():
                self._loop(node)
            case ast.Break() | ast.Continue():
                if isinstance(node, ast.Break):
                    self._breaks[-1].append(set(self.assigned or ()))
                self._out.append(ir.Jump(self._site, type(node).__name__.lower()))
                self.assigned = None
            case _:
                self.refuse(node, _REFUSED.get(type(node), "a rule cannot hold this statement"))

    def _is_debugging(self, node: ast.expr) -> bool:
        callee = fold(self, node.func) if isinstance(node, ast.Call) else None
        tools = (print, breakpoint, getattr(sys.modules.get("pdb"), "set_trace", print))
        return any(callee is each for each in tools)

    def _require(self, holds: ir.Expr, fault: int) -> None:
        check = ir.Operation(NONE, "require", [holds, constant(fault)], fails=True)
        self._out.append(ir.Evaluate(self._site, check))

    def _keep(self, value: ir.Expr) -> ir.Expr:
        """Work a value out now, and return what reads it whatever is assigned meanwhile."""
        plain = value.value if isinstance(value, ir.Convert) else value
        if isinstance(plain, ir.Constant):
            return value
        if isinstance(value, ir.Local) and not value.name.isidentifier():
            return value
        kept = self.temporary(value.type)
        self._out.append(ir.Assign(self._site, kept.name, value))
        return kept

    def _assign(self, node: ast.expr | ast.stmt, name: str, value: ir.Expr) -> None:
        if name == "_":
            self._out.append(ir.Evaluate(self._site, value))
            return
        variables = self.function.variables
        if self.assigned is not None:
            self.assigned.add(name)
        known = variables.setdefault(name, value.type)
        type_ = join(known, value.type)
        if type_ is None:
            self.refuse(
                node, f"{name} holds {known} elsewhere, and {value.type} here; use two names"
            )
        self.again |= type_ != known
        variables[name] = type_
        self._out.append(ir.Assign(self._site, name, converted(value, type_)))

    def _bind(self, target: ast.expr, value: ir.Expr) -> None:
        if isinstance(target, ast.Name):
            self._assign(target, target.id, value)
        elif isinstance(target, ast.Tuple | ast.List):
            if any(isinstance(each, ast.Starred) for each in target.elts):
                self.refuse(target, "a rule cannot unpack with a star; name each item")
            for each, part in zip(target.elts, self._parts(target, value), strict=True):
                self._bind(each, part)
        else:
            place = self._place(target)
            value = fitted(self, target, value, place.field, len(place.indices))
            self._out.append(ir.Store(self._site, place, value))

    def _parts(self, target: ast.Tuple | ast.List, value: ir.Expr) -> list[ir.Expr]:
        whole, count = self._keep(self.required(value)), len(target.elts)
        if isinstance(whole.type, List):
            length = ir.Operation(INT, "length", [whole])
            self._require(ir.Operation(BOOL, "==", [length, constant(count)]), lib.RULE_LENGTHS)
            return [ir.Item(whole.type.item, whole, constant(n), safe=True) for n in range(count)]
        parts = self.unpack(whole) or self.cannot(target, whole, "unpack")
        if len(parts) != count:
            self.refuse(
                target, f"there are {count} names for the {len(parts)} items of {whole.type}"
            )
        return parts

    def _place(self, target: ast.expr) -> ir.Load:
        place = self.expression(target)
        if not isinstance(place, ir.Load):
            self.refuse(target, _NOT_ASSIGNABLE)
        if not isinstance(place.owner.type, Row):
            self.refuse(target, f"{place.field.label} belongs to no entity, so it is read-only")
        if place.owner.type.kind in ENGINE_OWNED:
            self.refuse(target, f"{place.field.label} is written by the engine alone")
        self.function.writes.add(place.owner.type.kind)
        return place

    def _update(self, node: ast.AugAssign) -> None:
        target, op = node.target, node.op
        if isinstance(target, ast.Name):
            old = self.present(target)
            new = operators.binary(self, target, op, old, self.present(node.value))
            self._assign(node, target.id, new)
            return
        place = self._place(target)
        owner = place.owner if isinstance(place.owner, ir.Local) else self._keep(place.owner)
        place = ir.Load(place.type, owner, place.field, [self._keep(i) for i in place.indices])
        new = operators.binary(self, target, op, place, self.present(node.value))
        new = fitted(self, target, new, place.field, len(place.indices))
        self._out.append(ir.Store(self._site, place, new))

    def _return(self, node: ast.stmt, value: ir.Expr) -> None:
        value = self.conformed(node, value, self.source.hints.get("return", Any), "its result")
        self._results.append(value.type)
        self.function.result = self.joined(node, self._results, "its results")
        self._out.append(ir.Return(self._site, value))
        self.assigned = None

    def _test(self, node: ast.expr) -> ir.Expr:
        """A test that is refused must not hide the assignments under it, which may cure it."""
        try:
            return operators.test(self, node)
        except RuleError as refusal:
            self.refusal = self.refusal or refusal
            return constant(False)

    def _if(self, node: ast.If) -> None:
        site, test, before = self._site, self._test(node.test), set(self.assigned or ())
        self.assigned = set(before)
        body, after_body = self._block(node.body), self.assigned
        self.assigned = before
        otherwise = self._block(node.orelse)
        self.assigned = _common([after_body, self.assigned])
        self._out.append(ir.If(site, test, body, otherwise))

    def _loop(self, node: ast.While | ast.For) -> None:
        if node.orelse:
            self.refuse(node, "a rule's loops have no else; set a flag before the break")
        site, subject, before = self._site, self._subject, set(self.assigned or ())
        loop: ir.For | ir.While
        if isinstance(node, ast.While):
            loop = ir.While(site, self._test(node.test), [])
        else:
            items, index = loops.items(self, node.iter, self._keep), self.temporary(INT)
            loop = ir.For(site, index.name, self._keep(items.length), [])
            outer, self._out = self._out, loop.body
            try:
                self._bind(node.target, items.at(index))
            finally:
                self._out = outer
            self._subject = (
                self._first_row(list(names_in(node.target)), self.function.variables) or subject
            )
        self._breaks.append([])
        loop.body += self._block(node.body)
        endless = isinstance(node, ast.While) and fold(self, node.test) is True
        self.assigned = _common([*self._breaks.pop(), None if endless else before])
        self._subject = subject
        self._out.append(loop)


def names_in(target: ast.expr) -> Iterator[str]:
    """Yield the variables that an assignment to a target sets."""
    if isinstance(target, ast.Name) and target.id != "_":
        yield target.id
    for each in target.elts if isinstance(target, ast.Tuple | ast.List) else ():
        yield from names_in(each)


def _common(paths: Sequence[set[str] | None]) -> set[str] | None:
    reached = [each for each in paths if each is not None]
    return set.intersection(*reached) if reached else None
