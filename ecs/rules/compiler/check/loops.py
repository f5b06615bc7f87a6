"""Loops, and the cursors that step through whatever a loop can go over."""

import ast
from collections.abc import Callable, Iterable, Sequence, Set
from enum import Enum
from functools import partial
from typing import NamedTuple

from ecs.extension import lib
from ecs.rules.compiler import ir
from ecs.rules.compiler.check import arrays, members, operators
from ecs.rules.compiler.check.flow import FIELD, Binding, Path, Step, UnreachableError, Variables
from ecs.rules.compiler.check.scope import Loop, Scope
from ecs.rules.compiler.library import numbers
from ecs.rules.compiler.library import primitives as p
from ecs.rules.types.definitions import BOOL, INT, NEVER, NONE, Generator, Static, Tuple
from ecs.rules.types.traits import class_of, own_method
from ecs.rules.types.unification import Collection

_SHORT_LOOP = 64
"""A loop of at most this many turns burns no fuel, unless another such loop is inside it."""
_MOST_PASSES = 50


class Cursor(NamedTuple):
    step: Callable[[Step], ir.Expr]
    """Gives the next item. It takes what to do, in place of going on, when there is none."""
    most: int | None = None
    """How many items there can be, if that is known."""


def jump(scope: Scope, keyword: str, paths: list[Path]) -> None:
    paths.append(Path(scope.variables, scope.emit(ir.Jump, keyword).before))
    scope.reached = False


def repeat(
    scope: Scope,
    stored: Iterable[str],
    turn: Callable[[Step], None],
    most: int | None = None,
    otherwise: Step | None = None,
) -> None:
    """Check a loop, again and again until no variable's type widens from one turn to the next.

    `turn` checks the body, and is given what ends the loop without a `break`.
    """
    entry, head = Path(scope.variables, scope.block), scope.variables.given({})
    for name in stored:  # What is known of these at the start need not hold in later turns.
        if isinstance(found := head.names.get(name), Binding):
            storage = ir.Local(found.value.type, name)
            head.names[name] = Binding(storage, scope.known(storage))
    ended = scope.let(scope.constant(False), once=False) if otherwise else None
    marks = len(scope.function.refusals), len(scope.exits), scope.free_loops

    def end() -> None:
        if ended:
            scope.emit(ir.Assign, ended, scope.constant(True))
        jump(scope, "break", ends)

    for _ in range(_MOST_PASSES):
        del scope.function.refusals[marks[0] :], scope.exits[marks[1] :]
        ends: list[Path] = []
        scope.loops.append(loop := Loop([], []))
        try:
            body, goes_on = scope.follow(head.given({}), lambda: turn(end))
        finally:
            scope.loops.pop()
        backs = [*loop.continues, *[body] * goes_on]
        wider = scope.common([head, *(_unrefused(each.variables, head) for each in backs)])
        if wider == head:
            break
        head = wider
    else:
        scope.refuse("the type of a variable of this loop grows without end")
    for path in (entry, *backs):
        scope.adapt(path, head)
    burns = most is None or most > _SHORT_LOOP or scope.free_loops > marks[2]
    if burns:
        burn = ir.Apply(NONE, p.TURN, ())
        body.block.insert(0, ir.Assign(scope.site, scope.subject, scope.temporary(burn.type), burn))
    scope.emit(ir.Loop, body.block)
    scope.free_loops = marks[2] + (not burns)
    if not (ended and otherwise and ends):
        scope.meet([*ends, *loop.breaks])
        return

    def after(paths: list[Path], step: Step) -> None:
        scope.meet(paths)
        step()

    test = ended if loop.breaks else scope.constant(True)
    scope.reached = True
    scope.branch(test, partial(after, ends, otherwise), partial(after, loop.breaks, lambda: None))


def _unrefused(variables: Variables, head: Variables) -> Variables:
    """A statement that was refused in one pass may be right in the next, so it spoils nothing."""
    spoilt = {
        n: head.names[n] for n, found in variables.names.items() if found == "" and n in head.names
    }
    return Variables(
        {n: b for n, b in variables.names.items() if b != ""} | spoilt, variables.aliases
    )


def cursor(scope: Scope, node: ast.expr, *, changing: bool = False) -> Cursor:
    """With `changing`, the loop assigns to the items of the rows that it is given."""
    match node:
        case ast.Call(ast.Name(name), args, keywords) if name not in scope.source.locals:
            callee, named = scope.source.look_up(name), {k.arg: k.value for k in keywords}
            starred = any(isinstance(each, ast.Starred) for each in args)
            given = [*args, *named.values()]
            if (
                callee is enumerate
                and args
                and len(given) <= 2
                and {*named} <= {"start"}
                and not starred
            ):
                inner = cursor(scope, args[0], changing=changing)
                return _enumerate(scope, inner, *map(scope.expression, given[1:]))
            if callee is reversed and len(args) == len(given) == 1 and not starred:
                return _reversed(scope, _iterable(scope, scope.present(args[0]), changing))
            if callee is zip and args and {*named} <= {"strict"} and not starred:
                return _zip(scope, [cursor(scope, each, changing=changing) for each in args], named)
            if callee is zip and scope.source.hidden and isinstance(args[0], ast.Starred):
                parts = scope.items(scope.present(args[0].value)) or [scope.constant(())]
                return _zip(scope, [over(scope, each) for each in parts], named)
        case ast.List(items):  # It need not be made.
            node = ast.copy_location(ast.Tuple(items, ast.Load()), node)
    return over(scope, _iterable(scope, scope.present(node), changing))


