"""Hands each expression to the module that checks its kind, or refuses it."""

import ast
from collections.abc import Sequence
from functools import partial

import numpy as np

from ecs.errors import EcsError
from ecs.matches.results import Results
from ecs.rules.compiler import ir
from ecs.rules.compiler.check import arrays, calls, loops, masks, members, operators, targets
from ecs.rules.compiler.check.built_ins import results_argument
from ecs.rules.compiler.check.flow import Binding, Step, Test
from ecs.rules.compiler.check.scope import Scope
from ecs.rules.compiler.library import iteration
from ecs.rules.compiler.source import UNKNOWN, Comprehension, Definition, free_names, stored_names
from ecs.rules.types.definitions import (
    BOOL,
    FLOAT,
    INT,
    MOST_COPIED,
    Closure,
    Copy,
    Flags,
    Message,
    Optional,
    Static,
    Tuple,
)
from ecs.rules.types.traits import is_number, items_of
from ecs.rules.types.unification import Collection, is_newly_mixed, join_all
from ecs.rules.values import convert

_NEVER_OF_ITEMS = ast.Is, ast.IsNot, ast.In, ast.NotIn
_MOST_SHOWN = 16
"""How many numbers the message of an error can hold."""
_ITERABLE = "iterable__"
"""The parameter in which a generator expression gets the first of its iterables."""
_REFUSED: dict[type, str] = {
    ast.Yield: "in a rule, yield stands on a line of its own, and gives nothing back",
    ast.YieldFrom: "in a rule, yield from stands on a line of its own, and gives nothing back",
    ast.Await: "a rule never waits; keep what is under way in a component",
    ast.Starred: "a star belongs in a call, a tuple, a list or a set",
}


def lower(scope: Scope, node: ast.expr) -> ir.Expr:
    match node:
        case ast.Constant(value):
            return scope.constant(value)
        case ast.Name(name):
            return _name(scope, name)
        case ast.Attribute(owner, name):
            return members.attribute(scope, scope.present(owner), name)
        case ast.Subscript():
            return _subscript(scope, node)
        case ast.Call():
            return _call(scope, node)
        case ast.BinOp(left, op, right) if isinstance(op, masks.REDUCING):
            sides = masks.operand(scope, left), masks.operand(scope, right)
            return masks.reduced(scope, type(op), *sides)
        case ast.BinOp(left, op, right):
            return operators.binary(
                scope, type(op), scope.expression(left), scope.expression(right)
            )
        case ast.Compare(left, [how], [right]) if not isinstance(how, _NEVER_OF_ITEMS):
            return operators.comparison(scope, type(how), *map(scope.expression, (left, right)))
        case ast.UnaryOp(ast.Not()) | ast.Compare():
            return test(scope, node).value
        case ast.UnaryOp(op, operand):
            return operators.unary(scope, type(op), scope.expression(operand))
        case ast.BoolOp(op, values):
            return _logic(scope, isinstance(op, ast.And), values)
        case ast.IfExp(condition, yes, no):
            sides_ = (partial(_side, scope, each) for each in (yes, no))
            return scope.branch(test(scope, condition), *sides_)
        case ast.NamedExpr(ast.Name(name), inner):
            targets.assign(scope, name, scope.expression(inner))
            return _name(scope, name)
        case ast.Tuple(parts):
            return _tuple(scope, parts)
        case ast.List() | ast.Set() | ast.Dict():
            return _display(scope, node)
        case ast.ListComp() | ast.SetComp() | ast.DictComp():
            return _comprehension(scope, node)
        case ast.GeneratorExp():
            return _generator(scope, node)
        case ast.Lambda():
            return closure(scope, node)
        case ast.JoinedStr(parts):
            shown = [n.value if isinstance(n, ast.FormattedValue) else n for n in parts]
            return message(scope, list(map(scope.expression, shown)), list(map(_format_of, parts)))
    scope.refuse(_REFUSED.get(type(node)) or str(ir.unknown(node)))


def _side(scope: Scope, node: ast.expr) -> ir.Expr:
    return arrays.lasting(scope, scope.expression(node))


def _name(scope: Scope, name: str) -> ir.Expr:
    if name in scope.renamed or name in scope.source.locals:
        value = scope.read(scope.renamed.get(name, name))
        return targets.held(scope, value) if name in scope.source.set_inside_expressions else value
    found = scope.source.look_up(name)
    if found is UNKNOWN:
        scope.refuse(f"the name {name!r} is not defined")
    made = scope.constant(found)
    try:
        convert(found, made.type) if isinstance(made.type, Copy) else None
    except EcsError as error:
        scope.refuse(str(error))
    return made


