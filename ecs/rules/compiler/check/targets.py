"""The left of an assignment, and the patterns of a `match` statement."""

import ast
from collections.abc import Callable, Sequence
from functools import partial

from ecs.rules.compiler import ir
from ecs.rules.compiler.check import arrays, members, operators
from ecs.rules.compiler.check.built_ins import is_instance
from ecs.rules.compiler.check.scope import Scope
from ecs.rules.compiler.hints import python_class
from ecs.rules.types.definitions import Array, Span, Tuple, Vector
from ecs.rules.types.traits import choices_of, is_number, items_of
from ecs.rules.types.unification import Collection


def assign(scope: Scope, name: str, value: ir.Expr) -> None:
    if name in scope.source.references:
        value = arrays.changeable(scope, value)
    scope.write(scope.renamed.get(name, name), arrays.kept(scope, value))


def held(scope: Scope, value: ir.Expr) -> ir.Expr:
    """Return what reads a value whatever is assigned meanwhile."""
    if isinstance(value, ir.Pack) and isinstance(value.type, Tuple):
        return ir.Pack(value.type, [held(scope, each) for each in value.args])
    fixed = isinstance(value, ir.Constant) or (isinstance(value, ir.Local) and value.once)
    return value if fixed else scope.let(value)


def bind(scope: Scope, target: ast.expr, value: ir.Expr) -> None:
    match target:
        case ast.Name(name):
            assign(scope, name, value)
        case ast.Tuple(targets) | ast.List(targets):
            star = next((n for n, t in enumerate(targets) if isinstance(t, ast.Starred)), None)
            whole = held(scope, arrays.read(scope, value))
            parts = members.unpack(scope, whole, len(targets), star)
            for place_, each in enumerate(
                targets
            ):  # Find each field before its owner's name changes.
                if getattr(each, "id", "") in scope.source.references:
                    parts[place_] = held(scope, arrays.changeable(scope, parts[place_]))
            for each, part in zip(targets, parts, strict=True):
                bind(scope, each.value if isinstance(each, ast.Starred) else each, part)
        case ast.Attribute() | ast.Subscript():
            value = arrays.read(scope, value)
            place(scope, target)[1](value)
        case _:
            raise ir.unknown(target)


def place(
    scope: Scope, target: ast.Attribute | ast.Subscript
) -> tuple[Callable[[], ir.Expr], Callable[[ir.Expr], None]]:
    """Work out where a field or an item is, and return what reads it and what writes it."""
    if isinstance(target, ast.Subscript):
        whole, index = container(scope, target.value), members.index_of(scope, target.slice)
        return partial(members.subscript, scope, whole, index), partial(
            members.set_item, scope, whole, index
        )
    owner = scope.present(target.value)
    view = members.attribute(scope, owner, target.attr)
    if not (isinstance(view, ir.Part) and view.field and view.base is owner):
        scope.refuse(f"a rule cannot change a {owner.type}; make a new one, or use a component")
    view = arrays.changeable(scope, view)
    return lambda: view, partial(arrays.store, scope, view)


def container(scope: Scope, node: ast.expr) -> ir.Expr:
    """Check an expression to whose items something is assigned."""
    if isinstance(node, ast.Subscript):
        whole = container(scope, node.value)
        value = members.subscript(scope, whole, members.index_of(scope, node.slice))
    else:
        value = scope.expression(node, view=True)
    return arrays.changeable(scope, scope.required(value), make=False)


