"""Prepares a checked function for the interpreter.

The function keeps its own syntax, file, lines and variables, so `print`, `pdb` and coverage work.
Only what Python leaves open is added: integers are held to 64 bits, a number widens to its
variable's type, and constants and callees are the ones that the checker saw.
"""

import ast
from collections.abc import Iterable
from types import CodeType, FunctionType
from typing import Any, TypeVar

from ecs.rules import values
from ecs.rules.compiler import ir
from ecs.rules.compiler.check.statements import names_in
from ecs.rules.faults import Site
from ecs.rules.runtime import turn
from ecs.rules.types import MATCH, NONE, List, Member, Row, Static, Type

NodeT = TypeVar("NodeT", bound=ast.AST)
SITES = "<sites>"
"""The global in which an instrumented function keeps its statements, by line."""


def sites_of(scope: dict[str, Any]) -> dict[int, Site] | None:
    return scope.get(SITES)


def instrument(function: ir.Function, done: dict[ir.Function, FunctionType]) -> FunctionType:
    if function not in done:
        done[function] = _Instrumenter(function, done).build()
    return done[function]


def _needs_conversion(type_: Type) -> bool:
    return type_ not in (NONE, MATCH) and not isinstance(type_, Row | List | Member | Static)


class _Instrumenter:
    """Copies the syntax tree, since specialisations share it."""

    def __init__(self, function: ir.Function, done: dict[ir.Function, FunctionType]) -> None:
        self._function, self._notes, self._done = function, function.notes, done
        source = function.source
        self._globals = source.function.__globals__ | source.enclosed | {SITES: self._notes.sites}

    def build(self) -> FunctionType:
        source, tree = self._function.source, self._function.source.tree
        given = tree.args
        first, second, named = (
            [ast.arg(each.arg) for each in group]
            for group in (given.posonlyargs, given.args, given.kwonlyargs)
        )
        arguments = ast.arguments(first, second, None, named, [None] * len(named), None, [])
        body = [*self._widen(self._function.parameters, tree), *self._block(tree.body)]
        definition = self._rebuilt(tree, args=arguments, body=body, decorator_list=[], returns=None)
        module = compile(
            ast.fix_missing_locations(ast.Module([definition], [])), source.file, "exec", optimize=0
        )
        code = next(each for each in module.co_consts if isinstance(each, CodeType))
        made = FunctionType(code, self._globals, argdefs=source.function.__defaults__)
        made.__kwdefaults__ = source.function.__kwdefaults__
        return made

    def _rebuilt(self, node: NodeT, **changes: Any) -> NodeT:
        return ast.copy_location(type(node)(**dict(ast.iter_fields(node)) | changes), node)

    def _global(self, value: object) -> ast.expr:
        name = f"<{len(self._globals)}>"
        self._globals[name] = value
        return ast.Name(name, ast.Load())

    def _call(self, function: object, *arguments: ast.expr) -> ast.expr:
        return ast.Call(self._global(function), list(arguments), [])

    def _converted(self, node: ast.expr, type_: Type) -> ast.expr:
        needed = _needs_conversion(type_)
        return self._call(values.convert, node, self._global(type_)) if needed else node

    def _widen(self, names: Iterable[str], where: ast.stmt) -> list[ast.stmt]:
        types = {name: self._function.variables.get(name, NONE) for name in names}
        assignments = [
            ast.Assign(
                [ast.Name(name, ast.Store())], self._converted(ast.Name(name, ast.Load()), t)
            )
            for name, t in types.items()
            if _needs_conversion(t)
        ]
        return [ast.copy_location(each, where) for each in assignments]

    def _block(self, nodes: Iterable[ast.stmt]) -> list[ast.stmt]:
        return [new for node in nodes for new in self._statement(node)]

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        new: ast.stmt
        match node:
            case ast.AugAssign(ast.Name(name) as target, op, value):
                old: ast.expr = ast.Name(name, ast.Load())
                old = self._call(values.required, old) if target in self._notes.required else old
                result = ast.BinOp(old, op, self._operand(op, value))
                new = ast.copy_location(ast.Assign([target], result), node)
                return [new, *self._widen([name], node)]
            case ast.AugAssign(target, op, value):
                new = self._rebuilt(node, target=self._copy(target), value=self._operand(op, value))
            case ast.Assign(targets):
                names = [name for target in targets for name in names_in(target)]
                return [self._children(node), *self._widen(names, node)]
            case ast.AnnAssign(target, _, ast.expr() as value):
                new = self._rebuilt(node, value=self._copy(value))
                return [new, *self._widen(names_in(target), node)]
            case ast.For(target, items, body):
                block = [self._turn(node), *self._widen(names_in(target), node), *self._block(body)]
                new = self._rebuilt(
                    node, target=self._copy(target), iter=self._copy(items), body=block
                )
            case ast.If(test, body, other) | ast.While(test, body, other):
                first = [self._turn(node)] if isinstance(node, ast.While) else []
                blocks = {"body": first + self._block(body), "orelse": self._block(other)}
                new = self._rebuilt(node, test=self._copy(test), **blocks)
            case ast.Return(ast.expr() as value):
                new = self._rebuilt(
                    node, value=self._converted(self._copy(value), self._function.result)
                )
            case ast.Assert(test):
                new = self._rebuilt(node, test=self._copy(test), msg=None)
            case ast.Expr():
                new = self._children(node)
            case _:
                new = node
        return [new]

    def _turn(self, loop: ast.stmt) -> ast.stmt:
        return ast.copy_location(ast.Expr(self._call(turn)), loop)

    def _operand(self, op: ast.operator, node: ast.expr) -> ast.expr:
        shifts = isinstance(op, ast.LShift | ast.RShift)
        return self._call(values.shift_count, self._copy(node)) if shifts else self._copy(node)

    def _children(self, node: NodeT) -> NodeT:
        def copy(part: Any) -> Any:
            if isinstance(part, list):
                return list(map(copy, part))
            if isinstance(part, ast.keyword):
                return self._children(part)
            return self._copy(part) if isinstance(part, ast.expr) else part

        return self._rebuilt(node, **{name: copy(part) for name, part in ast.iter_fields(node)})

    def _copy(self, node: ast.expr) -> ast.expr:
        new = self._expression(node)
        if node in self._notes.converted:
            new = self._converted(new, self._notes.converted[node])
        if node in self._notes.required:
            new = self._call(values.required, new)
        return ast.copy_location(new, node)

    def _expression(self, node: ast.expr) -> ast.expr:
        notes = self._notes
        if known := notes.constants.get(node):
            return self._global(values.convert(known.value, known.type))
        if callee := notes.callees.get(node):
            return self._redirected(node, callee)
        match node:
            case ast.Subscript() if node in notes.elements:
                return self._element(node)
            case ast.Subscript(whole) if node in notes.items:
                new = self._copy(whole)
                for each in _indices(node):
                    new = self._call(values.item, new, self._copy(each))
                return new
            case ast.BinOp(left, op, right):
                return ast.BinOp(self._copy(left), op, self._operand(op, right))
        return self._children(node)

    def _redirected(self, node: ast.expr, callee: ir.Callee) -> ast.expr:
        target = callee.target
        function = instrument(target, self._done) if isinstance(target, ir.Function) else target
        named = node.func if isinstance(node, ast.Call) else node
        receiver = (
            [self._copy(named.value)] if callee.method and isinstance(named, ast.Attribute) else []
        )
        if not isinstance(node, ast.Call):
            return self._call(function, *receiver)
        arguments = [*receiver, *map(self._copy, node.args)]
        return ast.Call(self._global(function), arguments, list(map(self._children, node.keywords)))

    def _element(self, node: ast.Subscript) -> ast.expr:
        indices: list[ast.expr] = []
        field: ast.expr = node
        while isinstance(field, ast.Subscript):
            indices[:0], field = map(self._copy, _indices(field)), field.value
        assert isinstance(field, ast.Attribute)
        elements = self._call(values.Elements, self._copy(field.value), ast.Constant(field.attr))
        return ast.Subscript(elements, ast.Tuple(indices, ast.Load()), node.ctx)


def _indices(node: ast.Subscript) -> list[ast.expr]:
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