def _subscript(scope: Scope, node: ast.Subscript) -> ir.Expr:
    whole = scope.required(scope.expression(node.value, view=True))
    index = members.index_of(scope, node.slice)
    view = members.subscript(scope, whole, index)
    small = isinstance(view, ir.Apply) and isinstance(whole, ir.Part) and whole.field
    if (
        small
        and isinstance(node.slice, ast.Slice)
        and arrays.is_copied(view)
        and arrays.is_copied(whole)
    ):
        copy = scope.let(members.subscript(scope, arrays.read(scope, whole), index))
        scope.views[copy.name] = view  # That reads as the view would, in plainer C.
        return copy
    return view


def _spread(scope: Scope, nodes: Sequence[ast.expr]) -> list[tuple[ir.Expr, bool]]:
    """Check values between commas. True marks one with a star whose length is not known yet."""
    found: list[tuple[ir.Expr, bool]] = []
    for node in nodes:
        if not isinstance(node, ast.Starred):
            found.append((scope.expression(node), False))
            continue
        items = members.spread(scope, whole := scope.present(node.value))
        copy = whole if node is nodes[-1] or items is not None else scope.call(list, whole)
        found += [(copy, True)] if items is None else [(each, False) for each in items]
    return found


def _filled(scope: Scope, cls: type, parts: list[tuple[ir.Expr, bool]]) -> ir.Expr:
    made, (one, many) = scope.new(cls), ("add", "update") if cls is set else ("append", "extend")
    if len(parts) > MOST_COPIED and all(isinstance(v, ir.Constant) and not s for v, s in parts):
        parts = [(scope.pack([value for value, _ in parts]), True)]
    for value, starred in parts:
        scope.method(many if starred else one, made, value)
    return made


def _tuple(scope: Scope, nodes: Sequence[ast.expr]) -> ir.Expr:
    parts = _spread(scope, nodes)
    if any(starred for _, starred in parts):
        return scope.call(tuple, _filled(scope, list, parts))
    return scope.pack([scope.detached(value) for value, _ in parts])


def _display(scope: Scope, node: ast.List | ast.Set | ast.Dict) -> ir.Expr:
    if not isinstance(node, ast.Dict):
        return _filled(scope, set if isinstance(node, ast.Set) else list, _spread(scope, node.elts))
    made = scope.new(dict)
    for key, value in zip(node.keys, node.values, strict=True):
        given = [scope.expression(each) for each in (key, value) if each]
        scope.method("__setitem__" if key else "update", made, *given)
    return made


def as_tuple(node: ast.expr) -> ast.expr:
    """Return a list or a set that is only looked at as a tuple, which takes no memory."""
    listed = isinstance(node, ast.List | ast.Set)
    return ast.copy_location(ast.Tuple(node.elts, ast.Load()), node) if listed else node  # type: ignore[attr-defined]


def _as_rows(node: ast.expr) -> ast.expr:
    if not isinstance(node, ast.List):
        return node
    return ast.copy_location(ast.Tuple(list(map(_as_rows, node.elts)), ast.Load()), node)


def _transposed(scope: Scope, whole: ir.Expr, named: calls.Named) -> ir.Expr:
    rows = scope.call(list, whole)
    assert isinstance(rows.type, Collection)
    item = join_all(row := items_of(rows.type.item) or ())
    if item and not is_newly_mixed(item, *row):
        return scope.call(iteration.transposed, rows, **named)
    return scope.call(iteration.columns, rows, *map(scope.constant, range(len(row))))


def _call(scope: Scope, node: ast.Call) -> ir.Expr:
    callee = scope.expression(node.func)
    known = callee.type.value if isinstance(callee.type, Static) else None
    if known is Results:
        args = [results_argument(scope, each) for each in node.args]
        named = {each.arg or "**": results_argument(scope, each.value) for each in node.keywords}
        return calls.call(scope, callee, args, named)
    nodes = [_as_rows(each) if known is np.array else each for each in node.args]
    parts, named = _spread(scope, nodes), {}
    for each in node.keywords:
        if each.arg is None:
            scope.refuse("** cannot spread arguments out here; name each one")
        named[each.arg] = scope.expression(
            as_tuple(each.value) if each.arg == "without" else each.value
        )
    if any(starred for _, starred in parts):
        if known is not zip or len(parts) > 1:
            cause = "only a tuple whose length is known when compiling spreads out in a call"
            scope.refuse(f"{cause}; unpack it first, as in x, y = items, or pass it whole")
        return _transposed(scope, parts[0][0], named)
    return calls.call(scope, callee, [value for value, _ in parts], named)


