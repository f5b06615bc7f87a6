"""Calls of the methods of `OneMatch`."""

import ast
import inspect
from collections.abc import Sequence
from zlib import crc32

from ecs.errors import EcsError
from ecs.queries.changes import seen
from ecs.rules import watches
from ecs.rules.compiler import ir
from ecs.rules.compiler.check.calls import bind
from ecs.rules.compiler.check.constants import checked_constant, fold
from ecs.rules.compiler.check.scope import Scope, constant, item
from ecs.rules.native import InboxLink, Links, QueryLink
from ecs.rules.one_match import OneMatch
from ecs.rules.types import BOOL, FLOAT, INT, NONE, Copy, List, Row, Static, Tuple
from ecs.schema.component import Component, Kind, fields_of
from ecs.schema.event import Event
from ecs.schema.identity import ENGINE_OWNED, Constant, Entity, Match
from ecs.storage.storage import check_portable

_METHODS = [name for name in vars(OneMatch) if not name.startswith("_")]
_BY_NUMBER = ("get", "has", "player", "despawn", "add", "remove", "added", "changed")
"""The methods whose first argument is a serial or a seat."""


def call_match(scope: Scope, node: ast.Call, name: str) -> ir.Expr:
    if name not in _METHODS or name in ("tick", "seed"):
        scope.refuse(node, f"OneMatch has no method {name!r}; it has: {', '.join(_METHODS)}")
    if name == "roll":
        return _roll(scope, node)
    given, without = scope.arguments(node.args), _without(scope, node, name)
    if name in _BY_NUMBER and not given:
        scope.refuse(node, f"{name}() needs {'a seat' if name == 'player' else 'a serial'} first")
    number = [scope.number(node, given.pop(0), INT)] if name in _BY_NUMBER else []
    if name in ("emit", "spawn", "add"):
        return _send(scope, node, name, number, given)
    kinds = component_classes(scope, node, given, events=name == "events")
    if name in ("despawn", "remove"):
        if (name == "remove") != bool(kinds):
            scope.refuse(node, "write despawn(serial), or remove(serial, Position, ...)")
        _check_changeable(scope, node, kinds)
        scope.function.writes.update(kinds)
        scope.function.commands = True
        return ir.Send(NONE, name, (QueryLink((Entity,)), *kinds), number[0], ())
    scope.function.reads.update(kinds)
    if name == "has":
        return ir.Operation(BOOL, name, number, links=(QueryLink(kinds or (Entity,)),))
    if name in ("query", "single", "player", "get") and kinds:
        return _entities(name, number, QueryLink(kinds, without))
    if len(kinds) != 1:
        count = "at least one" if name in ("query", "single", "player", "get") else "one"
        scope.refuse(node, f"{name}() takes {count} class")
    return _of_one_kind(scope, node, name, number, kinds[0])


def component_classes(
    scope: Scope, node: ast.expr, given: Sequence[ir.Expr], *, events: bool = False
) -> tuple[Kind, ...]:
    kinds = []
    for each in given:
        kind = each.type.value if isinstance(each.type, Static) else None
        if not (isinstance(kind, type) and issubclass(kind, Event if events else Component)):
            wanted = "an event class" if events else "a component class, such as Position"
            scope.refuse(node, f"expected {wanted}, but got {each.type}")
        if cause := unreadable(kind) if not events else None:
            scope.refuse(node, cause)
        kinds.append(kind)
    _check_events(scope, node, kinds)
    return tuple(kinds)


def _check_events(scope: Scope, node: ast.expr, kinds: Sequence[Kind]) -> None:
    for kind in kinds:
        if issubclass(kind, Event) and next(iter(fields_of(kind))) != "match":
            scope.refuse(node, f"{kind.__name__} must name its event base after its other bases")


def unreadable(kind: Kind) -> str | None:
    """Say why a rule cannot ask an entity for a class, if it cannot."""
    if issubclass(kind, Event):
        return f"{kind.__name__} is an event; read it with match.events()"
    return "a rule knows entities by serial; use Member.serial" if kind is Entity else None


