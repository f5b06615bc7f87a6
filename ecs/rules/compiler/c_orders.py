"""Writes how a program's types are ordered and hashed, and includes the C that needs to know."""

from ecs.rules.compiler.c_types import NOTHING, Declarations
from ecs.rules.types.definitions import (
    BIG,
    FLOAT,
    MIXED,
    STR,
    Among,
    Either,
    Optional,
    Row,
    Span,
    Tuple,
    Type,
)
from ecs.rules.types.traits import compared, is_integer, is_of_integers
from ecs.rules.types.unification import Collection

_ORDERS: dict[Type, str] = {
    BIG: "rule_big_order", FLOAT: "rule_real_order", MIXED: "rule_mixed_order",
    STR: "rule_text_order",
}  # fmt: skip
_HASHES: dict[Type, str] = {FLOAT: "rule_real_hash", STR: "rule_text_hash"}


def order(types: Declarations, type_: Type) -> str:
    """Return the function that orders two values. `primitives.order` is its twin in Python."""
    if type_ in _ORDERS or is_integer(type_):
        return _ORDERS.get(type_, "rule_order")
    match type_:
        case Optional(inner):
            both = f"{order(types, inner)}(a.value, b.value)"
            lines = [f"return a.some && b.some ? {both} : a.some == b.some ? 0 : RULE_DIFFERENT;"]
        case Tuple(items) | Either(items) if items:
            (places, ordered), lines = compared(type_), ["int order = 0;"]
            for place in places:
                member = types.member(type_, place)
                call = f"{order(types, items[place])}(a.{member}, b.{member})"
                lines.append(f"if (order == 0) order = {call};")
            lines.append(
                "return order;"
                if ordered
                else "return order ? (int)rule_max(order, RULE_DIFFERENT) : 0;"
            )
        case Span() | Collection(hashed=False):
            dot, item = "." if isinstance(type_, Span) else "->", types.name(type_.item)
            lines = [
                f"{item} const *x = a{dot}items;",
                f"{item} const *y = b{dot}items;",
                f"for (int64_t i = 0; i < a{dot}count && i < b{dot}count; i++) {{",
                f"    int order = {order(types, type_.item)}(x[i], y[i]);",
                "    if (order) return order;",
                "}",
                f"return rule_order(a{dot}count, b{dot}count);",
            ]
        case Row() | Among():
            lines = ["return a == b ? 0 : RULE_DIFFERENT;"]
        case _:
            lines = [
                "(void)a, (void)b;",
                f"return {0 if types.name(type_) == NOTHING else 'RULE_UNKNOWN'};",
            ]
    parameters = f"{types.variable(type_, 'a')}, {types.variable(type_, 'b')}"
    return _function(types, "order", "int", parameters, lines)


def comparison(types: Declarations, type_: Type, *, less: bool) -> str:
    """Return the function that tells whether a value is less than another, or else equal to it.

    For integers it has no branch, since ties are as likely as not in a heap or a dict.
    """
    parameters = f"{types.variable(type_, 'a')}, {types.variable(type_, 'b')}"
    lines = [f"return {order(types, type_)}(a, b) {'<' if less else '=='} 0;"]
    if is_of_integers(type_):
        step = "(a{0} < b{0}) | ((a{0} == b{0}) & holds)" if less else "(a{0} == b{0}) & holds"
        steps = (f"holds = {step.format(path)};" for path in _paths(types, type_)[::-1])
        lines = [f"bool holds = {'false' if less else 'true'};", *steps, "return holds;"]
    return _function(types, "less" if less else "equal", "bool", parameters, lines)


def _paths(types: Declarations, type_: Type) -> list[str]:
    if not isinstance(type_, Tuple):
        return [""]
    members = ((types.member(type_, n), item) for n, item in enumerate(type_.items))
    return [f".{name}{rest}" for name, item in members for rest in _paths(types, item)]


def hash_(types: Declarations, type_: Type) -> str:
    """Return the function that takes a value into a hash. No rule can see the hash."""
    if type_ in _HASHES or isinstance(type_, Among) or (is_integer(type_) and type_ is not BIG):
        return _HASHES.get(type_, "rule_hash")
    match type_:
        case Optional(inner):
            lines = [f"if (a.some) hash = {hash_(types, inner)}(hash, a.value);"]
        case Tuple(items) | Either(items) if items:
            members = {types.member(type_, place): items[place] for place in compared(type_)[0]}
            lines = [
                f"hash = {hash_(types, item)}(hash, a.{name});" for name, item in members.items()
            ]
        case Span(item):
            each = f"{hash_(types, item)}(hash, (({types.name(item)} const *)a.items)[i])"
            lines = [f"for (int64_t i = 0; i < a.count; i++) hash = {each};"]
        case Row():
            lines = ["hash = rule_hash(hash, (int64_t)(uintptr_t)a);"]
        case _ if type_ is MIXED:
            lines = ["hash = rule_real_hash(hash, a.real);"]
        case _:
            lines = ["hash = rule_hash(hash, (int64_t)a.limb[0]);" if type_ is BIG else "(void)a;"]
    parameters = f"uint64_t hash, {types.variable(type_, 'a')}"
    return _function(types, "hash", "uint64_t", parameters, [*lines, "return hash;"])


def _function(types: Declarations, stem: str, gives: str, parameters: str, lines: list[str]) -> str:
    body = "".join(f"    {line}\n" for line in lines)
    return types.declare(stem, "fn", f"static inline {gives} ", f"({parameters}) {{\n{body}}}")


def _include(types: Declarations, header: str, **macros: str) -> str:
    defined = "".join(f"#define {name} {text}\n" for name, text in macros.items())
    return types.declare(
        header, "t", f"{defined}#define NAME(word) ", f'_##word\n#include "library/{header}.h"'
    )


def dict_prefix(types: Declarations, of: Collection) -> str:
    equal, hashed = comparison(types, of.key, less=False), hash_(types, of.key)
    key, value = types.name(of.key), types.name(of.item)
    return _include(types, "dict", KEY=key, VALUE=value, EQUAL=equal, HASH=hashed)


def sort_prefix(types: Declarations, of: Collection) -> str:
    less = comparison(types, of.item, less=True)
    return _include(types, "sort", ITEM=types.name(of.item), ORDER=order(types, of.item), LESS=less)