def test(scope: Scope, node: ast.expr) -> Test:
    """Check an expression of which only the truth matters, so its parts may differ in type."""
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            value, yes, no = test(scope, operand)
            return Test(scope.negated(value), no, yes)
        case ast.BoolOp(op, [first, *others]):
            rest = others[0] if len(others) == 1 else ast.BoolOp(op, others)
            both = isinstance(op, ast.And)
            return scope.combine(test(scope, first), partial(test, scope, rest), conjunction=both)
        case ast.Compare(left, [ast.Is() | ast.IsNot() as op], [ast.Constant(None)]):
            some = _narrowed(scope, left, scope.is_some(scope.expression(left)), none_if_false=True)
            return some if isinstance(op, ast.IsNot) else Test(scope.negated(some[0]), *some[:0:-1])
        case ast.Compare(left, ops, others):
            return Test(_chain(scope, scope.expression(left), ops, others))
    return _narrowed(scope, node, operators.truth(scope, scope.expression(node)))


def _narrowed(scope: Scope, node: ast.expr, value: ir.Expr, *, none_if_false: bool = False) -> Test:
    """Return a test that is true only if a variable is not None."""
    node = node.target if isinstance(node, ast.NamedExpr) else node
    name = scope.renamed.get(node.id, node.id) if isinstance(node, ast.Name) else ""
    found = scope.variables.names.get(name)
    if not (isinstance(found, Binding) and isinstance(found.value.type, Optional)):
        return Test(value)
    yes, no = (Binding(found.storage, v) for v in (scope.some(found.value), scope.constant(None)))
    return Test(value, {name: yes}, {name: no} if none_if_false else {})


def _chain(scope: Scope, left: ir.Expr, ops: list[ast.cmpop], nodes: list[ast.expr]) -> ir.Expr:
    """`a < b < c` is `a < b and b < c`, with `b` worked out once."""
    among = isinstance(ops[0], ast.In | ast.NotIn) and len(ops) == 1
    right = scope.expression(as_tuple(nodes[0]) if among else nodes[0])
    tests = [partial(operators.compare, scope, type(ops[0]), left, right)]
    return scope.all_of(
        tests + [partial(_chain, scope, right, ops[1:], nodes[1:])] * (len(ops) > 1)
    )


def _logic(scope: Scope, conjunction: bool, nodes: list[ast.expr]) -> ir.Expr:
    """`a or b` is `a` if that is true, and else `b`."""
    if len(nodes) == 1:
        return _side(scope, nodes[0])
    rest = partial(_logic, scope, conjunction, nodes[1:])
    if isinstance(nodes[0], ast.Compare) or isinstance(getattr(nodes[0], "op", None), ast.Not):
        holds, first = test(scope, nodes[0]), scope.constant(not conjunction)
    else:
        value = scope.expression(nodes[0])
        holds = _narrowed(scope, nodes[0], operators.truth(scope, value))
        first = scope.constant(not conjunction) if value.type is BOOL else value  # type: ignore[assignment]
    if conjunction:
        return scope.branch(holds, rest, lambda: first)
    return scope.branch(holds, lambda: scope.some(first), rest)


def _comprehension(scope: Scope, node: ast.ListComp | ast.SetComp | ast.DictComp) -> ir.Expr:
    cls, method = {ast.ListComp: (list, "append"), ast.SetComp: (set, "add")}.get(
        type(node), (dict, "__setitem__")
    )
    made, outer = scope.new(cls), scope.renamed
    names = stored_names(each.target for each in node.generators)
    taken = {*scope.source.locals, *outer.values()}
    place = f"_{node.lineno - scope.source.line}_{node.col_offset}_"
    inner = {name: name + place * (name in taken) for name in sorted(names)}
    stored = {*inner.values(), *stored_names([node])}

    def clause(clauses: list[ast.comprehension], conditions: list[ast.expr]) -> None:
        if conditions:
            go_on = partial(clause, clauses, conditions[1:])
            scope.branch(test(scope, conditions[0]), go_on, lambda: None)
        elif clauses:
            # The first iterable is outside the comprehension's scope, and all else is inside.
            scope.renamed = outer | inner if clauses is not node.generators else outer
            cursor = loops.cursor(scope, clauses[0].iter)
            scope.renamed = outer | inner
            loops.repeat(scope, stored, partial(turn, cursor, clauses), cursor.most)
        else:
            parts = (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,)
            scope.method(method, made, *[scope.expression(each) for each in parts])

    def turn(cursor: loops.Cursor, clauses: list[ast.comprehension], end: Step) -> None:
        targets.bind(scope, clauses[0].target, cursor.step(end))
        clause(clauses[1:], clauses[0].ifs)

    try:
        clause(node.generators, [])
    finally:
        scope.renamed = outer
    return made


