"""Writes checked functions as Python again, for the interpreter.

Each keeps its file, its lines and the names of its variables, so `print`, `pdb` and coverage work.
Every operation is a primitive's Python, so it gives what the C gives, and fails where the C fails.
"""

import ast
from collections.abc import Sequence
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from ecs.extension import lib
from ecs.rules.compiler import ir
from ecs.rules.compiler.library.primitives import FRAME_BYTES, charge
from ecs.rules.faults import Fault, Site
from ecs.rules.types.definitions import FLOAT, Array, Vector
from ecs.rules.types.traits import class_of, names_of
from ecs.rules.values import Floats, array_of, convert, record
from ecs.schema.fields import Field

_SITES = "<sites>"
"""The global in which a written function keeps its statements, by line."""
SUBJECT = ".subject"
"""The local that holds the `subject` of the statement at work."""
_SPENT = False, None
Written = dict[ir.Function, Any]


def sites_of(scope: dict[str, Any]) -> dict[int, Site] | None:
    return scope.get(_SITES)


def write_python(function: ir.Function, done: Written) -> FunctionType:
    """Return a function that takes all its arguments by position."""
    if function not in done:
        _Writer(function, done).write()
    made: FunctionType = done[function]
    return made


def _view(base: Any, field: Field | None, *indices: int) -> Any:
    whole: Any = array_of(base, field) if field else base
    return whole[*indices, ...]


def _store(single: bool, view: Any, value: Any) -> None:
    """`Floats` rounds to an infinity where numpy would warn."""
    view[...] = Floats([value])[0] if single else value


def _start(function: FunctionType, *args: Any) -> Any:
    charge(FRAME_BYTES)
    return function(*args)


def _name(local: ir.Local) -> str:
    return f".{local.name}" if local.name.isdigit() else local.name


class _Writer:
    def __init__(self, function: ir.Function, done: Written) -> None:
        self._function, self._done = function, done
        source = function.source
        self._sites: dict[int, Site] = {}
        self._globals = source.function.__globals__ | source.enclosed | {_SITES: self._sites}

    def write(self) -> None:
        source = self._function.source
        # A recursion needs the function before its code exists.
        made = self._done[self._function] = FunctionType(
            (lambda: None).__code__, self._globals, source.name
        )
        parameters = [ast.arg(name) for name in self._function.parameters]
        body = self._block(self._function.body)
        body += [
            ast.Expr(ast.Yield(None))
        ] * source.yields  # It is one even if no yield is reached.
        definition = ast.FunctionDef(
            source.name, ast.arguments([], parameters, None, [], [], None, []), body, []
        )
        module = ast.Module([_at(source.line, definition)], [])
        code = compile(ast.fix_missing_locations(module), source.file, "exec")
        made.__code__ = next(each for each in code.co_consts if isinstance(each, CodeType))

    def _global(self, value: object) -> ast.expr:
        name = f"<{len(self._globals)}>"
        self._globals[name] = value
        return ast.Name(name, ast.Load())

    def _call(self, function: object, *args: ir.Expr) -> ast.expr:
        return ast.Call(self._global(function), list(map(self._code, args)), [])

    def _block(self, statements: Sequence[ir.Statement]) -> list[ast.stmt]:
        found: list[ast.stmt] = []
        for each in statements:
            found += self._block(each.before) if isinstance(each, ir.Jump) else ()
            self._sites.setdefault(each.site.line, each.site)
            if isinstance(each, ir.Assign) and isinstance(
                each.value, ir.Apply | ir.Call | ir.Resume
            ):
                about = self._code(each.subject) if each.subject else ast.Constant(None)
                found.append(
                    _at(each.site.line, ast.Assign([ast.Name(SUBJECT, ast.Store())], about))
                )
            found.append(_at(each.site.line, self._statement(each)))
        return found

    def _statement(self, statement: ir.Statement) -> ast.stmt:
        match statement:
            case ir.Assign(target=target, value=value):
                return ast.Assign([ast.Name(_name(target), ast.Store())], self._code(value))
            case ir.Store(part=ir.Part(Array(dtype)) as part, value=value):
                single = dtype.itemsize == 4 and value.type is FLOAT
                return ast.Expr(self._call(partial(_store, single), part, value))
            case ir.If(test=test, body=body, otherwise=otherwise):
                return ast.If(
                    self._code(test), self._block(body) or [ast.Pass()], self._block(otherwise)
                )
            case ir.Loop(body=body):
                return ast.While(ast.Constant(True), self._block(body), [])
            case ir.Jump(keyword="yield", value=ir.Expr() as value):
                return ast.Expr(
                    ast.Yield(ast.Tuple([ast.Constant(True), self._code(value)], ast.Load()))
                )
            case ir.Jump(keyword="return", value=value):
                return ast.Return(self._code(value) if value else None)
            case ir.Jump(keyword=keyword):
                return ast.Break() if keyword == "break" else ast.Continue()
            case ir.Unreachable():
                return ast.Raise(self._global(Fault(lib.RULE_ASSERTION)))
            case ir.Debug(node=node):
                return ast.Expr(node)
        raise ir.unknown(statement)

    def _code(self, value: ir.Expr) -> ast.expr:
        match value:
            case ir.Constant(type_, fixed):
                return self._global(convert(fixed, type_))
            case ir.Local():
                return ast.Name(_name(value), ast.Load())
            case ir.Apply(_, primitive, args):
                return self._call(primitive.python, *args)
            case ir.Choice(_, test, yes, no):
                return ast.IfExp(*map(self._code, (test, yes, no)))
            case ir.Pack(type_, args):
                items = ast.Tuple(list(map(self._code, args)), ast.Load())
                make = Floats if isinstance(type_, Vector) else partial(record, class_of(type_))
                plain = not isinstance(type_, Vector) and not class_of(type_)
                return items if plain else ast.Call(self._global(make), [items], [])
            case ir.Item(_, whole, index) if names := names_of(class_of(whole.type)):
                return ast.Attribute(self._code(whole), names[index], ast.Load())
            case ir.Item(_, whole, index):
                return ast.Subscript(self._code(whole), ast.Constant(index), ast.Load())
            case ir.Part(_, base, field, indices):
                given = [self._code(base), self._global(field), *map(self._code, indices)]
                return ast.Call(self._global(_view), given, [])
            case ir.Load(_, ir.Part(_, base, Field() as field, [])):
                return ast.Attribute(self._code(base), field.name, ast.Load())
            case ir.Load(type_, part):
                return self._call(
                    Floats if isinstance(type_, Vector) else lambda view: view.item(), part
                )
            case ir.Start(_, function, args, True):
                return self._call(partial(_start, write_python(function, self._done)), *args)
            case ir.Call(_, function, args):
                return self._call(write_python(function, self._done), *args)
            case ir.Resume(_, generator):
                return ast.Call(
                    self._global(next), [self._code(generator), self._global(_SPENT)], []
                )
        raise ir.unknown(value)


def _at(line: int, statement: ast.stmt) -> ast.stmt:
    statement.lineno = statement.end_lineno = line
    statement.col_offset = statement.end_col_offset = -1
    return statement
