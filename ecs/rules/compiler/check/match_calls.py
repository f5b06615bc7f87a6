"""The methods of `OneMatch`: a row for each, with its types and C. Its Python is its body."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple
from zlib import crc32

from ecs.errors import EcsError
from ecs.matches.prefab import Prefab, children_of
from ecs.queries.changes import seen
from ecs.rules import watches
from ecs.rules.compiler import ir
from ecs.rules.compiler.check.scope import Scope
from ecs.rules.compiler.library.table import ANY, Intrinsic, effect, fails, pure
from ecs.rules.native import InboxLink, Links, Native, QueryLink
from ecs.rules.one_match import OneMatch, spawn_unnamed
from ecs.rules.runtime import call_native
from ecs.rules.types.definitions import (
    BOOL,
    FLOAT,
    INT,
    MATCH,
    NONE,
    Closure,
    Copy,
    Row,
    Span,
    Static,
    Tuple,
    Type,
)
from ecs.schema.component import Component, Kind, fields_of
from ecs.schema.event import Event
from ecs.schema.identity import ENGINE_OWNED, ChildOf, Constant, Entity, Match
from ecs.schema.order import Order
from ecs.storage.storage import check_portable

Kinds = tuple[Kind, ...]
_ONE, _SOME, _ANY, _NONE = range(1, 2), range(1, 256), range(256), range(1)


class Method(NamedTuple):
    number: str
    """What its first argument is, if that is a number."""
    many: range
    """How many classes or values follow."""
    does: str
    """Which of "reads", "watches", "receives", "removes", "emits", "orders", "spawns" and "adds"
    it does."""
    gives: Type | Callable[[Kinds], Type]
    links: Callable[[Kinds], Links]
    c: str
    """As for a primitive. `{1}` is the number, and RECORDS the values' count and addresses."""
    can_fail: bool = True


def _rows(kinds: Kinds, *, scenery: bool = False) -> Type:
    rows = tuple(Row(kind, scenery) for kind in kinds)
    return Tuple(rows) if len(rows) > 1 else rows[0]


def _query(kinds: Kinds) -> Links:
    return (QueryLink(kinds or (Entity,)),)


def _everyone(kinds: Kinds) -> Links:
    return QueryLink((Entity,)), *kinds


def _watch(name: str) -> Callable[[Kinds], Links]:
    return lambda kinds: (watches.native(name, *kinds),)


_FOUND = "{out}, sizeof({result.type}))"
# fmt: off
_METHODS = {
    "query": Method("", _SOME, "reads", lambda kinds: Span(Tuple(tuple(map(Row, kinds)))), _query,
                    "rule_entities(run, {link})", False),
    "single": Method("", _SOME, "reads", _rows, _query, "rule_single(run, {link}, " + _FOUND),
    "player": Method("a seat", _SOME, "reads", _rows, _query,
                     "rule_player(run, {link}, {1}, " + _FOUND),
    "get": Method("a serial", _SOME, "reads", partial(_rows, scenery=True), _query,
                  "rule_get(run, {link}, {1}, " + _FOUND),
    "has": Method("a serial", _ANY, "reads", BOOL, _query, "rule_has(run, {link}, {1})", False),
    "resource": Method("", _ONE, "reads", partial(_rows, scenery=True),
                       lambda kinds: (QueryLink((*kinds, Constant)), QueryLink((*kinds, Match))),
                       "rule_resource(run, {link}, " + _FOUND),
    "events": Method("", _ONE, "receives", lambda kinds: Span(Copy(*kinds)),
                     lambda kinds: (InboxLink(kinds[0]),), "rule_events(run, {link})", False),
    "emit": Method("", _ONE, "emits", NONE, tuple,
                   "rule_emit(run, {link}, {1.address}, sizeof({1.type}))"),
    "send": Method("", _ONE, "orders", NONE, tuple,
                   "rule_send(run, {link}, {1.address}, sizeof({1.type}))"),
    "spawn": Method("", _ANY, "spawns", INT, tuple, "rule_spawn(run, {link}, RECORDS, {out})"),
    "despawn": Method("a serial", _NONE, "removes", NONE, _everyone,
                      "rule_change(run, {link}, RULE_DESPAWN, {1}, RECORDS)"),
    "add": Method("a serial", _ANY, "adds", NONE, _everyone,
                  "rule_change(run, {link}, RULE_ADD_TO, {1}, RECORDS)"),
    "remove": Method("a serial", _SOME, "removes", NONE, _everyone,
                     "rule_change(run, {link}, RULE_REMOVE_FROM, {1}, RECORDS)"),
    "added": Method("a serial", _ONE, "watches", BOOL, _watch("added"),
                    "rule_call_bool(run, {link}, {words}, {out})"),
    "changed": Method("a serial", _ONE, "watches", BOOL, _watch("changed"),
                      "rule_call_bool(run, {link}, {words}, {out})"),
    "removed": Method("", _ONE, "watches", lambda kinds: watches.removed_type(*kinds),
                      _watch("removed"), "rule_call_rule_list(run, {link}, NULL, {out})"),
}
# fmt: on
_UNNAMED = _METHODS["spawn"]._replace(gives=NONE, c="rule_spawn(run, {link}, RECORDS, NULL)")
"""A spawn whose serial is dropped, and so need not be fixed yet."""
_ATTRIBUTES = {
    name: pure((MATCH,), INT, c, vars(OneMatch)[name].fget)
    for name, c in {
        "tick": "rule_tick(run)",
        "seed": "rule_seed(run)",
        "serial": "((int64_t)run->matches->serials[run->matches->first[run->match]])",
    }.items()
}
_ROLL = effect(
    (MATCH, ANY, INT, INT, INT, INT), FLOAT, "rule_roll(run, {2}, {3}, {4}, {5})",
    lambda match, purpose, _, seat, stamp, tick: match.roll(purpose, seat, stamp, tick=tick),
)  # fmt: skip