def _captured(scope: Scope, node: Definition | Comprehension) -> dict[str, ir.Expr]:
    own = sorted(free_names(node) & {*scope.source.locals, *scope.renamed} - {_ITERABLE})
    if isinstance(node, ast.FunctionDef) and node.name in own:
        own.remove(node.name)
        defaults = filter(None, (*node.args.defaults, *node.args.kw_defaults))
        if not all(isinstance(each, ast.Constant) for each in defaults):
            scope.refuse("an inner function that calls itself takes only literals as defaults")
    for name in own:
        if scope.renamed.get(name, name) not in scope.variables.names:
            scope.refuse(f"{name} may have no value yet; set it before the function that uses it")
    return {name: _name(scope, name) for name in own}


def closure(scope: Scope, node: Definition) -> ir.Expr:
    captured, given = _captured(scope, node), node.args
    if given.kwarg or (isinstance(node, ast.FunctionDef) and node.decorator_list):
        scope.refuse("a function inside a rule takes no ** and has no decorator")
    last = [*given.posonlyargs, *given.args][::-1]
    pairs = [
        *zip(last, given.defaults[::-1], strict=False),
        *zip(given.kwonlyargs, given.kw_defaults, strict=True),
    ]
    values = {each.arg: scope.expression(value) for each, value in pairs[::-1] if value} | captured
    types = tuple(map(calls.passed, values.values()))
    args = [
        scope.note(t.value) if isinstance(t, Static) else v
        for v, t in zip(values.values(), types, strict=True)
    ]
    made = ir.Pack(Closure(types, scope.source_of(node, [*captured]), tuple(values)), args)
    return scope.borrowing(scope.let(made), (scope.renamed.get(name, name) for name in captured))


def _generator(scope: Scope, node: ast.GeneratorExp) -> ir.Expr:
    """A generator expression is a call of a generator function, on the first of its iterables."""
    if any(isinstance(each, ast.NamedExpr) for each in ast.walk(node)):
        scope.refuse("a rule has no := in a generator expression; write a loop, or make a list")
    first = node.generators[0].iter
    iterable = scope.present(as_tuple(first) if isinstance(first, ast.List) else first)
    rest = ast.GeneratorExp(node.elt, [_over_argument(node.generators[0]), *node.generators[1:]])
    captured = _captured(scope, rest)
    made = scope.call(scope.source_of(node, [*captured]), iterable, **captured)
    return scope.borrowing(made, (scope.renamed.get(name, name) for name in captured))


def _over_argument(clause: ast.comprehension) -> ast.comprehension:
    return ast.comprehension(clause.target, ast.Name(_ITERABLE, ast.Load()), clause.ifs, 0)


def generator_function(node: ast.GeneratorExp) -> ast.FunctionDef:
    body: ast.stmt = ast.Expr(ast.Yield(node.elt))
    for clause in reversed([_over_argument(node.generators[0]), *node.generators[1:]]):
        for condition in reversed(clause.ifs):
            body = ast.If(condition, [body], [])
        body = ast.For(clause.target, clause.iter, [body], [])
    arguments = ast.arguments([], [ast.arg(_ITERABLE)], None, [], [], None, [])
    made = ast.FunctionDef("<genexpr>", arguments, [body], [])
    return ast.fix_missing_locations(ast.copy_location(made, node))


def _format_of(node: ast.expr) -> str:
    parts = getattr(getattr(node, "format_spec", None), "values", ())
    return "".join(str(each.value) for each in parts if isinstance(each, ast.Constant))


def message(scope: Scope, values: Sequence[ir.Expr], formats: Sequence[str] = ("",)) -> ir.Expr:
    """An f-string can only be an error's text. It shows numbers, and the types of other values."""
    numbers: list[ir.Expr] = []

    def shown(value: ir.Expr, spec: str) -> str:
        if isinstance(value, ir.Constant):
            scope.project(value, lambda each: format(each, spec))
            return format(value.value, spec).replace("{", "{{").replace("}", "}}")
        if isinstance(value.type, Tuple) and items_of(value.type):
            return f"({', '.join(shown(each, '') for each in scope.items(value))})"
        if not is_number(value.type) or len(numbers) == _MOST_SHOWN:
            return f"<{value.type}>"
        whole = value.type in (BOOL, INT) or isinstance(value.type, Flags)
        numbers.append(scope.convert(value, INT if whole else FLOAT))
        scope.project(scope.constant(0 if whole else 0.0), lambda each: format(each, spec))
        return f"{{:{spec}}}"

    template = "".join(map(shown, values, formats))
    numbers.append(scope.constant(0))  # So that it always takes some room.
    return ir.Pack(Message(tuple(each.type for each in numbers), template), numbers)
