"""Checks statements. A mistake is noted and passed over, so that one run finds them all."""

import ast
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from ecs.errors import RuleError
from ecs.rules.compiler import ir
from ecs.rules.compiler.check import arrays, expressions, loops, masks, members, operators, targets
from ecs.rules.compiler.check.flow import (
    Binding,
    FollowOnError,
    Path,
    Step,
    Test,
    UnreachableError,
    holds,
)
from ecs.rules.compiler.check.scope import Scope
from ecs.rules.compiler.library import primitives as p
from ecs.rules.compiler.source import stored_names
from ecs.rules.faults import Raised
from ecs.rules.types.definitions import FLOAT, Array, Closure, Generator, Message, Row, Vector
from ecs.rules.types.traits import is_integer, is_small

T = TypeVar("T")
_REFUSED: dict[type, str] = {
    ast.ClassDef: "a rule cannot define a class; define it outside",
    ast.With: "a rule has no with; it opens nothing",
    **dict.fromkeys((ast.Try, ast.TryStar), "a rule has no try; test for the case first"),
    **dict.fromkeys((ast.Import, ast.ImportFrom), "import at the top of the file"),
    ast.Global: "a rule keeps what lasts in components",
    ast.Nonlocal: "a function inside a rule cannot set the rule's variables; return the value",
}