def _roll(
    scope: Scope, match: ir.Expr, /, purpose: ir.Expr, seat: ir.Expr | None = None,
    stamp: ir.Expr | None = None, *, tick: ir.Expr | None = None,
) -> ir.Expr:  # fmt: skip
    if not (isinstance(purpose.type, Static) and isinstance(purpose.type.value, str)):
        scope.refuse('a roll\'s purpose is a constant string, such as "shot"')
    given, zero = tick or scope.constant(None), scope.constant(0)
    now = partial(scope.apply, _ATTRIBUTES["tick"], match)
    when = scope.branch(scope.is_some(given), partial(scope.some, given), now)
    code = scope.constant(crc32(purpose.type.value.encode()))
    return scope.apply(_ROLL, match, purpose, code, seat or zero, stamp or zero, when)


def _call(name: str, scope: Scope, match: ir.Expr, /, *given: ir.Expr, **named: ir.Expr) -> ir.Expr:
    dropped = name == "spawn" and scope.node is scope.dropped
    prefab = getattr(given[0].type, "value", None) if name == "spawn" and given else None
    if isinstance(prefab, Prefab) and not named:
        return _spawn_prefab(scope, match, prefab, given[1:], dropped=dropped)
    return _method(name, scope, match, given, named, dropped=dropped)


def _spawn_prefab(
    scope: Scope, match: ir.Expr, prefab: Prefab, others: Sequence[ir.Expr], *, dropped: bool
) -> ir.Expr:
    """Spawn a prefab's root with other components too, and then its descendants, depth first."""
    others, children = [*map(scope.required, others)], children_of(prefab)
    replaced = _kinds_sent(scope, "spawn", others)
    kept = [scope.constant(each) for each in prefab if type(each) not in replaced]
    serial = _method("spawn", scope, match, (*kept, *others), {}, dropped=dropped and not children)
    for child in children:
        _spawn_prefab(scope, match, child, [scope.call(ChildOf, parent=serial)], dropped=True)
    return serial


def _method(
    name: str, scope: Scope, match: ir.Expr, given: tuple[ir.Expr, ...], named: dict[str, ir.Expr],
    *, dropped: bool,
) -> ir.Expr:  # fmt: skip
    row = _UNNAMED if dropped else _METHODS[name]
    python: Any = spawn_unnamed if dropped else vars(OneMatch)[name]
    number, rest = given[: bool(row.number)], given[bool(row.number) :]
    if len(number) < bool(row.number):
        scope.refuse(f"{name}() needs {row.number} first")
    sends = row.does in ("emits", "orders", "spawns", "adds")
    rest = tuple(map(scope.required, rest))
    kinds = (
        _kinds_sent(scope, name, rest) if sends else _classes(scope, rest, row.does == "receives")
    )
    if len(kinds) not in row.many:
        count = {_ONE: "one", _SOME: "at least one", _NONE: "no"}.get(row.many, "fewer than 256 of")
        scope.refuse(f"{name}() takes {count} {'value' if sends else 'class'}")
    _note_effects(scope, row.does, kinds)
    links = row.links(kinds)
    if name == "query" and (without := named.pop("without", None)):
        if not isinstance(without, ir.Constant):
            scope.refuse("without= takes a list of component classes, such as [Frozen]")
        others = _classes(scope, scope.items(without), events=False)
        links, python = (QueryLink(kinds, others),), partial(python, without=others)
    if named:
        scope.refuse(f"give the arguments of {name}() without their names")
    places = range(1 + len(number), 1 + len(given)) if sends else ()
    addresses = ", ".join(f"{{{place}.address}}" for place in places)
    records = f"(const void *const[]){{{{{addresses}}}}}" if addresses else "NULL"
    takes = (MATCH, *[INT] * len(number), *[ANY] * len(rest))
    gives = row.gives if isinstance(row.gives, Type) else row.gives(kinds)
    c = row.c.replace("RECORDS", f"{len(kinds)}, {records}")
    primitive = (fails if row.can_fail else effect)(takes, gives, c, python)
    return scope.apply(primitive, match, *number, *rest, links=links)