def _iterable(scope: Scope, value: ir.Expr, changing: bool) -> ir.Expr:
    if isinstance(value.type, Static) and not isinstance(value.type.value, str | Set):
        cls = value.type.value
        if not isinstance(cls, type) or issubclass(cls, Enum):
            return scope.project(
                value, lambda each: tuple(each) if hasattr(each, "__len__") else each
            )
    return arrays.kept(scope, arrays.changeable(scope, value, make=False) if changing else value)


def _keep(scope: Scope, value: ir.Expr) -> ir.Expr:
    return value if isinstance(value, ir.Constant) else scope.let(value, once=False)


def _indexed(scope: Scope, value: ir.Expr) -> members.Indexed | None:
    """A loop goes over copies of vectors, so none of them may change in place meanwhile."""
    items = members.indexed(scope, value, partial(_keep, scope))
    if not (items and scope.origins(value) - {FIELD}):
        return items
    scope.write(name := scope.temporary(value.type).name, value)
    return items._replace(at=lambda place: scope.read(name) and items.at(place))


def over(scope: Scope, value: ir.Expr) -> Cursor:
    value = _iterable(scope, members.iterable(scope, value), False)
    value = scope.method("__iter__", value) or value
    if isinstance(value.type, Generator):
        return _resuming(scope, value, value.type)
    items = _indexed(scope, value) or scope.cannot(value, "loop over")
    place = scope.let(scope.constant(0), once=False)

    def step(end: Step) -> ir.Expr:
        scope.branch(operators.compare(scope, ast.GtE, place, items.length()), end, lambda: None)
        now = scope.let(place)
        scope.emit(ir.Assign, place, scope.apply(numbers.NEXT, now))
        return items.at(now)

    count = items.length() if not isinstance(value.type, Collection) else None
    return Cursor(step, count.value if isinstance(count, ir.Constant) else None)


def _resuming(scope: Scope, value: ir.Expr, type_: Generator) -> Cursor:
    scope.use_up(value)
    name = scope.temporary(type_).name
    scope.write(name, value)  # As a variable, it is spoilt if one that it has captured changes.

    def step(end: Step) -> ir.Expr:
        item = type_.function.result
        scope.inference.looks += type_.function.round is not None  # A later round may widen it.
        result = scope.let(ir.Resume(Tuple((BOOL, item)), scope.read(name)))
        scope.branch(scope.item(result, 0), lambda: None, end)
        if item is NEVER:
            raise UnreachableError
        return scope.item(result, 1)

    return Cursor(step)


def _enumerate(scope: Scope, inner: Cursor, start: ir.Expr | None = None) -> Cursor:
    first = start and _keep(scope, scope.convert(start, INT))
    count = scope.let(scope.constant(0), once=False)

    def step(end: Step) -> ir.Expr:
        item, now = inner.step(end), scope.let(count)
        scope.emit(ir.Assign, count, scope.apply(numbers.NEXT, now))
        return _together(
            [operators.binary(scope, ast.Add, first, now) if first else now, item], scope
        )

    return Cursor(step, inner.most)


def _together(items: Sequence[ir.Expr], scope: Scope) -> ir.Expr:
    read = [arrays.read(scope, each) for each in items]
    return ir.Pack(Tuple(tuple(each.type for each in read)), read)


def _zip(scope: Scope, parts: list[Cursor], named: dict[str | None, ast.expr]) -> Cursor:
    strict = operators.truth(scope, scope.expression(named["strict"])) if named else None
    strict = strict and _keep(scope, strict)

    def mismatch(end: Step) -> None:
        if strict:
            scope.require(scope.negated(strict), lib.RULE_LENGTHS)
        end()

    def others_end(rest: list[Cursor], end: Step) -> None:
        """As in Python, a mismatch shows only when the first has run out."""

        def look() -> None:
            rest[0].step(partial(others_end, rest[1:], end))
            mismatch(end)

        scope.branch(strict if strict and rest else scope.constant(False), look, end)

    def step(end: Step) -> ir.Expr:
        first = parts[0].step(partial(others_end, parts[1:], end))
        return _together([first, *(each.step(partial(mismatch, end)) for each in parts[1:])], scope)

    return Cursor(step, min((each.most for each in parts if each.most is not None), default=None))


def _reversed(scope: Scope, value: ir.Expr) -> Cursor:
    items = _indexed(scope, value)
    if not items or own_method(class_of(value.type), "__reversed__"):
        scope.cannot(value, "reverse")
    count = items.length()
    left = scope.let(count, once=False)

    def step(end: Step) -> ir.Expr:
        tests = [partial(operators.compare, scope, ast.Eq, left, scope.constant(0))]
        if isinstance(value.type, Collection):  # It may have shrunk.
            tests.append(partial(operators.compare, scope, ast.Gt, left, items.length()))
        scope.branch(scope.all_of(tests, conjunction=False), end, lambda: None)
        scope.emit(ir.Assign, left, now := scope.let(scope.apply(numbers.PREVIOUS, left)))
        return items.at(now)

    return Cursor(step, count.value if isinstance(count, ir.Constant) else None)