class Statements:
    def __init__(self, scope: Scope, *, debugging: bool) -> None:
        self._scope, self._debugging = scope, debugging
        self._subjects = list(scope.function.parameters)
        """The variables that errors may be about, of which the first that holds a component is."""

    def block(self, nodes: Sequence[ast.stmt]) -> None:
        scope, pending = self._scope, list(nodes[::-1])
        outer = scope.site, scope.subject, scope.line
        while pending and scope.reached:
            node = pending.pop()
            self._enter(node)
            try:
                if not self._attempt(partial(self._statement, node, pending), node):
                    scope.reached = not isinstance(node, ast.Return | ast.Raise)
            except UnreachableError:
                scope.stop()
        scope.site, scope.subject, scope.line = outer

    def _attempt(self, check: Callable[[], T], *setting: ast.AST) -> tuple[T] | None:
        """Return what a check gives. If it refuses, spoil the variables that it would have set."""
        scope = self._scope
        before = scope.variables, scope.block
        try:
            return (check(),)
        except RuleError as refusal:
            scope.function.refusals += [refusal] * (not isinstance(refusal, FollowOnError))
        (scope.variables, scope.block), scope.reached = before, True
        scope.variables.names |= dict.fromkeys(stored_names(setting), "")
        return None

    def _enter(self, node: ast.stmt) -> None:
        scope = self._scope
        target: ast.AST | None = node.targets[0] if isinstance(node, ast.Assign) else None
        target = node.target if isinstance(node, ast.AugAssign) else target
        stores = isinstance(target, ast.Attribute | ast.Subscript)
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        names = [target.id] if stores and isinstance(target, ast.Name) else []
        changing = stored_names([node]) if isinstance(node, ast.While | ast.For) else ()
        found = (scope.variables.names.get(n) for n in names + self._subjects if n not in changing)
        rows = (
            b.storage for b in found if isinstance(b, Binding) and isinstance(b.storage.type, Row)
        )
        scope.subject, scope.node, scope.line = next(rows, None), node, node.lineno
        scope.site = scope.source.site(node.lineno)

    def _statement(self, node: ast.stmt, pending: list[ast.stmt]) -> None:
        scope = self._scope
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                pass
            case ast.Expr(ast.Yield(value)):
                self._leave("yield", scope.expression(value) if value else scope.constant(None))
            case ast.Expr(ast.YieldFrom(iterable)):
                cursor = loops.cursor(scope, iterable)
                loops.repeat(scope, (), lambda end: self._leave("yield", cursor.step(end)))
            case ast.Expr(value) if self._debugging and self._is_debugging(value):
                scope.emit(ir.Debug, value)
            case ast.Expr(value):
                scope.dropped = value
                scope.expression(value)
            case ast.Assign([ast.Name(name)], ast.BinOp() as value) if _reduces(pending, name):
                self._assign_reduced(name, masks.operand(scope, value), pending)
            case ast.Assign(all_targets, value):
                result = scope.expression(value)
                result = targets.held(scope, result) if len(all_targets) > 1 else result
                for target in all_targets:
                    targets.bind(scope, target, result)
                    if isinstance(target, ast.Name) and holds(result.type, Vector):
                        result = scope.read(target.id)  # The next name shares this one's vector.
            case ast.AnnAssign(target, annotation, ast.expr() as value):
                hint, result = scope.source.annotation(annotation), scope.expression(value)
                targets.bind(scope, target, scope.conformed(result, hint, ast.unparse(target)))
            case ast.AugAssign():
                self._update(node, pending)
            case ast.Delete(all_targets):
                for target in all_targets:
                    self._delete(target)
            case ast.FunctionDef(name):
                targets.assign(scope, name, expressions.closure(scope, node))
            case ast.Return(value):
                self.finish(scope.expression(value) if value else scope.constant(None))
            case ast.Raise():
                self._raise(node)
            case ast.Assert(condition, text):
                fail = partial(self._fail, AssertionError, text, "an assertion failed")
                scope.branch(expressions.test(scope, condition), lambda: None, fail)
            case ast.If(condition, body, otherwise):
                scope.branch(
                    self._test(condition), *(partial(self.block, b) for b in (body, otherwise))
                )
            case ast.Match(subject, cases):
                self._cases(targets.held(scope, scope.expression(subject)), cases)
            case ast.While():
                self._while(node)
            case ast.For():
                self._for(node)
            case ast.Break():
                loops.jump(scope, "break", scope.loops[-1].breaks)
            case ast.Continue():
                loops.jump(scope, "continue", scope.loops[-1].continues)
            case _:
                scope.refuse(_REFUSED.get(type(node)) or str(ir.unknown(node)))

    def _is_debugging(self, node: ast.expr) -> bool:
        called = node.func if isinstance(node, ast.Call) else None
        owner = called.value if isinstance(called, ast.Attribute) else called
        found = self._scope.source.look_up(owner.id) if isinstance(owner, ast.Name) else None
        return any(found is each for each in (print, breakpoint, sys.modules.get("pdb", print)))

    def _assign_reduced(self, name: str, value: masks.Operand, pending: list[ast.stmt]) -> None:
        """Take `h *= PRIME` and then `h &= MASK` as one statement, so that nothing overflows."""
        scope = self._scope
        if isinstance(value, masks.Tree) and (reduction := _reduces(pending, name)):
            self._enter(pending.pop())
            value = masks.reduced(scope, reduction[0], value, masks.operand(scope, reduction[1]))
        targets.assign(scope, name, masks.plain(scope, value))

    def _update(self, node: ast.AugAssign, pending: list[ast.stmt]) -> None:
        scope, target, op = self._scope, node.target, type(node.op)
        write: Callable[[ir.Expr], None]
        if isinstance(target, ast.Name):
            old, write = scope.present(target), partial(targets.assign, scope, target.id)
            if is_integer(old.type) and _reduces(pending, target.id) and op not in masks.REDUCING:
                grown = masks.grown(scope, op, old, masks.operand(scope, node.value))
                return self._assign_reduced(target.id, grown, pending)
            if isinstance(old.type, Vector):
                scope.change_in_place(target.id, old)
            elif isinstance(old.type, Array) and not operators.is_row_of_floats(old.type):
                old = arrays.changeable(scope, old)
        else:
            read, write = targets.place(scope, target)
            old = scope.required(arrays.read(scope, read()))
            if isinstance(old.type, Array) and is_small(old.type.shape):
                old = operators.as_vector(scope, old)
            elif isinstance(old.type, Vector):
                scope.refuse("something else may hold this vector too; write a[i] = a[i] + ...")
        if op in masks.REDUCING and is_integer(old.type):
            return write(masks.reduced(scope, op, old, masks.operand(scope, node.value)))
        new = operators.binary(scope, op, old, scope.expression(node.value), in_place=True)
        if (
            isinstance(target, ast.Name)
            or isinstance(old, ir.Local)
            or not isinstance(new.type, Array)
        ):
            write(new)
        return None

    def _delete(self, target: ast.expr) -> None:
        scope = self._scope
        if isinstance(target, ast.Name):
            scope.write(target.id, scope.read(target.id))  # A lambda may have captured it.
            del scope.variables.names[target.id]
            return
        if not isinstance(target, ast.Subscript):
            scope.refuse("a rule deletes only variables, and the items of lists and dicts")
        whole, index = scope.present(target.value), members.index_of(scope, target.slice)
        if not scope.method("__delitem__", whole, index):
            scope.cannot(whole, "delete the items of")

    def finish(self, value: ir.Expr) -> None:
        scope = self._scope
        if scope.source.yields:
            scope.emit(ir.Jump, "return")
        else:
            hint: Any = scope.source.hints.get("return", Any)
            self._leave("return", scope.conformed(value, hint, "its result"))
        scope.reached = False

    def _leave(self, keyword: str, value: ir.Expr) -> None:
        scope, value = self._scope, arrays.read(self._scope, value)
        value = scope.detached(value) if keyword == "yield" else arrays.lasting(scope, value)
        scope.function.origins |= {each for each in scope.origins(value) if each.startswith("<")}
        if keyword == "yield":
            changing = scope.origins(value) & stored_names(scope.source.body)
            if changing and holds(value.type, Closure, Generator) and not scope.source.in_library:
                scope.refuse(f"what is yielded has captured {min(changing)}; yield a list instead")
            scope.give_away(value)
        jump = scope.emit(ir.Jump, keyword, value)
        scope.exits.append((Path(scope.variables.given({}), jump.before, value), jump))

    def _raise(self, node: ast.Raise) -> None:
        scope, made = self._scope, node.exc
        given = made.args if isinstance(made, ast.Call) else []
        named = made.func if isinstance(made, ast.Call) else made
        cls = getattr(named and scope.expression(named), "value", None)
        if not (isinstance(cls, type) and issubclass(cls, Exception)) or len(given) > 1:
            scope.refuse('write raise SomeError, or raise SomeError("what went wrong")')
        if cls is RuleError and scope.source.in_library:
            scope.refuse(ast.literal_eval(given[0]))
        self._fail(cls, given[0] if given else None, cls.__name__)

    def _fail(self, cls: type[Exception], given: ast.expr | None, default: str) -> None:
        scope = self._scope
        text = scope.expression(given) if given else scope.constant(default)
        if not isinstance(text.type, Message):
            text = expressions.message(scope, [text])
        assert isinstance(text.type, Message)
        codes = "".join("d" if each is FLOAT else "q" for each in text.type.items)
        scope.apply(p.RAISE, scope.note(Raised(cls, text.type.template, codes)), scope.let(text))
        raise UnreachableError

    def _test(self, node: ast.expr) -> Test:
        """A test that is refused does not hide the mistakes under it."""
        found = self._attempt(partial(expressions.test, self._scope, node), node)
        return found[0] if found else self._scope.unknown_test()

    def _cases(self, value: ir.Expr, cases: list[ast.match_case]) -> None:
        if not cases:
            return
        scope, (pattern, guard, body) = (
            self._scope,
            (cases[0].pattern, cases[0].guard, cases[0].body),
        )
        scope.line, scope.site = pattern.lineno, scope.source.site(pattern.lineno)

        def captured() -> Test:
            targets.capture(scope, pattern, value)
            return expressions.test(scope, guard) if guard else Test(scope.constant(True))

        def fits() -> Test:
            return scope.combine(
                Test(targets.matches(scope, pattern, value)), captured, conjunction=True
            )

        found = self._attempt(fits, pattern)
        test = found[0] if found else scope.unknown_test()
        scope.branch(test, partial(self.block, body), partial(self._cases, value, cases[1:]))

    def _while(self, node: ast.While) -> None:
        def turn(end: Step) -> None:
            self._scope.branch(self._test(node.test), lambda: None, end)
            self.block(node.body)

        otherwise = partial(self.block, node.orelse) if node.orelse else None
        loops.repeat(self._scope, stored_names([node.test, *node.body]), turn, None, otherwise)

    def _for(self, node: ast.For) -> None:
        scope, names, outer = self._scope, stored_names([node.target]), self._subjects
        changing = bool(names & scope.source.references)
        found = self._attempt(
            partial(loops.cursor, scope, node.iter, changing=changing), node.target
        )

        def turn(end: Step) -> None:
            def take() -> None:
                if not found:
                    raise FollowOnError
                targets.bind(scope, node.target, found[0].step(end))

            if self._attempt(take, node.target) is None:
                scope.branch(scope.unknown_test(), lambda: None, end)
            in_order = (each.id for each in ast.walk(node.target) if isinstance(each, ast.Name))
            self._subjects = [*(name for name in in_order if name != "_"), *outer]
            try:
                self.block(node.body)
            finally:
                self._subjects = outer

        otherwise = partial(self.block, node.orelse) if node.orelse else None
        most = found[0].most if found else None
        loops.repeat(scope, stored_names([node.target, *node.body]), turn, most, otherwise)


def _reduces(pending: list[ast.stmt], name: str) -> tuple[type, ast.expr] | None:
    """Return the operator and its right, if the next statement only masks or reduces a variable."""
    match pending[-1:]:
        case [ast.AugAssign(ast.Name(one) as left, op, bound)] | [
            ast.Assign([ast.Name(one)], ast.BinOp(ast.Name() as left, op, bound))
        ]:
            simple = all(
                not isinstance(each, ast.Call | ast.NamedExpr) and getattr(each, "id", None) != name
                for each in ast.walk(bound)
            )
            if one == left.id == name and isinstance(op, masks.REDUCING) and simple:
                return type(op), bound
    return None