def matches(scope: Scope, pattern: ast.pattern, value: ir.Expr) -> ir.Expr:
    """Return whether a value fits a pattern. As in Python, no name is set until all of it does."""
    match pattern:
        case ast.MatchValue(node):
            wanted = scope.expression(node)
            if is_number(wanted.type) and python_class(value.type) in (tuple, list, str):
                return scope.constant(False)
            return operators.compare(scope, ast.Eq, value, wanted)
        case ast.MatchSingleton(wanted):
            return operators.compare(scope, ast.Is, value, scope.constant(wanted))
        case ast.MatchAs(inner, _):
            return matches(scope, inner, value) if inner else scope.constant(True)
        case ast.MatchStar():
            return scope.constant(True)
        case ast.MatchOr(patterns):
            tests = [partial(matches, scope, each, value) for each in patterns]
            return scope.all_of(tests, conjunction=False)
        case ast.MatchSequence() | ast.MatchClass():

            def inside() -> ir.Expr:
                parts = _parts(scope, pattern, scope.some(value))
                return scope.all_of([partial(matches, scope, *each) for each in parts])

            outside = partial(_has_form, scope, pattern, value)
            return scope.all_of([partial(scope.is_some, value), outside, inside])
        case ast.MatchMapping():
            scope.refuse("a rule has no patterns for dicts; test the keys with `in`")
    raise ir.unknown(pattern)


def _has_form(scope: Scope, pattern: ast.MatchSequence | ast.MatchClass, value: ir.Expr) -> ir.Expr:
    value = scope.some(value)
    if isinstance(pattern, ast.MatchClass):
        return is_instance(scope, value, scope.expression(pattern.cls))
    type_ = value.type
    if isinstance(type_, Vector | Array) or (
        choices_of(type_) and python_class(type_) in (list, tuple)
    ):
        scope.refuse(f"a pattern cannot take this {type_} apart; call tuple() on it")
    listed = isinstance(type_, Span) or (isinstance(type_, Collection) and not type_.hashed)
    if not listed and items_of(type_) is None and python_class(type_) is not range:
        return scope.constant(False)
    starred = any(isinstance(each, ast.MatchStar) for each in pattern.patterns)
    count = scope.constant(len(pattern.patterns) - starred)
    return operators.compare(scope, ast.GtE if starred else ast.Eq, scope.call(len, value), count)


def _parts(
    scope: Scope, pattern: ast.MatchSequence | ast.MatchClass, value: ir.Expr
) -> Sequence[tuple[ast.pattern, ir.Expr]]:
    if isinstance(pattern, ast.MatchSequence):
        inner = pattern.patterns
        star = next((n for n, each in enumerate(inner) if isinstance(each, ast.MatchStar)), None)
        return list(zip(inner, members.unpack(scope, value, len(inner), star), strict=True))
    cls = getattr(scope.expression(pattern.cls), "value", None)
    if cls in (bool, int, float, str, tuple, list) and len(pattern.patterns) == 1:
        return [(pattern.patterns[0], value)]
    names = getattr(cls, "__match_args__", ())[: len(pattern.patterns)]
    if len(names) < len(pattern.patterns):
        scope.refuse("this pattern has more parts than its class has; name the fields")
    fields = (members.attribute(scope, value, name) for name in (*names, *pattern.kwd_attrs))
    values = [arrays.read(scope, each) for each in fields]
    return list(zip([*pattern.patterns, *pattern.kwd_patterns], values, strict=True))


def capture(scope: Scope, pattern: ast.pattern, value: ir.Expr) -> None:
    """Set the names in a pattern that a value is known to fit."""
    if not any(getattr(each, "name", None) for each in ast.walk(pattern)):
        return
    match pattern:
        case ast.MatchAs(_, name) | ast.MatchStar(name):
            if inner := getattr(pattern, "pattern", None):
                capture(scope, inner, value)
            if name:
                assign(scope, name, value)
        case ast.MatchOr([first, *others]):
            test = matches(scope, first, value) if others else scope.constant(True)
            rest = partial(capture, scope, ast.MatchOr(others), value)
            scope.branch(test, partial(capture, scope, first, value), rest)
        case ast.MatchSequence() | ast.MatchClass():
            for each in _parts(scope, pattern, scope.some(value)):
                capture(scope, *each)
        case _:
            raise ir.unknown(pattern)