def _without(scope: Scope, node: ast.Call, name: str) -> tuple[Kind, ...]:
    if not node.keywords:
        return ()
    if name != "query" or [each.arg for each in node.keywords] != ["without"]:
        scope.refuse(node, f"give the arguments of {name}() without their names")
    listed = node.keywords[0].value
    kinds = fold(scope, ast.Tuple(listed.elts) if isinstance(listed, ast.List) else listed)
    if not isinstance(kinds, tuple):
        scope.refuse(node, "without= takes a list of component classes, such as [Frozen]")
    checked_constant(scope, listed, kinds)
    return component_classes(scope, node, [constant(kind) for kind in kinds])


def _entities(name: str, number: list[ir.Expr], query: QueryLink) -> ir.Expr:
    rows = Tuple(tuple(Row(kind, may_be_scenery=name == "get") for kind in query.kinds))
    if name == "query":
        return ir.Operation(List(rows), "entities", [], links=(query,))
    found = _first(ir.Operation(List(rows), name, number, fails=True, links=(query,)), rows)
    return found if len(rows.items) > 1 else item(found, rows.items, 0)


def _first(found: ir.Expr, rows: Tuple) -> ir.Expr:
    return ir.Item(rows, found, constant(0), safe=True)


def _of_one_kind(
    scope: Scope, node: ast.Call, name: str, serial: list[ir.Expr], kind: Kind
) -> ir.Expr:
    if name == "events":
        return ir.Operation(List(Copy(kind)), name, [], links=(InboxLink(kind),))
    if name == "resource":
        rows = Tuple((Row(kind, may_be_scenery=True), Row(Match)))
        links = QueryLink((kind, Constant)), QueryLink((kind, Match))
        found = ir.Operation(List(rows), name, [], fails=True, links=links)
        return item(_first(found, rows), rows.items, 0)
    if kind in ENGINE_OWNED:
        scope.refuse(node, f"{kind.__name__} cannot be watched; watch a component of your own")
    scope.function.watches.add(kind)
    scope.function.writes.add(seen(kind))
    result = watches.removed_type(kind) if name == "removed" else BOOL
    return ir.NativeCall(result, serial, range(len(serial)), watches.native(name, kind))


def _send(
    scope: Scope, node: ast.Call, verb: str, serial: list[ir.Expr], given: list[ir.Expr]
) -> ir.Expr:
    values, kinds = [scope.required(each) for each in given], []
    for each in values:
        if not isinstance(each.type, Row | Copy):
            scope.refuse(node, f"{verb}() takes values, such as Position(), not {each.type}")
        if issubclass(each.type.kind, Event) != (verb == "emit"):
            scope.refuse(node, "emit() takes an event, and spawn() and add() take components")
        kinds.append(each.type.kind)
    if verb == "emit" and len(kinds) != 1:
        scope.refuse(node, "emit() takes one event")
    _check_changeable(scope, node, kinds)
    _check_events(scope, node, kinds)
    try:
        check_portable(kinds)
    except EcsError as error:
        scope.refuse(node, str(error))
    function = scope.function
    function.writes.update(kinds if verb != "spawn" else ())
    function.creates.update(kinds)
    function.commands |= verb != "emit"
    links: Links = (QueryLink((Entity,)), *kinds) if serial else tuple(kinds)
    return ir.Send(NONE, verb, links, serial[0] if serial else None, values)


def _check_changeable(scope: Scope, node: ast.Call, kinds: Sequence[Kind]) -> None:
    for kind in kinds:
        if kind in ENGINE_OWNED:
            scope.refuse(node, f"{kind.__name__} is written by the engine alone")
        if kinds.count(kind) > 1:
            scope.refuse(node, f"{kind.__name__} is given twice; an entity has one of each")


def _roll(scope: Scope, node: ast.Call) -> ir.Expr:
    arguments = bind(scope, node, "roll", inspect.signature(OneMatch.roll), constant(None))[1:]
    values = []
    for name, _, value in arguments:
        if name == "purpose":
            if not (isinstance(value.type, Static) and isinstance(value.type.value, str)):
                scope.refuse(node, 'a roll\'s purpose is a constant string, such as "shot"')
            value = constant(crc32(value.type.value.encode()))
        elif name == "tick" and value.type is NONE:
            value = ir.Operation(INT, "tick", [], links=())
        values.append(scope.number(node, value, INT))
    return ir.Operation(FLOAT, "roll", values, links=(), slots=[a.slot - 1 for a in arguments])
