"""Attributes and subscripts: a component's fields, and the items of tuples, vectors and lists."""

import ast
import inspect
from types import FunctionType

from ecs.rules.compiler import ir
from ecs.rules.compiler.check.calls import call_function
from ecs.rules.compiler.check.constants import fold
from ecs.rules.compiler.check.scope import Scope, constant, converted, item
from ecs.rules.compiler.source import UNKNOWN
from ecs.rules.types import (
    INT,
    MATCH,
    Copy,
    List,
    Row,
    Tuple,
    Vector,
    array_type,
    class_of,
    items_of,
    names_of,
)
from ecs.schema.component import fields_of
from ecs.schema.event import Event
from ecs.schema.identity import Member


def attribute(scope: Scope, node: ast.Attribute) -> ir.Expr:
    owner, name = scope.present(node.value), node.attr
    type_ = owner.type
    if type_ is MATCH and name in ("tick", "seed"):
        return ir.Operation(INT, name, [], links=())
    if isinstance(type_, Row | Copy) and (field := fields_of(type_.kind).get(name)):
        if name == "match" and issubclass(type_.kind, Event | Member):
            scope.refuse(
                node, "a match's row differs from world to world; a rule has no use for it"
            )
        return ir.Load(array_type(field.dtype, field.shape), owner, field)
    if isinstance(type_, Tuple) and name in names_of(type_.cls):
        return item(owner, type_.items, names_of(type_.cls).index(name))
    found = inspect.getattr_static(class_of(type_), name, None)
    if isinstance(found, property) and isinstance(found.fget, FunctionType):
        return call_function(scope, node, found.fget, receiver=owner)
    if isinstance(found, FunctionType):
        scope.refuse(node, f"{name} is a method; call it")
    names = fields_of(type_.kind) if isinstance(type_, Row | Copy) else names_of(class_of(type_))
    known = f"; it has: {', '.join(names)}" if names else ""
    scope.refuse(node, f"in a rule, {type_} has no attribute {name!r}{known}")


def subscript(scope: Scope, node: ast.Subscript) -> ir.Expr:
    value = scope.present(node.value)
    if isinstance(node.slice, ast.Slice):
        return _slice(scope, node, value)
    indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    in_field = isinstance(value, ir.Load) and (
        isinstance(node.value, ast.Attribute) or node.value in scope.notes.elements
    )
    for index in indices:
        if in_field and isinstance(value, ir.Load) and (types := items_of(value.type)):
            scope.notes.elements.add(node)
            value = ir.Load(
                types[0], value.owner, value.field, [*value.indices, scope.integer(index)]
            )
        else:
            scope.notes.items.add(node)
            value = _item(scope, node, value, scope.integer(index), alone=len(indices) == 1)
    return value


def _item(scope: Scope, node: ast.expr, value: ir.Expr, index: ir.Expr, alone: bool) -> ir.Expr:
    if isinstance(value.type, List):
        return ir.Item(value.type.item, value, index)
    types = items_of(value.type) or scope.cannot(node, value, "index")
    if isinstance(index, ir.Constant) and -len(types) <= index.value < len(types):
        return item(value, types, int(index.value) % len(types))
    type_ = scope.joined(node, types, "the items of a tuple that a variable indexes")
    if not isinstance(value.type, Vector):
        if alone and set(types) != {type_}:
            scope.notes.converted[node] = type_
        elif set(types) != {type_}:
            scope.refuse(node, "these items differ in type; write a[i][j] in place of a[i, j]")
        value = converted(value, Tuple((type_,) * len(types)))
    return ir.Item(type_, value, index)


def _slice(scope: Scope, node: ast.Subscript, value: ir.Expr) -> ir.Expr:
    part, types = fold(scope, node.slice), items_of(value.type)
    if types is None:
        scope.cannot(node, value, "slice")
    try:
        places = range(len(types))[part] if part is not UNKNOWN else None
    except (TypeError, ValueError):
        places = None
    if not places:
        scope.refuse(node, "a slice needs bounds that are constant integers, and at least one item")
    first, again = scope.save(value)
    items = [item(again if n else first, types, place) for n, place in enumerate(places)]
    whole = Tuple(tuple(each.type for each in items))
    type_ = Vector(len(items)) if isinstance(value.type, Vector) else whole
    scope.notes.constants[node.slice] = constant(part)
    scope.notes.converted[node] = type_
    return converted(ir.Pack(whole, items, range(len(items))), type_)