_CHECKS = {name: Intrinsic(partial(_call, name), name) for name in _METHODS}
_CHECKS["roll"] = Intrinsic(_roll, "roll")


def match_attribute(scope: Scope, match: ir.Expr, name: str) -> ir.Expr:
    if name in _ATTRIBUTES:
        return scope.apply(_ATTRIBUTES[name], match)
    if name not in _CHECKS:
        scope.refuse(f"OneMatch has no method {name!r}; it has: {', '.join(_ATTRIBUTES | _CHECKS)}")
    return ir.Pack(Closure((MATCH,), _CHECKS[name]), [match])


def _classes(scope: Scope, given: Sequence[ir.Expr], events: bool) -> Kinds:
    kinds = []
    for each in given:
        kind = each.type.value if isinstance(each.type, Static) else None
        if not (isinstance(kind, type) and issubclass(kind, Event if events else Component)):
            wanted = "an event class" if events else "a component class, such as Position"
            scope.refuse(f"expected {wanted}, but got {each.type}")
        if cause := unreadable(kind) if not events else None:
            scope.refuse(cause)
        kinds.append(kind)
    return tuple(kinds)


def unreadable(kind: Kind) -> str | None:
    """Say why a rule cannot ask an entity for a class, if it cannot."""
    if issubclass(kind, Event):
        return f"{kind.__name__} is an event; read it with match.events()"
    return "a rule knows entities by serial; use Member.serial" if kind is Entity else None


def _kinds_sent(scope: Scope, verb: str, values: Sequence[ir.Expr]) -> Kinds:
    kinds = []
    for each in values:
        if not isinstance(each.type, Row | Copy):
            prefab = isinstance(getattr(each.type, "value", None), Prefab)
            cure = "; put a * before it" * prefab
            scope.refuse(f"{verb}() takes values, such as Position(), not {each.type}{cure}")
        if verb == "send" and not issubclass(each.type.kind, Order):
            scope.refuse("send() takes a value of an Order subclass")
        if issubclass(each.type.kind, Event) != (verb in ("emit", "send")):
            scope.refuse("emit() takes an event, and spawn() and add() take components")
        kinds.append(each.type.kind)
    try:
        check_portable(kinds)
    except EcsError as error:
        scope.refuse(str(error))
    return tuple(kinds)


def _note_effects(scope: Scope, does: str, kinds: Kinds) -> None:
    function, reading = scope.function, does in ("reads", "receives", "watches")
    for kind in kinds:
        if issubclass(kind, Event) and next(iter(fields_of(kind))) != "match":
            scope.refuse(f"{kind.__name__} must name its event base after its other bases")
        if kind in ENGINE_OWNED and does == "watches":
            scope.refuse(f"{kind.__name__} cannot be watched; watch a component of your own")
        if kind in ENGINE_OWNED and not reading:
            scope.refuse(f"{kind.__name__} is written by the engine alone")
        if kinds.count(kind) > 1 and not reading:
            scope.refuse(f"{kind.__name__} is given twice; an entity has one of each")
    function.reads.update(kinds * reading)
    function.watches.update(kinds * (does == "watches"))
    function.writes.update(map(seen, kinds * (does == "watches")))
    function.writes.update(kinds * (does in ("removes", "emits", "adds")))
    function.creates.update(kinds * (does in ("emits", "orders", "spawns", "adds")))
    function.traits.update(["orders"] * (does == "orders"))
    function.traits.update(["commands"] * (does in ("removes", "spawns", "adds")))


def apply_native(scope: Scope, native: Native, values: Sequence[ir.Expr], gives: Type) -> ir.Expr:
    """Call a native with values that have the types of its declaration."""
    types = [each.type for each in values]

    def python(*given: Any) -> Any:
        return call_native(native, list(zip(given, types, strict=True)), gives)

    result = "NULL" if gives is NONE else "{out}"
    c = f"rule_call_{{result.type}}(run, {{link}}, {{words}}, {result})"
    return scope.apply(fails((ANY,) * len(values), gives, c, python), *values, links=(native,))
